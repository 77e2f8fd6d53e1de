/** A name that a statement at namespace scope declares. */
export interface Declarator {
  name: string;
  /** A function's parameter types. Null for anything else. */
  signature: string | null;
  linkage: 'static' | 'external' | 'none';
}

const TAG = /^(struct|class|union|enum)$/;
const BUILT_IN = /^(void|bool|char|short|int|long|float|double|signed|unsigned|auto)$/;
const QUALIFIER =
  /^(const|volatile|register|struct|class|enum|union|typename|__restrict(__)?|restrict|final|__extension__)$/;
const WITH_ARGUMENTS =
  /^(__attribute(__)?|__asm__|__asm|asm|alignas|_Alignas|decltype|__typeof__|typeof|__declspec|noexcept|throw|explicit|_Atomic)$/;
const CLOSERS = new Map(Object.entries({ '(': ')', '<': '>', '[': ']' }));

export const isName = (token = ''): boolean => /^[A-Za-z_]\w*$/.test(token);

/** The place after the bracket that closes the one at `from`. */
function past(tokens: readonly string[], from: number): number {
  const closer = CLOSERS.get(tokens[from]!);
  for (let at = from + 1; at < tokens.length;) {
    const token = tokens[at]!;
    if (token === closer) return at + 1;
    at = token === '(' || token === tokens[from] ? past(tokens, at) : at + 1;
  }
  return tokens.length;
}

/** The place after the constraints that begin at `from`, which `&&` and `||` join. */
function pastConstraints(tokens: readonly string[], from: number): number {
  let at = tokens[from] === '(' ? past(tokens, from) : from + 1;
  if (tokens[from] === '::') return pastConstraints(tokens, at);
  if (tokens[at] === '<') at = past(tokens, at);
  if (tokens[at] === '::') return pastConstraints(tokens, at + 1);
  return /^[&|]$/.test(tokens[at] ?? '') ? pastConstraints(tokens, at + 2) : at;
}

/** Leaves out attributes, a template's parameters and constraints. Their `=`, `(` and `class` are not the declaration's. */
function essentials(tokens: readonly string[]): string[] {
  const kept: string[] = [];
  for (let at = 0; at < tokens.length;) {
    const [token = '', next] = [tokens[at], tokens[at + 1]];
    if (WITH_ARGUMENTS.test(token) && next === '(') at = past(tokens, at + 1);
    else if (token === '[' && next === '[') at = past(tokens, at);
    else if (token === '<' && kept.at(-1) === 'template') at = past(tokens, at);
    else if (token === 'requires' && kept.at(-1) === 'template') at = pastConstraints(tokens, at + 1);
    else kept.push(tokens[at++]!);
  }
  return kept;
}

/** Splits at commas outside brackets, and drops initialisers. Each bracketed group stays whole as one item. */
function listOf(tokens: readonly string[]): string[][][] {
  const parts: string[][][] = [[]];
  let isValue = false;
  for (let at = 0; at < tokens.length;) {
    const token = tokens[at]!;
    const end = CLOSERS.has(token) && !(isValue && token === '<') ? past(tokens, at) : at + 1;
    if (token === ',') parts.push([]);
    else if (!isValue && token !== '=') parts.at(-1)!.push(tokens.slice(at, end));
    isValue = token === '=' || (isValue && token !== ',');
    at = end;
  }
  return parts;
}

/** Two declarations of one function differ in their parameters' names, and in how far they qualify a type. */
const signatureOf = (group: readonly string[]): string =>
  listOf(group.slice(1, -1))
    .map((items) => {
      const words = items.flat().filter((token) => !QUALIFIER.test(token));
      const types = words.filter((token, at) => token !== '::' && words[at + 1] !== '::');
      const isNamed = types.length > 1 && isName(types.at(-1)) && !BUILT_IN.test(types.at(-1)!);
      return types.slice(0, isNamed ? -1 : undefined).join(' ');
    })
    .join()
    .replace(/^void$/, '');

