import type { Note } from '../../../shared/manifest';
import type { RecordingStage } from '../../../shared/recording-status';
import type { Level, RecordSettings } from '../../../shared/settings';
import type { UnitStatus } from '../../../shared/vocabulary';
import type { Inputs } from '../../compile/inputs';
import type { PlannedUnit } from '../../compile/plan';
import type { Collected } from '../../compile/tasks';
import type { CompileContext, TimedUnit, Timing } from '../../compile/unit-job';
import type { Progress } from '../../jobs/progress';
import type { CostTools } from '../../profilers/registry';
import type { StoredTable } from '../../session/schema';
import type { SessionWriter } from '../../session/session-writer';
import type { CompileSetup } from '../../toolchains/machine/target';
import type { Reader, Toolchain } from '../../toolchains/toolchain';

export interface Limits {
  /** Without it, the limit follows the file's compile time. */
  replayLimitUs?: number;
  compileLimitUs?: number;
}

/** What the collectors of one session work with. */
export interface CollectorContext extends CompileContext, Limits {
  settings: RecordSettings;
  progress: Progress;
  writer: SessionWriter;
  inputs: Inputs;
  costTools: CostTools;
}

/** One call of a collector. */
export interface Task<Unit = TimedUnit> extends CollectorContext {
  unit: Unit;
  /** Empty scratch. */
  folder: string;
  lane: number;
  /** Collectors with the same `run` share one call. These are the ids of those that the unit lacks. */
  steps: readonly string[];
}

export interface Candidate extends CompileSetup {
  source: string;
  isLink: boolean;
  /** True if it generates code, and can be run again outside its build. */
  hasCode: boolean;
  reusedCache: boolean;
  toolchain: Toolchain;
  costTools: CostTools;
  settings: RecordSettings;
  /** That of its timed run, or null where that gave no timers. */
  granularityUs: number | null;
}

export type Ending = Exclude<UnitStatus, 'cached'>;

export interface Result extends Collected {
  /** How the unit's timed run ended, from the collector that made it. `timed` is present if others can follow. */
  ending?: { status: Ending; wallUs: number; message: string; timed?: TimedUnit };
}

/** One kind of thing that is collected for each unit. */
export interface Collector<Unit = TimedUnit> {
  /** Its name in the view `steps`. */
  id: string;
  /** The lowest level that includes it. */
  level: Level | ((settings: RecordSettings, unit: PlannedUnit) => Level);
  /** Otherwise it follows run 0 alone. */
  followsEachRun?: boolean;
  /** Every unit's stage ends before the next stage starts. */
  stage: RecordingStage;
  /** Roughly, as a multiple of the unit's timed compile. It serves the estimate alone. */
  cost: number;
  /** True if its failure makes the recording's exit status that of a partial one. */
  isEssential: boolean;
  appliesTo: (candidate: Candidate) => boolean | undefined;
  /** What a session should say of a unit that it does not apply to. */
  whyNot?: (candidate: Candidate) => Note | false;
  /** Picks and orders the units that it applies to. By default it takes them all, the longest first. */
  choose?: <T extends PlannedUnit & Partial<Timing>>(units: readonly T[], level: Level) => T[];
  run: (task: Task<Unit>) => Promise<Result>;
  /** Reads a compile's output on a worker thread, for `compileAndRead`. */
  read?: Reader;
  /** A unit that has rows here needs no row in `steps` to count as done. */
  table?: StoredTable;
  /** For the notes on what a session lacks. `coverage` reads as "2 of 7 files". Without it, an error ends the recording. */
  absence?: Pick<Note, 'topic' | 'counters'> & { failed: string; waiting: (coverage: string) => string };
}

export const DEEPEN = 'Record at the deep level, or deepen this session.';
