import { describeCounter, openSetOf, SPILLS_AND_FILLS } from './counters';
import { type Manifest, type Note, reasons } from './manifest';

/** What a counter counts with the session's compilers, and why a value of it may be absent. */
export function explainCounter(manifest: Manifest, name: string): { description: string; absence?: string } {
  const { description, methods } = describeCounter(name);
  const used = manifest.compilers.flatMap(({ family }) => methods[family] ?? []);
  const counts = used.flatMap((method) => ('counts' in method ? method.counts : []));
  const lacks = used.flatMap((method) => ('lacks' in method ? method.lacks : []));

  const named = [name === SPILLS_AND_FILLS ? 'code.spills' : name, openSetOf(name)];
  const applies = ({ topic, counters }: Note): boolean =>
    counters ? counters.some((counter) => named.includes(counter)) : topic === 'counters';
  const noted = counts.length > 0 ? reasons(manifest, applies) : undefined;
  return {
    description: [description, ...new Set(counts)].join(' '),
    absence: [...new Set(lacks), noted].filter(Boolean).join(' ') || undefined,
  };
}
