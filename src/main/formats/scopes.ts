import { type Declarator, declaratorsOf, definesType, isName } from './declarations';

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

  /** `state` is what `JSON.stringify` made of another. */
  constructor(state = '{}') {
    Object.assign(this, JSON.parse(state));
  }

  take(token: string, file: Declared): void {
    if (this.bodyDepth > 0) {
      if (this.isEnumeration && /^[{,]$/.test(this.previous) && isName(token))
        this.declare([{ name: token, signature: null, linkage: 'none' }], true, file);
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

  private endStatement(file: Declared): void {
    const [first, second, ...rest] = this.statement;
    if (first === 'using' && second === 'namespace')
      file.usings.push(`${rest.join('').replace(/^::/, '')}::`);
    else this.declare(declaratorsOf(this.statement, false), false, file);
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
    this.declare(declaratorsOf(statement, true), true, file);
    // `static struct { … } name;` declares a name after its body, with the specifiers from before it.
    this.statement = definesType(statement)
      ? statement.filter((token) => /^(static|typedef|const)$/.test(token))
      : [];
  }

  private declare(found: readonly Declarator[], isDefinition: boolean, file: Declared): void {
    for (const one of found)
      file.declarations.push({
        ...one,
        isDefinition,
        scope: this.open.join(''),
        linkage: this.open.includes(null) ? 'static' : one.linkage,
      });
  }
}