function declaratorIn(items: readonly string[][]): Omit<Declarator, 'linkage'> | null {
  const heads = items.map(([first = '']) => first);
  const open = heads.indexOf('(');
  const group = items[open];
  if (group && (/^[*&]/.test(group[1] ?? '') || heads[open + 1] === '(')) {
    const [name, parameters] = [group.findLast(isName), items[open + 1]];
    return name
      ? { name, signature: group.length === 3 && parameters ? signatureOf(parameters) : null }
      : null;
  }
  const at = heads.findLastIndex((token, place) => (open < 0 || place < open) && isName(token));
  const name = heads[at];
  // A qualified name was declared elsewhere, and so was a tag that stands alone.
  if (!name || heads[at - 1] === '::' || /^(~|struct|class|union|enum)$/.test(heads[at - 1] ?? ''))
    return null;
  return QUALIFIER.test(name) || BUILT_IN.test(name)
    ? null
    : { name, signature: group ? signatureOf(group) : null };
}

function hasInitialiser(tokens: readonly string[]): boolean {
  let at = 0;
  while (at < tokens.length && tokens[at] !== '=') at = CLOSERS.has(tokens[at]!) ? past(tokens, at) : at + 1;
  return at < tokens.length;
}

/** True if a variable that is declared with these tokens can change. A pointer to constants can. */
export function isMutable(statement: readonly string[]): boolean {
  const tokens = essentials(statement);
  if (tokens.some((token) => /^(constexpr|typedef|using)$/.test(token))) return false;
  return listOf(tokens).some((items, _, [first]) => {
    // A pointer to a function has its star in the first parentheses.
    const group = items.find(([open]) => open === '(');
    const own = group?.[1] === '*' ? group : items.map(([head]) => head);
    const star = own.lastIndexOf('*');
    return !(star < 0 ? first!.map(([head]) => head) : own.slice(star)).includes('const');
  });
}

/** True for the head of a class or an enumeration, after whose body the statement goes on. */
export function definesType(statement: readonly string[]): boolean {
  const tokens = essentials(statement);
  const heads = listOf(tokens)[0]!.map(([first = '']) => first);
  return heads.some((token) => TAG.test(token)) && !heads.includes('(') && !hasInitialiser(tokens);
}

/** Reads a statement up to its `;` or its body. It knows no types, so it errs on the side of finding a name. */
export function declaratorsOf(statement: readonly string[], hasBody: boolean): Declarator[] {
  const tokens = essentials(statement);
  if (/^(static_assert|_Static_assert)$/.test(tokens[0] ?? '')) return [];
  if (tokens[0] === 'namespace' && !tokens.includes('=')) return [];
  const isLocal = tokens.some((token) => /^(typedef|using|inline|template|constexpr)$/.test(token));
  const linkage = tokens.includes('static') ? 'static' : isLocal ? 'none' : 'external';
  const operator = tokens.indexOf('operator');
  if (operator >= 0) {
    const open = tokens.indexOf('(', operator + 2);
    const signature = signatureOf(tokens.slice(open, past(tokens, open)));
    const name = `operator${tokens.slice(operator + 1, open).join('')}`;
    return open < 0 || tokens[operator - 1] === '::' ? [] : [{ name, signature, linkage }];
  }
  const parts = listOf(tokens);
  const heads = parts[0]!.map(([first = '']) => first);
  if (heads.includes('using')) return [{ name: heads.findLast(isName)!, signature: null, linkage }];
  // An enumeration with its underlying type is complete without a body.
  if ((hasBody || (heads[0] === 'enum' && heads.includes(':'))) && definesType(statement)) {
    const own = heads.slice(
      heads.findLastIndex((token) => TAG.test(token)) + 1,
      heads.includes(':') ? heads.indexOf(':') : undefined,
    );
    const name = own.findLast((token) => isName(token) && token !== 'final');
    return name && !own.includes('::') ? [{ name, signature: null, linkage: 'none' }] : [];
  }
  // What follows the first comma of a definition are a constructor's initialisers.
  return (hasBody && heads.includes('(') ? parts.slice(0, 1) : parts).flatMap((items) => {
    const found = declaratorIn(items);
    const isConstant = found?.signature === null && heads.includes('const') && !heads.includes('extern');
    return found ? { ...found, linkage: isConstant && linkage === 'external' ? 'none' : linkage } : [];
  });
}
