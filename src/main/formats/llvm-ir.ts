export interface SourcePosition {
  file: string;
  line: number;
  column: number;
}

export interface IrFunction {
  symbol: string;
  /** False for a body that is there only to be inlined, and that another file emits. */
  isEmitted: boolean;
  /** The string attributes, such as `frame-pointer`. */
  attributes: Map<string, string>;
  position: SourcePosition | null;
  /** `callee` is null for an indirect call. Calls of LLVM's intrinsics are left out. */
  calls: { callee: string | null; position: SourcePosition | null }[];
  selects: { position: SourcePosition | null }[];
}

export interface IrModule {
  functions: IrFunction[];
  /** Every function that is defined or declared. */
  symbols: Set<string>;
}

const NAME = String.raw`"[^"]*"|[\w.$-]+`;
const HEADER = new RegExp(`^(define|declare) .*?@(${NAME})\\(`);
const CALL = new RegExp(`^  (?:\\S+ = )?(?:\\w*tail )?(?:call|invoke) .*?(?: asm | ([%@])(${NAME})\\()`);
const SELECT = /^ {2}\S+ = select /;
const METADATA = /^!(\d+) = (?:distinct )?!DI(Location|Subprogram|LexicalBlock|LexicalBlockFile|File)\(/;

/** LLVM writes each byte outside printable ASCII as `\XX`, which is percent-encoding with another mark. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  const encoded = name.slice(1, -1).replace(/\\\\/g, '\\5C').replace(/%/g, '%25').replace(/\\/g, '%');
  return new URLSearchParams(`name=${encoded.replace(/[&+]/g, encodeURIComponent)}`).get('name') ?? '';
}

const field = (line: string, pattern: RegExp): number => Number(pattern.exec(line)?.[1] ?? NaN);

/** Reads what Passlight counts in textual IR. Positions need line tables, and are null without them. */
export function readIr(lines: Iterable<string>): IrModule {
  const module: IrModule = { functions: [], symbols: new Set() };
  const metadata = new Metadata();
  const functionsOfGroup = new Map<number, Map<string, string>>();
  let current: IrFunction | undefined;
  let invoke: Placed | undefined;

  for (const line of lines) {
    if (line.startsWith('  ')) {
      // An invoke's position is on its second line.
      if (invoke) metadata.place(invoke, line);
      invoke = undefined;
      const [, sigil, name = ''] = CALL.exec(line) ?? [];
      if (sigil && !name.startsWith('llvm.')) {
        const call = { callee: sigil === '@' ? unquote(name) : null, position: null };
        current?.calls.push(call);
        if (/^ {2}(\S+ = )?invoke /.test(line)) invoke = call;
        else metadata.place(call, line);
      } else if (SELECT.test(line)) current?.selects.push(metadata.place({ position: null }, line));
    } else if (line.startsWith('!')) metadata.read(line);
    else if (line.startsWith('attributes #')) {
      const attributes = functionsOfGroup.get(field(line, /#(\d+)/));
      for (const [, key = '', value = ''] of line.matchAll(/"([^"]+)"(?:="([^"]*)")?/g))
        attributes?.set(key, value);
    } else {
      const [, keyword, name] = HEADER.exec(line) ?? [];
      if (name === undefined) continue;
      const symbol = unquote(name);
      module.symbols.add(symbol);
      if (keyword === 'declare') continue;
      const group = field(line, /\) [^#]*#(\d+)/);
      const attributes = functionsOfGroup.get(group) ?? new Map<string, string>();
      functionsOfGroup.set(group, attributes);
      const isEmitted = !line.startsWith('define available_externally');
      current = { symbol, isEmitted, attributes, position: null, calls: [], selects: [] };
      module.functions.push(metadata.place(current, line));
    }
  }
  metadata.resolve();
  return module;
}

interface Placed {
  position: SourcePosition | null;
}

/** Metadata follows the code that refers to it, so positions are filled in at the end. */
class Metadata {
  private readonly wanted = new Map<number, Placed[]>();
  private readonly positions = new Map<number, { line: number; column: number; scope: number }>();
  private readonly fileOfScope = new Map<number, number>();
  private readonly files = new Map<number, string>();

  place<T extends Placed>(item: T, line: string): T {
    const id = field(line, /!dbg !(\d+)/);
    if (!this.wanted.get(id)?.push(item)) this.wanted.set(id, [item]);
    return item;
  }

  read(line: string): void {
    const [, number, kind] = METADATA.exec(line) ?? [];
    if (kind === undefined) return;
    const id = Number(number);
    if (kind === 'File') {
      const [name = '', folder = ''] = [...line.matchAll(/"[^"]*"/g)].map(([text]) => unquote(text));
      this.files.set(id, name.startsWith('/') || folder === '' ? name : `${folder}/${name}`);
      return;
    }
    if (kind !== 'Location') this.fileOfScope.set(id, field(line, / file: !(\d+)/));
    if (!this.wanted.has(id)) return;
    this.positions.set(id, {
      line: field(line, /[( ]line: (\d+)/) || 0,
      column: field(line, / column: (\d+)/) || 0,
      scope: kind === 'Location' ? field(line, / scope: !(\d+)/) : id,
    });
  }

  resolve(): void {
    for (const [id, { line, column, scope }] of this.positions) {
      const file = this.files.get(this.fileOfScope.get(scope) ?? NaN);
      // Line 0 marks code that was merged from several places.
      if (file === undefined || line === 0) continue;
      for (const item of this.wanted.get(id) ?? []) item.position = { file, line, column };
    }
  }
}
