import { RemarkFinder } from '../../formats/llvm-remarks';
import { tallyCodeRemark } from '../../toolchains/clang/code-counters';
import { counterOf } from '../../toolchains/clang/counters';
import { plainSymbol } from '../../toolchains/clang/event-names';
import { shownRemark } from '../../toolchains/clang/shown-remarks';
import type { SourceRemark } from '../../toolchains/source-remarks';
import { Tally } from '../../toolchains/tally';
import { LLVM } from './llvm-reports';
import type { LogSource } from './log-source';
import { UnitDraft } from './unit-draft';

/** A record may be limited to some passes, so only a pass that says anything at all can be taken to mean 0. */
const COUNTED_BY_PASS = new Map([
  ['inline', 'opt.inlined'],
  ['licm', 'opt.invariants_moved'],
  ['loop-idiom', 'opt.intrinsics'],
]);

/** Every function with code has these remarks, so one that lacks them is unknown and not 0. */
const OF_EVERY_FUNCTION = ['code.instructions', 'code.frame_bytes'];

export const llvmRemarkSource: LogSource = ({ onDamage }) => {
  const finder = new RemarkFinder(onDamage);
  const tally = new Tally();
  const heard = new Set<string>();
  const shown = new Map<string, SourceRemark>();
  const definitions = new Map<string, { file: string; line: number }>();
  let firstLine: number | null = null;

  return {
    read(line, lineNumber) {
      const remark = finder.read(line, lineNumber);
      if (!remark) return;
      firstLine ??= lineNumber;
      const symbol = plainSymbol(remark.symbol);
      tallyCodeRemark(remark, tally);
      const counter = counterOf(remark);
      if (counter) tally.add(counter, symbol);
      if (COUNTED_BY_PASS.has(remark.pass)) heard.add(COUNTED_BY_PASS.get(remark.pass)!);
      if (remark.name === 'StackSize' && remark.position?.line) definitions.set(symbol, remark.position);
      const one = shownRemark(remark);
      if (one?.line) shown.set(`${symbol} ${one.line} ${one.file} ${one.message}`, one);
    },
    finish() {
      finder.finish();
      if (firstLine === null) return [];
      const unit = new UnitDraft('llvm-remarks', LLVM, firstLine);
      const withCode = tally.subjects(OF_EVERY_FUNCTION);
      const withAny = tally.subjects(tally.names());
      for (const name of new Set([...tally.names(), ...heard])) {
        const others = OF_EVERY_FUNCTION.includes(name) ? [] : name.startsWith('code.') ? withCode : withAny;
        const symbols = new Set([...tally.subjects([name]), ...others]) as Set<string>;
        for (const symbol of symbols) unit.count(name, symbol, tally.valueOf(name, symbol));
      }
      unit.otherRows.push((rows) => {
        for (const remark of shown.values()) rows.add('remarks', remark);
        for (const [symbol, { file, line }] of definitions) rows.add('definitions', { symbol, file, line });
      });
      return [unit];
    },
  };
};
