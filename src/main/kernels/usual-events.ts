import { Block, kernels, type Table, withHost } from './module';
import type { StringPool } from './string-pool';

const WINDOW_BYTES = 1 << 19;

/** Takes a run of one process's events, with the columns of a trace, or of its totals. */
export type OnRun = (
  processId: number,
  kind: 'events' | 'totals',
  run: Table,
  hasIncludePairs: boolean,
) => void;

const window = new Block();
let loaded: { bytes: Uint8Array; from: number; to: number; address: number } | undefined;

/**
 * Reads the events from `at` that are spelled as LLVM spells them, and gives the offset after the last one's comma.
 * An array must not change between scans of it.
 */
export function scanUsualEvents(bytes: Uint8Array, at: number, strings: StringPool, onRun: OnRun): number {
  const receive = (kind: string, run: Table): void =>
    onRun(kernels.scannedProcess(), kind as 'events' | 'totals', run, kernels.scannedIncludePairs() !== 0);
  return withHost({ receive }, () => {
    for (let from = -1; from < at;) {
      if (bytes !== loaded?.bytes || at < loaded.from || at >= loaded.to) {
        const to = Math.min(bytes.length, at + WINDOW_BYTES);
        loaded = { bytes, from: at, to, address: window.put(bytes.subarray(at, to)) };
      }
      const shift = loaded.address - loaded.from;
      from = at;
      at = (kernels.scanEvents(strings.address, at + shift, loaded.to + shift) >>> 0) - shift;
    }
    return at;
  });
}
