import { quotedString } from '@duckdb/node-api';
import {
  type Breakdown,
  describeCompared,
  isUnitMetric,
  ITERATIONS_PREFIX,
  type UnitMetric,
} from '../../../shared/comparison';
import { INSTRUCTION_SOURCE_LABELS } from '../../../shared/compiler-cost';
import { LLVM_PREFIX, OPEN_SETS } from '../../../shared/counter-catalogue';
import { type MergeRules, openSetOf, SPILL_COUNTERS, SPILLS_AND_FILLS } from '../../../shared/counters';
import { UserError } from '../../../shared/errors';
import { hasTimeReports, isImported, type Manifest, usesGcc, wasBusy } from '../../../shared/manifest';
import type { Quantity } from '../../../shared/quantities';
import { UNIDENTIFIED_HEADER } from '../../../shared/tables';
import { TIME_REPORT_STEP_US } from '../../../shared/vocabulary';
import { IS_PRECOMPILED, TIMES_HEADERS } from '../../session/unit-conditions';
import { ruleSql, SET_OF_NAME } from '../../session/views';
import { RUNNING_SHARE } from '../../session/unit-times';
import { FUNCTION_US, isInstalled, isOutermost, threadWaitsIn } from '../tables/sql';

/** The stored tables of one session, with every run. */
export interface Source {
  schema: string;
  manifest: Manifest;
}

/** How one kind of value is read from a session, and how far it can be trusted. */
export interface Measure {
  quantity: Quantity;
  /** What a unit without it has none of. */
  noun: string;
  /**
   * The query of `Fields` over a schema. A unit has been measured for a `series` if it has any row of it,
   * and a row without a value says no more than that.
   */
  values: (schema: string) => string;
  /** The one series that is asked for. With none, they are those of the rows. */
  series?: string;
  /**
   * The query of the `unit` and `series` that must have a row, with the `cause` should there be none. It may read the
   * table `all_series`. Beyond these, a unit must have what it has on the other side.
   */
  owed?: (source: Source) => string;
  /** Where the units that one side alone has must have more than `owed` says. */
  owedAlone?: (source: Source) => string;
  /** `timed` needs several runs, `varying` uses them where there are any, and the rest are of run 0. */
  kind: 'timed' | 'varying' | 'counted' | 'counter' | 'sampled';
  /**
   * Changes below any of these are noise: a part of the row, a part of all rows, or an amount for each unit. A string is SQL. A side may have
   * `unseen` of a thing in each unit and still no row of it, so the other must have well over that.
   */
  noise?: { ofRow?: number | string; ofAll?: number; amount?: number; unseen?: number };
  /** Those parts are this many times as large where a link or a crate has the value, or the sides have different folders. */
  layoutNoise?: number;
  /** The values without a part that the machine decides. That part's change is noise. */
  steadyValues?: (schema: string) => string;
}

interface Fields {
  value: string;
  subject?: string;
  name?: string;
  category?: string;
  series?: string;
  origin?: string;
  rule?: string;
  /** True where a missing row is a zero, and not something added or removed. */
  isSparse?: string;
}

function select(fields: Fields, from: string): string {
  const { value, subject = 'NULL', name = subject, category = 'NULL', isSparse = 'false' } = fields;
  const { series = "''", origin = "''", rule = "'sum'" } = fields;
  return `
    SELECT unit, (${value})::DOUBLE AS value, (${subject})::VARCHAR AS subject, (${name})::VARCHAR AS name,
      (${category})::VARCHAR AS category, ${series} AS series, ${origin} AS origin, ${rule} AS rule, ${isSparse} AS is_sparse
    FROM ${from}`;
}

/** Shares of a count within which two runs of one compile agree. */
const INSTRUCTION_NOISE = { cachegrind: 0.0001, hardware: 0.001 };
/** Threads, temporary names and a checkout's path change the heap's layout, and with it an exact count by up to 0.07%. */
const LAYOUT_NOISE = 10;
/** A process's start grows with its environment and its paths: by 2,300 instructions for each variable with gcc. */
const START_NOISE = 100_000;
const PEAK_MEMORY_NOISE = 0.02;
/** The allocator and hash tables shift a little work between functions when a path or an address changes. */
const FUNCTION_NOISE_OF_ALL = 0.00005;
/** gcc's hash tables grow by the addresses in them, so that two runs of one compile differ by up to 0.004%. */
const GCC_ARENA_NOISE = "CASE series WHEN 'memory.arena_bytes' THEN 0.0002 ELSE 0 END";
const SAMPLE_STEP_US = 1000;
const TIMER_NOISE_US = 50;

