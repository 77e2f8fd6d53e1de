import { CATALOGUE, type MergeRule } from '../../shared/counter-catalogue';
import { describeCounter } from '../../shared/counters';
import type { SessionCounter } from '../../shared/results';
import type { SessionReader } from '../session/session-reader';

type Stored = Pick<SessionCounter, 'name' | 'origins' | 'byFunction'> & { merge: MergeRule };

/** The catalogue's counters in its order, stored or not, and then the others that the session has. */
export async function sessionCounters(reader: SessionReader): Promise<SessionCounter[]> {
  const table = await reader.results.tableOf(`
    SELECT name, list(DISTINCT origin) AS origins, count(function) > 0 AS byFunction, min(merge) AS merge
    FROM stored.stats GROUP BY name ORDER BY name`);
  const stored = new Map(
    (await reader.all<Stored>(`FROM ${table}`)).map((counter) => [counter.name, counter]),
  );
  return [...new Set([...Object.keys(CATALOGUE), ...stored.keys()])].map((name) => {
    const {
      origins = [],
      byFunction = name !== 'memory.arena_bytes',
      merge = describeCounter(name).merge,
    } = stored.get(name) ?? {};
    return { name, origins, byFunction, ownRule: merge, rule: reader.manifest.mergeRules[name] ?? merge };
  });
}
