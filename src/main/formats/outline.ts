import { createHash, type Hash } from 'node:crypto';
import { type Declarator, declaratorsOf, definesType, isName } from './declarations';
import { unescaped } from './preprocessed';

export interface Declaration extends Declarator {
  /** Its named namespaces, each followed by `::`. */
  scope: string;
}

/** What one file gives to a unit at namespace scope. */
export interface Outline {
  path: string;
  declarations: Declaration[];
  /** Each macro that it defines, with the text, or undefines, with null. */
  macros: Map<string, string | null>;
  /** The namespaces that its using-directives name. */
  usings: string[];
  /** True where a pragma of its own may outlast it. */
  hasPragma: boolean;
  timesRead: number;
  /** Of its preprocessed text. */
  digest: string;
}

const TOKEN =
  /(?:u8|[uUL])?R"([^(\s]*)\([^]*?\)\1"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|^#.*|\d[\w.']*|\w+|::|->|\S/gm;
const MARKER = /^# \d+ "((?:[^"\\]|\\.)*)"(?: ([12]))?/;
const LASTING_PRAGMA =
  /^#pragma\s+(pack\s*\((?!\s*(push|pop))|STDC|redefine_extname|GCC\s+(optimize|target|poison)|clang\s+(optimize|fp|section))/;
const FILE_NAME = /^".*\.(h\w*|inc|inl|tcc)"$/;

/** Follows the braces of a unit, and gives the names that are declared between them at namespace scope. */
class Scopes {
  /** An unnamed namespace is null. One that adds nothing to a name, as `extern "C"` does, is empty. */
  private readonly open: (string | null)[] = [];
  /** An inline namespace may be opened again without that word. */
  private readonly inlined = new Set<string>();
  private statement: string[] = [];
  private bodyDepth = 0;
  private parentheses = 0;
  private isEnumeration = false;
  private previous = '';

  take(token: string, file: Outline): void {
    if (this.bodyDepth > 0) {
      if (this.isEnumeration && /^[{,]$/.test(this.previous) && isName(token))
        this.declare([{ name: token, signature: null, linkage: 'none' }], file);
      this.bodyDepth += Number(token === '{') - Number(token === '}');
    } else if (token === '{') this.openBrace(file);
    else if (token === '}') this.open.pop();
    else if (token === ';') this.endStatement(file);
    else {
      this.parentheses += Number(token === '(') - Number(token === ')');
      this.statement.push(token);
    }
    this.previous = token;
  }

  private endStatement(file: Outline): void {
    const [first, second, ...rest] = this.statement;
    if (first === 'using' && second === 'namespace')
      file.usings.push(`${rest.join('').replace(/^::/, '')}::`);
    else this.declare(declaratorsOf(this.statement, false), file);
    [this.statement, this.parentheses] = [[], 0];
  }

  private openBrace(file: Outline): void {
    const { statement } = this;
    const head = statement.join(' ');
    const [isNamespace, isInline, name] =
      /^(inline )?namespace\b(.*?)(?: __attribute__.*)?$/.exec(head) ?? [];
    this.isEnumeration = /\benum\b(?! (class|struct)\b)/.test(head) && definesType(statement);
    if (isNamespace || /^extern "[^"]*"$/.test(head)) {
      const path = `${this.open.join('')}${name}`;
      if (isInline) this.inlined.add(path);
      this.open.push(
        name === '' ? null : name && !this.inlined.has(path) ? `${name.replaceAll(' ', '')}::` : '',
      );
      this.statement = [];
      return;
    }
    this.bodyDepth = 1;
    if (this.parentheses > 0) return;
    this.declare(declaratorsOf(statement, true), file);
    // `static struct { … } name;` declares a name after its body, with the specifiers from before it.
    this.statement = definesType(statement)
      ? statement.filter((token) => /^(static|typedef|const)$/.test(token))
      : [];
  }

  private declare(found: readonly Declarator[], file: Outline): void {
    for (const one of found)
      file.declarations.push({
        ...one,
        scope: this.open.join(''),
        linkage: this.open.includes(null) ? 'static' : one.linkage,
      });
  }
}

/** Reads the output of `-E -dD`. The source comes first. `identify` gives every spelling of one file the same name. */
export function readOutlines(text: string, source: string, identify: (path: string) => string): Outline[] {
  const files = new Map<string, Outline & { hash: Hash }>();
  const fileAt = (path: string): Outline & { hash: Hash } => {
    if (!files.has(path)) {
      const empty = {
        declarations: [],
        macros: new Map(),
        usings: [],
        hasPragma: false,
        timesRead: 0,
        digest: '',
      };
      files.set(path, { path, ...empty, hash: createHash('md5') });
    }
    return files.get(path)!;
  };
  const [scopes, open] = [new Scopes(), [fileAt(source)]];
  let [pending, isBuiltIn] = ['', false];
  for (const [token] of text.matchAll(TOKEN)) {
    const file = open.at(-1)!;
    if (!token.startsWith('#')) {
      if (!FILE_NAME.test(token)) pending += token;
      scopes.take(token, file);
      continue;
    }
    const [isMarker, path = '', flag] = MARKER.exec(token) ?? [];
    const [, verb, name, body = ''] = /^#(define|undef) (\w+)(.*)/.exec(token) ?? [];
    if (name && !isBuiltIn) file.macros.set(name, verb === 'define' ? body.trim() : null);
    file.hasPragma ||= LASTING_PRAGMA.test(token);
    file.hash.update(name && !isBuiltIn ? pending + token : pending);
    pending = '';
    if (!isMarker) continue;
    isBuiltIn = path.startsWith('<');
    if (flag === '1') open.push(isBuiltIn ? file : fileAt(identify(unescaped(path))));
    if (flag === '1' && !isBuiltIn) open.at(-1)!.timesRead++;
    if (flag === '2' && open.length > 1) open.pop();
  }
  open.at(-1)!.hash.update(pending);
  return [...files.values()].map(({ hash, ...outline }) => ({ ...outline, digest: hash.digest('base64') }));
}
