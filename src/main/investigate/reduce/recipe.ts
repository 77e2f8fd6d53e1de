import { rename, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { extname, join } from 'node:path';
import { UserError } from '../../../shared/errors';
import { projectFlags } from '../../compile/compiler-choice';
import type { RunnableUnit } from '../../compile/unit-job';
import type { Workspace } from '../../compile/workspace';
import { runProgram } from '../../platform/programs';
import type { Revisit } from '../../record/revisit';
import { pipelineArguments } from '../../replay/pipeline';
import { versionsAhead } from '../../toolchains/clang/replayable-ir';
import { EMBEDDED_LLVM } from '../../toolchains/embedded/version';
import { preprocess, refuseImports, writeInputBitcode } from '../reproducer/inputs';
import type { Probe } from '../reproducer/scripts';
import type { StandIns } from '../reproducer/stand-ins';
import { probeFor } from './probes';
import type { Target } from './target';

/** An unreduced input, and the command that shows the value in it. */
export interface Recipe {
  input: string;
  program: string[];
  label: string;
  args: string[];
  probe: Probe;
  /** For IR: the version of LLVM that wrote it, and a way to write it again. */
  ir?: { major: number; rewrite: (from: string, to: string) => Promise<boolean> };
  /** Where the script is too slow to ask for each candidate. */
  quickValue?: (file: string, signal: AbortSignal) => Promise<number>;
  remark?: string;
  /** How the script's value differs in meaning from the session's. */
  caveat?: string;
}

/** A map names the user's folders, and the scripts read AT&T syntax. */
const LEFT_OUT = /-prefix-map=|^-masm=intel$/;

const WHOLE_FILE = "The time is from gcc's own report, which covers the whole file, in steps of 10 ms.";

/** Released builds of clang count no statistics. This package's does. */
const wasmClang = (): string => `// Runs clang from the npm package @yowasp/clang on the files of this folder.
const { readFileSync } = await import('node:fs');
const { commands } = await import('@yowasp/clang').catch(() => import(${JSON.stringify(createRequire(import.meta.url).resolve('@yowasp/clang'))}));
await commands.clang(process.argv.slice(2), { 'reduced.ll': readFileSync('reduced.ll') }, { fetchProgress() {} });
`;

export async function recipeFor(
  target: Target,
  unit: RunnableUnit,
  revisit: Revisit,
  standIns: StandIns,
  { workers, signal }: Workspace,
  work: string,
  draft: string,
): Promise<Recipe> {
  if (unit.kind === 'link')
    throw new UserError(
      `${target.function} gets its code in the link of ${unit.file}. Record without -flto to reduce it.`,
    );
  const { compiler, program } = unit.driver;
  const probe = probeFor(target, { compiler, flags: projectFlags(unit.driver, unit.command.options) });
  const own = { program: [program], label: compiler.label };
  const flagsOf = ({ command }: RunnableUnit): string[] =>
    projectFlags(unit.driver, command.options).filter((flag) => !LEFT_OUT.test(flag));
  if (compiler.family === 'gcc') {
    const preprocessed = await preprocess(revisit, unit, standIns, work, work);
    await refuseImports(preprocessed);
    const { source } = preprocessed.command;
    const input = `reduced${extname(source)}`;
    await rename(source, join(draft, input));
    const args = [...flagsOf(preprocessed), '-S', input, '-o', 'output.s'];
    return { ...own, input, probe, args, caveat: target.kind === 'time' ? WHOLE_FILE : undefined };
  }

  const [input, bitcode] = ['reduced.ll', join(work, 'whole.bc')];
  const isReplay = target.metric === 'NumGVNMaxIterations';
  const pipeline = await writeInputBitcode(revisit, unit, standIns, work, bitcode, isReplay);
  // The embedded LLVM cannot read the text that a newer clang writes.
  const isNative = compiler.family === 'clang' && !(isReplay && versionsAhead(compiler) > 0);
  async function rewrite(from: string, to: string): Promise<boolean> {
    const args = [
      '-w',
      '-S',
      '-emit-llvm',
      '-Xclang',
      '-disable-llvm-passes',
      `--target=${pipeline.target}`,
      '-x',
      'ir',
      from,
      '-o',
      to,
    ];
    if (isNative) return (await runProgram([program, ...args], { signal })).exitCode === 0;
    return (await workers.run('runEmbeddedClang', args, signal)).failure === null;
  }
  if (!(await rewrite(bitcode, join(draft, input))))
    throw new UserError(`The IR of ${unit.file} cannot be written as text.`);
  const ir = { major: Number.parseInt((isNative ? compiler : EMBEDDED_LLVM).version), rewrite };
  if (!isReplay)
    return {
      ...own,
      input,
      probe,
      ir,
      args: [
        ...flagsOf(await preprocess(revisit, unit, standIns, work, work)),
        '-Qunused-arguments',
        '-S',
        input,
        '-o',
        'output.s',
      ],
    };

  const args = pipelineArguments(pipeline, input, 'output.bc');
  if (compiler.countsStatistics && isNative) return { ...own, input, probe, ir, args };
  await writeFile(join(draft, 'clang.mjs'), wasmClang());
  return {
    ...{ program: ['node', 'clang.mjs'], label: EMBEDDED_LLVM.label, input, probe, ir, args },
    async quickValue(file, stop) {
      const { rounds } = await workers.run(
        'roundsByFunction',
        ['-w', '-x', 'ir', ...pipelineArguments(pipeline, file, join(work, 'output.bc'))],
        stop,
      );
      return rounds.get(target.symbol) ?? 0;
    },
    remark:
      'The count needs a clang that was built with assertions. Give one to run.sh, or else it takes the one of: npm install @yowasp/clang',
  };
}
