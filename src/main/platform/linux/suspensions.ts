import { epochUs, type Execution } from '../execution';

/** A busy Passlight hears of it later than the build goes on. */
const LATE_US = 200_000;

const continuedUs: number[] = [];

/** Listens to SIGCONT. Ctrl+Z stops a build that has the terminal along with Passlight, and the clocks run on. */
export const noteContinued = (): void => void continuedUs.push(epochUs());

export const wasSuspended = ({ startEpochUs, wallUs }: Pick<Execution, 'startEpochUs' | 'wallUs'>): boolean =>
  continuedUs.some((us) => startEpochUs < us - LATE_US && us - LATE_US < startEpochUs + wallUs);
