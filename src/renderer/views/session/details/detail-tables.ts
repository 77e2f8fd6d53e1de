import type { TableQuery } from '../../../../shared/api';
import { type Manifest, usesC, usesRustc } from '../../../../shared/manifest';
import type { Selection } from '../../../../shared/selection';
import { isFamily } from '../../../../shared/template-names';

export interface DetailTable {
  label: string;
  query: TableQuery;
  emptyTitle: string;
  /** The panel is narrow. The same table under Time has these. */
  hidden?: string[];
}

const table = (label: string, query: TableQuery, emptyTitle: string, ...hidden: string[]): DetailTable => ({
  label,
  query,
  emptyTitle,
  hidden,
});

const UNTIMED_INCLUDES = 'The session does not say which header includes which';

const frontEndOfC = (unit: number): DetailTable[] => [
  table('Headers', { table: 'headers', unit }, 'It has no headers on record', 'share', 'count'),
  table('Templates', { table: 'templateFamilies', unit }, 'No template was timed', 'share', 'self_us'),
];

/** What a selection opens into. Where it has no source, the first table takes that place. */
export function detailTables(
  of: Selection,
  manifest: Manifest,
): { hasSource: boolean; tables: DetailTable[] } {
  switch (of.kind) {
    case 'function': {
      const { unit, symbol } = of;
      return {
        hasSource: true,
        tables: [
          table('Passes', { table: 'timers', unit, symbol }, 'No pass was timed on it', 'kind', 'total_us'),
          table('Counters', { table: 'functionCounters', unit, symbol }, 'No counters were collected'),
          table('Copies', { table: 'functionCopies', of }, 'No file was timed on it', 'optimizer_us'),
        ],
      };
    }
    case 'file': {
      const { unit } = of;
      return {
        hasSource: true,
        tables: [
          table(
            'Functions',
            { table: 'functions', unit },
            'No function was timed',
            'file',
            'share',
            'self_us',
            'count',
            'optimizer_us',
          ),
          table('Needs', { table: 'needs', unit }, 'It is not known to need another step'),
          table('Timers', { table: 'timers', unit }, 'Nothing was timed', 'kind', 'total_us'),
          ...(usesC(manifest) ? frontEndOfC(unit) : []),
          ...(usesRustc(manifest)
            ? [
                table(
                  'Generics',
                  { table: 'generics', unit },
                  'It has no generic function on record',
                  'share',
                ),
              ]
            : []),
        ],
      };
    }
    case 'header':
      return {
        hasSource: true,
        tables: [
          table('Included by', { table: 'includers', of }, UNTIMED_INCLUDES),
          table(
            'Includes',
            { table: 'headers', of },
            'It includes no header on record',
            'share',
            'count',
            'users',
            'rebuild_us',
          ),
          table('Chains', { table: 'includeChains', of }, UNTIMED_INCLUDES),
          table('Files to rebuild', { table: 'headerFiles', of }, 'No file uses it', 'count'),
        ],
      };
    case 'template':
      return {
        hasSource: true,
        tables: [
          ...(isFamily(of.template)
            ? [
                table(
                  'Instantiations',
                  { table: 'templates', of },
                  'None was timed',
                  'share',
                  'count',
                  'files',
                ),
              ]
            : []),
          table('Files', { table: 'templateFiles', of }, 'No file instantiates it', 'share', 'self_us'),
        ],
      };
    case 'pass':
      return {
        hasSource: false,
        tables: [
          table(
            'Functions',
            { table: 'passFunctions', of },
            'It was not timed for each function',
            'total_us',
            'count',
          ),
          table('Files', { table: 'passFiles', of }, 'It ran in no file', 'total_us'),
        ],
      };
    case 'range':
      return {
        hasSource: false,
        tables: [
          table('Timers', { table: 'rangePasses', of }, 'Nothing was timed in this range', 'kind', 'count'),
          table('Functions', { table: 'rangeFunctions', of }, 'No function was worked on', 'file'),
          table('Files', { table: 'rangeFiles', of }, 'No file was compiled'),
        ],
      };
  }
}
