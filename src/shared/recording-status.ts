import type { UnitKind, UnitStatus } from './vocabulary';

export type RecordingStage =
  | 'preparing'
  | 'checking'
  | 'warming'
  | 'searching'
  | 'building'
  | 'reading'
  | 'timing'
  | 'tracing'
  | 'counting'
  | 'replaying'
  | 'measuring'
  | 'sampling'
  | 'profiling'
  | 'saving'
  | 'ended';

export const STAGE_LABELS: Record<RecordingStage, string> = {
  preparing: 'Preparing',
  checking: 'Checking that the sources are unchanged',
  warming: 'Warming up the embedded LLVM',
  searching: 'Looking for the function',
  building: 'Running the build',
  reading: 'Reading the last timers',
  timing: 'Timing compiles',
  tracing: 'Tracing every event',
  counting: 'Collecting counters',
  replaying: 'Replaying the optimiser',
  measuring: 'Counting instructions',
  sampling: 'Sampling the compiler',
  profiling: 'Profiling the compiler',
  saving: 'Saving',
  ended: 'Ended',
};

const LATER_STAGES: readonly RecordingStage[] = [
  'tracing',
  'counting',
  'replaying',
  'measuring',
  'sampling',
  'profiling',
];

/** True once the timed compiles of a session have been saved, while the rest of its recording goes on. */
export const hasOverview = ({ kind, stage, base, buildStatus }: RecordingStatus): boolean =>
  kind === 'recording' && LATER_STAGES.includes(stage) && base === null && !buildStatus;

export const ACTIVITY_LABELS = { recording: 'Recording', deepening: 'Deepening' };

export interface LaneBar {
  lane: number;
  file: string;
  /** What to write on the bar, where the file's name would not tell it from others, as with a crate. */
  label?: string | null;
  kind?: UnitKind;
  startUs: number;
  wallUs: number;
  /** `followUp` is untimed work on a file: its counters or its replay. A `thread` works for a unit in another lane. */
  status: UnitStatus | 'running' | 'followUp' | 'thread';
  unit: number | null;
}

export interface Failure {
  file: string;
  message: string;
}

export interface RecordingStatus {
  /** A deepening adds to a session that is already there. */
  kind: keyof typeof ACTIVITY_LABELS;
  projectRoot: string;
  /** The session's folder, once it exists. */
  session: string | null;
  /** In an A/B recording, the other side's folder. `session` is the new side's. */
  base: string | null;
  warnings: string[];
  stage: RecordingStage;
  outcome: 'complete' | 'cancelled' | 'error' | null;
  error: string | null;
  stepsDone: number;
  stepsTotal: number;
  elapsedUs: number;
  /** Null until a compile has finished to estimate from. */
  remainingUs: number | null;
  lanes: number;
  bars: LaneBar[];
  /** True if a compile failed, or its timers or counters could not be read. */
  isPartial: boolean;
  /** The exit status of the user's build, once it has ended. */
  buildStatus: number | null;
  /** The end of what the build has printed, where that does not go to a terminal. */
  buildOutput: string;
  failureCount: number;
  /** The first few failures; the session keeps them all. */
  failures: Failure[];
}