const UNIT_COLUMNS: Record<UnitMetric, string> = {
  wall: 'wall_us',
  cpu: 'cpu_us',
  instructions: 'instructions',
  peak_rss: 'peak_rss_bytes',
  object_bytes: 'object_bytes',
};

const UNIT_NOUNS: Record<UnitMetric, string> = {
  wall: 'wall time',
  cpu: 'CPU time',
  instructions: 'count of instructions',
  peak_rss: 'peak memory',
  object_bytes: 'object size',
};

const owedBy = (schema: string, condition: string): string =>
  `SELECT unit, series, 'absent' AS cause FROM ${schema}.units, all_series WHERE ${condition}`;

const IS_COMPILE = "kind = 'compile'";

/** A link has a step for counters if it generates code. */
const runsCompiler = (schema: string): string =>
  `${IS_COMPILE} OR unit IN (SELECT unit FROM ${schema}.steps WHERE step = 'counters')`;

/** A recorded compile without an object wrote none. */
function unitsThatOwe(metric: UnitMetric, { schema, manifest }: Source): string {
  if (metric === 'object_bytes')
    return isImported(manifest) ? `${IS_COMPILE} AND NOT ${IS_PRECOMPILED}` : 'false';
  return metric === 'instructions' ? runsCompiler(schema) : 'true';
}

/** How much of a compiler is mapped depends on how its files came into the page cache, by up to half of a small compile's peak. */
const unmappedPeaks = (schema: string): string =>
  select(
    { value: 'peak_rss_bytes - mapped_bytes', rule: "'max'" },
    `${schema}.units WHERE peak_rss_bytes - mapped_bytes IS NOT NULL`,
  );

function unitMeasure(metric: UnitMetric, manifests: readonly Manifest[]): Measure {
  const value = UNIT_COLUMNS[metric];
  const rule = metric === 'peak_rss' ? "'max'" : undefined;
  const counts = metric === 'object_bytes' ? `NOT ${IS_PRECOMPILED}` : 'true';
  const read = {
    quantity: describeCompared(metric).quantity,
    noun: UNIT_NOUNS[metric],
    series: '',
    owed: (source: Source) => owedBy(source.schema, unitsThatOwe(metric, source)),
    values: (schema: string) =>
      select({ value, rule }, `${schema}.units WHERE ${value} IS NOT NULL AND ${counts}`),
  };
  if (metric === 'peak_rss')
    return { ...read, kind: 'varying', noise: { ofRow: PEAK_MEMORY_NOISE }, steadyValues: unmappedPeaks };
  if (metric === 'object_bytes') return { ...read, kind: 'counted' };
  if (metric !== 'instructions') return { ...read, kind: 'timed' };
  const [source = 'cachegrind', other] = new Set(manifests.flatMap((one) => one.instructionSource ?? []));
  if (other)
    throw new UserError(
      `Instructions are not compared: one side has ${INSTRUCTION_SOURCE_LABELS[source]}, and the other ${INSTRUCTION_SOURCE_LABELS[other]}.`,
    );
  const layoutNoise = source === 'cachegrind' ? LAYOUT_NOISE : undefined;
  return {
    ...read,
    kind: 'counted',
    noise: { ofRow: INSTRUCTION_NOISE[source], amount: START_NOISE },
    layoutNoise,
  };
}

/** Every counter and iteration count as rows of `stats`, with its rule and its series. */
const counterRows = (schema: string, rules: MergeRules): string => `(
  SELECT *, ${ruleSql(rules)} AS rule, ${SET_OF_NAME} AS series FROM (
    FROM ${schema}.stats UNION ALL BY NAME
    SELECT * REPLACE ('${SPILLS_AND_FILLS}' AS name) FROM ${schema}.stats WHERE name IN (${SPILL_COUNTERS.map(quotedString).join()}) UNION ALL BY NAME
    SELECT unit, function, symbol, '${ITERATIONS_PREFIX}' || metric AS name, count AS value, origin, 'max' AS merge FROM ${schema}.iterations)
  WHERE rule <> 'none')`;

/** True of a `series` that stores no zeros, so that a unit without a row of it may have had nothing to count. */
export const STORES_NO_ZEROS = `(series IN (${Object.keys(OPEN_SETS).map(quotedString).join()}) OR starts_with(series, '${ITERATIONS_PREFIX}'))`;

