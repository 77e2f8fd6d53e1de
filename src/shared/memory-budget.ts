/** The most jobs that fit even if the heaviest units peak together. `peaks` come largest first. */
export function jobsThatFit(peaks: readonly number[], bytes: number): number {
  let jobs = 0;
  for (let used = peaks[0] ?? Infinity; used <= bytes; used += peaks[jobs] ?? Infinity) jobs++;
  return jobs;
}
