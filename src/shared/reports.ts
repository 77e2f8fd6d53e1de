/** What an export is of: a session, a comparison, the table or the flame in view, or a query's result. */
export type ExportScope = 'session' | 'comparison' | 'table' | 'flame' | 'query';

export interface FormatFacts {
  label: string;
  use: string;
  extension: string;
  scopes: readonly ExportScope[];
  /** The session must have a counter whose name begins with one of these. */
  counters?: readonly string[];
}

const DOCUMENT = ['session', 'comparison', 'table', 'flame'] as const;
const SHEET = ['session', 'table', 'flame'] as const;
const STACKS = ['session', 'flame'] as const;
const WHOLE = ['session'] as const;

export const FORMATS = {
  html: { label: 'HTML', use: 'One offline page, to share', extension: 'html', scopes: DOCUMENT },
  pdf: { label: 'PDF', use: 'That page, printed', extension: 'pdf', scopes: DOCUMENT },
  md: { label: 'Markdown', use: 'For a pull request or an issue', extension: 'md', scopes: DOCUMENT },
  text: { label: 'Text', use: 'To read in a terminal', extension: 'txt', scopes: [...DOCUMENT, 'query'] },
  xlsx: { label: 'Excel', use: 'A sheet for each table', extension: 'xlsx', scopes: SHEET },
  csv: { label: 'CSV', use: 'Every number, for spreadsheets', extension: 'csv', scopes: [...SHEET, 'query'] },
  json: { label: 'JSON', use: 'Every row, for scripts', extension: 'json', scopes: [...DOCUMENT, 'query'] },
  'chrome-trace': {
    label: 'Chrome trace',
    use: 'The timeline, for Perfetto',
    extension: 'trace.json',
    scopes: STACKS,
  },
  speedscope: {
    label: 'speedscope',
    use: 'Merged stacks and timelines',
    extension: 'speedscope.json',
    scopes: STACKS,
  },
  folded: { label: 'Folded stacks', use: 'For flamegraph.pl', extension: 'folded', scopes: STACKS },
  szstats: {
    label: 'Subzero statistics',
    use: 'As -szstats prints them',
    extension: 'szstats.txt',
    scopes: WHOLE,
    counters: ['code.'],
  },
  'llvm-stats': {
    label: 'LLVM statistics',
    use: 'As -stats-json prints them',
    extension: 'stats.json',
    scopes: WHOLE,
    counters: ['llvm.'],
  },
  'art-stats': {
    label: 'ART statistics',
    use: 'As --dump-stats prints them',
    extension: 'art.txt',
    scopes: WHOLE,
    counters: ['opt.', 'art.'],
  },
  bundle: {
    label: 'Bundle',
    use: 'The session as one file, for Passlight',
    extension: 'passlight',
    scopes: WHOLE,
  },
} satisfies Record<string, FormatFacts>;

export type ExportFormat = keyof typeof FORMATS;
export const EXPORT_FORMATS = Object.keys(FORMATS) as ExportFormat[];

/** Only the window has a browser to print with. */
export type ReportFormat = Exclude<ExportFormat, 'pdf'>;
export const REPORT_FORMATS = EXPORT_FORMATS.filter((format) => format !== 'pdf');

export const factsOf = (format: ExportFormat): FormatFacts => FORMATS[format];

export const formatsFor = (scope: ExportScope): ReportFormat[] =>
  REPORT_FORMATS.filter((format) => factsOf(format).scopes.includes(scope));
