import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { join as joinWords } from 'shlex';
import type { HotspotId } from '../../../shared/api';
import { messageOf, UserError } from '../../../shared/errors';
import { describeMetric } from '../../../shared/iteration-metrics';
import { Secrets } from '../../../shared/redaction/secrets';
import type { Reproducer } from '../../../shared/results';
import { isNative, projectFlags } from '../../compile/compiler-choice';
import type { RunnableUnit } from '../../compile/unit-job';
import type { Workspace } from '../../compile/workspace';
import { asFileName } from '../../platform/files';
import { passlightCommand } from '../../platform/installation';
import { runProgram } from '../../platform/programs';
import { dataFolder } from '../../platform/user-folders';
import { compiledUnits, Revisit } from '../../record/revisit';
import { pipelineArguments } from '../../replay/pipeline';
import { learnOriginals } from '../../session/originals';
import { refuseSessionFile } from '../../session/own-files';
import type { SessionReader } from '../../session/session-reader';
import { EMBEDDED_LLVM } from '../../toolchains/embedded/version';
import { preprocess, refuseImports, writeInputBitcode } from './inputs';
import {
  HOTSPOT,
  type Hotspot,
  type Probe,
  REPLAY_PROBE,
  runScript,
  SOURCE_PROBES,
  STATISTICS_PROBE,
} from './scripts';
import { StandIns } from './stand-ins';

export const STAND_INS =
  'Where the compile had the value of a secret, this has a stand-in of the same length.';

interface Recipe {
  input: string;
  /** Who runs the command, and what to call it in a bug report. */
  program: string[];
  label: string;
  driver: string;
  args: string[];
  probe: Probe;
  remark?: string;
}

export interface ReproducerRequest {
  hotspot: HotspotId;
  /** Without it, the reproducer goes into the data folder. */
  destination?: string;
  trust?: boolean;
}

/** Writes a hotspot's input and command into a folder, and runs them to check the count. */
export async function writeReproducer(
  reader: SessionReader,
  request: ReproducerRequest,
  workspace: Workspace,
): Promise<Reproducer> {
  const secrets = new Secrets().learnEnvironment(process.env);
  learnOriginals(secrets, await reader.originals());
  return write(reader, request, workspace, secrets).catch((error: unknown) => {
    if (error instanceof Error)
      [error.message, error.stack] = [secrets.inText(error.message), secrets.inText(error.stack ?? '')];
    throw error;
  });
}

async function write(
  reader: SessionReader,
  { hotspot: id, destination, trust = false }: ReproducerRequest,
  workspace: Workspace,
  secrets: Secrets,
): Promise<Reproducer> {
  const stored = (await compiledUnits(reader)).find(({ unit }) => unit === id.unit);
  const sql = 'FROM iterations WHERE unit = $unit AND symbol = $symbol AND metric = $metric';
  const [hotspot] = await reader.select(HOTSPOT, sql, id);
  if (!hotspot || !stored) throw new UserError('The session has no such hotspot.');
  if (destination) await refuseSessionFile(resolve(destination));
  if (destination && existsSync(destination) && (await readdir(destination).catch(() => null))?.length !== 0)
    throw new UserError(`${destination} already exists, so it is left alone. Choose another name.`);

  const revisit = await Revisit.start(reader, trust, workspace);
  for (const { command } of revisit.planned) secrets.learnCall(command);
  const standIns = new StandIns(secrets);
  const unit = await revisit.unchanged(stored).catch((error: unknown) => {
    throw new UserError(`No reproducer can be made from ${stored.file}. ${messageOf(error)}`);
  });
  return revisit.runner.inFolder(async (work) => {
    const draft = join(work, 'reproducer');
    await mkdir(draft);
    const recipe = await prepare(revisit, unit, hotspot, standIns, work, draft);
    await writeFile(join(draft, 'run.sh'), runScript(recipe.program, recipe.args, recipe.probe, hotspot), {
      mode: 0o755,
    });
    await writeFile(join(draft, 'README.txt'), describe(hotspot, unit, recipe, standIns.areUsed));

    const trial = join(work, 'trial');
    await cp(draft, trial, { recursive: true });
    const { exitCode, stdout, stderr } = await runProgram(['sh', join(trial, 'run.sh')], {
      signal: workspace.signal,
    });
    if (exitCode !== 0)
      throw new UserError(
        `The reproducer does not run${standIns.areUsed ? ' with stand-ins for its secrets' : ''}: ${stderr.trim()}`,
      );

    const folder = destination ? resolve(destination) : await newFolder(hotspot);
    await cp(draft, folder, { recursive: true });
    return {
      folder,
      files: (await readdir(draft)).sort(),
      recordedCount: hotspot.count,
      count: Number(stdout),
      hasStandIns: standIns.areUsed,
    };
  });
}

async function prepare(
  revisit: Revisit,
  unit: RunnableUnit,
  hotspot: Hotspot,
  standIns: StandIns,
  work: string,
  draft: string,
): Promise<Recipe> {
  const { compiler, program } = unit.driver;
  const embedded = { program: [...passlightCommand(), 'clang'], label: EMBEDDED_LLVM.label, driver: 'clang' };
  const own = isNative(compiler)
    ? { program: [program], label: compiler.label, driver: compiler.family }
    : embedded;

  if (hotspot.metric === 'NumGVNMaxIterations') {
    const input = 'input.bc';
    const pipeline = await writeInputBitcode(revisit, unit, standIns, work, join(draft, input));
    const args = pipelineArguments(pipeline, input, 'output.bc');
    if (compiler.countsStatistics) return { ...own, input, args, probe: STATISTICS_PROBE };
    const remark =
      `${input} is the unoptimised IR from ${compiler.label}. run.sh reads the function's own count with Passlight.\n` +
      "In any clang built with assertions, add -mllvm -stats to the command for the file's largest, NumGVNMaxIterations.";
    return { ...embedded, input, args, probe: REPLAY_PROBE, remark };
  }

  const preprocessed = await preprocess(revisit, unit, standIns, work, draft);
  await refuseImports(preprocessed);
  const { source, options } = preprocessed.command;
  const input = basename(source);
  const args = [...projectFlags(unit.driver, options), '-S', input, '-o', 'output.s'];
  return { ...own, input, args, probe: SOURCE_PROBES[hotspot.metric](hotspot) };
}

function describe(
  hotspot: Hotspot,
  { file }: RunnableUnit,
  { input, label, driver, args, probe, remark }: Recipe,
  hasStandIns: boolean,
): string {
  const flags = probe === REPLAY_PROBE ? [] : probe.flags;
  return `${[
    `${hotspot.metric} is ${hotspot.count} in ${hotspot.function}`,
    describeMetric(hotspot.metric).description,
    [
      `Symbol:   ${hotspot.symbol}`,
      `Pass:     ${hotspot.pass}`,
      `Input:    ${input}, from ${file}`,
      `Compiler: ${label}`,
      `Command:  ${joinWords([driver, ...flags, ...args])}`,
    ].join('\n'),
    'sh run.sh runs the command and prints the count.',
    ...(remark ? [remark] : []),
    ...(hasStandIns ? [STAND_INS] : []),
  ].join('\n\n')}\n`;
}

async function newFolder({ function: name }: Hotspot): Promise<string> {
  const parent = join(dataFolder(), 'reproducers');
  await mkdir(parent, { recursive: true });
  return mkdtemp(join(parent, `${asFileName(name.replace(/\(.*/s, '')).slice(-60)}-`));
}
