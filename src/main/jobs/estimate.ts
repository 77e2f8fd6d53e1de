/** One piece of work on one file. */
export interface PendingStep {
  unit: number;
  /** As a multiple of the file's timed compile. */
  cost: number;
  startedUs: number | null;
}

/** The time that the steps will take on the lanes, given each finished file's time and the mean for the rest. */
export function estimateRemainingUs(
  steps: Iterable<PendingStep>,
  timedUs: ReadonlyMap<number, number>,
  lanes: number,
  nowUs: number,
): number | null {
  if (timedUs.size === 0) return null;
  const pending = [...steps];
  const spentUs = ({ startedUs }: PendingStep): number => (startedUs === null ? 0 : nowUs - startedUs);
  const meanUs = [...timedUs.values()].reduce((sum, us) => sum + us, 0) / timedUs.size;
  // A compile that has outlasted the mean is a long one, and its later steps will be long too.
  const overdueUs = new Map(
    pending.filter((step) => step.startedUs !== null).map((step) => [step.unit, spentUs(step) * 1.5]),
  );

  let sumUs = 0;
  let longestUs = 0;
  for (const step of pending) {
    const compileUs = timedUs.get(step.unit) ?? Math.max(meanUs, overdueUs.get(step.unit) ?? 0);
    const leftUs = Math.max(compileUs * step.cost - spentUs(step), spentUs(step) * 0.1);
    sumUs += leftUs;
    longestUs = Math.max(longestUs, leftUs);
  }
  return Math.round(Math.max(sumUs / lanes, longestUs));
}
