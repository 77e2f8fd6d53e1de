import { LRUCache } from 'lru-cache';

/** For answers that every file of a recording asks for again. Memory stays bounded. */
export function memoise<T extends NonNullable<unknown>>(compute: (key: string) => T): (key: string) => T {
  // With `maxSize` in place of `max`, nothing is allocated ahead.
  const known = new LRUCache<string, T>({ maxSize: 100_000, sizeCalculation: () => 1, memoMethod: compute });
  return (key) => known.get(key) ?? known.memo(key);
}
