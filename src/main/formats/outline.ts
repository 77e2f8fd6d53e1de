import { createHash, type Hash, hash } from 'node:crypto';
import { unescaped } from './preprocessed';
import { type Declared, mention, nothingDeclared, Scopes } from './scopes';

/** What one file gives to a unit at namespace scope. */
export interface Outline extends Declared {
  path: string;
  /** Each macro that it defines, with the text, or undefines, with null. */
  macros: Map<string, string | null>;
  /** True where a pragma of its own may outlast it. */
  hasPragma: boolean;
  /** True if the compiler took it for a system header. */
  isSystem: boolean;
  /** Of its preprocessed text. */
  digest: string;
}

/** A stretch of one file with no other file inside it. */
export interface Stretch extends Omit<Outline, 'path' | 'isSystem' | 'digest'> {
  /** Its tokens and macros, without spaces and places. */
  content: string;
  /** The state of the scopes at its end. */
  state: string;
}

const TOKEN =
  /(?:u8|[uUL])?R"([^(\s]*)\([^]*?\)\1"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|^#.*|\d[\w.']*|\w+|::|->|\S/gm;
const MARKER = /^# \d+ "((?:[^"\\]|\\.)*)"(?: ([12])( 3)?)?/;
/** Where the preprocessor enters a file, or comes back to one. */
const FILE_CHANGE = /^(?=# \d+ "(?:[^"\\]|\\.)*" [12])/m;
const LASTING_PRAGMA =
  /^#pragma\s+(pack\s*\((?!\s*(push|pop))|STDC|redefine_extname|GCC\s+(optimize|target|poison)|clang\s+(optimize|fp|section))/;
const FILE_NAME = /^".*\.(h\w*|inc|inl|tcc)"$/;

function readStretch(text: string, state: string | undefined): Stretch {
  const own = { ...nothingDeclared(), macros: new Map<string, string | null>(), hasPragma: false };
  const [scopes, content] = [new Scopes(state), new Array<string>()];
  let isBuiltIn = false;
  // A part of a string keeps the whole alive, and names outlast their unit's text. So they are cut from a copy.
  for (const [token] of Buffer.from(text).toString().matchAll(TOKEN)) {
    if (!token.startsWith('#')) {
      if (!FILE_NAME.test(token)) content.push(token);
      scopes.take(token, own);
      continue;
    }
    const [, verb, name, body = ''] = /^#(define|undef) (\w+)(.*)/.exec(token) ?? [];
    if (name && !isBuiltIn) {
      own.macros.set(name, verb === 'define' ? body.trim() : null);
      content.push(token);
    }
    own.hasPragma ||= LASTING_PRAGMA.test(token);
    isBuiltIn = MARKER.exec(token)?.[1]?.startsWith('<') ?? isBuiltIn;
  }
  return { ...own, content: content.join(''), state: JSON.stringify(scopes) };
}

/**
 * Reads the output of `-E -dD`. The source comes first. `identify` gives every spelling of one file the same name.
 * Most of a unit is headers that others have too, so `known` keeps what has been read of those.
 */
export function readOutlines(
  text: string,
  source: string,
  identify: (path: string) => string,
  known = new Map<string, Stretch>(),
): Outline[] {
  type Open = Omit<Outline, 'digest'> & { content: Hash };
  const files = new Map<string, Open>();
  const fileAt = (path: string): Open => {
    const empty = { ...nothingDeclared(), macros: new Map(), hasPragma: false, isSystem: false };
    return files.get(path) ?? files.set(path, { path, ...empty, content: createHash('md5') }).get(path)!;
  };
  const open = [fileAt(source)];
  let state: string | undefined;
  for (const part of text.split(FILE_CHANGE)) {
    const [, path = '', flag, systemFlag] = MARKER.exec(part) ?? [];
    if (flag === '1') open.push(path.startsWith('<') ? open.at(-1)! : fileAt(identify(unescaped(path))));
    if (flag === '2' && open.length > 1) open.pop();
    const [file, key] = [open.at(-1)!, hash('md5', state + part)];
    if (flag === '1' && systemFlag && !path.startsWith('<')) file.isSystem = true;
    const stretch = known.get(key) ?? readStretch(part, state);
    if (file.path !== source) known.set(key, stretch);
    for (const declaration of stretch.declarations) file.declarations.push(declaration);
    for (const [name, body] of stretch.macros) file.macros.set(name, body);
    file.usings.push(...stretch.usings);
    if (!file.isSystem) {
      file.variables.push(...stretch.variables);
      for (const [owner, names] of stretch.mentions) for (const name of names) mention(file, owner, name);
    }
    file.hasPragma ||= stretch.hasPragma;
    file.content.update(stretch.content);
    state = stretch.state;
  }
  return [...files.values()].map(({ content, ...outline }) => ({
    ...outline,
    digest: content.digest('base64'),
  }));
}
