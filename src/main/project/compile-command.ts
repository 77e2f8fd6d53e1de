import { basename, extname, resolve, win32 } from 'node:path';
import { type Option, optionsOf, outputOf } from './options';
import { withoutOutputs } from './side-outputs';
import { isHeader, isModuleFile, isSource, languageOf } from './source-files';

/** How a project compiles one file. Paths are absolute. */
export interface CompileCommand {
  source: string;
  directory: string;
  /** Null where the project names no compiler. */
  driver: string | null;
  env: Record<string, string>;
  /** Variables that it must not inherit. */
  unset?: string[];
  /** Without the source, and without any option that writes a file. */
  options: Option[];
  /** Where the build would put the result. Passlight never writes there. */
  output: string;
  /** The source as the command spells it, which reaches the code through `__FILE__`. */
  sourceAsTyped?: string;
  /** The path, without an extension, after which gcc names side files and by which it finds a profile. */
  auxiliaryName?: string;
  /** Where the build would put the interface of the module that it compiles. */
  moduleOutput?: string;
  /** True if it took results from an earlier build's cache, so that running it again would do more work. */
  reusedCache?: boolean;
}

const LAUNCHER = /^(ccache|sccache|distcc|icecc|buildcache|env)(\.exe)?$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const LINKER_INPUT = /\.(o|obj|a|so(\.\d+)*|s|S)$/;
const COMPILES = /^(-[cS]|--(compile|assemble|precompile)|-fsyntax-only|-x.*)$/;
const LANGUAGE = /^(-x ?c(\+\+)?(-header|-module)?|-T[CP])$/;
const COMPILER = /cc\b|\+\+|clang|\bcl\b/i;
const NO_OBJECT = new Set(['-E', '-M', '-MM', '-cc1']);

/** Gives null for a command that compiles no C or C++. */
export function parseCommand(
  words: readonly string[],
  file: string,
  directory: string,
): CompileCommand | null {
  const env: Record<string, string> = {};
  const unset: string[] = [];
  // Ninja joins a rule's commands, and its generators start with a change of folder or with nothing.
  const parts = words.join('\0').split(/\0(?:&&|;)\0/);
  if (parts.length > 1)
    return firstCompile(
      parts.map((part) => part.split('\0')),
      file,
      directory,
    );
  const rest = [...words];
  for (; rest.length > 1; rest.shift()) {
    const [word = '', next = ''] = rest;
    const [, name, value = ''] = ASSIGNMENT.exec(word) ?? [];
    if (name) env[name] = value;
    else if (/^cmake$/.test(basename(word)) && next === '-E') rest.shift();
    else if (basename(word) === 'env' && next === '-u') unset.push(...rest.splice(1, 2).slice(1));
    else if (!LAUNCHER.test(basename(word))) break;
  }
  const [driver = '', ...args] = rest;
  const source = resolve(directory, file);
  const all = optionsOf(driver, args, directory);
  const isOwnLanguage = all.some((option) => LANGUAGE.test(option.join(' ')));
  if (
    !(isSource(source) || isHeader(source) || isModuleFile(source) || isOwnLanguage) ||
    all.some(([flag = '']) => NO_OBJECT.has(flag))
  ) {
    return null;
  }

  const isThisSource = ([word = '']: Option): boolean => resolve(directory, word) === source;
  const isInput = ([word = '']: Option): boolean =>
    !/^[-@]/.test(word) && (isSource(word) || isHeader(word) || LINKER_INPUT.test(word));
  // The source moves to the end, so a `-x` that came after it must not come to apply.
  const sourceAt = all.findIndex(isThisSource);
  // A generator that reads a source or a header has an entry too, in a database that lists every command.
  if (!all.some(([flag = '']) => COMPILES.test(flag)) && !COMPILER.test(win32.basename(driver))) return null;
  const options = all.filter(
    (option, at) =>
      !isThisSource(option) &&
      !isInput(option) &&
      !(sourceAt >= 0 && at > sourceAt && option[0]?.startsWith('-x')),
  );
  const moduleFlag = all.findLast(([flag = '']) => /^-fmodule-output(=|$)/.test(flag))?.[0];
  const typed = all[sourceAt]?.[0];
  const output = outputOf(all) ?? defaultOutput(source, all);
  return {
    source,
    directory,
    driver: driver.includes('/') ? resolve(directory, driver) : driver,
    env,
    ...(unset.length > 0 && { unset }),
    options: withoutOutputs(options),
    output: resolve(directory, output),
    sourceAsTyped: typed?.startsWith('-') ? undefined : typed,
    auxiliaryName: auxiliaryNameOf(all, output),
    ...(moduleFlag && {
      moduleOutput: resolve(directory, moduleFlag.split('=')[1] ?? output.replace(/(\.\w+)?$/, '.pcm')),
    }),
  };
}

function firstCompile(commands: readonly string[][], file: string, directory: string): CompileCommand | null {
  const source = resolve(directory, file);
  for (const words of commands) {
    if (words[0] === 'cd' && words[1]) directory = resolve(directory, words[1]);
    const command =
      words.some((word) => resolve(directory, word) === source) && parseCommand(words, source, directory);
    if (command) return command;
  }
  return null;
}

export function defaultOutput(source: string, options: readonly Option[]): string {
  if (isHeader(source)) return `${source}.gch`;
  const has = (flag: string): boolean => options.some(([own]) => own === flag);
  if (has('--precompile')) return `${basename(source, extname(source))}.pcm`;
  const [text, binary] = has('-emit-llvm') ? ['.ll', '.bc'] : ['.s', '.o'];
  return basename(source, extname(source)) + (has('-S') ? text : binary);
}

/** By the rules under `-dumpbase` in gcc's manual. */
export function auxiliaryNameOf(options: readonly Option[], output: string): string {
  const [folder, base, extension] = ['-dumpdir', '-dumpbase', '-dumpbase-ext'].map(
    (flag) => options.findLast(([own]) => own === flag)?.[1],
  );
  const name = base ?? basename(output, extname(output));
  const stem = extension && name.endsWith(extension) ? name.slice(0, -extension.length) : name;
  return stem.includes('/') ? stem : (folder ?? output.slice(0, output.lastIndexOf('/') + 1)) + stem;
}

/** An option decides, then a C++ driver, which also takes `.c` files for C++, and then the file's name. */
export function languageCompiled({
  options,
  driver,
  source,
}: Pick<CompileCommand, 'options' | 'driver' | 'source'>): 'c' | 'c++' {
  const named = options.map((option) => option.join(' ')).findLast((option) => LANGUAGE.test(option));
  if (named) return /\+\+|^-TP/.test(named) ? 'c++' : 'c';
  return basename(driver ?? '').includes('++') ? 'c++' : languageOf(source);
}
