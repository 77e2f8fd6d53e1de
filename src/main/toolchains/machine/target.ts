import type { Compiler } from '../../../shared/manifest';
import { chosenTarget } from '../flag-effects';
import { aarch64 } from './aarch64';
import type { Architecture } from './architecture';
import { x86_64 } from './x86-64';

export interface CompileSetup {
  compiler: Compiler;
  /** The project's flags and the user's, without Passlight's. */
  flags: string[];
}

export const targetOf = ({ compiler, flags }: CompileSetup): string => chosenTarget(flags) ?? compiler.target;

/** Null for a target whose assembly Passlight does not read: another processor, or a format other than ELF. */
export function architectureOf(setup: CompileSetup): Architecture | null {
  const target = targetOf(setup);
  const width = setup.flags.findLast((flag) => /^-m(16|x?32|64)$/.test(flag)) ?? '-m64';
  if (width !== '-m64' || /apple|darwin|windows|mingw|cygwin|uefi|x32/.test(target)) return null;
  return /^(x86_64|amd64)/.test(target) ? x86_64 : /^(aarch64|arm64)/.test(target) ? aarch64 : null;
}
