import { appendFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SPILL_COUNTERS } from '../../../shared/counters';
import type { Note } from '../../../shared/manifest';
import { readCallGraph } from '../../formats/gcc-callgraph';
import { CODE_REMARK_PASSES, storeRemarkCounters } from '../clang/remark-counters';
import { besideOutput, linesOf } from '../compiler-files';
import { usesGccProfile } from '../flag-effects';
import { storeFrames } from '../gcc/frames';
import { architectureOf, type CompileSetup } from '../machine/target';
import { FRAME_COUNTERS, PROBE_COUNTERS, readAssemblyCounters } from '../machine/assembly-counters';
import type { ExtraCompile, Reader } from '../toolchain';

const remarksFolder = (output: string): string => besideOutput(output, '.remarks');

const missing = (counters: string[], what: string): Note => ({
  topic: 'counters',
  text: `An LTO link does not report ${what}. Build without -flto for those.`,
  counters,
});

/** The link again, into scratch. lld and LLVM's plugin for other linkers take the same options. */
export function ltoCompiles({ compiler, flags }: CompileSetup, folder: string): ExtraCompile[] {
  const output = join(folder, 'unit');
  if (
    compiler.family === 'gcc' &&
    usesGccProfile(flags) &&
    flags.some((flag) => /^[^-].*\.c(c|pp|xx)?$/i.test(flag))
  )
    throw new Error(
      "gcc finds the profile of a source that is compiled in the link by the program's name. Compile with -c first.",
    );
  // Without -g0, -save-temps has gcc copy each input's debug information to a file beside it.
  if (compiler.family === 'gcc')
    return [{ output, flags: ['-w', '-g0', '-save-temps', '-fverbose-asm', '-fcallgraph-info=su'] }];
  if (flags.some((flag) => /lto-partitions[=,](?!1\b)/.test(flag)))
    throw new Error(
      'LLVM reports nothing of the code that it makes in several partitions. Remove --lto-partitions.',
    );

  mkdirSync(remarksFolder(output));
  const options = [
    `filename=${join(remarksFolder(output), 'unit')}`,
    `passes=^(${CODE_REMARK_PASSES.join('|')})$`,
    'format=yaml',
  ];
  return [
    {
      output,
      flags: ['-w', ...options.flatMap((option) => ['-Xlinker', `-plugin-opt=opt-remarks-${option}`])],
    },
  ];
}

/** gcc's partitions hold different functions, so together they read as one file. */
const readGccPartitions: Reader = (compile, rows) => {
  const folder = dirname(compile.output);
  const whole = { ...compile, output: join(folder, 'whole.s') };
  for (const extension of ['.s', '.ci']) {
    const parts = readdirSync(folder).filter(
      (name) => /\.(ltrans|lto)\b/.test(name) && name.endsWith(extension),
    );
    // No input may have had LTO code, or the link may only have joined it, as -r does.
    if (parts.length === 0) return [];
    for (const part of parts)
      appendFileSync(besideOutput(whole.output, extension), readFileSync(join(folder, part)));
  }
  const frameBytes = storeFrames(whole, rows, [...readCallGraph(linesOf(besideOutput(whole.output, '.ci')))]);
  const architecture = architectureOf(compile);
  if (!architecture) return [];
  const spills = architecture.gccSpills;
  const { notes } = readAssemblyCounters(whole, rows, { architecture, frameBytes, spills });
  return [
    ...notes,
    spills
      ? missing(PROBE_COUNTERS, 'stack probes')
      : missing([...PROBE_COUNTERS, ...SPILL_COUNTERS], 'stack probes, spills or fills'),
  ];
};

export const readLtoCounters: Reader = (compile, rows) => {
  if (compile.compiler.family === 'gcc') return readGccPartitions(compile, rows);
  // Without a level of its own, a link optimises at -O2.
  const isOptimised =
    compile.flags.findLast((flag) => /^(-O|(-Wl,)?--lto-(CG)?O)\w*$/.test(flag))?.endsWith('O0') !== true;
  const notes = storeRemarkCounters(compile, rows, remarksFolder(compile.output), isOptimised);
  return [...notes, missing(FRAME_COUNTERS, 'saved registers, frame pointers, red zones or stack probes')];
};
