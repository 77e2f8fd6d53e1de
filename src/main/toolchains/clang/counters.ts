import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LLVM_PREFIX } from '../../../shared/counter-catalogue';
import type { Note } from '../../../shared/manifest';
import { linesStartingWith } from '../../formats/lines';
import { readIr } from '../../formats/llvm-ir';
import { readRemarks, type Remark } from '../../formats/llvm-remarks';
import { readChunks } from '../../platform/open-file';
import type { UnitRows } from '../../session/unit-rows';
import { besideOutput, linesOf, sessionPath } from '../compiler-files';
import { optimisationFlag, whyNoMachineCode } from '../flag-effects';
import type { CompileSetup } from '../machine/target';
import { CODE_COUNTERS } from '../machine/assembly-counters';
import { remarkStore } from '../source-remarks';
import { Tally } from '../tally';
import type { ExtraCompile, FinishedCompile, Reader } from '../toolchain';
import { codeRequest, storeCodeCounters, tallyCodeRemark } from './code-counters';
import { Devirtualisations, isInlining } from './devirtualisation';
import { plainSymbol } from './event-names';
import { IR_COUNTERS, unoptimisedIr } from './ir-comparison';
import { SHOWN_PASSES, shownRemark } from './shown-remarks';
import { readStatistics, SIMPLIFICATIONS, statisticsFlags } from './statistics';

const FROM_REMARKS = ['opt.inlined', 'opt.intrinsics', 'opt.invariants_moved'];

export const countsStatistics = ({ compiler }: Pick<CompileSetup, 'compiler'>): boolean =>
  compiler.family === 'embedded' || compiler.countsStatistics === true;

export function counterCompiles(setup: CompileSetup, folder: string): ExtraCompile[] {
  const output = join(folder, 'unit.out');
  const code = codeRequest(setup);
  const passes = [...code.remarkPasses, 'inline', 'licm', 'loop-idiom', ...SHOWN_PASSES];
  // The driver's -fsave-optimization-record would add debug sections; this spelling does not.
  const remarks = [
    '-opt-record-file',
    besideOutput(output, '.yaml'),
    '-opt-record-passes',
    `^(${passes.join('|')})$`,
  ];
  const flags = [
    '-w',
    ...code.flags,
    ...remarks.flatMap((flag) => ['-Xclang', flag]),
    ...(countsStatistics(setup) ? statisticsFlags(output) : []),
    ...(setup.compiler.family === 'clang' ? ['-Xclang', '-print-stats'] : []),
  ];
  if (!runsOptimiser(setup)) return [{ output, flags }];
  if (!dumpsIrToFiles(setup)) return [unoptimisedIr(output), { output, flags }];
  const firstPass = optimisationFlag(setup.flags) === '-O0' ? 'always-inline' : 'annotation2metadata';
  const dump = [`-print-before=${firstPass}`, `-ir-dump-directory=${besideOutput(output, '.ir')}`];
  return [{ output, flags: [...flags, ...dump.flatMap((flag) => ['-mllvm', flag])] }];
}

const runsOptimiser = ({ flags }: CompileSetup): boolean => !flags.includes('-fsyntax-only');

/** An older clang prints IR only to stderr, unbuffered, which is slower than running its front end again. */
const dumpsIrToFiles = ({ compiler }: CompileSetup): boolean => Number.parseInt(compiler.version) >= 18;

function unoptimisedIrFile(compile: FinishedCompile): string {
  if (!dumpsIrToFiles(compile)) return unoptimisedIr(compile.output).output;
  const folder = besideOutput(compile.output, '.ir');
  if (!existsSync(folder))
    throw new Error('clang did not run the optimiser that its command asks for, so it wrote no IR');
  // A dump's name starts with the number of its pass.
  const [first = ''] = readdirSync(folder).sort((a, b) => Number.parseInt(a) - Number.parseInt(b));
  return join(folder, first);
}

export function counterOf(remark: Remark): string | null {
  const { pass, kind, name } = remark;
  if (isInlining(remark)) return 'opt.inlined';
  if (kind !== 'Passed') return null;
  if (pass === 'loop-idiom') return 'opt.intrinsics';
  return pass === 'licm' && (name === 'Hoisted' || name === 'InstSunk') ? 'opt.invariants_moved' : null;
}

export const readCounters: Reader = (compile, rows) => {
  if (countsStatistics(compile)) storeStatistics(compile.output, rows);
  if (compile.compiler.family === 'clang') storeArena(compile.logFile, rows);
  const noCode = whyNoMachineCode(compile.flags);
  const counters = [...CODE_COUNTERS, ...FROM_REMARKS, 'opt.devirtualized', ...IR_COUNTERS];
  const uncounted: Note[] = noCode ? [{ topic: 'counters', text: noCode, counters }] : [];
  if (!runsOptimiser(compile)) return uncounted;

  const ir = readIr(linesOf(unoptimisedIrFile(compile)));
  const functions = new Map(ir.functions.map((one) => [plainSymbol(one.symbol), one]));
  for (const [symbol, { position }] of functions) {
    if (!position) continue;
    const file = sessionPath(compile, compile.directory, position.file);
    rows.add('definitions', { symbol, file, line: position.line });
  }

  const tally = new Tally();
  const devirtualisations = new Devirtualisations(ir);
  const storeRemark = remarkStore(compile, rows);
  for (const remark of readRemarks(readChunks(besideOutput(compile.output, '.yaml')))) {
    const shown = shownRemark(remark);
    if (shown) storeRemark(shown);
    tallyCodeRemark(remark, tally);
    const counter = counterOf(remark);
    if (counter) tally.add(counter, plainSymbol(remark.symbol));
    if (devirtualisations.isNew(remark)) tally.add('opt.devirtualized', plainSymbol(remark.symbol));
  }
  if (noCode) return uncounted;
  const { symbols, notes } = storeCodeCounters(compile, rows, tally, functions);
  const optimised = [...symbols, ...tally.subjects([...FROM_REMARKS, 'opt.devirtualized'])];
  tally.store(rows, FROM_REMARKS, optimised, 'reported');
  tally.store(rows, ['opt.devirtualized'], optimised, 'derived');
  return notes;
};

function storeArena(logFile: string, rows: UnitRows): void {
  const lines = [...linesStartingWith(readChunks(logFile), /Bytes allocated: \d/)];
  const sizes = lines.map((line) => Number(/\d+/.exec(line)));
  if (sizes.length > 0) rows.addCounter('memory.arena_bytes', null, Math.max(...sizes), 'reported');
}

function storeStatistics(output: string, rows: UnitRows): void {
  const statistics = readStatistics(output);
  for (const [name, value] of statistics) rows.addCounter(name, null, value, 'reported');
  const parts = SIMPLIFICATIONS.map((name) => statistics.get(`${LLVM_PREFIX}instcombine.${name}`) ?? 0);
  const simplified = parts.reduce((sum, part) => sum + part);
  rows.addCounter('opt.simplified', null, simplified, 'reported');
}
