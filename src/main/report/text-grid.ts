// Later versions take 20 ms of every start to load, and the progress bar brings this one anyway.
import stringWidth from 'string-width';

/** A name from a project could hold escape sequences, which a terminal would obey. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');

export const oneLine = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

const widthOf = (text: string): number => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text));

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
