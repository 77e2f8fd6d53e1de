import { type Declarator, declaratorsOf, definesType, isMutable, isName } from './declarations';

export interface Declaration extends Declarator {
  /** Its named namespaces, each followed by `::`. */
  scope: string;
  /** True for one with a body, and for an enumerator. */
  isDefinition: boolean;
}

export interface Declared {
  declarations: Declaration[];
  /** The namespaces that using-directives name. */
  usings: string[];
  /** The static variables that can change, and the static functions that have such a variable. */
  variables: string[];
  /** The names in each function that is compiled only where it is used. Those in all other code are under `''`. */
  mentions: Map<string, Set<string>>;
}

export const nothingDeclared = (): Declared => ({
  declarations: [],
  usings: [],
  variables: [],
  mentions: new Map(),
});

export function mention({ mentions }: Declared, owner: string, name: string): void {
  (mentions.get(owner) ?? mentions.set(owner, new Set()).get(owner)!).add(name);
}

/** Follows the braces of a unit, and gives the names that are declared between them at namespace scope. */
export class Scopes {
  /** An unnamed namespace is null. One that adds nothing to a name, as `extern "C"` does, is empty. */
  private readonly open: (string | null)[] = [];
  /** An inline namespace may be opened again without that word. */
  private readonly inlined: string[] = [];
  private statement: string[] = [];
  private bodyDepth = 0;
  private parentheses = 0;
  private isEnumeration = false;
  private previous = '';
  /** The function whose body is open, if each unit has a copy of its own or none. */
  private owner: Declaration | null = null;
  /** The declaration of a static variable in that body, so far. */
  private local: string[] | null = null;

  /** `state` is what `JSON.stringify` made of another. */
  constructor(state = '{}') {
    Object.assign(this, JSON.parse(state));
  }

  take(token: string, file: Declared): void {
    if (this.bodyDepth > 0) {
      if (this.isEnumeration && /^[{,]$/.test(this.previous) && isName(token))
        this.declare([{ name: token, signature: null, linkage: 'none' }], true, file);
      this.takeFromBody(token, file);
      this.bodyDepth += Number(token === '{') - Number(token === '}');
      if (this.bodyDepth === 0) this.owner = null;
    } else if (token === '{') this.openBrace(file);
    else if (token === '}') this.open.pop();
    else if (token === ';') this.endStatement(file);
    else {
      this.parentheses += Number(token === '(') - Number(token === ')');
      this.statement.push(token);
    }
    this.previous = token;
  }

  private takeFromBody(token: string, file: Declared): void {
    if (isName(token) && !/^(\.|->)$/.test(this.previous)) mention(file, this.owner?.name ?? '', token);
    if (this.owner?.linkage !== 'static') return;
    if (token === 'static') this.local = [];
    if (!this.local || !/^[;={]$/.test(token)) return void this.local?.push(token);
    if (isMutable(this.local)) file.variables.push(this.owner.name);
    this.local = null;
  }

  private endStatement(file: Declared): void {
    const [first, second, ...rest] = this.statement;
    if (first === 'using' && second === 'namespace')
      file.usings.push(`${rest.join('').replace(/^::/, '')}::`);
    else this.takeHead(this.declare(declaratorsOf(this.statement, false), false, file), file);
    [this.statement, this.parentheses] = [[], 0];
  }

  private openBrace(file: Declared): void {
    const { statement } = this;
    const head = statement.join(' ');
    const [isNamespace, isInline, name] =
      /^(inline )?namespace\b(.*?)(?: __attribute__.*)?$/.exec(head) ?? [];
    this.isEnumeration = /\benum\b(?! (class|struct)\b)/.test(head) && definesType(statement);
    if (isNamespace || /^extern "[^"]*"$/.test(head)) {
      const path = `${this.open.join('')}${name}`;
      if (isInline && !this.inlined.includes(path)) this.inlined.push(path);
      this.open.push(
        name === '' ? null : name && !this.inlined.includes(path) ? `${name.replaceAll(' ', '')}::` : '',
      );
      this.statement = [];
      return;
    }
    this.bodyDepth = 1;
    if (this.parentheses > 0) return;
    const found = this.declare(declaratorsOf(statement, true), true, file);
    const isType = definesType(statement);
    if (!isType) this.takeHead(found, file);
    const [first] = found;
    if (first && first.signature !== null && first.linkage !== 'external' && isName(first.name))
      this.owner = first;
    // `static struct { … } name;` declares a name after its body, with the specifiers from before it.
    this.statement = isType ? statement.filter((token) => /^(static|typedef|const)$/.test(token)) : [];
  }

  private declare(found: readonly Declarator[], isDefinition: boolean, file: Declared): Declaration[] {
    const declarations = found.map((one) => ({
      ...one,
      isDefinition,
      scope: this.open.join(''),
      linkage: this.open.includes(null) ? 'static' : one.linkage,
    }));
    file.declarations.push(...declarations);
    return declarations;
  }

  /** Lists the statement's variables, and the names in its initialisers, which include a constructor's. */
  private takeHead(declarations: readonly Declaration[], file: Declared): void {
    let isValue = false;
    for (const token of this.statement) {
      isValue ||= token === '=';
      if (isName(token) && (isValue || !declarations.some(({ name }) => name === token)))
        mention(file, '', token);
    }
    for (const { name, signature, linkage } of declarations)
      if (signature === null && linkage === 'static' && isMutable(this.statement)) file.variables.push(name);
  }
}
