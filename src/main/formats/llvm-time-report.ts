export interface LlvmTimer {
  /** The title of the table that lists it. */
  table: string;
  name: string;
  /** The net change of allocated memory. Null in a table without the column. */
  netBytes: number | null;
}

const RULE = /^===-+===$/;
const TIMES = /^\s*(?:(?:[\d.]+ \( *[\d.]+%\)|-----)\s+)+/;

/** Reads the tables of `-ftime-report`, whose memory column comes with `-mllvm -track-memory`. */
export function* readLlvmTimers(lines: Iterable<string>): Generator<LlvmTimer> {
  let table = '';
  let previous = '';
  /** The whole-number columns, which follow the times. */
  let columns: string[] | null = null;
  for (const raw of lines) {
    const line = raw.trim();
    const times = TIMES.exec(line);
    if (RULE.test(line)) [table, columns] = [previous.replace(/^\.+ | \.+$/g, ''), null];
    else if (line.endsWith('--- Name ---')) columns = line.match(/Mem|Instr/g) ?? [];
    else if (columns && times) {
      const cells = line.slice(times[0].length).split(/\s+/);
      const name = cells.slice(columns.length).join(' ');
      const netBytes = columns.includes('Mem') ? Number(cells[columns.indexOf('Mem')]) : null;
      if (name !== 'Total') yield { table, name, netBytes };
    }
    previous = line;
  }
}
