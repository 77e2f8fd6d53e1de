import { basename, dirname, join, parse, resolve } from 'node:path';
import { namingInCargo, type UnitNaming } from './cargo-package';
import type { CompileCommand } from './compile-command';
import { type Option, readResponseFile } from './options';

export interface RustcCall {
  command: CompileCommand;
  crate: string;
  naming: UnitNaming;
  /** All of its arguments, each option as one word. */
  words: string[];
  dependencyFile?: string;
}

const TAKES_VALUE =
  /^(-[CZLlAWDFo]|--(cfg|check-cfg|crate-type|crate-name|edition|emit|print|out-dir|explain|target|allow|warn|force-warn|deny|forbid|cap-lints|codegen|extern|sysroot|error-format|json|color|diagnostic-width|remap-path-prefix|remap-path-scope|env-set))$/;
/** The two that rustc prints when it links are no questions. */
const MAKES_NOTHING =
  /^(--print=(?!link-args|native-static-libs)|--(explain|version|help)\b|-(V|vV|h)$|-Zunpretty)/;

const OF_ONE_UNIT = /^(asm|obj|mir|llvm-(ir|bc)|thin-link-bitcode)$/;

/** These say where rustc writes, and how it speaks to Cargo. */
const OUTPUT_OPTION = /^(--(out-dir|emit|print|error-format|json|color|cap-lints)=|-o|-Csave-temps)/;

/** One spelling for each option, so that a flag can be found by its start: `-Copt-level=3`, `--edition=2021`. */
function joinValues(words: readonly string[]): string[] {
  const joined: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!;
    const whole = TAKES_VALUE.test(word)
      ? word + (word.startsWith('--') ? '=' : '') + (words[++at] ?? '')
      : word;
    joined.push(
      whole.replace(/^--codegen=/, '-C').replace(/^-[CZ][^=]+/, (name) => name.replaceAll('_', '-')),
    );
  }
  return joined;
}

/** Cargo waits for each crate that it names, and rustc opens only those that the code uses. */
export const cratesNamedIn = (words: readonly string[]): string[] =>
  words.flatMap((word) => /^--extern=[^=]+=(.+)/.exec(word)?.[1] ?? []);

/** Null for a call that builds nothing: a question from Cargo, or a build script's probe. */
export function parseRustcCall(
  program: string,
  args: readonly string[],
  directory: string,
  env: Record<string, string>,
): RustcCall | null {
  // rustc's response files hold one argument on each line, unquoted.
  const words = joinValues(
    args.flatMap((word) =>
      word.startsWith('@') ? readResponseFile(resolve(directory, word.slice(1))).split(/\r?\n/) : word,
    ),
  );
  const source = words.find((word) => word !== '' && !word.startsWith('-'));
  // Cargo gives NUM_JOBS only to build scripts.
  const isFromBuildScript = 'NUM_JOBS' in env && 'OUT_DIR' in env && !('CARGO_CRATE_NAME' in env);
  if (!source || isFromBuildScript || words.some((word) => MAKES_NOTHING.test(word))) return null;

  const valuesOf = (start: string): string[] =>
    words.flatMap((word) => (word.startsWith(start) ? word.slice(start.length) : []));
  const crate = valuesOf('--crate-name=').at(-1) ?? parse(source).name;
  const named = valuesOf('-o').at(-1);
  const folder = resolve(directory, named ? dirname(named) : (valuesOf('--out-dir=').at(-1) ?? '.'));
  const stem = join(
    folder,
    (named ? parse(named).name : crate) + (valuesOf('-Cextra-filename=').at(-1) ?? ''),
  );

  const emitted = valuesOf('--emit=').flatMap((list) =>
    list.split(',').map((kind) => kind.replace(/=.*/s, '')),
  );
  const isCheck = emitted.length > 0 && emitted.every((kind) => kind === 'metadata' || kind === 'dep-info');
  const type = isCheck ? 'metadata' : words.includes('--test') ? 'bin' : valuesOf('--crate-type=')[0];
  const extension = LIBRARY_EXTENSIONS[type?.split(',')[0] ?? 'bin'];
  const built = extension ? join(folder, `lib${basename(stem)}.${extension}`) : stem;
  const options: Option[] = words
    .filter((word) => word !== '' && word !== source && !OUTPUT_OPTION.test(word))
    .map((word) => [word]);
  // rustc makes one codegen unit for these outputs, unless it was asked for more and may name the files itself.
  const asksForUnits = Number(valuesOf('-Ccodegen-units=').at(-1)) > 1;
  if (emitted.some((kind) => OF_ONE_UNIT.test(kind)) && (named !== undefined || !asksForUnits))
    options.push(['-Ccodegen-units=1']);
  const command = {
    source: resolve(directory, source),
    sourceAsTyped: source,
    directory,
    driver: program,
    env: {},
    options: isCheck ? [...options, ['--emit=metadata']] : options,
    output: named ? resolve(directory, named) : built,
  };
  const asProgram = `${words.includes('--test') ? 'test' : 'bin'} ${env.CARGO_BIN_NAME ?? crate}`;
  const part = crate.startsWith('build_script_') ? 'build script' : type === 'bin' ? asProgram : undefined;
  // Cargo silences the lints of what it has fetched, and of nothing else.
  const naming = namingInCargo(env, valuesOf('--cap-lints=').length > 0, part);
  return {
    command,
    crate,
    naming,
    words,
    dependencyFile: emitted.includes('dep-info') ? `${stem}.d` : undefined,
  };
}

const LIBRARY_EXTENSIONS: Partial<Record<string, string>> = {
  metadata: 'rmeta',
  lib: 'rlib',
  rlib: 'rlib',
  staticlib: 'a',
  dylib: 'so',
  cdylib: 'so',
  'proc-macro': 'so',
};