const STEP_GIVES_SERIES = `CASE step WHEN 'counters' THEN true
  WHEN 'ir' THEN series IN ('opt.selects', 'opt.checks_removed')
  WHEN 'statistics' THEN series IN ('opt.simplified', '${LLVM_PREFIX}')
  WHEN 'iterations' THEN series = '${ITERATIONS_PREFIX}NumGVNMaxIterations' END`;

/** Imported logs have no steps, and so nothing to say that a compile had nothing to count. */
function owedCounters({ schema, manifest }: Source): string {
  const undone = `
    SELECT unit, series, cause FROM all_series, (
      SELECT unit, step, CASE WHEN bool_or(outcome = 'failed') THEN 'stepFailed' ELSE 'stepWaiting' END AS cause
      FROM ${schema}.steps GROUP BY unit, step HAVING NOT bool_or(outcome = 'ok'))
    WHERE ${STEP_GIVES_SERIES}`;
  return isImported(manifest)
    ? `${undone} UNION ALL ${owedBy(schema, `${IS_COMPILE} AND NOT EXISTS (FROM ${schema}.steps)`)}`
    : undone;
}

/** A compile for LTO has no code to count, which is no gap where the link has counted it. */
const owedCountersAlone = ({ schema }: Source): string =>
  owedBy(
    schema,
    `${IS_COMPILE} AND NOT ${STORES_NO_ZEROS} AND unit IN (SELECT unit FROM ${schema}.steps WHERE step = 'counters')
      AND NOT EXISTS (FROM ${schema}.steps JOIN ${schema}.units links USING (unit) WHERE links.kind = 'link')`,
  );

/** With no name, every counter is a subject. With one, its functions are. */
function counterMeasure(name: string | null, manifests: readonly Manifest[]): Measure {
  const rules = manifests.at(-1)!.mergeRules;
  const common = {
    value: 'value',
    series: 'series',
    origin: 'origin',
    rule: 'rule',
    isSparse: 'series <> name',
  };
  const ofFunction = {
    subject: "coalesce(symbol, function, '')",
    name: "coalesce(function, '(whole file)')",
  };
  return {
    quantity: name === null ? 'count' : describeCompared(name).quantity,
    kind: 'counter',
    noun: name ?? 'counters',
    series: name === null ? undefined : (openSetOf(name) ?? name),
    noise: manifests.some(usesGcc) ? { ofRow: GCC_ARENA_NOISE } : undefined,
    owed: owedCounters,
    owedAlone: owedCountersAlone,
    values(schema) {
      const rows = counterRows(schema, rules);
      if (name === null) return select({ ...common, subject: 'name' }, rows);
      const inSeries = `(SELECT DISTINCT unit, series, origin FROM ${rows} WHERE series = ${quotedString(openSetOf(name) ?? name)})`;
      return `${select({ ...common, ...ofFunction }, `${rows} counters WHERE counters.name = ${quotedString(name)}`)}
        UNION ALL ${select({ value: 'NULL', series: 'series', origin: 'origin' }, inSeries)}`;
    },
  };
}

/** Such a unit's headers would read as removed, or as faster. */
const hasUnidentifiedHeaders = (schema: string): string =>
  `unit IN (SELECT unit FROM ${schema}.unit_headers WHERE path = ${quotedString(UNIDENTIFIED_HEADER)})`;

/** A library's internal headers count for the one that the project included, which is what a commit changes. */
const headerTimes = (schema: string): string => `(
  WITH installed AS (
    SELECT unit, detail, depth, start_us, self_us, ${isOutermost('unit')} AS is_outermost
    FROM ${schema}.spans WHERE category = 'include' AND ${isInstalled('detail')})
  SELECT unit, self_us, last_value(CASE WHEN is_outermost THEN detail END IGNORE NULLS) OVER (
    PARTITION BY unit ORDER BY start_us, depth ROWS UNBOUNDED PRECEDING) AS path FROM installed
  UNION ALL SELECT unit, self_us, path FROM ${schema}.unit_headers
  WHERE NOT (${isInstalled('path')} AND unit IN (SELECT unit FROM installed)))`;

