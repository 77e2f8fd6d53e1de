import { formatShare } from '../../shared/quantities';
import type { TimedUnit } from '../compile/unit-job';

const NOTABLE_WAIT = { us: 1e6, share: 0.2 };

/** Pass times are wall times, so a busy machine inflates them all. */
export function describeWaiting(timed: readonly Pick<TimedUnit, 'wallUs' | 'cpuUs'>[]): string | null {
  const wallUs = timed.reduce((sum, unit) => sum + unit.wallUs, 0);
  const waitedUs = timed.reduce(
    (sum, unit) => sum + Math.max(0, unit.wallUs - (unit.cpuUs ?? unit.wallUs)),
    0,
  );
  if (waitedUs < NOTABLE_WAIT.us || waitedUs < wallUs * NOTABLE_WAIT.share) return null;
  return `The compiles spent ${formatShare(waitedUs / wallUs)} of their wall time waiting for a processor or the disk, and pass times include that. Record with fewer jobs, or on a quieter machine.`;
}
