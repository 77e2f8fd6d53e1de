import * as z from 'zod';
import { BOOL, keysOf, STR } from '../../../shared/columns';
import { CATALOGUE, MERGE_RULES } from '../../../shared/counter-catalogue';
import { describeCounter, SPILLS_AND_FILLS } from '../../../shared/counters';
import type { SessionCounter } from '../../../shared/results';
import { ORIGIN_MEANINGS } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';

const STORED = {
  name: STR,
  origins: keysOf(ORIGIN_MEANINGS).array(),
  byFunction: BOOL,
  merge: z.enum(MERGE_RULES),
};

/** The catalogue's counters in its order, stored or not, and then the others that the session has. */
export async function sessionCounters(reader: SessionReader): Promise<SessionCounter[]> {
  const table = await reader.results.tableOf(`
    SELECT name, list(DISTINCT origin) AS origins, count(function) > 0 AS byFunction, min(merge) AS merge
    FROM stored.stats GROUP BY name ORDER BY name`);
  const stored = new Map(
    (await reader.select(STORED, `FROM ${table}`)).map((counter) => [counter.name, counter]),
  );
  const counters = [...new Set([...Object.keys(CATALOGUE), ...stored.keys()])].map((name): SessionCounter => {
    const {
      origins = [],
      byFunction = name !== 'memory.arena_bytes',
      merge = describeCounter(name).merge,
    } = stored.get(name) ?? {};
    return { name, origins, byFunction, ownRule: merge, rule: reader.manifest.mergeRules[name] ?? merge };
  });
  return counters.flatMap((counter): SessionCounter[] => {
    if (counter.name !== 'code.fills') return [counter];
    const origins = counter.origins.length > 0 ? ['derived' as const] : [];
    return [counter, { ...counter, name: SPILLS_AND_FILLS, origins, rule: 'sum', ownRule: 'sum' }];
  });
}
