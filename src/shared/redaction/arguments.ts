import { isSecretName, isSetting, mayHoldSecret, takesSecret } from './names';

/** What stands in a secret's place. It needs no quotes, so a command keeps its words. */
export const REDACTED = '[redacted]';

/** A shell's word. A quote without its partner is a plain character, since prose has them. */
const WORD = /(?:'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]|=\$\([^()]*\)|=`[^`]*`|;(?=\S)|[^\s;])+/g;
const QUOTED = /'([^']*)'|"((?:\\[^]|[^"\\])*)"|\\([^])/g;

/** A name and its `=`, with CMake's type or a macro's parameters between them. */
const ASSIGNMENT =
  /(?<![\w./-])([\w.-]+)(?::(?:STRING|INTERNAL|UNINITIALIZED)|\([^()]*\))?(?:\s*=\s*(?=")|[+:?]?=)/g;
const LIST_OF_ARGUMENTS = /^[^\s'"]*?(flags|args|opts|options|defs|defines|cmd|command)[\w:]*\+?=/i;
const URL_CREDENTIALS = /(?<=:\/\/)(?:[^\s/@:]*:(?!\d+\/)[^\s@]*(?:@[^\s/]*)?|[^\s/]+)(?=@)/g;
const SHELL = /(^|\/)(a|ba|da|k|z)?sh$/;

/** Is told each value that is taken out. */
type Found = (value: string) => void;

const unquote = (word: string): string =>
  word.replace(
    QUOTED,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? '',
  );

const quote = (word: string): string =>
  /^[\w@%+=:,./[\]-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;

function hide(value: string, found: Found): string {
  const bare = value.replace(/^["'\\]+|["'\\]+$/g, '');
  if (bare === REDACTED || isSetting(bare)) return value;
  found(value);
  return REDACTED;
}

/** Where it is unclear whether a word is one argument or several, the value is taken to reach the word's end. */
function redactAssignments(word: string, found: Found): string {
  const secret = [...word.matchAll(ASSIGNMENT)].find(([, name]) => isSecretName(name!));
  const before = word.slice(0, secret?.index).replace(/^-D\s+/, '');
  const listName = secret && LIST_OF_ARGUMENTS.exec(before)?.[0];
  if (listName || /\s/.test(before)) {
    const head = listName ?? /^[^\s'"]*=/.exec(word)?.[0] ?? '';
    return head + redactArguments(word.slice(head.length), found);
  }
  if (!secret) return word;
  const start = secret.index + secret[0].length;
  const next = /^-W[a-z],/.test(word) ? word.indexOf(',-', start) : -1;
  if (next < 0) return word.slice(0, start) + hide(word.slice(start), found);
  const rest = redactAssignments(`-Wp${word.slice(next)}`, found).slice('-Wp'.length);
  return word.slice(0, start) + hide(word.slice(start, next), found) + rest;
}

function redactWord(word: string, previous: string, followsShell: boolean, found: Found): string {
  if (takesSecret(previous) && !/^(-|[&|<>]+$)/.test(word)) return hide(word, found);
  // What follows --extern is the name of a crate.
  if (!mayHoldSecret(word) || previous === '--extern') return word;
  const [, label, header, value] = /^(([\w-]+):\s*)(.+)/s.exec(word) ?? [];
  if (/^(-H|--header)$/.test(previous) && isSecretName(header ?? '')) return label + hide(value!, found);
  const isScript = followsShell && /^-[a-z]*c$/.test(previous) && /^[^-].*\s/s.test(word);
  return (isScript ? redactArguments : redactAssignments)(word, found).replace(URL_CREDENTIALS, (user) =>
    user === 'git' ? user : hide(user, found),
  );
}

/** Takes out the value of each argument that is named like a secret, at any depth of quoting, and credentials in URLs. */
export function redactArguments(commandLine: string, found: Found = () => undefined): string {
  if (!mayHoldSecret(commandLine)) return commandLine;
  let [previous, followsShell] = ['', false];
  return commandLine.replace(WORD, (spelled) => {
    const word = unquote(spelled);
    const redacted = redactWord(word, previous, followsShell, found);
    followsShell ||= SHELL.test(word);
    previous = word;
    return redacted === word ? spelled : quote(redacted);
  });
}

export const asCommandLine = (words: readonly string[]): string => words.map(quote).join(' ');
