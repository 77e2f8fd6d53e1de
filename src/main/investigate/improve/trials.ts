import { UserError } from '../../../shared/errors';
import type { BuildCost, ExperimentResult, Improvement } from '../../../shared/improvement';
import { formatChange, formatDuration, formatShare, plural } from '../../../shared/quantities';
import { marginsOf } from '../../analysis/compare/intervals';
import type { Builder, Built } from './builders/builder';
import { type Changes, combine } from './changes';
import type { Candidate } from './experiments/experiment';
import { failureIn, type Verifier } from './verifier';

export const LEAST_GAIN = 0.03;
/** One build a side shows a gain above this. A smaller one must show again in each of some more pairs. */
const PLAIN_GAIN = 0.25;
const CONFIRMING_PAIRS = 2;
const ELAPSED_NOISE = 1.05;
const MOST_RETREATS = 4;
const FINAL_PAIRS = { least: 3, most: 7 };

/** The costs of builds that took turns. */
type Pairs = Record<'before' | 'after', BuildCost[]>;

const meanOf = (costs: readonly BuildCost[]): BuildCost => {
  const mean = (key: keyof BuildCost): number =>
    Math.round(costs.reduce((sum, cost) => sum + cost[key], 0) / costs.length);
  return { cpuUs: mean('cpuUs'), wallUs: mean('wallUs'), peakBytes: mean('peakBytes') };
};

/** Builds with one change after another, keeps those that help, and measures them all together. */
export class Trials {
  private kept: Partial<Changes>[] = [];
  /** Without and with all that is kept. */
  private pairs: Pairs = { before: [], after: [] };
  /** How long the last build took, with its copy and its configuring. */
  private lastMs = 0;

  constructor(
    private readonly builder: Builder,
    private readonly verifier: Verifier,
    private readonly state: Improvement,
    private readonly plainMs: number,
  ) {}

  get changes(): Changes {
    return combine(this.kept);
  }

  /** The time for one more trial, and for the least that the final measurement needs. */
  get neededMs(): number {
    return this.kept.length === 0 ? 0 : this.lastMs + FINAL_PAIRS.least * this.pairMs;
  }

  private get pairMs(): number {
    return this.plainMs + this.lastMs;
  }

  async attempt(first: Candidate, result: ExperimentResult): Promise<void> {
    const { state, verifier } = this;
    let candidate: Candidate | null | undefined = first;
    for (let retreats = 0; candidate && retreats <= MOST_RETREATS; retreats++) {
      const { title, changes, remark = '' }: Candidate = candidate;
      Object.assign(result, { title, estimatedUs: candidate.estimatedUs, reason: '' });
      state.activity = `Trying: ${title}`;
      const trial = [...this.kept, changes];
      const built = await this.build(trial);
      const objection = await verifier.objectionTo(built);
      if (objection) {
        result.reason = objection.reason;
        candidate = await candidate.retreat?.(objection);
        result.savedUs = null;
        continue;
      }
      const failure = await verifier.checkFailure(built);
      if (failure) {
        Object.assign(result, { status: 'broke', reason: failure });
        if (await verifier.checkFailure(await this.build([])))
          result.reason += ' It fails on the unchanged project too.';
        return;
      }
      const { pairs, isGain } = await this.weigh(trial, built.cost, result);
      const [before, after] = [meanOf(pairs.before), meanOf(pairs.after)];
      result.savedUs = before.cpuUs - after.cpuUs;
      if (!isGain) {
        const others = this.kept.length > 0 ? 'On top of what is kept, CPU' : 'CPU';
        const change = after.cpuUs / before.cpuUs - 1;
        return void Object.assign(result, {
          status: 'no-gain',
          reason:
            `${others} time changed by ${formatChange(change)}, which is ${change > PLAIN_GAIN ? 'a loss' : 'no clear gain'}. ${remark}`.trim(),
        });
      }
      if (after.wallUs <= state.before!.wallUs * ELAPSED_NOISE) {
        // The pairs that confirmed a lone change measure the whole too. Its first build chose it, and so does not count.
        const skipped = this.kept.length === 0 ? 1 : Infinity;
        this.pairs = { before: pairs.before.slice(skipped), after: pairs.after.slice(skipped) };
        [this.kept, state.after] = [trial, after];
        return void Object.assign(result, { status: 'kept', reason: remark });
      }
      result.reason = `It saves CPU time, but the build then takes ${formatDuration(after.wallUs)} in place of ${formatDuration(state.before!.wallUs)}.`;
      candidate = await candidate.retreat?.(null);
    }
    result.status = result.savedUs === null ? 'broke' : 'no-gain';
  }

