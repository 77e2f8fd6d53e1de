import { GCC_REPORT_HEADING } from '../../formats/gcc-time-report';
import type { Toolchain } from '../toolchain';
import { counterCompiles, readCounters } from './counters';
import { readTimers } from './timers';

export const gcc: Toolchain = {
  oldestMajorVersion: 11,
  reports: [
    'time and collected-heap memory of each pass, as totals for a file in steps of 10 ms',
    "code, frame and optimisation counters, gcc's own statistics and iteration counts, for each function",
  ],
  lacks: ['a timeline, time for each function, and removed checks: use clang'],
  caveats: [
    {
      topic: 'timers',
      text: "gcc's pass times are totals for each file in steps of 10 ms, with no timeline. A short pass may read as 0.",
    },
    { topic: 'functions', text: 'gcc does not time each function. Record with clang for that.' },
  ],
  replayedFiles: 0,
  adapt: (options) => options.flat(),
  timerFlags: () => ['-ftime-report'],
  counterCompiles,
  readTimers,
  readCounters,
  startsReport: (line) => GCC_REPORT_HEADING.test(line),
};
