import type { TableQuery } from '../../../shared/api';
import type { FlameSlice } from '../../../shared/flames';
import { formatCount } from '../../../shared/quantities';
import type { LaneBar } from '../../../shared/recording-status';
import { type Column, formatCell, partialCoverage, type Row, type TablePage } from '../../../shared/tables';
import { tablePage } from '../../analysis/tables/tables';
import type { SessionReader } from '../../session/session-reader';

export interface TableBlock extends Pick<TablePage, 'columns' | 'rows' | 'rowCount'> {
  kind: 'table';
  title: string;
  /** True for one of many, which Markdown folds away. */
  isDetail?: boolean;
}

export interface Bar {
  label: string;
  value: number;
  text: string;
  /** The name of a colour in the page's style sheet. */
  colour: string;
}

/** Only a page draws these. */
export type Picture =
  | { kind: 'bars'; title: string; bars: Bar[] }
  | { kind: 'lanes'; title: string; bars: LaneBar[] }
  | { kind: 'flame'; title: string; slice: FlameSlice };

/** A report for people is a list of these, which text, Markdown and HTML each write in their own way. */
export type Block =
  | { kind: 'facts'; title?: string; facts: string[][] }
  | { kind: 'list'; title?: string; items: string[] }
  | { kind: 'verbatim'; title?: string; text: string }
  | TableBlock
  | Picture;

export interface Document {
  title: string;
  blocks: Block[];
}

/** How much a writer has room for. */
export interface Extent {
  rows: number;
  /** The rows of the table of counters' totals. */
  totals: number;
  hasPictures: boolean;
}

/** The top of a table without its empty columns, or nothing if it has no rows. */
export async function tableBlock(
  reader: SessionReader,
  title: string,
  query: TableQuery,
  limit: number,
  hidden: readonly string[] = ['metric_label'],
): Promise<TableBlock[]> {
  const { columns, rows, rowCount } = await tablePage(reader, { ...query, offset: 0, limit });
  const shown = columns.filter(({ key }) => !hidden.includes(key) && rows.some((row) => row[key] !== null));
  return rowCount === 0 ? [] : [{ kind: 'table', title, columns: shown, rows, rowCount }];
}

export const listBlock = (title: string | undefined, items: string[]): Block[] =>
  items.length > 0 ? [{ kind: 'list', title, items }] : [];

export const tableHeading = ({ title, rows, rowCount }: TableBlock): string =>
  rowCount > rows.length ? `${title} (${formatCount(rows.length)} of ${formatCount(rowCount)})` : title;

export function cellText(row: Row, column: Column): string {
  const coverage = partialCoverage(row, column);
  return formatCell(row[column.key], column) + (coverage ? ` (${coverage})` : '');
}
