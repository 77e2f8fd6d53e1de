import type { IrModule, SourcePosition } from '../../formats/llvm-ir';
import type { Remark } from '../../formats/llvm-remarks';

/** A remark and the IR spell a file's folder differently, so only its name is compared. */
export const positionKey = ({ file, line, column }: SourcePosition): string =>
  `${file.slice(file.lastIndexOf('/') + 1)}:${line}:${column}`;

export const isInlining = ({ pass, kind, name }: Remark): boolean =>
  pass === 'inline' && kind === 'Passed' && (name === 'Inlined' || name === 'AlwaysInline');

/**
 * LLVM has no remark for a call made direct. But its inliner remarks on every direct call, inlined or not,
 * so a remark at a position where the unoptimised IR calls through a pointer is one.
 */
export class Devirtualisations {
  private readonly indirect = new Set<string>();
  /** A macro or a template can put a direct call at the same position as an indirect one. */
  private readonly direct = new Set<string>();
  private readonly seenIn = new Map<string, Set<string>>();

  constructor(private readonly unoptimised: IrModule) {
    const calls = unoptimised.functions.flatMap((one) => one.calls);
    for (const { callee, position } of calls)
      if (position && callee === null) this.indirect.add(positionKey(position));
    for (const { callee, position } of calls) {
      const key = position && positionKey(position);
      if (key && this.indirect.has(key)) this.direct.add(`${key} ${callee}`);
    }
  }

  /** Takes the remarks in order, and says which show a call newly direct in their function. */
  isNew(remark: Remark): boolean {
    if (remark.pass !== 'inline') return false;
    const { symbol, callee, position } = remark;
    if (callee === null) return false;
    const seen = this.seenIn.get(symbol) ?? new Set<string>();
    this.seenIn.set(symbol, seen);
    // A call that was made direct in the callee arrives direct, and is remarked on again.
    if (isInlining(remark)) for (const call of this.seenIn.get(callee) ?? []) seen.add(call);

    if (!position || !this.indirect.has(positionKey(position))) return false;
    const call = `${positionKey(position)} ${callee}`;
    if (seen.has(call) || this.direct.has(call) || !this.unoptimised.symbols.has(callee)) return false;
    seen.add(call);
    return true;
  }
}
