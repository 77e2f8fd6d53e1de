import type { ShownTable } from '../../shared/api';
import { type FlameSource, flameSourceSchema } from '../../shared/flames';
import type { ReportFormat } from '../../shared/reports';
import type { Content } from '../platform/files';
import { packBundle } from '../session/bundle';
import type { SessionReader } from '../session/session-reader';
import { comparisonAsJson } from './comparison-json';
import type { ComparisonOptions } from './comparison-tables';
import { csvReport, viewAsCsv } from './csv';
import type { Document, Extent } from './documents/blocks';
import { comparisonDocument } from './documents/comparison-document';
import { asHtml } from './documents/html';
import { asMarkdown } from './documents/markdown';
import { sessionDocument } from './documents/session-document';
import { asText } from './documents/text';
import { viewDocument } from './documents/view-document';
import { chromeTrace } from './exchange/chrome-trace';
import { folded, speedscope } from './exchange/stacks';
import { artStats, llvmStats, szstats, type Warn } from './exchange/statistics';
import { jsonReport, viewAsJson } from './json';
import { viewAsXlsx, xlsxReport } from './xlsx';

/** `shared/reports.ts` says which of these a format has. */
export interface ReportWriter {
  session(reader: SessionReader, warn: Warn): Content;
  view?(reader: SessionReader, view: ShownTable): Content;
  comparison?(reader: SessionReader, options: ComparisonOptions): Content;
}

function documents(extent: Extent, write: (document: Document) => string | Promise<string>): ReportWriter {
  async function* written(make: () => Promise<Document>): AsyncGenerator<string> {
    yield await write(await make());
  }
  return {
    session: (reader) => written(() => sessionDocument(reader, extent)),
    view: (reader, view) => written(() => viewDocument(reader, view, extent)),
    comparison: (reader, options) => written(() => comparisonDocument(reader, options, extent)),
  };
}

const WHOLE_FLAME = flameSourceSchema.parse({ layout: 'merged' });

const flames = (write: (reader: SessionReader, source: FlameSource) => Content): ReportWriter => ({
  session: (reader) => write(reader, WHOLE_FLAME),
  view: (reader, { query }) => write(reader, query.flame ?? WHOLE_FLAME),
});

export const REPORT_WRITERS: Record<ReportFormat, ReportWriter> = {
  text: documents({ rows: 10, totals: 10_000, hasPictures: false }, ({ blocks }) => asText(blocks)),
  md: documents({ rows: 10, totals: 25, hasPictures: false }, asMarkdown),
  html: documents({ rows: 200, totals: 2000, hasPictures: true }, asHtml),
  json: { session: jsonReport, view: viewAsJson, comparison: comparisonAsJson },
  csv: { session: csvReport, view: viewAsCsv },
  xlsx: { session: xlsxReport, view: viewAsXlsx },
  szstats: { session: szstats },
  'llvm-stats': { session: llvmStats },
  'art-stats': { session: artStats },
  'chrome-trace': flames(chromeTrace),
  speedscope: flames(speedscope),
  folded: flames(folded),
  bundle: { session: ({ folder }) => packBundle(folder) },
};

/** The page that the window prints as PDF. Paper cannot scroll, so its tables are short. */
export const PAGE_TO_PRINT = documents({ rows: 20, totals: 40, hasPictures: true }, asHtml);
