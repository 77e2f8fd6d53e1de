import { statSync } from 'node:fs';
import { copyFile, cp, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { join as joinWords } from 'shlex';
import { messageOf, UserError } from '../../../shared/errors';
import { justStarted } from '../../../shared/investigation';
import { formatBytes, formatCount, formatDuration } from '../../../shared/quantities';
import type { Reduction } from '../../../shared/reduction';
import type { Workspace } from '../../compile/workspace';
import type { Inquiry } from '../../jobs/investigation';
import { deadline } from '../../platform/deadline';
import { runProgram } from '../../platform/programs';
import { compiledUnits, Revisit } from '../../record/revisit';
import { learnOriginals } from '../../session/originals';
import type { SessionReader } from '../../session/session-reader';
import { STAND_INS } from '../reproducer/reproducer';
import { runScript } from '../reproducer/scripts';
import { StandIns } from '../reproducer/stand-ins';
import { type Recipe, recipeFor } from './recipe';
import { type Case, cutWithoutTools, llvmToolsFor, reduceIr, reduceSource } from './reducers';
import { findTarget, type Target, type TargetQuery } from './target';

/** A time varies from run to run, so a case keeps this part of it, in the quickest of several runs. */
const KEPT_TIME = 0.7;
const TIMED_RUNS = 3;
/** A candidate may make the compiler hang. */
const LEAST_PATIENCE_MS = 20_000;

export interface ReduceRequest extends TargetQuery {
  budgetMinutes: number;
  trust?: boolean;
}

export const newReduction = (root: string, folder: string): Reduction => ({
  ...{ kind: 'reduce', ...justStarted(root), folder },
  ...{ function: '', metric: '', result: null, notes: [] },
});

function describe(
  target: Target,
  { input, label, probe, args, remark, caveat }: Recipe,
  file: string,
  result: NonNullable<Reduction['result']>,
  hasStandIns: boolean,
): string {
  const shown = target.kind === 'time' ? formatDuration : formatCount;
  const paragraphs = [
    `${target.metric} ${target.kind === 'time' ? 'takes' : 'is'} ${shown(result.valueAfter)} in ${target.function}, in ${formatBytes(result.bytesAfter)} of input`,
    [
      `Symbol:   ${target.symbol}`,
      `Input:    ${input}, reduced from ${formatBytes(result.bytesBefore)} of ${file}, where the value is ${shown(result.valueBefore)}`,
      `Compiler: ${label}`,
      `Options:  ${joinWords([...probe.flags, ...args])}`,
    ].join('\n'),
    `sh run.sh prints the value${target.kind === 'time' ? ' in microseconds' : ''}, and fails if it has fallen. The input is for compiling, and not for running.`,
    caveat,
    remark,
    hasStandIns && STAND_INS,
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

async function shrink(own: Case, { ir }: Recipe, script: string): Promise<string | null> {
  if (!ir)
    return (await reduceSource(own, script))
      ? null
      : 'The source is only preprocessed. Install cvise to reduce it.';
  const tools = await llvmToolsFor(ir.major);
  const bytes = statSync(own.file).size;
  if (tools !== null) await reduceIr(own, tools);
  // Newer tools may write text that the compiler cannot read.
  if (statSync(own.file).size < bytes) return null;
  await cutWithoutTools(own, ir.rewrite);
  return `It is only cut down to the function. Install LLVM ${ir.major}, with llvm-reduce, to go further.`;
}

/** `workspace` outlasts a cancellation, so that the best so far can still be confirmed and saved. */
export async function reduce(
  reader: SessionReader,
  request: ReduceRequest,
  workspace: Workspace,
  inquiry: Inquiry<Reduction>,
): Promise<void> {
  const { state, secrets } = inquiry;
  const signal = AbortSignal.any([inquiry.signal, deadline(request.budgetMinutes * 60_000)]);
  learnOriginals(secrets, await reader.originals());
  const units = await compiledUnits(reader);
  const target = await findTarget(reader, request);
  const stored = units.find(({ unit }) => unit === target.unit)!;
  Object.assign(state, {
    function: target.function,
    metric: target.metric,
    activity: `Compiling ${stored.file} again`,
  });
  const revisit = await Revisit.start(reader, request.trust ?? false, {
    ...workspace,
    signal: inquiry.signal,
  });
  for (const { command } of revisit.planned) secrets.learnCall(command);
  const unit = await revisit.unchanged(stored).catch((error: unknown) => {
    throw new UserError(`${stored.file} cannot be reduced. ${messageOf(error)}`);
  });

  await revisit.runner.inFolder(async (work) => {
    const [draft, trial, standIns] = [join(work, 'draft'), join(work, 'trial'), new StandIns(secrets)];
    await mkdir(draft);
    const recipe = await recipeFor(target, unit, revisit, standIns, workspace, work, draft);
    const [file, script] = [join(draft, recipe.input), join(draft, 'run.sh')];
    const writeScript = (least?: number): Promise<void> =>
      writeFile(script, runScript(recipe.program, recipe.args, recipe.probe, target, least), { mode: 0o755 });
    await writeScript();
    await cp(draft, trial, { recursive: true });

    async function byScript(candidate: string, stop: AbortSignal, least = 0): Promise<number> {
      await copyFile(candidate, join(trial, recipe.input));
      let value = Infinity;
      for (let run = 0; run < (target.kind === 'time' ? TIMED_RUNS : 1) && value >= least; run++) {
        const { stdout, stderr } = await runProgram(['sh', join(trial, 'run.sh')], { signal: stop });
        if (stdout === '') throw new UserError(`${stored.file} does not compile by itself: ${stderr.trim()}`);
        value = Math.min(value, Number(stdout));
      }
      return value;
    }
    const valueOf = recipe.quickValue ?? byScript;
    const [startMs, valueBefore] = [performance.now(), await valueOf(file, inquiry.signal)];
    const patienceMs = Math.ceil(LEAST_PATIENCE_MS + 5 * (performance.now() - startMs));
    if (!valueBefore)
      throw new UserError(
        `${recipe.label} by itself shows no ${target.metric} for ${target.function}, so there is nothing to reduce. ${recipe.caveat ?? ''}`.trim(),
      );
    if (recipe.caveat) state.notes.push(recipe.caveat);
    if (target.kind !== 'time' && valueBefore !== target.count)
      state.notes.push(
        `The session has ${target.count}, and the script counts ${valueBefore} in the same input.`,
      );
    const [least, bytes] = [
      target.kind === 'time' ? Math.floor(valueBefore * KEPT_TIME) : valueBefore,
      statSync(file).size,
    ];
    await writeScript(least);
    const paths = { file: join(state.folder, recipe.input), script: join(state.folder, 'run.sh') };
    const result = (state.result = {
      ...paths,
      bytesBefore: bytes,
      bytesAfter: bytes,
      valueBefore,
      valueAfter: valueBefore,
    });

    async function offer(candidate: string): Promise<boolean> {
      const stop = AbortSignal.any([deadline(patienceMs), ...(recipe.ir ? [signal] : [])]);
      const value = await valueOf(candidate, stop, least).catch(() => 0);
      if (value < least) return false;
      // These lines name the scratch folder and the project's.
      const text = (await readFile(candidate, 'latin1')).replace(
        /^(; ModuleID|source_filename) = .*\n/gm,
        '',
      );
      if (text.length < result.bytesAfter) {
        await writeFile(file, text, 'latin1');
        Object.assign(result, { bytesAfter: text.length, valueAfter: value });
      }
      return true;
    }
    const own = {
      file,
      symbol: target.symbol,
      offer,
      work,
      signal,
      say: (activity: string) => void (state.activity = activity),
    };
    const note = await shrink(own, recipe, script).catch((error: Error) =>
      signal.aborted ? null : Promise.reject(error),
    );
    if (note ?? signal.aborted)
      state.notes.push(note ?? 'It was stopped before the reducer had ended. This is the smallest so far.');

    state.activity = 'Confirming the value';
    const confirmed = await byScript(file, workspace.signal).catch(() => 0);
    if (confirmed > 0) result.valueAfter = confirmed;
    else state.notes.push(`run.sh does not work here. It needs ${recipe.program[0]} and awk.`);
    // Noise can let a candidate through, and the script must still pass on the result.
    if (target.kind === 'time' && confirmed > 0) {
      await writeScript(Math.floor(Math.min(confirmed, valueBefore) * KEPT_TIME));
      if (confirmed < least)
        state.notes.push(
          'The pass has kept less of its time than was aimed for. Reduce on a quiet machine to keep more.',
        );
    }
    await writeFile(
      join(draft, 'README.txt'),
      describe(target, recipe, stored.file, result, standIns.areUsed),
    );
    await cp(draft, state.folder, { recursive: true });
  });
}
