import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { readGrindTotal } from '../formats/callgrind';
import { linesStartingWith } from '../formats/lines';
import { readChunks } from '../platform/open-file';
import { findProgram } from '../platform/programs';
import type { CompilerProfiler, InstructionCounter } from './tool';

const OUTPUT = 'grind.';

const works = async (): Promise<boolean> => (await findProgram('valgrind')) !== null;

// gcc's work is done by cc1 and as, which are the driver's children.
const under = (tool: string, folder: string): string[] => [
  'valgrind',
  '--quiet',
  '--vgdb=no',
  '--trace-children=yes',
  `--tool=${tool}`,
  `--${tool}-out-file=${join(folder.replaceAll('%', '%%'), OUTPUT)}%p`,
];

const outputsIn = async (folder: string): Promise<string[]> =>
  (await readdir(folder)).filter((name) => name.startsWith(OUTPUT)).map((name) => join(folder, name));

export const CACHEGRIND: InstructionCounter = {
  source: 'cachegrind',
  warning:
    'perf cannot count instructions on this machine, so cachegrind will. It is exact, and runs each compile about 20 times slower, plus several seconds for each.',
  works,
  wrap: (command, folder) => [...under('cachegrind', folder), '--cache-sim=no', ...command],
  async count(folder) {
    const totals = (await outputsIn(folder)).map((file) =>
      readGrindTotal(linesStartingWith(readChunks(file), /summary:/)),
    );
    return totals.length === 0 || totals.includes(null) ? null : totals.reduce((a, b) => a! + b!);
  },
};

export const CALLGRIND: CompilerProfiler = {
  profiler: 'callgrind',
  warning: 'callgrind will profile the compiler. It is exact, and runs each compile about 100 times slower.',
  works,
  wrap: (command, folder) => [...under('callgrind', folder), ...command],
  files: outputsIn,
};
