import { resolve } from 'node:path';
import { takesClOptions } from '../../shared/driver-mode';
import { messageOf } from '../../shared/errors';
import type { Compiler } from '../../shared/manifest';
import type { RecordSettings } from '../../shared/settings';
import { memoise } from '../platform/memoise';
import { findProgram } from '../platform/programs';
import type { ConfigureRequest } from '../project/build-systems';
import { type CompileCommand, languageCompiled } from '../project/compile-command';
import type { Option } from '../project/options';
import { splitWords } from '../project/words';
import { driverFor, identifyCompiler } from '../toolchains/discovery';
import { EMBEDDED_LLVM } from '../toolchains/embedded/version';
import { TOOLCHAINS } from '../toolchains/registry';

export interface Driver {
  compiler: Compiler;
  program: string;
}

export type ChosenDriver = Driver | { problem: string };

export const projectFlags = ({ compiler }: Driver, options: readonly Option[]): string[] =>
  TOOLCHAINS[compiler.family].adapt(options, compiler);

export const isNative = ({ family }: Compiler): boolean => TOOLCHAINS[family].can.runAsProcess === true;

/** Programs that may be able to build Passlight's helpers. The system's come first, as a project's may be for another machine or C library. */
export const hostCompilers = (known: readonly Compiler[]): string[] => [
  ...['cc', 'gcc', 'clang'],
  ...known
    .filter(({ family, path }) => TOOLCHAINS[family].can.buildHelpers && !takesClOptions(path))
    .map(({ path }) => path),
];

export async function identified(name: string, known: readonly Compiler[]): Promise<Compiler> {
  const found = resolve((await findProgram(name)) ?? name);
  return known.find(({ path }) => path === found) ?? identifyCompiler(name);
}

/** Decides who compiles each file: the user's choice, else the project's, else the best one installed. */
export class CompilerChoice {
  private readonly programFor = memoise((language) => driverFor(this.standIn, language as 'c' | 'c++'));
  private readonly driverNamed = memoise((name) =>
    identified(name, this.installed).then(
      (compiler): ChosenDriver => ({ compiler, program: compiler.path }),
      (error: unknown) => ({ problem: messageOf(error) }),
    ),
  );
  private readonly standIn: Compiler;
  /** Null leaves a project's own compilers in place. */
  readonly replacement: Compiler | null;

  constructor(
    chosen: Compiler | null,
    private readonly installed: readonly Compiler[],
  ) {
    this.replacement = chosen ?? (installed.some(isNative) ? null : EMBEDDED_LLVM);
    this.standIn = this.replacement ?? installed[0] ?? EMBEDDED_LLVM;
  }

  /** Runs the compiler that the command names, if it names one and none replaces it. */
  async driverOf(command: CompileCommand): Promise<ChosenDriver> {
    const { driver } = command;
    if (driver !== null && !this.replacement) return this.driverNamed(driver);
    return { compiler: this.standIn, program: await this.programFor(languageCompiled(command)) };
  }

  /** CMake and Meson must run the compiler, so an installed one stands in for the embedded LLVM. */
  async configureRequest({
    configureArgs,
    compiler: chosen,
  }: RecordSettings): Promise<Omit<ConfigureRequest, 'source' | 'build'>> {
    const compiler = [this.replacement ?? EMBEDDED_LLVM, ...this.installed].find(isNative) ?? EMBEDDED_LLVM;
    return {
      cDriver: await driverFor(compiler, 'c'),
      cxxDriver: await driverFor(compiler, 'c++'),
      isChosen: chosen !== null,
      extraArgs: splitWords(configureArgs, 'the configure arguments'),
    };
  }
}
