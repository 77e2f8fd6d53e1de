import { readFileSync } from 'node:fs';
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

/** A response file that does not exist stays as it is, for the compiler to report. */
export function expandResponseFiles(words: readonly string[], directory: string, depth = 0): string[] {
  return words.flatMap((word) => {
    if (!word.startsWith('@') || depth > MAX_RESPONSE_DEPTH) return word;
    const file = resolve(directory, word.slice(1));
    let text: string;
    try {
      text = new TextDecoder().decode(readFileSync(file));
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

/**
 * Options that write to a path of their own or to the working directory, or that would redirect a report
 * which Passlight reads. Files named after the object, such as those of `--coverage`, follow it into scratch.
 */
const SIDE_EFFECTS = new RegExp(
  '^(' +
    [
      /-[cS]$|--$/,
      /-M(M?D|P|G|V)$|-M[FTQJ]|-Wp,-M|-dependency-file$|--write-(user-)?dependencies$|-fdeps-/,
      /--?save-(temps|stats)|-dump(dir|base)|-aux-info|--?serialize-diagnostics|-Wa,(-a[a-z]*=|--MD)/,
      /-fdump-|-fopt-info|-fcallgraph-info|-fprofile-note=|-fproc-stat-report|-fcrash-diagnostics-dir/,
      /-fsave-optimization-record|-foptimization-record-|-ftime-(trace|report)|-stats-file=/,
      /-fdiagnostics-(format=(json|sarif)|(add|set)-output)|-fmodule-output|-fmodules-cache-path/,
    ]
      .map(({ source }) => source)
      .join('|') +
    ')',
);

/** The options that decide what is compiled and how, without those that decide where anything is written. */
export const withoutOutputs = (options: readonly Option[]): Option[] =>
  options.filter(([flag = '', value = '']) => {
    const effective = flag === '-Xclang' ? value : flag;
    return !SIDE_EFFECTS.test(effective) && !OUTPUT.test(flag);
  });
