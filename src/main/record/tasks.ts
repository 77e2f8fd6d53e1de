import type { Note } from '../../shared/manifest';
import { type Replay, replayNewGvn } from '../replay/newgvn';
import type { PackedTable } from '../session/row-batch';
import { UnitRows } from '../session/unit-rows';
import { compileEmbedded } from '../toolchains/embedded/compile';
import { demangle } from '../toolchains/embedded/demangle';
import { TOOLCHAINS } from '../toolchains/registry';
import type { FinishedCompile } from '../toolchains/toolchain';
import type { CompilerFamily } from '../../shared/vocabulary';
import { readFailureMessage } from './diagnostics';

export interface Collected {
  tables: PackedTable[];
  notes: Note[];
}

async function collect(unit: number, fill: (rows: UnitRows) => Note[] | Promise<Note[]>): Promise<Collected> {
  const rows = new UnitRows(unit);
  const notes = await fill(rows);
  return { tables: await rows.pack(demangle), notes };
}

/** The work that a recording hands to worker threads. */
export const TASKS = {
  compileEmbedded,
  readTimers: (compile: FinishedCompile): Promise<Collected> =>
    collect(compile.unit, (rows) => TOOLCHAINS[compile.compiler.family].readTimers(compile, rows)),
  readCounters: (compile: FinishedCompile): Promise<Collected> =>
    collect(compile.unit, (rows) => TOOLCHAINS[compile.compiler.family].readCounters(compile, rows)),
  readFailure: ({ logFile, family }: { logFile: string; family: CompilerFamily }): string =>
    readFailureMessage(logFile, TOOLCHAINS[family].startsReport),
  replay: (replay: Replay): Promise<Collected> =>
    collect(replay.unit, (rows) => replayNewGvn(replay, rows).then(() => [])),
};

export type Tasks = typeof TASKS;
