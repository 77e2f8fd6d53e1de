import type { TableQuery } from '../../shared/api';
import {
  type Breakdown,
  BREAKDOWN_NAMES,
  BREAKDOWNS,
  type Comparison,
  describeCompared,
  type GeomeanPart,
  isUnitMetric,
  leadingTime,
  type TotalChange,
} from '../../shared/comparison';
import { totalChange } from '../analysis/compare/comparison';
import type { LimitResult } from '../analysis/compare/limits';
import type { SessionReader } from '../session/session-reader';

export interface ComparisonOptions {
  geomeanBy?: GeomeanPart;
  /** To break down, beside wall time and instructions. */
  metrics?: string[];
  limits?: LimitResult[];
}

export interface ComparisonTable {
  by: Breakdown;
  /** Null where the breakdown has only one. */
  metric: string | null;
  title: string;
  query: TableQuery;
}

const askedFor = ({ metrics = [], limits = [] }: ComparisonOptions): string[] => [
  ...new Set([...metrics, ...limits.map(({ metric }) => metric)]),
];

/** The totals of the units' own metrics, and of the counters that were asked for. */
export async function reportedTotals(
  reader: SessionReader,
  { totals, counters, geomeanBy }: Comparison,
  options: ComparisonOptions,
): Promise<TotalChange[]> {
  const asked = askedFor(options).filter((metric) => counters.includes(metric));
  const ofCounters = await Promise.all(asked.map((metric) => totalChange(reader, metric, geomeanBy)));
  return [...totals, ...ofCounters.filter((total) => total !== null)];
}

/** The tables that a report of a comparison holds. */
export function comparisonTables(comparison: Comparison, options: ComparisonOptions): ComparisonTable[] {
  const { breakdowns, totals, counters, geomeanBy } = comparison;
  const known = [...totals.map(({ metric }) => metric), ...counters];
  const wanted = [...new Set([leadingTime(comparison), 'wall', 'instructions', ...askedFor(options)])].filter(
    (metric) => known.includes(metric),
  );
  const metricsOf = (by: Breakdown): (string | null)[] => {
    if (by === 'project' || by === 'target' || by === 'file') return wanted;
    return by === 'function' ? [null, ...wanted.filter((metric) => !isUnitMetric(metric))] : [null];
  };
  return BREAKDOWNS.filter((by) => breakdowns.includes(by)).flatMap((by) =>
    metricsOf(by).map((metric) => ({
      by,
      metric,
      title: BREAKDOWN_NAMES[by][1] + (metric === null ? '' : `: ${describeCompared(metric).label}`),
      query: { table: 'changes' as const, by, metric: metric ?? undefined, geomeanBy },
    })),
  );
}
