import type { Toolchain } from './toolchain';

/** What clang's command line has in common with gcc's. */
export const C_DRIVER: Pick<Toolchain, 'commandLine' | 'dependencyFlags'> = {
  commandLine: (program, flags, source, output) => [program, ...flags, '-c', source, '-o', output],
  dependencyFlags: (list, isAlone) => [...(isAlone ? ['-w', '-M'] : ['-MD']), '-MT', 'unit', '-MF', list],
};

/** Makes clang write the IR that its optimiser would have been given. */
export const clangBitcodeFlags = (): string[] => ['-w', '-emit-llvm', '-Xclang', '-disable-llvm-passes'];

export const VERBOSE =
  "With -v the compiler would print Passlight's flags among its own. Remove it for timers.";
