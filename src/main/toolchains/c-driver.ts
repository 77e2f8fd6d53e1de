import { takesClOptions } from '../../shared/driver-mode';
import type { Toolchain } from './toolchain';

/** What clang's command line has in common with gcc's. */
export const C_DRIVER: Pick<Toolchain, 'commandLine' | 'dependencyFlags' | 'spellOwnFlags'> = {
  commandLine: (program, flags, source, output) =>
    takesClOptions(program, flags)
      ? [program, ...flags, '-c', `/clang:-o${output}`, '--', source]
      : [program, ...flags, '-c', source, '-o', output],
  spellOwnFlags: (program, flags, own) =>
    takesClOptions(program, flags) ? own.map((flag) => `/clang:${flag}`) : own,
  // Only with -fpch-preprocess does gcc look for a precompiled header, which may have no header of its name.
  dependencyFlags: (list, isAlone) => [
    ...(isAlone ? ['-w', '-M', '-fpch-preprocess'] : ['-MD']),
    '-MT',
    'unit',
    '-MF',
    list,
  ],
};

/** Makes clang write the IR that its optimiser would have been given. */
export const clangBitcodeFlags = (): string[] => ['-w', '-emit-llvm', '-Xclang', '-disable-llvm-passes'];

export const VERBOSE =
  "With -v the compiler would print Passlight's flags among its own. Remove it for timers.";

/** Has clang-cl take Passlight's questions as clang would. */
export const inGccMode = (program: string): string[] =>
  takesClOptions(program) ? ['--driver-mode=gcc'] : [];
