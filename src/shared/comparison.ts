import * as z from 'zod';
import { NUM, NUM_NULL, type RowOf, STR_NULL } from './columns';
import { describeCounter } from './counters';
import { isImported, type Manifest, wasBusy } from './manifest';
import { formatChange, formatCount, formatQuantity, formatSigned, plural, type Quantity } from './quantities';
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

export const isWorse = (verdict: unknown): boolean => verdict === 'slower' || verdict === 'higher';

/** More calls inlined, say, is neither good nor bad. No metric means a time. */
export function toneOf(verdict: unknown, metric: unknown): 'worse' | 'better' | null {
  if (typeof metric === 'string' && !/^([^.]*$|(code|memory|iterations)\.)/.test(metric)) return null;
  if (isWorse(verdict)) return 'worse';
  return verdict === 'faster' || verdict === 'lower' ? 'better' : null;
}

/** The chance that all of a table's intervals hold their true changes. */
export const CONFIDENCE = 0.99;

/** An `unmeasured` unit failed on a side, or is missing from it, or lacks the metric there. */
export const CHANGE_PARTS = ['matched', 'added', 'removed', 'unmeasured'] as const;
export type ChangePart = (typeof CHANGE_PARTS)[number];

export const CHANGE_PART_LABELS: Record<ChangePart, string> = {
  matched: 'Matched',
  added: 'Added',
  removed: 'Removed',
  unmeasured: 'Not measured',
};

/** A metric over the units of one part. A side that has none of them is null. */
const PART_CHANGE = z.object({
  units: NUM,
  base: NUM_NULL,
  new: NUM_NULL,
  /** These add up to the total's. Null for a maximum, and for the unmeasured units, which are in neither total. */
  change: NUM_NULL,
});

export const TOTAL_FIGURES = {
  base: NUM,
  new: NUM,
  change: NUM,
  /** The ratio of the totals, less 1. Null where the base is 0. */
  relative: NUM_NULL,
  /** The least that `relative` can be, whatever the new side lacks. Null too where the base lacks something. */
  least_relative: NUM_NULL,
  /** Half the width of the interval of `change`, and the same as a part of the base. */
  margin: NUM_NULL,
  relative_margin: NUM_NULL,
  /** The geometric mean of the parts' ratios, less 1, over those parts that are above 0 on both sides. */
  geomean: NUM_NULL,
  geomean_parts: NUM,
  units: NUM,
  verdict: z.enum(['slower', 'faster', 'higher', 'lower', 'within noise', 'unchanged']).nullable(),
  /** Why there is no verdict. */
  reason: STR_NULL,
  parts: z.record(z.enum(CHANGE_PARTS), PART_CHANGE),
};

/** One metric over the matched, added and removed units. Values are means over the runs. */
export interface TotalChange extends RowOf<typeof TOTAL_FIGURES> {
  metric: string;
  /** What the sides lack for this metric. With any, the total is not of the whole build. */
  gaps: string[];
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
  units: Record<ChangePart, number>;
  /** The slowest first. */
  files: Record<Exclude<ChangePart, 'matched'>, string[]>;
  /** What the sides lack of their builds. */
  gaps: string[];
  differences: Difference[];
  geomeanBy: GeomeanPart;
  totals: TotalChange[];
  /** Why a metric that one side has is not among the totals, or a unit or its waiting is not in a table. */
  omissions: string[];
  /** The counters and iteration counts that can be compared. */
  counters: string[];
  /** The breakdowns that have rows, and more than the total would say. */
  breakdowns: Breakdown[];
}

export function coverageSentence({ units, sides, isInterleaved }: Comparison): string {
  const [base, own] = [sides.base.runs, sides.new.runs];
  const runs = base === own ? `${plural(own, 'run')} a side` : `${base} and ${own} runs`;
  const others = (['added', 'removed', 'unmeasured'] as const).flatMap((part) =>
    units[part] > 0 ? `, ${formatCount(units[part])} ${CHANGE_PART_LABELS[part].toLowerCase()}` : [],
  );
  return (
    `${plural(units.matched, 'unit')} measured on both sides${others.join('')}. ` +
    `${runs}, ${isInterleaved ? 'interleaved' : 'recorded apart'}.`
  );
}

