import { messageOf } from '../../shared/errors';
import type { Compiler } from '../../shared/manifest';
import type { RecordSettings } from '../../shared/settings';
import type { ConfigureRequest } from '../project/build-systems';
import type { CompileCommand } from '../project/compile-command';
import { type Option, splitWords } from '../project/options';
import { languageOf } from '../project/source-files';
import { driverFor, identifyCompiler } from '../toolchains/discovery';
import { EMBEDDED_LLVM } from '../toolchains/embedded/embedded';
import { TOOLCHAINS } from '../toolchains/registry';

export interface Driver {
  compiler: Compiler;
  program: string;
}

export type ChosenDriver = Driver | { problem: string };

export const projectFlags = ({ compiler }: Driver, options: readonly Option[]): string[] =>
  TOOLCHAINS[compiler.family].adapt(options, compiler);

export const isNative = ({ family }: Compiler): boolean => family !== 'embedded';

/** Programs that may be able to build Passlight's helpers for this machine. A cross compiler cannot. */
export const hostCompilers = (known: readonly Compiler[]): string[] => [
  ...known.filter(({ family }) => family === 'clang' || family === 'gcc').map(({ path }) => path),
  ...['cc', 'gcc', 'clang'],
];

const identified = async (name: string, known: readonly Compiler[]): Promise<Compiler> =>
  known.find(({ path }) => path === name) ?? identifyCompiler(name);

/** Decides who compiles each file: the user's choice, else the project's, else the best one installed. */
export class CompilerChoice {
  private readonly programs = new Map<string, string>();
  private readonly projectDrivers = new Map<string, Promise<ChosenDriver>>();

  private constructor(
    private readonly settings: RecordSettings,
    private readonly installed: readonly Compiler[],
    /** Null leaves a project's own compilers in place. */
    readonly replacement: Compiler | null,
  ) {}

  static async create(settings: RecordSettings, installed: readonly Compiler[]): Promise<CompilerChoice> {
    const { compiler } = settings;
    const chosen = compiler === null ? null : await identified(compiler, installed);
    return new CompilerChoice(
      settings,
      installed,
      chosen ?? (installed.some(isNative) ? null : EMBEDDED_LLVM),
    );
  }

  /** Runs the compiler that the command names, if it names one and none replaces it. */
  async driverOf({ driver, source }: CompileCommand): Promise<ChosenDriver> {
    if (driver === null || this.replacement) {
      const compiler = this.replacement ?? this.installed[0] ?? EMBEDDED_LLVM;
      const language = languageOf(source);
      const program = this.programs.get(language) ?? (await driverFor(compiler, language));
      this.programs.set(language, program);
      return { compiler, program };
    }
    let chosen = this.projectDrivers.get(driver);
    if (!chosen) {
      chosen = identified(driver, this.installed).then(
        (compiler) => ({ compiler, program: compiler.path }),
        (error: unknown) => ({ problem: messageOf(error) }),
      );
      this.projectDrivers.set(driver, chosen);
    }
    return chosen;
  }

  /** CMake and Meson must run the compiler, so an installed one stands in for the embedded LLVM. */
  async configureRequest(): Promise<Omit<ConfigureRequest, 'source' | 'build'>> {
    const compiler = [this.replacement ?? EMBEDDED_LLVM, ...this.installed].find(isNative) ?? EMBEDDED_LLVM;
    return {
      cDriver: await driverFor(compiler, 'c'),
      cxxDriver: await driverFor(compiler, 'c++'),
      extraArgs: splitWords(this.settings.configureArgs, 'the configure arguments'),
    };
  }
}
