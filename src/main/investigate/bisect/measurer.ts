import { mkdtemp, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { shortCommit } from '../../../shared/bisection';
import { NUM, STR } from '../../../shared/columns';
import { isTime } from '../../../shared/comparison';
import { UserError } from '../../../shared/errors';
import type { Compiler } from '../../../shared/manifest';
import type { RecordSettings } from '../../../shared/settings';
import { historyPoint } from '../../analysis/compare/history';
import { marginsOf, type Runs } from '../../analysis/compare/intervals';
import { type Plan, planRecording } from '../../compile/plan';
import { CompileGraph } from '../../compile/products';
import { variantOf } from '../../compile/variant';
import type { Run } from '../../compile/workspace';
import { assemble } from '../../import/assemble';
import type { SessionPart } from '../../import/session-import';
import { inShell } from '../../platform/programs';
import { findCostTools } from '../../profilers/registry';
import { inspectProject, placeOf } from '../../project/project';
import { recordBuild } from '../../record/build/record-build';
import { prepareSide } from '../../record/record-projects';
import { runCollectors } from '../../record/runner';
import { fillSessions } from '../../record/sides';
import { newLibraryPath } from '../../session/library';
import { readManifest } from '../../session/manifest-file';
import { SessionReader } from '../../session/session-reader';
import { innerRecording } from '../inner-recording';
import { type Fingerprint, Fingerprints } from './fingerprints';
import type { Subject, Tree } from './subject';

const MOST_ROUNDS = 4;

export interface Measured {
  session: string;
  value: number;
  margin: number;
  compiled: number;
  fingerprints: Record<string, Fingerprint>;
}

interface Setup {
  root: string;
  settings: RecordSettings;
  metric: string;
  installed: Compiler[];
  subject: Subject;
  isOfCompiler: boolean;
  scratch: string;
  signal: AbortSignal;
}

/** One recording of a commit's changed units. */
interface Round {
  session: string;
  /** Null for a build, which compiles them all. */
  changed: Set<string> | null;
  reused: Map<Measured, Set<string>>;
  fingerprints: Record<string, Fingerprint>;
  times: Runs;
}

async function reading<T>(session: string, work: (reader: SessionReader) => Promise<T>): Promise<T> {
  const reader = await SessionReader.open(session);
  return work(reader).finally(() => reader.close());
}

/** Makes a whole session for a commit, compiling only the units that no earlier step has as they are. */
export class Measurer {
  constructor(private readonly setup: Setup) {}

  /** For a figure that is the same in every run. Throws, with the cause, for a commit that does not build. */
  async exactly(commit: string, earlier: readonly Measured[]): Promise<Measured> {
    // Only times need the good end kept beside the others, and a second clone builds a compiler from clean.
    const tree = await this.setup.subject(isTime(this.setup.metric) ? 'base' : 'new', commit);
    return this.save(commit, await this.round(tree, earlier));
  }

  /** For a time. The changed units take turns with the good end's, until the change is clearly over or under `limit`. */
  async against(
    commit: string,
    good: { commit: string; measured: Measured },
    limit: number,
  ): Promise<Measured> {
    const { subject, settings } = this.setup;
    const [tree, base] = [await subject('new', commit), await subject('base', good.commit)];
    const first = await this.round(tree, [good.measured], base);
    const mean = (values: readonly number[]): number =>
      values.reduce((sum, value) => sum + value, 0) / values.length;
    for (let [rounds, { times }] = [1, first]; ; rounds++) {
      const [change, margin] = [
        mean(times.new) - mean(times.base),
        marginsOf([times], !settings.buildCommand)[0]!,
      ];
      if (Math.abs(change - limit) > margin || rounds === MOST_ROUNDS)
        return { ...(await this.save(commit, first)), value: good.measured.value + change, margin };
      const more = (await this.round(tree, [good.measured], base)).times;
      times = { base: [...times.base, ...more.base], new: [...times.new, ...more.new] };
    }
  }

  private async round(tree: Tree, earlier: readonly Measured[], base?: Tree): Promise<Round> {
    const { root, settings, signal, scratch } = this.setup;
    const folder = await mkdtemp(join(scratch, 'round-'));
    const [session, baseSession] = [join(folder, 'new'), join(folder, 'base')];
    const round: Round = {
      session,
      changed: null,
      reused: new Map(),
      fingerprints: {},
      times: { base: [], new: [] },
    };
    let replaced: Set<string> | null = null;
    const record = async (work: (run: Run) => Promise<void>): Promise<void> => {
      const { failures, buildStatus, buildOutput } = (
        await innerRecording(root, settings.jobs, signal, work)
      ).status();
      const error = (text: string): string =>
        /^.*\berror\b.*/m.exec(text)?.[0] ?? text.trim().split('\n').at(-1)!;
      if (failures[0])
        throw new UserError(
          `${failures[0].file} does not compile: ${error(failures[0].message).replaceAll(`${tree.folder}/`, '')}`,
        );
      if (buildStatus) throw new UserError(`The build fails: ${error(buildOutput)}`);
    };
    if (settings.buildCommand) {
      if (base) await record((run) => this.build(base, baseSession, run));
      await record((run) => this.build(tree, session, run));
      await this.refuseOwnSources(session);
    } else
      await record(
        async (run) =>
          void (replaced = await this.compileChanged(round, tree, earlier, base && [base, baseSession], run)),
      );
    if (base)
      round.times = {
        base: await this.timesIn(baseSession, replaced),
        new: await this.timesIn(session, round.changed),
      };
    await rm(baseSession, { recursive: true, force: true });
    return round;
  }

  private build({ folder, settings }: Tree, session: string, run: Run): Promise<void> {
    const project = { ...placeOf(folder), name: basename(this.setup.root), kind: 'build' as const };
    return recordBuild(
      [{ session, replace: false, settings }],
      { project, command: inShell(settings.buildCommand), hasTerminal: false },
      run,
    );
  }

  /** They are the same at every commit. A session gives a file's whole path only if it is outside the session's root. */
  private async refuseOwnSources(session: string): Promise<void> {
    const { root } = this.setup;
    const sql = "SELECT file FROM units WHERE kind = 'compile' AND starts_with(file, $root || '/') LIMIT 1";
    const [file] = await reading(session, (reader) => reader.list(STR, sql, { root }));
    if (file)
      throw new UserError(
        `The build compiles ${file}, and not the clone's copy of it. Give its paths from the project's root.`,
      );
  }

  /** Fills the round, and gives the keys of the base's units that it replaces. */
  private async compileChanged(
    round: Round,
    tree: Tree,
    earlier: readonly Measured[],
    base: [Tree, string] | undefined,
    run: Run,
  ): Promise<Set<string>> {
    const { installed } = this.setup;
    const planOf = async ({ folder, settings }: Tree): Promise<Plan & { run: Run }> => {
      const own = { ...run, scratch: await mkdtemp(join(run.scratch, 'passlight-')) };
      const variant = await variantOf([await inspectProject(folder, true)], settings, installed);
      return { ...(await planRecording(variant, settings, installed, own)), run: own };
    };
    const plan = await planOf(tree);
    const prints = new Fingerprints(tree, plan.units);
    const [changed, kept] = [(round.changed = new Set<string>()), new Set<string>()];
    for (const unit of plan.units) {
      const from = earlier.find(({ fingerprints }) => prints.matches(unit, fingerprints[unit.key]));
      (from ? kept : changed).add(unit.key);
      if (!from) continue;
      round.reused.set(from, (round.reused.get(from) ?? new Set<string>()).add(unit.key));
      round.fingerprints[unit.key] = from.fingerprints[unit.key]!;
    }
    const sides = [{ plan, settings: tree.settings, session: round.session }];
    if (base) sides.push({ plan: await planOf(base[0]), settings: base[0].settings, session: base[1] });
    const costTools = await findCostTools(tree.settings, run.scratch, run.progress.warnings);
    const openers = [];
    for (const { plan: own, settings, session } of sides) {
      const units = new CompileGraph(own.units).withNeeds(own.units.filter(({ key }) => !kept.has(key)));
      openers.push(
        await prepareSide({ session, replace: false, settings }, { ...own, units }, own.run, { costTools }),
      );
    }
    await fillSessions(openers, runCollectors);
    Object.assign(round.fingerprints, await reading(round.session, (reader) => prints.of(reader)));
    return new Set(sides[1]?.plan.units.map(({ key }) => key).filter((key) => !kept.has(key)));
  }

  /** Each run's total over these units. */
  private timesIn(session: string, keys: ReadonlySet<string> | null): Promise<number[]> {
    const { metric, settings } = this.setup;
    return reading(session, (reader) =>
      reader.list(
        NUM,
        `SELECT coalesce(sum(${metric}_us) FILTER (${keys ? 'key IN (SELECT unnest(from_json($keys, \'["VARCHAR"]\')))' : 'true'}), 0)
         FROM range(${settings.repeat}) runs(run) LEFT JOIN ${reader.runs}.units USING (run) GROUP BY run ORDER BY run`,
        keys ? { keys: JSON.stringify([...keys]) } : {},
      ),
    );
  }

  private async save(
    commit: string,
    { session: own, changed, reused, fingerprints }: Round,
  ): Promise<Measured> {
    const { root, settings, metric, isOfCompiler, signal } = this.setup;
    const recorded = await readManifest(own);
    const [name, project] = [basename(root), recorded.projects[0]!];
    const part = (path: string, keys?: Set<string>): SessionPart => ({
      path,
      name,
      whole: { runs: settings.repeat, project: name, keys, tables: [] },
    });
    const parts = [
      ...(changed?.size === 0 ? [] : [part(own, changed ?? undefined)]),
      ...[...reused].map(([from, keys]) => part(from.session, keys)),
    ];
    const session = newLibraryPath(name);
    const manifest = {
      ...recorded,
      ...{
        tables: {},
        notes: [],
        units: { planned: 0, ok: 0, failed: 0, wallUs: 0 },
        state: 'recording' as const,
        options: { ...settings },
      },
      name: `${name} ${isOfCompiler ? 'with the compiler ' : ''}at ${shortCommit(commit)}`,
      projects: [{ ...project, name, root, gitCommit: isOfCompiler ? project.gitCommit : commit }],
    };
    await assemble(session, manifest, parts, signal);
    await rm(own, { recursive: true });
    const point = await reading(session, (reader) => historyPoint(reader, metric));
    if (!point || point.gaps.length > 0)
      throw new UserError(point?.gaps.join(' ') ?? `No unit has ${metric}.`);
    return {
      session,
      value: point.mean,
      margin: 0,
      compiled: changed?.size ?? recorded.units.ok,
      fingerprints,
    };
  }
}
