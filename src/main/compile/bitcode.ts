import { runProgram } from '../platform/programs';
import type { Pipeline } from '../replay/pipeline';
import { chosenTarget, optimisationFlag } from '../toolchains/flag-effects';
import { toolchainOf } from '../toolchains/registry';
import { compileAgain } from './compile-again';
import type { CompileContext, RunnableUnit, UnitJob } from './unit-job';

/** Has the file's own compiler write its unoptimised IR, and says which pipeline it would have run on that. */
export async function writeBitcode(
  context: CompileContext,
  unit: RunnableUnit,
  folder: string,
  output: string,
  isForReplay = true,
): Promise<{ job: UnitJob; pipeline: Pipeline }> {
  const { compiler, program } = unit.driver;
  const toolchain = toolchainOf(unit.kind, compiler);
  const { bitcodeFlags, tripleFlag } = toolchain;
  const lowering = isForReplay ? toolchain.lowering : undefined;
  if (!bitcodeFlags) throw new Error(`${compiler.label} writes no LLVM IR`);
  const { job } = await compileAgain(context, unit, folder, {
    output,
    flags: [...bitcodeFlags(output), ...(lowering?.flags(compiler) ?? [])],
  });
  const asked = tripleFlag
    ? await runProgram([program, ...job.flags, tripleFlag], { cwd: job.directory })
    : null;
  const target = asked?.stdout.trim() || (chosenTarget(job.flags) ?? compiler.target);
  const flags = lowering?.rewrite(compiler, output, target);
  if (flags) await context.runner.runOrThrow({ ...job, command: [program, ...flags] });
  return { job, pipeline: { target, optimisationFlag: optimisationFlag(job.flags) } };
}
