export interface Instruction {
  mnemonic: string;
  operands: string;
  comment: string;
}

export interface AssemblyFunction {
  symbol: string;
  instructions: Instruction[];
  /** The `.cfi_` directives, without that prefix. */
  unwind: string[];
  /** True if inline assembly makes code that only an assembler could count, as `.byte` and `.rept` do. */
  hasOpaqueCode: boolean;
}

const SYMBOL = String.raw`"[^"]+"|[^\s:,"]+`;
const LABEL = new RegExp(`^(${SYMBOL}):(?!:)\\s*`);
const FUNCTION_TYPE = new RegExp(`^\\.type\\s+(${SYMBOL})\\s*,\\s*[@%]function`);
const SIZE = new RegExp(`^\\.size\\s+(${SYMBOL})`);
const OPAQUE =
  /^\.(byte|[248]byte|short|value|word|long|int|quad|fill|rept|irpc?|nops|if\w*|macro|include)\b/;
const LEAVES_CODE = /^\.(pushsection|section|data)\b/;
const RETURNS_TO_CODE = /^\.(popsection|previous|text)\b/;
/** An x86 prefix is part of the next instruction, whether or not it stands on the same line. */
const PREFIXES =
  /^((rep\w*|lock|data16|rex64|addr32|notrack|bnd|xacquire|xrelease|[c-gs]s|\{\w+\})(\s+|$))+/i;

const unquote = (symbol: string): string => symbol.replace(/^"|"$/g, '');

/**
 * Reads the functions of ELF assembly as clang and gcc print it. A function runs from its label to its
 * `.size`, and so holds its `.cold` part. `commentMark` is `#` on x86 and `//` on AArch64.
 */
export function* readAssembly(lines: Iterable<string>, commentMark: string): Generator<AssemblyFunction> {
  let declared: string | undefined;
  let current: AssemblyFunction | null = null;
  let inInlineAssembly = false;
  let inOtherSection = false;
  const macros = new Set<string>();

  for (const raw of lines) {
    const line = raw.trim();
    if (/^(#|\/\/)(NO_)?APP$/.test(line)) {
      inInlineAssembly = !line.includes('NO_');
      inOtherSection = false;
    }
    if (line === '' || line.startsWith('#') || line.startsWith(commentMark)) continue;
    const commentAt = line.indexOf(commentMark);
    const code = commentAt < 0 ? line : line.slice(0, commentAt);
    const comment = commentAt < 0 ? '' : line.slice(commentAt + commentMark.length).trim();

    for (const part of code.includes('"') ? [code] : code.replace(/\/\*.*?\*\//g, '').split(';')) {
      let statement = part.trim();
      for (let label; (label = LABEL.exec(statement)); statement = statement.slice(label[0].length)) {
        if (current === null && unquote(label[1]!) === declared)
          current = { symbol: declared, instructions: [], unwind: [], hasOpaqueCode: false };
      }
      if (statement === '') continue;

      if (statement.startsWith('.') && !/^\.inst\s/.test(statement)) {
        const [, macro] = /^\.macro\s+([\w.]+)/.exec(statement) ?? [];
        if (macro) macros.add(macro);
        if (current === null) {
          const [, symbol] = FUNCTION_TYPE.exec(statement) ?? [];
          if (symbol) declared = unquote(symbol);
        } else if (unquote(SIZE.exec(statement)?.[1] ?? '') === current.symbol) {
          yield current;
          current = null;
        } else if (statement.startsWith('.cfi_')) current.unwind.push(statement.slice('.cfi_'.length));
        else if (inInlineAssembly) {
          inOtherSection =
            LEAVES_CODE.test(statement) || (inOtherSection && !RETURNS_TO_CODE.test(statement));
          current.hasOpaqueCode ||= !inOtherSection && OPAQUE.test(statement);
        }
      } else if (current && !inOtherSection) {
        const [, mnemonic, operands = ''] = /^(\S+)\s*(.*)/.exec(statement.replace(PREFIXES, '')) ?? [];
        if (mnemonic === undefined || operands.startsWith('=')) continue;
        current.hasOpaqueCode ||= macros.has(mnemonic);
        current.instructions.push({ mnemonic, operands, comment });
      }
    }
  }
}
