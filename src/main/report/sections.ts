import type { TableId } from '../../shared/tables';
import type { StoredTable } from '../session/schema';

export interface Section {
  table: TableId;
  /** The section's name in JSON and CSV. */
  key: string;
  title: string;
  /** Without this table a session has nothing to show in it. */
  needs?: StoredTable;
  /** True for one that only scripts get. */
  isData?: boolean;
}

export const SECTIONS: Section[] = [
  { table: 'files', key: 'files', title: 'Slowest files' },
  { table: 'passes', key: 'passes', title: 'Slowest passes' },
  { table: 'frontend', key: 'frontend', title: 'Front end' },
  { table: 'functions', key: 'functions', title: 'Slowest functions' },
  { table: 'items', key: 'items', title: 'Slowest Rust items' },
  { table: 'headers', key: 'headers', title: 'Costliest headers' },
  { table: 'templateFamilies', key: 'templates', title: 'Costliest templates' },
  { table: 'templates', key: 'instantiations', title: 'Instantiations', isData: true },
  { table: 'copies', key: 'copies', title: 'Functions optimised in several files', isData: true },
  { table: 'generics', key: 'generics', title: 'Largest generic functions', needs: 'generics' },
  { table: 'macros', key: 'macros', title: 'Largest macros', needs: 'macros' },
  {
    table: 'compilerFunctions',
    key: 'compiler_functions',
    title: "The compiler's hottest functions",
    needs: 'compiler_functions',
  },
  { table: 'critical', key: 'critical_path', title: 'Critical path' },
  { table: 'holdUps', key: 'hold_ups', title: 'Units that ran while job slots sat idle' },
  { table: 'passMemory', key: 'pass_memory', title: 'Memory by pass' },
  { table: 'hotspots', key: 'hotspots', title: 'Iteration hotspots', needs: 'iterations' },
  { table: 'functionStats', key: 'function_stats', title: 'Statistics by function', needs: 'stats' },
  { table: 'fileStats', key: 'file_stats', title: 'Statistics by file', needs: 'stats' },
  { table: 'statTotals', key: 'stat_totals', title: 'Statistics in total', needs: 'stats' },
];
