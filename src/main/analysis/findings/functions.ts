import { NUM, type RowOf, STR } from '../../../shared/columns';
import { originOf } from '../../../shared/function-names';
import { groupBy } from '../../../shared/grouping';
import { describeMetric } from '../../../shared/iteration-metrics';
import { formatCount, formatDuration, formatShare, plural } from '../../../shared/quantities';
import type { SessionReader } from '../../session/session-reader';
import { copiesWhere } from '../tables/function-tables';
import { SOURCE_COMPILES, UNIT_NAMES } from '../tables/sql';
import { topRow } from '../tables/tables';
import { briefName, type Finder, LEAST_US } from './finder';

const LEAST_SHARE = 0.1;
/** Among five functions of one size, each has a large share and none is to blame. */
const LEAST_TIMES_MEDIAN = 10;
/** A clone counts if it takes this share of the time at which a function is named. */
const LEAST_CLONE_SHARE = 0.1;
const LEAST_COPIES_SHARE = 0.1;
const LEAST_ITERATIONS = 8;
const LEAST_ITERATIONS_TIMES_MEDIAN = 5;

const NAMES = { symbol: STR, function: STR, file: STR };

/** Names are most of a session's bytes, so a search goes by numbers and asks for one name at its end. */
const namesOf = (reader: SessionReader, unit: number, id: number): Promise<RowOf<typeof NAMES>> =>
  reader.selectOne(
    NAMES,
    `SELECT symbol, function, file FROM stored.functions JOIN ${UNIT_NAMES} USING (unit) WHERE unit = $unit AND function_id = $id`,
    { unit, id },
  );

const sumOf = <Key extends string>(rows: Record<Key, number>[], key: Key): number =>
  rows.reduce((sum, row) => sum + row[key], 0);

/** The compiler makes these of the initialisers of a file's variables. */
const INITIALISER = /^(__static_initialization_and_destruction_|_GLOBAL__sub_I_|__cxx_global_var_init)/;

export const heavyFunction: Finder = async (reader, wholeUs) => {
  // The median leaves out the many small functions that are inlined away, unless LTO leaves none to the back end.
  const heavy = await reader.select(
    { unit: NUM, id: NUM, us: NUM, backendUs: NUM, leastUs: NUM, medianUs: NUM, functions: NUM },
    `WITH timed AS MATERIALIZED (SELECT unit, function_id, backend_us, backend_us + optimizer_us AS us FROM stored.functions WHERE backend_us + optimizer_us > 0)
     SELECT unit, function_id AS id, us, backend_us AS backendUs,
       (SELECT greatest(${LEAST_US}, sum(dur_us) * ${LEAST_SHARE}) FROM stored.unit_phases WHERE phase IN ('optimizer', 'backend')) AS leastUs,
       (SELECT coalesce(quantile_disc(us, 0.5) FILTER (backend_us > 0), quantile_disc(us, 0.5)) FROM timed) AS medianUs,
       (SELECT count(*) FROM timed) AS functions
     FROM timed WHERE us >= leastUs * ${LEAST_CLONE_SHARE} ORDER BY us DESC, unit, function_id`,
  );
  const named = await Promise.all(
    heavy.map(async (one) => ({ ...one, ...(await namesOf(reader, one.unit, one.id)) })),
  );
  // gcc runs its early passes on a function, and the rest on a clone of it.
  const [clones] = [...groupBy(named, ({ unit, symbol }) => `${unit} ${originOf(symbol)}`).values()].sort(
    (a, b) => sumOf(b, 'us') - sumOf(a, 'us'),
  );
  if (!clones?.[0]) return null;
  const { unit, symbol, function: name, file, leastUs, medianUs, functions } = clones[0];
  const [us, backendUs] = [sumOf(clones, 'us'), sumOf(clones, 'backendUs')];
  const standsOut = functions === clones.length || us >= medianUs * LEAST_TIMES_MEDIAN;
  if (!standsOut || us < leastUs) return null;
  const withClones = clones.length > 1 ? ', with the clones that the compiler made of it' : '';
  return {
    kind: 'function',
    title: `${briefName(originOf(name))} takes ${formatShare(us / wholeUs)} of the compile time`,
    evidence: `${backendUs > 0 ? `${formatDuration(backendUs)} in the back end and ` : ''}${formatDuration(us - backendUs)} in the optimiser, in ${file}${withClones}.`,
    advice: INITIALISER.test(name)
      ? "It runs the initialisers of the file's variables. Make a large table constant data, such as a constexpr array, and fill any container from that in a loop."
      : 'Split it, or keep large callees from being inlined into it.',
    weight: us / wholeUs,
    link: { view: 'time', tab: 'functions', selected: { kind: 'function', unit, symbol } },
  };
};

/** A source that is compiled twice has a finding of its own. */
export const repeatedFunctions: Finder = async (reader, wholeUs) => {
  const sql = `
    SELECT slowest >> 32 AS unit, slowest & 4294967295 AS id, count AS copies,
      count(*) OVER () AS functions, sum(repeated_us) OVER () AS allUs
    FROM ${copiesWhere(`unit NOT IN (SELECT unit FROM ${SOURCE_COMPILES} WHERE turn > 1)`)} ORDER BY repeated_us DESC, symbol, unit LIMIT 1`;
  const [worst] = await reader.select({ unit: NUM, id: NUM, copies: NUM, functions: NUM, allUs: NUM }, sql);
  if (!worst || worst.allUs < Math.max(LEAST_US, wholeUs * LEAST_COPIES_SHARE)) return null;
  const { unit, id, copies, functions, allUs } = worst;
  const { symbol, function: name } = await namesOf(reader, unit, id);
  return {
    kind: 'copies',
    title: `${plural(functions, 'function is', 'functions are')} optimised again in several files`,
    evidence: `The repeats take ${formatDuration(allUs)}, ${formatShare(allUs / wholeUs)} of the compile time. ${briefName(name)} has most, with ${plural(copies, 'copy', 'copies')}.`,
    advice:
      'Move large inline functions out of their headers, or compile the files together in a unity build.',
    experiment: 'unity',
    weight: allUs / wholeUs,
    link: { view: 'time', tab: 'copies', selected: { kind: 'function', unit, symbol } },
  };
};

export const iterationOutlier: Finder = async (reader, wholeUs) => {
  if (!reader.manifest.tables.iterations) return null;
  const worst = await topRow(reader, { table: 'hotspots' });
  const count = Number(worst?.count ?? 0);
  if (typeof worst?.symbol !== 'string' || count < LEAST_ITERATIONS) return null;
  if (Number(worst.times_median) < LEAST_ITERATIONS_TIMES_MEDIAN) return null;
  const { label } = describeMetric(String(worst.metric));
  const passUs = typeof worst.pass_us === 'number' ? worst.pass_us : null;
  // A count that costs no time is for the Hotspots view, and no reason to change a build.
  if (passUs === null || passUs < LEAST_US) return null;
  return {
    kind: 'iterations',
    title: `${briefName(String(worst.function))} is slow to converge: ${formatCount(count)} iterations`,
    evidence: `${label}, against a median of ${formatCount(Number(worst.median))}, at ${worst.source ?? worst.file}. The pass took ${formatDuration(passUs)} on it.`,
    advice: "Simplify its loops, or reduce it to a small case for the compiler's authors.",
    weight: passUs / wholeUs,
    link: {
      view: 'hotspots',
      tab: '',
      selected: { kind: 'function', unit: Number(worst.unit), symbol: worst.symbol },
    },
  };
};
