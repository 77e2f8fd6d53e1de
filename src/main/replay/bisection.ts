import { plainSymbol } from '../toolchains/clang/event-names';
import { ANNOUNCE_PASSES, type Announcement, readAnnouncement } from './pipeline';

/** Runs the pipeline with more flags, and gives NumGVNMaxIterations with what LLVM printed. */
export type RunPipeline = (flags: string[]) => Promise<{ maximum: number; log: Iterable<string> }>;

/**
 * Finds the function that sets NumGVNMaxIterations in an LLVM whose memory cannot be read.
 * The statistic is a running maximum, so it is the first run of NewGVN after which the final value stands.
 */
export async function findSlowestToConverge(
  run: RunPipeline,
): Promise<{ symbol: string; count: number } | null> {
  const { maximum, log } = await run(ANNOUNCE_PASSES);
  const runs: Announcement[] = [];
  for (const line of log) {
    const announcement = readAnnouncement(line);
    if (announcement?.pass === 'newgvn') runs.push(announcement);
  }
  if (runs.length === 0) return null;

  let [first, last] = [0, runs.length - 1];
  while (first < last) {
    const middle = (first + last) >> 1;
    const stopped = await run(['-mllvm', `-opt-bisect-limit=${runs[middle]!.number}`]);
    if (stopped.maximum === maximum) last = middle;
    else first = middle + 1;
  }
  return { symbol: plainSymbol(runs[first]!.subject), count: maximum };
}
