import type { Option } from '../project/options';
import { TOOLCHAINS } from '../toolchains/registry';
import type { Driver } from './compiler-choice';

export const projectFlags = ({ compiler }: Driver, options: readonly Option[]): string[] =>
  TOOLCHAINS[compiler.family].adapt(options);

export const commandLine = (
  program: string,
  flags: readonly string[],
  source: string,
  output: string,
): string[] => [program, ...flags, ...['-c', source, '-o', output]];
