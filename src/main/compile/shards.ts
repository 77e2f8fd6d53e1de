import { statSync } from 'node:fs';
import FlatQueue from 'flatqueue';
import { groupBy } from '../../shared/grouping';
import { digestOf } from '../platform/files';
import { BUILD_TREE } from '../toolchains/compiler-files';

/** A compile costs about this much source before its own text counts. */
const FIXED_BYTES = 20_000;

interface Shared {
  unit: number;
  key: string;
  project: { name: string };
  command: { source: string };
  needs?: { unit: number; file: string }[];
}

/** Deals items out, the heaviest first, each to the lightest shard. Gives each one's shard, from 0, whatever their order. */
export function deal(items: readonly { name: string; weight: number }[], count: number): Map<string, number> {
  // Weights are whole, so a fraction decides between equal ones.
  const shards = new FlatQueue<number>();
  for (let index = 0; index < Math.min(count, items.length); index++) shards.push(index, index / count);
  const dealt = new Map<string, number>();
  for (const { name, weight } of items.toSorted(
    (a, b) => b.weight - a.weight || (a.name < b.name ? -1 : 1),
  )) {
    const [load, lightest] = [shards.peekValue()!, shards.pop()!];
    shards.push(lightest, load + weight);
    dealt.set(name, lightest);
  }
  return dealt;
}

/**
 * One shard's units, numbered anew. Units that need each other stay together, so that none is compiled twice.
 * Only names and sizes decide, which every machine sees alike.
 */
export function shardOf<Unit extends Shared>(
  all: readonly Unit[],
  { index, count }: { index: number; count: number },
): { units: Unit[]; wholeDigest: string } {
  const leaders = all.map(({ unit }) => unit);
  const leaderOf = (unit: number): number =>
    leaders[unit] === unit ? unit : (leaders[unit] = leaderOf(leaders[unit]!));
  for (const { unit, needs = [] } of all)
    for (const need of needs) leaders[leaderOf(unit)] = leaderOf(need.unit);
  // A generated source may hold a machine's own paths.
  const bytesOf = ({ key, command }: Unit): number =>
    key.startsWith(BUILD_TREE) ? 0 : (statSync(command.source, { throwIfNoEntry: false })?.size ?? 0);
  const groups = [...groupBy(all, ({ unit }) => leaderOf(unit)).values()].map((units) => ({
    units,
    name: units
      .map(({ project, key }) => `${all[0]!.project === all.at(-1)!.project ? '' : project.name}/${key}`)
      .sort()[0]!,
    weight: units.reduce((sum, unit) => sum + FIXED_BYTES + bytesOf(unit), 0),
  }));
  const dealt = deal(groups, count);
  const own = groups
    .flatMap(({ name, units }) => (dealt.get(name) === index - 1 ? units : []))
    .sort((a, b) => a.unit - b.unit);
  const numbers = new Map(own.map(({ unit }, at) => [unit, at]));
  return {
    units: own.map((one, unit) => ({
      ...one,
      unit,
      needs: one.needs?.map((need) => ({ ...need, unit: numbers.get(need.unit)! })),
    })),
    wholeDigest: digestOf(
      groups
        .map(({ name, weight }) => `${name} ${weight}`)
        .sort()
        .join(),
    ),
  };
}