const TIMER_VALUES = {
  pass: (schema: string) =>
    select(
      { value: 'self_us', subject: 'name', category: 'category' },
      `${schema}.unit_passes ANTI JOIN ${threadWaitsIn(schema)} USING (unit, name) WHERE category <> 'include'`,
    ),
  // A file that has lost its last function has been measured too.
  function: (schema: string) => `
    ${select({ value: FUNCTION_US, subject: 'symbol', name: 'function' }, `${schema}.functions WHERE ${FUNCTION_US} IS NOT NULL`)} UNION ALL
    ${select({ value: 'NULL' }, `${schema}.units SEMI JOIN ${schema}.unit_passes USING (unit) WHERE EXISTS (FROM ${schema}.functions)`)}`,
  // A file of clang's that includes nothing has been measured too.
  header: (schema: string) => `FROM (
    ${select({ value: 'self_us', subject: 'path' }, headerTimes(schema))} UNION ALL
    ${select({ value: 'NULL' }, `${schema}.units SEMI JOIN ${schema}.unit_passes USING (unit) WHERE ${TIMES_HEADERS}`)})
    WHERE NOT ${hasUnidentifiedHeaders(schema)}`,
};

/** Each unit's factor for its timers. They run on the clock, so a wait for a core would read as a slower pass. */
export const timerShares = (schema: string, manifests: readonly Manifest[]): string =>
  `(SELECT unit, ${manifests.some(wasBusy) ? RUNNING_SHARE : 1} AS share FROM ${schema}.units)`;

/** Without a second trace, clang leaves out what is shorter than the granularity. */
const shortestEventUs = ({ options: { granularityUs, level, tracesAgain }, compilers }: Manifest): number =>
  (level === 'time' || !tracesAgain) && compilers.some(({ family }) => family !== 'gcc') ? granularityUs : 0;

/** Why the sides' profiles of the compiler cannot be compared, if they cannot. */
export function unlikeProfilers(manifests: readonly Manifest[]): string | undefined {
  const [profiler, other] = new Set(manifests.flatMap((one) => one.profiler ?? []));
  return (
    other &&
    `The compiler's functions are not compared: one side has ${profiler}'s profile, and the other ${other}'s.`
  );
}

function profileMeasure(manifests: readonly Manifest[]): Measure {
  const unlike = unlikeProfilers(manifests);
  if (unlike) throw new UserError(unlike);
  return {
    quantity: 'large',
    noun: 'profile of the compiler',
    owed: ({ schema }) => owedBy(schema, runsCompiler(schema)),
    kind: manifests.some(({ profiler }) => profiler === 'perf') ? 'sampled' : 'counted',
    noise: { ofRow: INSTRUCTION_NOISE.cachegrind, ofAll: FUNCTION_NOISE_OF_ALL },
    layoutNoise: LAYOUT_NOISE,
    values: (schema) => select({ value: 'self_cost', subject: 'name' }, `${schema}.compiler_functions`),
  };
}

/** Throws where the sessions measured it in unlike ways. The last manifest's rules merge the counters of all. */
export function measureOf(by: Breakdown, metric: string, manifests: readonly Manifest[]): Measure {
  if (by === 'counter') return counterMeasure(null, manifests);
  if (by === 'compilerFunction') return profileMeasure(manifests);
  if (by === 'pass' || by === 'header' || (by === 'function' && isUnitMetric(metric))) {
    const finest = by === 'header' && manifests.some(usesGcc) ? SAMPLE_STEP_US : TIMER_NOISE_US;
    // A session does not say whether its reports had the finer clock, so the printed step is allowed for.
    const amount = manifests.some(hasTimeReports) ? TIME_REPORT_STEP_US : finest;
    const owed = ({ schema }: Source): string =>
      owedBy(schema, by === 'header' ? hasUnidentifiedHeaders(schema) : 'false');
    const noun = by === 'header' ? 'full list of headers' : 'timers';
    const values = (schema: string): string => `
      SELECT own.* REPLACE (round(value * share) AS value)
      FROM (${TIMER_VALUES[by](schema)}) own JOIN ${timerShares(schema, manifests)} USING (unit)`;
    const unseen = Math.max(
      ...manifests.map(shortestEventUs),
      by === 'header' && manifests.some(usesGcc) ? SAMPLE_STEP_US : 0,
    );
    return { quantity: 'us', noun, kind: 'timed', noise: { amount, unseen }, values, owed };
  }
  return isUnitMetric(metric) ? unitMeasure(metric, manifests) : counterMeasure(metric, manifests);
}

export const isRepeated = ({ kind }: Measure): boolean => kind === 'timed' || kind === 'varying';

/** Merges a group's values by their rule. */
export const MERGED = "CASE min(rule) WHEN 'max' THEN max(value) ELSE sum(value) END";
