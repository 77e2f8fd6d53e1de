import { availableParallelism } from 'node:os';
import type { Note } from '../../shared/manifest';
import { formatShare } from '../../shared/quantities';
import type { Timing } from '../compile/unit-job';

/** A shorter wait may be chance, unless the build itself ran more compiles than there are cores, as Ninja does by default. */
const NOTABLE_WAIT = { us: 5e6, crowdedUs: 1e6, share: 0.2 };

type Timed = Pick<Timing, 'startUs' | 'wallUs' | 'cpuUs'>;

const sumOf = (timed: readonly Timed[], of: (unit: Timed) => number): number =>
  timed.reduce((sum, unit) => sum + of(unit), 0);

/** The most processor time that the units could have had between them. */
function timeOnCores(timed: readonly Timed[], cores: number): number {
  const changes = timed
    .flatMap(({ startUs, wallUs }) => [
      { atUs: startUs, by: 1 },
      { atUs: startUs + wallUs, by: -1 },
    ])
    .sort((a, b) => a.atUs - b.atUs);
  let [us, running, sinceUs] = [0, 0, 0];
  for (const { atUs, by } of changes) {
    us += Math.min(running, cores) * (atUs - sinceUs);
    [running, sinceUs] = [running + by, atUs];
  }
  return us;
}

/** Compilers time their passes by the clock, so a busy machine inflates them all. */
export function describeWaiting(timed: readonly Timed[], cores = availableParallelism()): Note | null {
  const wallUs = sumOf(timed, (unit) => unit.wallUs);
  const waitedUs = sumOf(timed, (unit) => Math.max(0, unit.wallUs - (unit.cpuUs ?? unit.wallUs)));
  if (waitedUs < NOTABLE_WAIT.crowdedUs || waitedUs < wallUs * NOTABLE_WAIT.share) return null;
  // Compiles that only slept would have left the cores idle.
  const coresUs = timeOnCores(timed, cores);
  const isCrowded = wallUs - coresUs > waitedUs / 2 && wallUs - waitedUs > coresUs / 2;
  if (waitedUs < NOTABLE_WAIT.us && !isCrowded) return null;
  const text = `The compiles spent ${formatShare(waitedUs / wallUs)} of their wall time waiting for a processor or the disk, so totals, shares and savings are in CPU time. Timelines and wall times include the waiting.`;
  return { topic: 'timers', saysBusy: true, text };
}
