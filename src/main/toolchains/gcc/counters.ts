import { join } from 'node:path';
import { POINTER_KIND_PREFIX } from '../../../shared/counter-catalogue';
import { SPILL_COUNTERS } from '../../../shared/counters';
import type { Note } from '../../../shared/manifest';
import type { UnitRows } from '../../session/unit-rows';
import { isSwitchedOn, optimisationFlag, usesLto, whyNoMachineCode } from '../flag-effects';
import type { Architecture } from '../machine/architecture';
import { architectureOf, type CompileSetup } from '../machine/target';
import {
  CODE_COUNTERS,
  PROBE_COUNTERS,
  readAssemblyCounters,
  unreadTarget,
} from '../machine/assembly-counters';
import { Tally } from '../tally';
import type { CounterSetup, ExtraCompile, FinishedCompile, Reader } from '../toolchain';
import { framesOfCompile, storeFrames } from './frames';
import { logFlags, readLog } from './log-counters';
import { passDumpFlags, readPassDumps } from './pass-dumps';
import { Rounds } from './rounds';

const OPTIMISATIONS = [
  'opt.inlined',
  'opt.devirtualized',
  'opt.simplified',
  'opt.intrinsics',
  'opt.invariants_moved',
  'opt.selects',
];

const NOT_OPTIMISED: Note = {
  topic: 'iterations',
  isUsual: true,
  text: 'At -O0 gcc runs neither value numbering nor PRE. Record at -O2 for their iteration counts.',
};

const NO_FRAMES: Note = {
  topic: 'counters',
  text: "With -flto gcc does not report the frames of a fat object's code. A recorded build command has them in its link.",
  counters: ['code.frame_bytes'],
};

const NO_CLONES: Note = {
  topic: 'counters',
  text: "After a precompiled header gcc does not say what it inlines into which function. Passlight's gcc plugin has it do so: see passlight doctor.",
  counters: ['opt.inlined'],
};

export const readsSpillsFromRtl = (setup: CompileSetup): boolean => architectureOf(setup)?.gccSpills === null;

/** The dumps that show probes cost a tenth of a compile, so they are left out where nothing turns probing on. */
const mayProbe = ({ compiler, flags, mayMention }: CounterSetup): boolean =>
  compiler.probesByDefault === true ||
  flags.some((flag) => /stack-clash|hardened|specs/.test(flag)) ||
  // A pragma or an attribute can do so for one function.
  mayMention('stack-clash');

export function counterCompiles(setup: CounterSetup, folder: string): ExtraCompile[] {
  const output = join(folder, 'unit.s');
  const syntax = setup.flags.includes('-masm=intel') ? ['-masm=att'] : [];
  const code = ['-S', '-fverbose-asm', '-fstack-usage', ...syntax];
  const dumps = passDumpFlags(output, readsSpillsFromRtl(setup), mayProbe(setup));
  return [{ output, flags: [...code, ...logFlags(setup.compiler), ...dumps] }];
}

export const readCounters: Reader = (compile, rows) => {
  const tally = new Tally();
  const rounds = new Rounds();
  const { definitions, lacksClones } = readLog(compile, rows, tally, rounds);
  readPassDumps(compile.output, readsSpillsFromRtl(compile), tally, rounds);
  rounds.store(rows);
  const notes = optimisationFlag(compile.flags) === '-O0' ? [NOT_OPTIMISED] : [];

  const noCode = whyNoMachineCode(compile.flags);
  const hasFrames = noCode === null && !usesLto(compile.flags);
  const frameBytes = storeFrames(
    compile,
    rows,
    hasFrames ? framesOfCompile(compile.output) : null,
    definitions,
  );
  if (noCode)
    return [...notes, { topic: 'counters', text: noCode, counters: [...CODE_COUNTERS, ...OPTIMISATIONS] }];

  const code = readCode(compile, rows, frameBytes);
  if (readsSpillsFromRtl(compile)) tally.store(rows, SPILL_COUNTERS, code.symbols, 'derived');
  tally.store(rows, PROBE_COUNTERS, code.symbols, 'reported');
  const counted = OPTIMISATIONS.filter((name) => !(lacksClones && name === 'opt.inlined'));
  tally.store(rows, counted, [...code.symbols, ...tally.subjects(tally.names())], 'reported');
  return [...notes, ...code.notes, ...(hasFrames ? [] : [NO_FRAMES]), ...(lacksClones ? [NO_CLONES] : [])];
};

function readCode(
  compile: FinishedCompile,
  rows: UnitRows,
  frameBytes: ReadonlyMap<string, number>,
): { symbols: string[]; notes: Note[] } {
  const architecture = architectureOf(compile);
  if (!architecture) {
    const missing = CODE_COUNTERS.filter(
      (name) => name !== 'code.frame_bytes' && !PROBE_COUNTERS.includes(name),
    );
    return { symbols: [...frameBytes.keys()], notes: [unreadTarget(compile.compiler.target, missing)] };
  }
  const code = readAssemblyCounters(compile, rows, {
    architecture,
    frameBytes,
    spills: architecture.gccSpills,
  });
  const policy = POINTER_KIND_PREFIX + framePointerPolicy(architecture, compile.flags);
  rows.addFunctionCounters(policy, new Map(code.symbols.map((symbol) => [symbol, 1])), 'derived');
  return code;
}

/** x86-64 omits the frame pointer when optimising. AArch64 keeps it at every level, except in leaves. */
function framePointerPolicy({ name }: Architecture, flags: readonly string[]): string {
  const isX86 = name === 'x86-64';
  if (isSwitchedOn(flags, '-f', 'omit-frame-pointer') ?? (isX86 && optimisationFlag(flags) !== '-O0'))
    return 'none';
  return (isSwitchedOn(flags, '-m', 'omit-leaf-frame-pointer') ?? !isX86) ? 'non-leaf' : 'all';
}
