import { basename, resolve } from 'node:path';
import { type CompileCommand, defaultOutput, parseCommand } from './compile-command';
import { type Option, optionsOf, outputOf } from './options';
import { withoutOutputs } from './side-outputs';
import { isHeader } from './source-files';

/** What one call of clang or gcc in a build does. */
export interface DriverCall {
  /** As given, with response files expanded. */
  options: Option[];
  compiles: CompileCommand[];
  /** Inputs that become objects without being C or C++, such as assembly. */
  others: CompileCommand[];
  /** Its options keep the inputs, since their order among the libraries matters. */
  link: CompileCommand | null;
}

const MAKES_NOTHING =
  /^(-(E|MM?|###|cc1\w*|dump(version|fullversion|machine|specs))$|--?(help|print-|version$|target-help)|--(analyze|preprocess|driver-mode=cpp)$|-Wl,(--version|--help|-v|-V)$)/;
const STOPS_BEFORE_LINK = /^(-[cS]|-fsyntax-only|--precompile|--compile|--assemble)$/;
const OTHER_SOURCE = /\.(s|sx|asm|ii?|mm?|cu|hip|ll|bc|f|f90)$/i;

/** The scratch files of Autoconf, config.guess, CMake, Meson, Kbuild, g-ir-scanner, cgo and Cargo's build scripts. */
const PROBE =
  /(^|\/)(conftest[^/]*|\.conf_check_\w+|CMakeTmp|CMakeScratch|CompilerId\w+|cmTC_[^/]+|_CMakeLTOTest-\w+|cg\w{6}\/dummy(\.[co])?|meson-private|tmp-introspect\w+|cgo-gcc-input-\d+\.[co]|\.tmp_\d+|flag_check(\.\w+)?|\w*detect_compiler_family\.c)(\/|$)|^\/dev\//;

export const isProbe = (...paths: string[]): boolean => paths.some((path) => PROBE.test(path));

/** Null for a call that builds nothing: a question, a preprocessing or a configure probe. */
export function parseDriverCall(
  program: string,
  args: readonly string[],
  directory: string,
): DriverCall | null {
  const options = optionsOf(program, args, directory);
  const flags = options.map(([flag = '']) => flag);
  const inputs = flags.filter((word) => !word.startsWith('-'));
  const output = outputOf(options);
  const isElsewhere = flags.includes('-') || output === '-' || /(^|-)cpp(-\d+)?$/.test(basename(program));
  if (isElsewhere || inputs.length === 0 || flags.some((flag) => MAKES_NOTHING.test(flag))) return null;
  if (isProbe(directory, output ?? '', ...inputs)) return null;

  const command = (source: string, own: Option[], written: string): CompileCommand => ({
    source: resolve(directory, source),
    directory,
    driver: program,
    env: {},
    options: own,
    output: resolve(directory, written),
  });
  const compiles: CompileCommand[] = [];
  const others: CompileCommand[] = [];
  let language: Option[] = [];
  const shared = options.filter(([flag = '']) => flag.startsWith('-') && !flag.startsWith('-x'));
  for (const option of options) {
    const [word = ''] = option;
    if (word.startsWith('-x')) language = [['-x', option[1] ?? word.slice(2)]];
    if (word.startsWith('-')) continue;
    const compile = parseCommand([program, '-c', ...[...shared, ...language].flat(), word], word, directory);
    if (compile && !OTHER_SOURCE.test(word)) compiles.push(compile);
    else if (OTHER_SOURCE.test(word)) others.push(command(word, [], output ?? defaultOutput(word, options)));
  }

  const makesOnlyHeaders =
    compiles.length === inputs.length &&
    compiles.every(
      ({ source, options: own }) => isHeader(source) || /-x c\S*-header/.test(own.flat().join(' ')),
    );
  const links = !makesOnlyHeaders && !flags.some((flag) => STOPS_BEFORE_LINK.test(flag));
  const linked = output ?? 'a.out';
  const link = links ? command(linked, withoutOutputs(options), linked) : null;
  return link || compiles.length + others.length > 0 ? { options, compiles, others, link } : null;
}
