import { join as joinWords } from 'shlex';
import { shorten } from './quantities';

const INTERPRETER = /(\S*\/)?((da|ba)?sh|perl|python[\d.]*) +(?=[\w./]|\$\S*\/)/;
/** What may stand before the program that a recipe is about, in this order. */
const PREAMBLE = new RegExp(
  [
    // A change of folder, clearing up, and a message, as Automake and Kbuild print one.
    /^((:|set -e|(cd|rm|mkdir|\S*cmake -E (rm|remove|make_directory)) [^;&|]+)( && |; +)|(echo|printf) ("[^"]*"|'[^']*'|[^;&|>"'])*(>&2)?; *(?=\S))*/,
    /((\S*\/)?env +(?=[^-\s]))?/,
    // Variables for the program.
    /(\w+=([^\s;&|`("']|"[^"`(]*"|'[^']*')* +(?=[\w./]))*/,
    { source: `(${INTERPRETER.source})?` },
  ]
    .map(({ source }) => source)
    .join(''),
);
/** A recipe that starts so is a program of the shell's own. */
const SHELL_SYNTAX = /^(\w+=|(if|for|while|until|case|set|test|trap|export)\s|[[({!>])/;
/** Such a program says least at its start, and is known better by the first script that it runs. */
const BEFORE_SCRIPT = new RegExp(`${SHELL_SYNTAX.source}.*?[\\s;(]${INTERPRETER.source}`);
/** Of its many folders, only the last names the target. */
const CMAKE_SCAN = /(-E cmake_depends) .*\/([^/]+)\.dir\/DependInfo.*/;
const CMAKE_MESSAGE = /^\S*cmake -E cmake_echo_color( --\S+)*/;
/** CMake runs a linter in the command of a compile. */
const CMAKE_LINT =
  /^\S*cmake -E __run_co_compile .*?--(?:tidy|iwyu|cpplint|cppcheck)=["']?(?:[^\s;]*\/)?([\w.+-]+).* --source=(\S+).*/;
/** MakeMaker quotes every path. */
const QUOTED_PATH = /(?<=^| )(["'])([\w./+-]+)\1(?= |$)/g;
const LINE_BREAK = /\s*\\?\n\s*/g;
const LONGEST_NAME = 80;

/** What the recipe says, without the shell that the build tool runs it with. */
export const commandOf = (words: readonly string[]): string =>
  /(^|\/)(da|ba)?sh$/.test(words[0] ?? '') && /^-\w*c\w*$/.test(words[1] ?? '') && words.length === 3
    ? words[2]!
    : joinWords(words);

const withoutPreamble = (command: string): string =>
  command.replace(LINE_BREAK, ' ').replace(QUOTED_PATH, '$2').replace(PREAMBLE, '');

/** For a command that has no output to be named after. */
export const nameOf = (command: string, root: string): string =>
  shorten(
    withoutPreamble(command)
      .replace(BEFORE_SCRIPT, '')
      .replace(CMAKE_LINT, '$1 $2')
      .replace(CMAKE_SCAN, '$1 $2')
      .replace(CMAKE_MESSAGE, 'echo')
      .replaceAll(`${root}/`, '')
      .replace(/^\S*\//, ''),
    LONGEST_NAME,
  );

export function programOf(command: string): string | undefined {
  const rest = withoutPreamble(command).replace(CMAKE_LINT, '$1');
  return SHELL_SYNTAX.test(rest) ? 'shell' : /^(?:\S*\/)?([\w.+-]+)/.exec(rest)?.[1];
}

/** False for a step that is named after its command, whose first word has no folder. In a suite, a project's name comes first. */
export const startsWithPath = (name: string): boolean => /^(\S+: )?[^/ ]*(\/| -> )/.test(name);
