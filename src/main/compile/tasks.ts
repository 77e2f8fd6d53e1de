import type { Note } from '../../shared/manifest';
import { recyclingArrays } from '../kernels/recycled-arrays';
import { readProfile } from '../profilers/profile';
import { runByFunction } from '../replay/function-statistics';
import { type Replay, replay } from '../replay/replay';
import { type PackedTable, RowBatch } from '../session/row-batch';
import { UnitRows } from '../session/unit-rows';
import { compareIr } from '../toolchains/clang/ir-comparison';
import { readPassMemory } from '../toolchains/clang/pass-memory';
import { compileEmbedded, runEmbeddedClang } from '../toolchains/embedded/compile';
import { demangle } from '../toolchains/embedded/demangle';
import { toolchainOf, TOOLCHAINS } from '../toolchains/registry';
import type { FinishedCompile } from '../toolchains/toolchain';
import type { CompilerFamily } from '../../shared/vocabulary';
import { readFailureMessage } from './diagnostics';

export interface Collected {
  tables: PackedTable[];
  notes: Note[];
}

const ONLY_THE_SLOWEST: Note = {
  topic: 'iterations',
  text: "This LLVM counts statistics, so it ran NewGVN itself. It names only each file's slowest function, and the median is of those.",
};

/** One for the thread, so that its memory serves again. */
const batch = new RowBatch();

const collect = (unit: number, fill: (rows: UnitRows) => Note[] | Promise<Note[]>): Promise<Collected> =>
  recyclingArrays(async () => {
    batch.clear();
    const rows = new UnitRows(unit, batch);
    const notes = await fill(rows);
    return { tables: await rows.pack(demangle), notes };
  });

/** The work that a recording hands to worker threads. */
export const TASKS = {
  compileEmbedded,
  readTimers: (compile: FinishedCompile): Promise<Collected> =>
    collect(compile.unit, (rows) => toolchainOf(compile.kind, compile.compiler).readTimers(compile, rows)),
  readCounters: (compile: FinishedCompile): Promise<Collected> =>
    collect(compile.unit, (rows) => toolchainOf(compile.kind, compile.compiler).readCounters(compile, rows)),
  readFailure: ({ logFile, family }: { logFile: string; family: CompilerFamily }): string =>
    readFailureMessage(logFile, TOOLCHAINS[family]),
  compareIr: (compile: FinishedCompile): Promise<Collected> =>
    collect(compile.unit, (rows) => compareIr(compile, rows)),
  readPassMemory: (compile: FinishedCompile): Promise<Collected> =>
    collect(compile.unit, (rows) => readPassMemory(compile, rows)),
  replay: (request: Replay): Promise<Collected> =>
    collect(request.unit, (rows) => replay(request, rows).then(() => [])),
  storeSlowest: ({
    unit,
    slowest,
  }: {
    unit: number;
    slowest: { symbol: string; count: number } | null;
  }): Promise<Collected> =>
    collect(unit, (rows) => {
      if (!slowest) return [];
      const { symbol, count } = slowest;
      rows.addIterations(symbol, {
        pass: 'NewGVN',
        metric: 'NumGVNMaxIterations',
        count,
        origin: 'reported',
      });
      return [ONLY_THE_SLOWEST];
    }),
  readProfile,
  runEmbeddedClang,
  runByFunction,
};

export type Tasks = typeof TASKS;
