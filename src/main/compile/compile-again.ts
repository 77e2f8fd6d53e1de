import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { UserError } from '../../shared/errors';
import { readPrerequisites } from '../formats/make-rule';
import type { Execution } from '../platform/execution';
import { asBytes, asOpenedNow, type OpenedFile, rawPath } from '../platform/linux/file-watch';
import { isModuleFile } from '../project/source-files';
import { toolchainOf } from '../toolchains/registry';
import type { ExtraCompile } from '../toolchains/toolchain';
import type { PlannedUnit } from './plan';
import { describeChange, describeFiles, inputsOpened, type Read, usersFiles } from './reads';
import { type CompileContext, jobFor, type RunnableUnit, type UnitJob } from './unit-job';

const NOT_TEXT = '\uFFFD';

export const dependencyFlags = ({ kind, driver }: RunnableUnit, folder: string, isAlone: boolean): string[] =>
  toolchainOf(kind, driver.compiler).dependencyFlags(join(folder, 'unit.d'), isAlone);

/** The absolute paths in the list that `dependencyFlags` asked for, with a character for each byte. */
export async function listedFiles({ command }: PlannedUnit, folder: string): Promise<string[]> {
  // It is not preprocessed, so there is no list.
  if (isModuleFile(command.source)) return [asBytes(command.source)];
  const names = readPrerequisites(await readFile(join(folder, 'unit.d'), 'latin1'));
  return names.map((name) => (name.startsWith('/') ? name : `${asBytes(command.directory)}/${name}`));
}

export async function refuseChanged(unit: RunnableUnit, reads?: readonly Read[]): Promise<void> {
  const change = unit.timedReads && (await describeChange(unit, unit.timedReads, reads));
  if (change) throw new UserError(change);
}

async function run(
  context: CompileContext,
  unit: RunnableUnit,
  folder: string,
  { output, flags, stampsLines, env }: ExtraCompile,
): Promise<{ job: UnitJob; execution: Execution; opened: OpenedFile[] }> {
  const plain = jobFor(context, unit, folder, output, flags);
  // pip removes its build folder. Whole paths work from anywhere, and the inputs are checked afterwards.
  const isGone = !existsSync(plain.directory);
  const directory = isGone && unit.timedReads ? folder : plain.directory;
  const job = { ...plain, directory, stampsLines, env: { ...plain.env, ...env } };
  if ([...job.command, job.directory, ...Object.values(job.env)].some((word) => word.includes(NOT_TEXT)))
    throw new UserError('Its command has bytes that are not UTF-8, so it cannot be run again exactly.');
  const execution = await context.runner.runOrThrow(job).catch(async (error: unknown) => {
    if (isGone)
      throw new UserError(
        `The folder in which it ran, ${plain.directory}, has been removed since the recording.`,
      );
    await refuseChanged(unit);
    throw error;
  });
  // gcc opens a header's precompiled form, also in order to compile that header.
  const own = asBytes(unit.command.output);
  const opened = inputsOpened(unit, folder, context.runner.scratch).filter(({ path }) => path !== own);
  return { job, execution, opened };
}

/** A compiler that is linked statically cannot be watched. */
const wasWatched = ({ kind, command }: RunnableUnit, opened: readonly OpenedFile[]): boolean =>
  kind === 'link' || opened.some(({ path }) => path.endsWith(asBytes(basename(command.source))));

/** Has the compiler do no more than list its inputs. Throws unless they are the timed run's, and gives them. */
export async function checkInputs(
  context: CompileContext,
  unit: RunnableUnit,
  folder: string,
): Promise<Read[]> {
  const listing = { output: join(folder, 'unit.i'), flags: dependencyFlags(unit, folder, true) };
  const { opened } = await run(context, unit, folder, listing);
  for (const path of wasWatched(unit, opened) ? [] : await listedFiles(unit, folder)) {
    const file = asOpenedNow(path);
    if (!file) throw new UserError(`Whether ${rawPath(path).toString()} has changed cannot be told.`);
    opened.push(file);
  }
  const reads = await describeFiles(unit, usersFiles(unit, opened, context.runner.scratch));
  await refuseChanged(unit, reads);
  return reads;
}

/** Compiles a unit into scratch. Throws, with the cause, if it was timed with other inputs than it has now. */
export async function compileAgain(
  context: CompileContext,
  unit: RunnableUnit,
  folder: string,
  compile: ExtraCompile,
): Promise<{ job: UnitJob; execution: Execution }> {
  const { job, execution, opened } = await run(context, unit, folder, compile);
  if (!unit.timedReads) return { job, execution };
  if (wasWatched(unit, opened)) await refuseChanged(unit, await describeFiles(unit, opened));
  else await context.runner.inFolder((own) => checkInputs(context, unit, own));
  return { job, execution };
}
