import type { Note } from '../../shared/manifest';
import { formatShare } from '../../shared/quantities';
import type { Timing } from '../compile/unit-job';

const NOTABLE_WAIT = { us: 5e6, share: 0.2 };

/** Compilers time their passes by the clock, so a busy machine inflates them all. */
export function describeWaiting(timed: readonly Pick<Timing, 'wallUs' | 'cpuUs'>[]): Note | null {
  const wallUs = timed.reduce((sum, unit) => sum + unit.wallUs, 0);
  const waitedUs = timed.reduce(
    (sum, unit) => sum + Math.max(0, unit.wallUs - (unit.cpuUs ?? unit.wallUs)),
    0,
  );
  if (waitedUs < NOTABLE_WAIT.us || waitedUs < wallUs * NOTABLE_WAIT.share) return null;
  const text = `The compiles spent ${formatShare(waitedUs / wallUs)} of their wall time waiting for a processor or the disk, so totals, shares and savings are in CPU time. Timelines and wall times include the waiting.`;
  return { topic: 'timers', saysBusy: true, text };
}