const MOST_NAMED_FILES = 10;

export function nameSome(files: readonly string[], most = MOST_NAMED_FILES): string {
  const rest = files.length - most;
  return files.slice(0, most).join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}

/** What the sides lack, of their builds and of these totals. */
export const allGaps = (gaps: readonly string[], totals: readonly TotalChange[]): string[] => [
  ...new Set([...gaps, ...totals.flatMap((total) => total.gaps)]),
];

/** Such as `+1.52%`, or the plain difference where the base is 0. Of a part of a build, only a certain rise is told. */
export function changeFigure(total: TotalChange): string {
  const { metric, change, least_relative, gaps, verdict } = total;
  if (gaps.length > 0 && !isWorse(verdict)) return 'unknown';
  const figure =
    least_relative === null
      ? formatSigned(change, describeCompared(metric).quantity)
      : formatChange(least_relative);
  return gaps.length > 0 ? `≥ ${figure}` : figure;
}

export const marginText = ({ relative_margin, gaps }: TotalChange): string =>
  relative_margin && gaps.length === 0 ? formatQuantity(relative_margin, 'margin') : '';

export const changeText = (total: TotalChange): string =>
  `${changeFigure(total)} ${marginText(total)}`.trim();

/** A part's share of the change, or else what it has on each side. Null where it has no unit. */
export function partText({ metric, parts }: TotalChange, part: ChangePart): string | null {
  const { units, base, new: own, change } = parts[part];
  const { quantity } = describeCompared(metric);
  if (units === 0) return null;
  if (part === 'unmeasured') return plural(units, 'unit');
  if (change !== null) return formatSigned(change, quantity);
  const amounts = [base, own].flatMap((value) => (value === null ? [] : formatQuantity(value, quantity)));
  return part === 'matched' ? amounts.join(' → ') : `max ${amounts[0] ?? 0}`;
}

/** The parts that are worth showing: none where every unit is matched. */
export function shownParts(totals: readonly TotalChange[]): ChangePart[] {
  const shown = CHANGE_PARTS.filter((part) => totals.some(({ parts }) => parts[part].units > 0));
  return shown.every((part) => part === 'matched') ? [] : shown;
}

/** A geometric mean has no place for a part that only one side has. */
export function geomeanText(total: TotalChange, by: GeomeanPart): string | null {
  const { geomean, geomean_parts, gaps, units, parts } = total;
  if (geomean === null || gaps.length > 0) return null;
  return `${formatChange(geomean)} of ${plural(geomean_parts, parts.matched.units < units ? `matched ${by}` : by)}`;
}

/** One session in a project's history. Only points of one `series` were measured alike. */
export interface HistoryPoint {
  path: string;
  name: string;
  startedAt: string;
  gitCommit: string | null;
  series: string;
  runs: number;
  /** Why the total is of less than the whole build. Such a point is set against no other. */
  gaps: string[];
  units: number;
  mean: number;
  least: number;
  most: number;
}

/** Against the last whole point of its series before it. */
export function changeInHistory(points: readonly HistoryPoint[], point: HistoryPoint): number | null {
  const before = points
    .slice(0, points.indexOf(point))
    .findLast(({ series, gaps }) => series === point.series && gaps.length === 0);
  return before?.mean && point.gaps.length === 0 ? point.mean / before.mean - 1 : null;
}

/** A session that another could be compared with. */
export interface RelatedSession {
  path: string;
  manifest: Manifest;
  isSameProject: boolean;
}

export const isTime = (metric: string): boolean => metric === 'cpu' || metric === 'wall';

/** Sessions from different days met different loads, which CPU time feels least. Imported logs seldom have it. */
export const defaultHistoryMetric = (manifest: Manifest): 'cpu' | 'wall' =>
  isImported(manifest) ? 'wall' : 'cpu';

/** The time by which a comparison first ranks its files. */
export const leadingTime = ({ sides, totals }: Comparison): 'cpu' | 'wall' =>
  Object.values(sides).some(({ manifest }) => wasBusy(manifest)) &&
  totals.some(({ metric }) => metric === 'cpu')
    ? 'cpu'
    : 'wall';
