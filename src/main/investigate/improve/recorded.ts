import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { BOOL, NUM, STR } from '../../../shared/columns';
import { UserError } from '../../../shared/errors';
import type { BuildCost } from '../../../shared/improvement';
import type { Compiler } from '../../../shared/manifest';
import { DEFAULT_TRACING, PLAIN_MEASURING, type RecordSettings } from '../../../shared/settings';
import { displayPath, pathWithin, realPathOf } from '../../platform/files';
import { assignments } from '../../platform/linux/launchers';
import { targetOf } from '../../project/build-systems';
import { inspectProject } from '../../project/project';
import { type CompileCommand, languageCompiled } from '../../project/compile-command';
import { isSource } from '../../project/source-files';
import { extentOf, type Interval, lengthOf, uncovered } from '../../record/build/jobs';
import { recordBuild } from '../../record/build/record-build';
import { recordProjects } from '../../record/record-projects';
import { SessionReader } from '../../session/session-reader';
import { IS_CRATE } from '../../session/unit-conditions';
import { innerRecording } from '../inner-recording';
import type { Recipe } from './builders/own-build';
import type { Compile } from './changes';
import { NO_CACHES, type Sandbox } from './sandbox';

export interface Link {
  unit: number;
  /** Those of a link that is no archive end with its output. */
  words: string[];
  directory: string;
  env: Record<string, string>;
  output: string;
  isArchive: boolean;
  cpuUs: number;
}

interface Crate {
  file: string;
  command: string;
  isOwn: boolean;
}

/** A project's build as it was recorded. The caller closes `reader`. */
export interface Recorded {
  reader: SessionReader;
  /** A copy, unless the project has no build to run. */
  root: string;
  isCopy: boolean;
  /** Each list is in the order of starting. */
  compiles: Compile[];
  links: Link[];
  crates: Crate[];
  /** The steps that are neither of `compiles` nor of `links`. Their elapsed time is that in which only they ran. */
  rest: BuildCost;
}

export async function recordOnce(
  recipe: Recipe | null,
  given: RecordSettings,
  installed: Compiler[],
  sandbox: Sandbox,
): Promise<Recorded> {
  const [session, root] = [
    join(sandbox.scratch, 'session'),
    recipe ? await sandbox.freshCopy('first') : sandbox.root,
  ];
  const settings = { ...given, ...PLAIN_MEASURING, ...DEFAULT_TRACING, level: 'time' as const };
  const side = { session, replace: false, settings };
  await recipe?.setUp(root, sandbox);
  const progress = await innerRecording(root, settings.jobs, sandbox.signal, async (run) => {
    if (!recipe) return recordProjects([side], [await inspectProject(root, true)], installed, run);
    const command = ['env', ...assignments({ ...NO_CACHES, ...recipe.env(root) }), ...recipe.command];
    return recordBuild(
      [side],
      { project: { name: basename(root), root, kind: 'build' }, command, hasTerminal: false },
      run,
    );
  });
  const [failure] = progress.status().failures;
  // What fails in a build that succeeds was meant to, as a trial link is.
  if (failure && progress.buildStatus !== 0)
    throw new UserError(`${failure.file} does not compile as it is:\n${failure.message}`);
  const reader = await SessionReader.open(session);
  return { reader, root, isCopy: recipe !== null, ...(await stepsOf(reader, root, sandbox.root)) };
}

/** A Makefile that was configured in the project may name its sources there by absolute paths, also in a copy. */
function inCopy<T extends CompileCommand>(command: T, original: string, copy: string): T {
  const moved = (word: string): string => {
    const [, flag = '', path] = /^(-[A-Za-z]+|--[\w-]+=)?(\/.*)$/s.exec(word) ?? [];
    const own = path && (pathWithin(original, path) ?? pathWithin(original, realPathOf(path)));
    return typeof own === 'string' && existsSync(join(copy, own)) ? flag + join(copy, own) : word;
  };
  return {
    ...command,
    source: moved(command.source),
    sourceAsTyped: command.sourceAsTyped && moved(command.sourceAsTyped),
    options: command.options.map((option) => option.map(moved)),
  };
}

