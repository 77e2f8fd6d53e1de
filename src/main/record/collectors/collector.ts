import type { Note } from '../../../shared/manifest';
import type { RecordSettings } from '../../../shared/settings';
import type { Step } from '../../../shared/vocabulary';
import type { Inputs } from '../../compile/inputs';
import type { Collected } from '../../compile/tasks';
import type { CompileContext, TimedUnit } from '../../compile/unit-job';
import type { Progress } from '../../jobs/progress';
import type { CompileSetup } from '../../toolchains/machine/target';
import type { Toolchain } from '../../toolchains/toolchain';

export interface CollectorContext extends CompileContext {
  settings: RecordSettings;
  progress: Progress;
  inputs: Inputs;
  /** Without it, the limit follows the file's compile time. */
  replayLimitUs?: number;
}

/** A unit that generates code, and can be run again. */
export interface Candidate extends CompileSetup {
  isLink: boolean;
  toolchain: Toolchain;
}

/** One kind of untimed work on a unit whose timed run succeeded. */
export interface Collector {
  /** Its name in the view `steps`. */
  id: Step;
  /** The lowest level that includes it. */
  level: 'stats' | 'deep';
  /** Gives its turn and its estimated cost. Below the deep level, only the slowest files are replayed. */
  stage: 'counting' | 'replaying';
  /** True if its failure makes the recording's exit status that of a partial one. */
  isEssential: boolean;
  appliesTo: (candidate: Candidate) => boolean;
  /** `folder` is empty scratch. Collectors with the same `run` share one call, and `ids` names those that the unit lacks. */
  run: (
    context: CollectorContext,
    unit: TimedUnit,
    folder: string,
    ids: readonly Step[],
  ) => Promise<Collected>;
  /** For the notes on what a session lacks. `what` is a plural, and `coverage` reads as "2 of 7 files". */
  absence: Pick<Note, 'topic' | 'counters'> & { what: string; waiting: (coverage: string) => string };
}

export const DEEPEN = 'Record at the deep level, or deepen this session.';
