import { STR } from '../../shared/columns';
import { shorten } from '../../shared/quantities';
import type { SqlAnswer } from '../../shared/results';
import { asCell } from '../report/query-result';
import type { SessionReader } from '../session/session-reader';
import type { OpenSessions } from './open-sessions';

/** An export has every row, and every cell whole. */
const ROWS_SHOWN = 1000;
const LONGEST_CELL = 2000;

/** The queries that a page has under way, each under an id by which it can cancel it. */
export class SqlConsole {
  private readonly running = new Map<string, { cancellation: AbortController; answer: Promise<SqlAnswer> }>();

  constructor(private readonly sessions: OpenSessions) {}

  run(id: string, session: string, sql: string, abandoned: AbortSignal): Promise<SqlAnswer> {
    const cancellation = new AbortController();
    const signal = AbortSignal.any([cancellation.signal, abandoned]);
    const answer = this.sessions.use(session, (reader) => firstRows(reader, sql, signal));
    this.running.set(id, { cancellation, answer });
    return answer.finally(() => this.running.delete(id));
  }

  cancel(id: string): void {
    this.running.get(id)?.cancellation.abort();
  }

  /** A process cannot exit while a query runs. */
  async close(): Promise<void> {
    for (const id of this.running.keys()) this.cancel(id);
    await Promise.allSettled([...this.running.values()].map(({ answer }) => answer));
  }
}

function firstRows(reader: SessionReader, sql: string, signal: AbortSignal): Promise<SqlAnswer> {
  const startMs = performance.now();
  return reader.query(
    sql,
    async ({ columns, rows }) => {
      const shown: SqlAnswer['rows'] = [];
      let isWhole = true;
      for await (const row of rows) {
        isWhole = shown.length < ROWS_SHOWN;
        if (!isWhole) break;
        shown.push(
          row.map(asCell).map((cell) => (typeof cell === 'string' ? shorten(cell, LONGEST_CELL) : cell)),
        );
      }
      return { columns, rows: shown, isWhole, elapsedUs: (performance.now() - startMs) * 1000 };
    },
    signal,
  );
}

export async function sqlViews(reader: SessionReader): Promise<Record<string, string[]>> {
  const sql = `
    SELECT table_name AS name, list(column_name ORDER BY ordinal_position) AS columns
    FROM information_schema.columns WHERE table_schema = 'main' GROUP BY ALL ORDER BY name`;
  const views = await reader.select({ name: STR, columns: STR.array() }, sql);
  return Object.fromEntries(views.map(({ name, columns }) => [name, columns]));
}
