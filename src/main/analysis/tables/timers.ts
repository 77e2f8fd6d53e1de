import { reasons } from '../../../shared/manifest';
import { CATEGORY_LABELS } from '../../../shared/vocabulary';
import { labelled, OWN_TOTAL, withoutThreadWaits } from './sql';
import { column } from './table-columns';
import { type DefineTable, descending } from './table-definition';

/** Every timer of the session, a unit, a thread or a function. Merged threads are added up, so they can exceed wall time. */
export const timers: DefineTable = ({ manifest }, { unit, thread, symbol, isCumulative }) => {
  const ranked = isCumulative ? 'total_us' : 'self_us';
  const absence = reasons(manifest, ({ topic }) => topic === 'timers') ?? 'The compiler gives only a total.';
  // The sums made while recording spare a scan of every function's rows.
  const isWhole = thread === undefined && symbol === undefined;
  const conditions = [
    "category <> 'include'",
    ...(unit === undefined ? [] : [`unit = ${unit}`]),
    ...(thread === undefined ? [] : [`thread = ${thread}`]),
    ...(symbol === undefined ? [] : ['symbol = $symbol']),
  ];
  return {
    columns: [
      { key: 'name', label: 'Timer', kind: 'code' },
      { key: 'kind', label: 'Kind', kind: 'word' },
      column('self_us', 'Flat', 'us', 'reported', {
        description: 'Time in it, less the timers inside it.',
        absence,
      }),
      column('total_us', 'Cumulative', 'us', 'reported', {
        description: 'Time in it and in all that it ran. Recursion counts once.',
      }),
      column('share', 'Share', 'share', 'derived', {
        description: `Its ${isCumulative ? 'cumulative' : 'flat'} time as a part of all that these timers cover.`,
      }),
      { key: 'count', label: 'Runs', kind: 'count', origin: 'reported', absence },
    ],
    sql: `
      SELECT *, ${labelled('category', CATEGORY_LABELS)} AS kind, ${ranked} / nullif(sum(self_us) OVER (), 0) AS share
      FROM (
        SELECT name, category, sum(self_us) AS self_us, ${OWN_TOTAL} AS total_us, sum(count) AS count
        FROM ${isWhole ? withoutThreadWaits('stored.unit_passes') : 'pass_totals'} WHERE ${conditions.join(' AND ')} GROUP BY name, category)`,
    parameters: symbol === undefined ? undefined : { symbol },
    sort: descending(ranked),
    identity: 'name, category',
    searched: ['name'],
    summed: 'self_us',
  };
};
