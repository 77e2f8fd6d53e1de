import { STR } from '../../../shared/columns';
import type { FlameSource } from '../../../shared/flames';
import { UserError } from '../../../shared/errors';
import { amongUnits, UNIT_NAMES } from '../../analysis/tables/sql';
import type { SessionReader } from '../../session/session-reader';

/** A process's first two threads hold the unit itself and its includes, which overlap other spans. */
const [UNIT_THREAD, INCLUDE_THREAD, FIRST_THREAD] = [1, 2, 3];

/** Merging a patch leaves out the fields that are NULL. */
const event = (fields: string): string => `json_merge_patch('{}', to_json({${fields}}))::VARCHAR AS event`;

/** Each unit is a process, on the recording's one clock. */
export async function* chromeTrace(
  reader: SessionReader,
  { units, isOfCompiler, base }: FlameSource,
): AsyncGenerator<string> {
  if (isOfCompiler || base)
    throw new UserError('This flame has no timeline. Export it as speedscope or folded stacks.');
  const chosen = `(SELECT *, unit + 1 AS pid FROM ${UNIT_NAMES} WHERE ${amongUnits(units)} AND start_us IS NOT NULL AND wall_us IS NOT NULL)`;
  const spans = `(
    SELECT *, unit + 1 AS pid, CASE category WHEN 'include' THEN ${INCLUDE_THREAD} ELSE thread + ${FIRST_THREAD} END AS tid
    FROM spans WHERE start_us IS NOT NULL AND ${amongUnits(units)})`;
  // Perfetto takes a thread's number to be unique over all processes.
  const tid = (own: string | number): string =>
    `pid * (SELECT coalesce(max(thread), 0) + ${FIRST_THREAD + 1} FROM stored.spans) + ${own}`;
  const queries = [
    `SELECT ${event("ph: 'M', name: 'process_name', pid: pid, args: {name: file}")} FROM ${chosen} ORDER BY pid`,
    `SELECT ${event(`ph: 'M', name: 'thread_name', pid: pid, tid: ${tid('tid')}, args: {name: label}`)} FROM (
      SELECT DISTINCT pid, tid, CASE tid WHEN ${INCLUDE_THREAD} THEN 'Includes' ELSE coalesce(nullif(threads.name, ''), 'Thread ' || (thread + 1)) END AS label
      FROM ${spans} LEFT JOIN stored.threads USING (unit, thread)
      UNION ALL SELECT pid, ${UNIT_THREAD}, 'Process' FROM ${chosen}) ORDER BY pid, tid`,
    `SELECT ${event(`ph: 'X', cat: 'unit', name: file, pid: pid, tid: ${tid(UNIT_THREAD)}, ts: start_us, dur: wall_us`)} FROM ${chosen} ORDER BY pid`,
    `SELECT ${event(`ph: 'X', cat: category, name: name, pid: pid, tid: ${tid('tid')}, ts: start_us, dur: dur_us, args: {function: function, symbol: symbol, detail: detail}`)}
     FROM ${spans} ORDER BY pid, tid, start_us, depth`,
    `SELECT ${event("ph: 'C', name: 'memory', pid: unit + 1, ts: at_us, args: {rss_bytes: rss_bytes}")} FROM memory WHERE ${amongUnits(units)} ORDER BY unit, at_us`,
  ];
  let opening = '{"displayTimeUnit":"ms","traceEvents":[';
  for (const sql of queries) {
    for await (const row of reader.stream({ event: STR }, sql)) {
      yield `${opening}\n${row.event}`;
      opening = ',';
    }
  }
  if (opening !== ',')
    throw new UserError('The session has no timeline. Its totals export as speedscope or folded stacks.');
  yield '\n]}\n';
}