  /** Interleaves builds without and with all that is kept. The state is right after every pair, so it may be cut short. */
  async measure(touched: string | undefined, hasTime: (ms: number) => boolean): Promise<void> {
    const { state, pairs } = this;
    if (pairs.before.length > 0) this.summarise();
    for (
      let round = 0;
      this.kept.length > 0 && state.pairs < FINAL_PAIRS.most && hasTime(this.plainMs);
      round++
    ) {
      state.activity = `Measuring the whole change, pair ${state.pairs + 1}`;
      const rebuilds: Partial<Record<keyof Pairs, number | null>> = {};
      for (const side of round % 2 === 0 ? (['before', 'after'] as const) : (['after', 'before'] as const)) {
        const built = await this.mustBuild(side === 'after' ? this.kept : []);
        pairs[side].push(built.cost);
        if (round === 0 && touched) rebuilds[side] = await built.rebuild(touched);
      }
      if (touched && rebuilds.before && rebuilds.after)
        state.rebuild = { file: touched, beforeUs: rebuilds.before, afterUs: rebuilds.after };
      const savedUs = this.summarise();
      if (state.pairs < FINAL_PAIRS.least) continue;
      if (state.margins!.cpuUs < savedUs / 3) return;
      if (
        savedUs < state.before!.cpuUs * LEAST_GAIN ||
        (state.pairs === FINAL_PAIRS.most && state.margins!.cpuUs > savedUs)
      ) {
        for (const result of this.keptResults)
          Object.assign(result, {
            status: 'no-gain',
            reason: `Over ${state.pairs} pairs of builds, the gain was within noise.`,
          });
        this.kept = [];
        Object.assign(state, { after: state.before, margins: null, rebuild: null });
      }
    }
  }

  private get keptResults(): ExperimentResult[] {
    return this.state.experiments.filter(({ status }) => status === 'kept');
  }

  /** Puts the pairs so far into the state, and gives the CPU time that they saved. */
  private summarise(): number {
    const [{ state }, { before, after }] = [this, this.pairs];
    const margin = (key: keyof BuildCost): number =>
      Math.round(
        marginsOf([{ base: before.map((cost) => cost[key]), new: after.map((cost) => cost[key]) }], true)[0]!,
      );
    Object.assign(state, { before: meanOf(before), after: meanOf(after), pairs: before.length });
    state.margins = before.length > 1 ? { cpuUs: margin('cpuUs'), wallUs: margin('wallUs') } : null;
    const savedUs = state.before!.cpuUs - state.after!.cpuUs;
    if (this.keptResults.length === 1) this.keptResults[0]!.savedUs = savedUs;
    return savedUs;
  }

  private async weigh(
    trial: Partial<Changes>[],
    cost: BuildCost,
    result: ExperimentResult,
  ): Promise<{ pairs: Pairs; isGain: boolean }> {
    const [before, after] = [[this.state.after!], [cost]];
    const gain = (): number => (before.at(-1)!.cpuUs - after.at(-1)!.cpuUs) / this.state.before!.cpuUs;
    const isInDoubt = gain() < PLAIN_GAIN;
    while (isInDoubt && gain() > LEAST_GAIN && after.length <= CONFIRMING_PAIRS) {
      result.reason = `It passed the checks and saved ${formatShare(gain())} in its last build, which needs ${plural(CONFIRMING_PAIRS + 1 - after.length, 'more pair')} of builds to confirm.`;
      this.state.activity = `Confirming the gain, pair ${after.length + 1}`;
      before.push((await this.mustBuild(this.kept)).cost);
      after.push((await this.mustBuild(trial)).cost);
    }
    return { pairs: { before, after }, isGain: gain() > LEAST_GAIN };
  }

  private async build(changes: readonly Partial<Changes>[]): Promise<Built> {
    const startMs = performance.now();
    const built = await this.builder.build(combine(changes));
    this.lastMs = performance.now() - startMs;
    return built;
  }

  private async mustBuild(changes: readonly Partial<Changes>[]): Promise<Built> {
    const built = await this.build(changes);
    if (built.failure)
      throw new UserError(`A build that had worked failed when it ran again:\n${failureIn(built)}`);
    return built;
  }
}
