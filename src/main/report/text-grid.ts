import type stringWidth from 'string-width';
import { memoise } from '../platform/memoise';

/** A name from a project could hold escape sequences, which a terminal would obey. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');

export const oneLine = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

/** Beyond Latin letters and common punctuation, a character may fill two columns or none. */
const MAY_BE_UNEVEN = /[^ -\u02ff\u2010-\u2027→−]/;

/** Loading string-width would slow every command's start, and it is slow on any text that is not ASCII. */
// eslint-disable-next-line @typescript-eslint/no-require-imports -- The bundle defers a module that is required.
const measure = memoise((text) => (require('string-width') as { default: typeof stringWidth }).default(text));

const widthOf = (text: string): number => (MAY_BE_UNEVEN.test(text) ? measure(text) : text.length);

/** Lays rows out in columns two spaces apart. */
export function grid(rows: readonly string[][], alignRight: readonly boolean[] = []): string {
  const cells = rows.map((row) => row.map(oneLine).map((text) => ({ text, width: widthOf(text) })));
  const widths: number[] = [];
  for (const row of cells) row.forEach(({ width }, at) => (widths[at] = Math.max(widths[at] ?? 0, width)));
  const pad = ({ text, width }: { text: string; width: number }, at: number): string => {
    const room = ' '.repeat(widths[at]! - width);
    return alignRight[at] ? room + text : text + room;
  };
  return cells.map((row) => `${row.map(pad).join('  ').trimEnd()}\n`).join('');
}
