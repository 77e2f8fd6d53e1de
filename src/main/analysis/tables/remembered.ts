import { LRUCache } from 'lru-cache';
import type { SessionReader } from '../../session/session-reader';

type Remember<T> = (reader: SessionReader, question: unknown, compute: () => Promise<T>) => Promise<T>;

/** Makes a memory of each reader's latest answers. */
export function rememberLast<T extends object | string>(max: number): Remember<T> {
  const kept = new WeakMap<SessionReader, LRUCache<string, T, () => Promise<T>>>();
  return (reader, question, compute) => {
    // An answer that is pushed out while it is computed must still reach those who wait for it.
    const answers =
      kept.get(reader) ??
      new LRUCache({ max, ignoreFetchAbort: true, fetchMethod: (_key, _old, { context }) => context() });
    kept.set(reader, answers);
    return answers.forceFetch(JSON.stringify(question), { context: compute });
  };
}
