const MOST_REMEMBERED = 100_000;

/** For answers that every file of a recording asks for again. It starts afresh when full, so memory stays bounded. */
export function memoise<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    let value = known.get(key);
    if (value !== undefined) return value;
    if (known.size >= MOST_REMEMBERED) known.clear();
    known.set(key, (value = compute(key)));
    return value;
  };
}
