const LONGEST_PARSED = 4000;
const OPERATOR = /\boperator(\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?|[-+*/%^&|~!=,]+| new| delete)/g;
const BRACKETS = /<[^<>()[\]]*>|\([^<>()[\]]*\)|\[[^<>()[\]]*\]/g;

/** What a compiler adds to the name of a part or a copy of a function, such as `.part.0` or `.llvm.123`. */
const CLONE_SUFFIX =
  /(\.(part|isra|constprop|cold|llvm|specialized|lto_priv|localalias|__uniq)(\.\d+)?)+$| \(\.[\w.]+\)$/;

/** In either of rustc's manglings. */
export const RUST_SYMBOL = /^_R[A-Z]|^_ZN.*17h[0-9a-f]{16}E/;

/** The symbol or name of the function that this one is a part or a copy of. */
export const originOf = (name: string): string => name.replace(CLONE_SUFFIX, '');

/** The return type, scopes and own name, without any arguments. Null if the brackets do not match. */
function wordsOf(demangled: string, separator = /::| /): string[] | null {
  const operators: string[] = [];
  let rest = demangled
    .slice(0, LONGEST_PARSED)
    .replace(OPERATOR, (operator) => `operator#${operators.push(operator) - 1}`);
  for (let before = ''; before !== rest; rest = rest.replace(BRACKETS, '')) before = rest;
  if (/[<>()]/.test(rest)) return null;
  return rest
    .split(separator)
    .filter((word) => !/^(const|volatile|&*)$/.test(word))
    .map((word) => word.replace(/operator#(\d+)/, (_, index: string) => operators[Number(index)] ?? ''));
}

/** A function's own name, without its scopes, arguments and return type. Any other name stays as it is. */
export const ownName = (demangled: string): string => wordsOf(demangled)?.at(-1) ?? demangled;

/** For a label whose end may be cut, which in C++ and Rust is the part that tells functions apart. */
export const ownNameFirst = (name: string): string =>
  !name.includes('::') || name.startsWith(ownName(name)) ? name : `${ownName(name)}  ${name}`;

/** Its own name with the class or namespace that it is in, since many classes have a `run` or a `parse`. */
export const memberName = (demangled: string): string =>
  wordsOf(demangled, / /)?.at(-1)?.split('::').filter(Boolean).slice(-2).join('::') ?? demangled;

/** A focus is a symbol, a whole name, or the end of a name without its arguments, which takes in every overload. */
export function matchesFocus(focus: string, symbol: string, name: string): boolean {
  const origin = originOf(name);
  if ([symbol, name, origin, originOf(symbol)].includes(focus)) return true;
  return `::${wordsOf(origin)?.join('::')}`.endsWith(`::${focus}`);
}

/** A word that the source of any matching function must hold, if the focus gives one. */
export function focusWord(focus: string): string | null {
  const word = ownName(focus);
  return /^\w+$/.test(word) && !/^_[ZR]|^_GLOBAL_|^__/.test(word) ? word : null;
}
