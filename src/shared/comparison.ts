import { describeCounter } from './counters';
import type { Manifest } from './manifest';
import { formatChange, formatQuantity, plural, type Quantity } from './quantities';
import type { Side } from './vocabulary';

/** What is measured of each unit as a whole. Any other metric is a counter, or an iteration count. */
export const UNIT_METRICS = {
  wall: { label: 'Wall time', quantity: 'us' },
  cpu: { label: 'CPU time', quantity: 'us' },
  instructions: { label: 'Instructions run', quantity: 'large' },
  peak_rss: { label: 'Peak memory', quantity: 'bytes' },
  object_bytes: { label: 'Object size', quantity: 'bytes' },
} as const satisfies Record<string, { label: string; quantity: Quantity }>;
export type UnitMetric = keyof typeof UNIT_METRICS;

export const isUnitMetric = (metric: string): metric is UnitMetric => Object.hasOwn(UNIT_METRICS, metric);

/** With `iterations.metric` after it, this names the highest count of any function. */
export const ITERATIONS_PREFIX = 'iterations.';

export const describeCompared = (metric: string): { label: string; quantity: Quantity } =>
  isUnitMetric(metric) ? UNIT_METRICS[metric] : { label: metric, quantity: describeCounter(metric).unit };

export const GEOMEAN_PARTS = ['project', 'target', 'file'] as const;
export type GeomeanPart = (typeof GEOMEAN_PARTS)[number];

/** What the rows of a table of changes are. */
export const BREAKDOWNS = [
  'total',
  'counter',
  ...GEOMEAN_PARTS,
  'pass',
  'function',
  'header',
  'compilerFunction',
] as const;
export type Breakdown = (typeof BREAKDOWNS)[number];

export const BREAKDOWN_NAMES: Record<Breakdown, [one: string, many: string]> = {
  total: ['Total', 'Totals'],
  counter: ['Counter', 'Counters'],
  project: ['Project', 'Projects'],
  target: ['Target', 'Targets'],
  file: ['File', 'Files'],
  pass: ['Pass', 'Passes'],
  function: ['Function', 'Functions'],
  header: ['Header', 'Headers'],
  compilerFunction: ['Compiler function', 'Compiler functions'],
};

export type Verdict = 'slower' | 'faster' | 'higher' | 'lower' | 'within noise' | 'unchanged';

export const isWorse = (verdict: unknown): boolean => verdict === 'slower' || verdict === 'higher';

/** More calls inlined, say, is neither good nor bad. No metric means a time. */
export function toneOf(verdict: unknown, metric: unknown): 'worse' | 'better' | null {
  if (typeof metric === 'string' && !/^([^.]*$|(code|memory|iterations)\.)/.test(metric)) return null;
  if (isWorse(verdict)) return 'worse';
  return verdict === 'faster' || verdict === 'lower' ? 'better' : null;
}

/** The chance that all of a table's intervals hold their true changes. */
export const CONFIDENCE = 0.99;

/** One metric over the units that both sides measured. Values are means over the runs. */
export interface TotalChange {
  metric: string;
  base: number;
  new: number;
  change: number;
  /** The ratio of the totals, less 1. Null where the base is 0. */
  relative: number | null;
  /** Half the width of the interval of `change`, and the same as a part of the base. */
  margin: number | null;
  relative_margin: number | null;
  /** The geometric mean of the parts' ratios, less 1, over those parts that are above 0 on both sides. */
  geomean: number | null;
  geomean_parts: number;
  units: number;
  verdict: Verdict | null;
  /** Why there is no verdict. */
  reason: string | null;
}

/** Something that was not the same in the two recordings. */
export interface Difference {
  what: string;
  base: string;
  new: string;
}

export interface Comparison {
  sides: Record<Side, { path: string; manifest: Manifest; runs: number }>;
  /** True for the two sides of one recording, whose runs took turns. */
  isInterleaved: boolean;
  /** `unmeasured` units are on both sides, but failed or were cut short on one. */
  units: { matched: number; added: number; removed: number; unmeasured: number };
  differences: Difference[];
  geomeanBy: GeomeanPart;
  totals: TotalChange[];
  /** Why a metric that one side has is not among the totals. */
  omissions: string[];
  /** The counters and iteration counts that can be compared. */
  counters: string[];
  /** The breakdowns that have rows, and more than the total would say. */
  breakdowns: Breakdown[];
}

export function coverageSentence({ units, sides, isInterleaved }: Comparison): string {
  const [base, own] = [sides.base.runs, sides.new.runs];
  const runs = base === own ? `${plural(own, 'run')} a side` : `${base} and ${own} runs`;
  const left = Object.entries({
    added: units.added,
    removed: units.removed,
    'failed or cut short': units.unmeasured,
  }).flatMap(([why, count]) => (count > 0 ? `${count} ${why}` : []));
  return (
    `${plural(units.matched, 'unit')} measured on both sides${left.length > 0 ? `, leaving out ${left.join(', ')}` : ''}. ` +
    `${runs}, ${isInterleaved ? 'interleaved' : 'recorded apart'}.`
  );
}

/** Such as `+1.52% ±0.40%`, or the plain difference where the base is 0. */
export function changeText({ metric, change, relative, relative_margin }: TotalChange): string {
  if (relative === null) return `+${formatQuantity(change, describeCompared(metric).quantity)}`;
  const margin = relative_margin ? ` ${formatQuantity(relative_margin, 'margin')}` : '';
  return formatChange(relative) + margin;
}

/** One session in a project's history. Only points of one `series` were measured alike. */
export interface HistoryPoint {
  path: string;
  name: string;
  startedAt: string;
  gitCommit: string | null;
  series: string;
  runs: number;
  units: number;
  mean: number;
  least: number;
  most: number;
}

/** A session that another could be compared with. */
export interface RelatedSession {
  path: string;
  manifest: Manifest;
  isSameProject: boolean;
}
