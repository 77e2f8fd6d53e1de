import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { split } from 'shlex';
import { messageOf, UserError } from '../../shared/errors';

/** A flag with the value that follows it, if it takes one, or an input file. */
export type Option = string[];

const TAKES_VALUE =
  /^(-[oxIDULlTuzBF]|-M[FTQJ]|-X(clang|assembler|linker|preprocessor)|-mllvm|-include(-pch)?|-imacros|-i(system|quote|dirafter|prefix|withprefix(before)?|sysroot|vfsoverlay)|--sysroot|-target|-arch|--param|-framework|-aux-info|-dump(dir|base|base-ext)|--?serialize-diagnostics|--output|-dependency-file)$/;

const MAX_RESPONSE_DEPTH = 20;

export function splitWords(text: string, what: string): string[] {
  try {
    return split(text);
  } catch (error) {
    throw new UserError(`Cannot split ${what} into words: ${messageOf(error)}.`);
  }
}

/** Such a path means another file in each process, and what is read from it is gone. */
export const namesStream = (word: string): boolean =>
  /\/dev\/(stdin|fd\/)|\/proc\/(self|\d+)\/fd\//.test(word);

/** Throws for a pipe, from which only the compiler may read. */
export function readResponseFile(file: string): string {
  if (namesStream(file) || !statSync(file).isFile()) throw new UserError(`${file} is not a plain file.`);
  return new TextDecoder().decode(readFileSync(file));
}

/** A response file that cannot be read stays as it is, for the compiler to report. */
export function expandResponseFiles(words: readonly string[], directory: string, depth = 0): string[] {
  return words.flatMap((word) => {
    if (!word.startsWith('@') || depth > MAX_RESPONSE_DEPTH) return word;
    const file = resolve(directory, word.slice(1));
    let text: string;
    try {
      text = readResponseFile(file);
    } catch {
      return word;
    }
    return expandResponseFiles(splitWords(text, file), directory, depth + 1);
  });
}

export function groupOptions(words: readonly string[]): Option[] {
  const options: Option[] = [];
  for (let at = 0; at < words.length;) {
    const [flag = '', value = ''] = words.slice(at, at + 2);
    // `-Xclang -include-pch -Xclang FILE` is one option of the front end.
    const length = flag === '-Xclang' && TAKES_VALUE.test(value) ? 4 : TAKES_VALUE.test(flag) ? 2 : 1;
    options.push(words.slice(at, (at += length)));
  }
  return options;
}

export function outputOf(options: readonly Option[]): string | undefined {
  const [flag = '', value] = options.findLast(([word = '']) => OUTPUT.test(word)) ?? [];
  return value ?? (flag.replace(/^(--output=|-o)/, '') || undefined);
}

const OUTPUT = /^(-o(?!bj|pt-)|--output(=|$))/;

export const isOutput = (flag: string): boolean => OUTPUT.test(flag);