async function stepsOf(
  reader: SessionReader,
  root: string,
  original: string,
): Promise<Pick<Recorded, 'compiles' | 'links' | 'crates' | 'rest'>> {
  const { calls } = await reader.originals();
  const units = await reader.select(
    { unit: NUM, kind: STR, output: STR, cpuUs: NUM, peakBytes: NUM, inputs: STR.array(), users: STR },
    `SELECT unit, kind, coalesce(output, '') AS output, coalesce(cpu_us, 0) AS cpuUs, coalesce(peak_rss_bytes, 0) AS peakBytes,
       (SELECT coalesce(list(DISTINCT file) FILTER (file IS NOT NULL), []) FROM stored.edges WHERE unit = own.unit) AS inputs,
       (SELECT coalesce(string_agg(DISTINCT other.output, ' and ' ORDER BY other.output), '')
        FROM stored.edges JOIN stored.units other USING (unit) WHERE needs = own.unit AND edges.file IS NOT NULL) AS users
     FROM stored.units own WHERE status = 'ok' AND NOT ${IS_CRATE} ORDER BY start_us, unit`,
  );
  const [compiles, links] = [new Array<Compile>(), new Array<Link>()];
  for (const { unit, kind, output: shown, cpuUs, peakBytes, inputs, users } of units) {
    const [given, output] = [calls.get(unit)?.command, resolve(root, shown)];
    const command = given && inCopy(given, original, root);
    if (command && kind === 'compile' && isSource(command.source)) {
      const file = displayPath(root, command.source);
      const language = languageCompiled(command);
      compiles.push({
        unit,
        command,
        file,
        language,
        cpuUs,
        peakBytes,
        target: targetOf(command.output) ?? (users || dirname(shown)),
      });
    } else if (command && kind === 'link')
      links.push({
        ...command,
        unit,
        words: [command.driver, ...command.options.flat(), '-o', output],
        output,
        isArchive: false,
        cpuUs,
      });
    else if (shown.endsWith('.a') && inputs.some((input) => input.endsWith('.o'))) {
      const words = ['ar', 'rcs', output, ...inputs.filter((input) => input.endsWith('.o')).sort()];
      links.push({ unit, words, directory: root, env: {}, output, isArchive: true, cpuUs });
    }
  }
  const crates = await reader.select(
    { file: STR, command: STR, isOwn: BOOL },
    `SELECT file, command, scope IS NOT DISTINCT FROM 'workspace' AS isOwn FROM stored.units WHERE kind = 'compile' AND ${IS_CRATE} ORDER BY start_us`,
  );
  return { compiles, links, crates, rest: await costWithout(reader, [...compiles, ...links]) };
}

async function costWithout(reader: SessionReader, rerun: readonly { unit: number }[]): Promise<BuildCost> {
  const isRerun = new Set(rerun.map(({ unit }) => unit));
  const all = await reader.select(
    { unit: NUM, fromUs: NUM, toUs: NUM, cpuUs: NUM, peakBytes: NUM },
    `SELECT unit, start_us AS fromUs, start_us + wall_us AS toUs, coalesce(cpu_us, 0) AS cpuUs, coalesce(peak_rss_bytes, 0) AS peakBytes
     FROM stored.units WHERE toUs IS NOT NULL`,
  );
  const spansOf = (units: typeof all): Interval[] => units.map(({ fromUs, toUs }) => [fromUs, toUs]);
  const rest = all.filter(({ unit }) => !isRerun.has(unit));
  const idleUs = (units: typeof all): number => lengthOf(uncovered(extentOf(spansOf(all)), spansOf(units)));
  return {
    cpuUs: rest.reduce((sum, { cpuUs }) => sum + cpuUs, 0),
    wallUs: rest.length === 0 ? 0 : idleUs(all.filter(({ unit }) => isRerun.has(unit))) - idleUs(all),
    peakBytes: rest.reduce((most, { peakBytes }) => Math.max(most, peakBytes), 0),
  };
}
