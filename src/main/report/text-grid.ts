/** A name from a project could hold escape sequences, which a terminal would obey. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');

export const oneLine = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

/** Lays rows out in columns two spaces apart. */
export function grid(rows: readonly string[][], alignRight: readonly boolean[] = []): string {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, index) => (widths[index] = Math.max(widths[index] ?? 0, cell.length)));
  const pad = (cell: string, index: number): string =>
    alignRight[index] ? cell.padStart(widths[index] ?? 0) : cell.padEnd(widths[index] ?? 0);
  return rows.map((row) => `${row.map(oneLine).map(pad).join('  ').trimEnd()}\n`).join('');
}
