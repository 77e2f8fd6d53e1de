import type { Manifest } from '../../shared/manifest';
import { formatRoughDuration } from '../../shared/quantities';
import type { Failure, LaneBar, RecordingStage, RecordingStatus } from '../../shared/recording-status';
import { Secrets } from '../../shared/redaction/secrets';
import { epochUs } from '../platform/execution';
import type { SessionWriter } from '../session/session-writer';
import { BuildOutput } from './build-output';
import { estimateRemainingUs, type PendingStep } from './estimate';
import type { Steps } from './job';
import { LaneClock } from './lanes';

const MAX_BARS = 1500;
const MAX_FAILURES = 50;
const LONG_COMPILE_US = 120e6;

/** One piece of work on one file. `cost` is a multiple of the file's timed compile. */
export interface Step {
  unit: number;
  file: string;
  label?: string;
  cost?: number;
}

/** What a recording has done and has yet to do. */
export class Progress implements Steps {
  epochUs = epochUs();
  clock = new LaneClock();
  session: string | null = null;
  base: string | null = null;
  readonly warnings: string[] = [];
  stage: RecordingStage = 'preparing';
  done = 0;
  isPartial = false;
  buildStatus: number | null = null;
  /** The later stages wait for this, so that it takes no core from their timers. */
  beforeLaterStages?: () => Promise<void>;
  /** All that the status says, and all that is stored, passes through this. */
  readonly secrets = new Secrets().learnEnvironment(process.env);
  private readonly output = new BuildOutput();
  private ending: Pick<RecordingStatus, 'outcome' | 'error' | 'elapsedUs'> | null = null;
  private readonly pending = new Map<string, PendingStep>();
  private readonly timedUs = new Map<number, number>();
  private readonly bars: LaneBar[] = [];
  private readonly failures: Failure[] = [];
  private readonly warnedOf = new WeakSet<LaneBar>();
  private failureCount = 0;
  private stepsEnded = 0;

  constructor(
    private readonly kind: RecordingStatus['kind'],
    private readonly projectRoot: string,
    public lanes: number,
  ) {}

  get nowUs(): number {
    return epochUs() - this.epochUs;
  }

  get total(): number {
    return this.stepsEnded + this.pending.size;
  }

  savesTo(folder: string | null, side: Manifest['side']): void {
    this[side === 'base' ? 'base' : 'session'] = folder;
  }

  /** Sets the clock so that a resumed recording goes on where the earlier part ended. */
  continueFrom(us: number): void {
    this.epochUs = epochUs() - us;
    this.clock = new LaneClock(us);
  }

  /** Replaces what was expected of a stage, as its true list of files becomes known. */
  expect(stage: RecordingStage, steps: readonly Step[], usualCost = 1): void {
    for (const key of this.pending.keys()) if (key.startsWith(stage)) this.pending.delete(key);
    for (const { unit, cost = usualCost } of steps)
      this.pending.set(`${stage} ${unit}`, { unit, cost, startedUs: null });
  }

  /** For files that an earlier recording timed. */
  knowTimes(units: readonly { unit: number; wallUs: number }[]): void {
    for (const { unit, wallUs } of units) this.timedUs.set(unit, wallUs);
  }

  /** Starts a step of the current stage, and gives the function that ends it. It is done once `writer` has it on disk. */
  begin(
    { unit, file, label }: Step,
    lane: number,
    writer?: SessionWriter,
  ): (status: LaneBar['status']) => void {
    const key = `${this.stage} ${unit}`;
    const bar: LaneBar = { lane, file, label, unit, startUs: this.nowUs, wallUs: 0, status: 'running' };
    this.lanes = Math.max(this.lanes, lane + 1);
    const step = this.pending.get(key);
    if (step) step.startedUs = bar.startUs;
    if (this.bars.push(bar) > MAX_BARS)
      this.bars.splice(
        this.bars.findIndex(({ status }) => status !== 'running'),
        1,
      );
    return (status) => {
      Object.assign(bar, { status, wallUs: this.nowUs - bar.startUs });
      if (status === 'ok') this.timedUs.set(unit, bar.wallUs);
      this.pending.delete(key);
      if (status === 'cancelled') return;
      this.stepsEnded++;
      const count = (): void => void this.done++;
      if (writer) writer.whenWritten(count);
      else count();
    };
  }

  addOutput(text: string): void {
    this.output.add(text);
  }

  fail(failure: Failure): void {
    this.isPartial = true;
    if (this.failureCount++ < MAX_FAILURES)
      this.failures.push({ ...failure, message: this.secrets.inText(failure.message) });
  }

  end(outcome: RecordingStatus['outcome'], error: string | null): void {
    this.stage = 'ended';
    this.ending = { outcome, error: error && this.secrets.inText(error), elapsedUs: this.nowUs };
  }

  /** Nothing tells a hang from a slow compile, so the user is told and decides. */
  private warnOfLongCompiles(): void {
    for (const bar of this.stage === 'timing' ? this.bars : []) {
      if (bar.status !== 'running' || this.nowUs - bar.startUs < LONG_COMPILE_US || this.warnedOf.has(bar))
        continue;
      this.warnedOf.add(bar);
      this.warnings.push(
        `${bar.file} has been compiling for ${formatRoughDuration(LONG_COMPILE_US)}. If it hangs, cancel: what has finished is kept, and --resume with --compile-limit goes on past it.`,
      );
    }
  }

  /** `steps` may count those of inner jobs too. */
  status(steps: Steps = this): RecordingStatus {
    this.warnOfLongCompiles();
    const { kind, projectRoot, session, base, stage, lanes, failureCount, nowUs } = this;
    return {
      kind,
      projectRoot,
      session,
      base,
      warnings: this.warnings.map((warning) => this.secrets.inText(warning)),
      stage,
      outcome: null,
      error: null,
      stepsDone: steps.done,
      stepsTotal: steps.total,
      elapsedUs: nowUs,
      // Nothing says how much of a build is left.
      remainingUs:
        stage === 'building' ? null : estimateRemainingUs(this.pending.values(), this.timedUs, lanes, nowUs),
      lanes,
      bars: this.bars.map((bar) =>
        bar.status === 'running' ? { ...bar, wallUs: nowUs - bar.startUs } : { ...bar },
      ),
      failureCount,
      failures: [...this.failures],
      isPartial: this.isPartial,
      buildStatus: this.buildStatus,
      buildOutput: this.secrets.inText(this.output.text()),
      ...this.ending,
    };
  }
}
