import { CLOSE_OBJECT, JsonScanner, OPEN_OBJECT } from './json-scanner';

/** The counters of LLVM's statistics file, without its timers. A name repeats when two passes declare it. */
export function readLlvmStatistics(chunks: Iterable<Uint8Array>): [name: string, value: number][] {
  const scanner = new JsonScanner(chunks);
  const counters: [string, number][] = [];
  try {
    for (let more = scanner.enter(OPEN_OBJECT, CLOSE_OBJECT); more; more = scanner.more(CLOSE_OBJECT)) {
      const name = scanner.strings.text(scanner.key());
      const value = scanner.number();
      if (!name.startsWith('time.')) counters.push([name, value]);
    }
  } finally {
    scanner.close();
  }
  return counters;
}
