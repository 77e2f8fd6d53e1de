import { join } from 'node:path';
import { messageOf } from '../../../shared/errors';
import type { Note } from '../../../shared/manifest';
import { coresUsed, onCores } from '../../compile/cores';
import type { PlannedUnit } from '../../compile/plan';
import type { Collected } from '../../compile/tasks';
import { type PackedTable, unpack } from '../../session/row-batch';
import { columnsOf, retraced, summedTimesOf, TIMER_TABLES } from '../../session/schema';
import { toolchainOf } from '../../toolchains/registry';
import { THREADS_LOST } from '../../toolchains/rustc/queries';
import { type Candidate, type Collector, type Task } from './collector';
import { compileAndRead } from './extra-compiles';
import { timers } from './timers';

const MOST_RETRIES = 3;

const needsEveryEvent = ({ driver, kind, file }: PlannedUnit): boolean =>
  !('problem' in driver) &&
  toolchainOf(kind, driver.compiler).needsEveryEvent?.(driver.compiler, file) === true;

function lacksEvents({
  granularityUs,
  settings,
  toolchain,
  compiler,
  flags,
  isLink,
  hasCode,
}: Candidate): boolean {
  if (isLink && !hasCode) return false;
  if (granularityUs === null) return toolchain.timesApart?.(compiler) ?? false;
  // Without an object, clang's driver writes no trace.
  return settings.tracesAgain && granularityUs > 0 && !flags.includes('-fsyntax-only');
}

const whyNotRepeated = ({ toolchain, flags }: Candidate): Note | false =>
  toolchain.whyNotTraced?.(flags) ?? false;

/** Threads that wait for a core are timed too, so their sums can pass all the time that the unit had. */
function keepWithin(tables: readonly PackedTable[], mostUs: number): void {
  const factor = mostUs / unpack(tables, 'unit_phases').reduce((sum, { dur_us }) => sum + dur_us!, 0);
  for (const { table, columns } of factor < 1 ? tables : [])
    columnsOf(table).forEach(([name], at) => {
      if (summedTimesOf(table).includes(name))
        columns[at] = columns[at]!.map((us) => Math.round(us * factor));
    });
}

function traceOnce(task: Task): Promise<Collected> {
  const { kind, driver, command, startUs, wallUs, phases, peak } = task.unit;
  const toolchain = toolchainOf(kind, driver.compiler);
  const cores = coresUsed(task.unit);
  const flags = toolchain.timerFlags(driver.compiler, 0, { cores, flags: command.options.flat() });
  const compile = { output: join(task.folder, 'unit.o'), flags, env: toolchain.traceEnv, stampsLines: true };
  const facts = { granularityUs: 0, tracesAgain: false, headline: { startUs, wallUs, phases, peak } };
  return onCores(cores, () => compileAndRead(task, [compile], { facts }));
}

const traceWhole = (task: Task, retries = MOST_RETRIES): Promise<Collected> =>
  traceOnce(task).catch((error: unknown) => {
    if (retries === 0 || messageOf(error) !== THREADS_LOST) throw error;
    return task.runner.inFolder((folder) => traceWhole({ ...task, folder }, retries - 1));
  });

/** Every event, from a compile of its own, where tracing the timed one would have changed its figures or its output. */
export const trace: Collector = {
  id: 'trace',
  // A chosen granularity asks for timers at any level.
  level: ({ tracesAgain }, unit) => (tracesAgain && !needsEveryEvent(unit) ? 'stats' : 'time'),
  followsEachRun: true,
  stage: 'tracing',
  cost: 1.2,
  isEssential: true,
  appliesTo: (candidate) => lacksEvents(candidate) && !candidate.reusedCache && !whyNotRepeated(candidate),
  whyNot: (candidate) => lacksEvents(candidate) && whyNotRepeated(candidate),
  async run(task) {
    const { wallUs, cpuUs } = task.unit;
    const { tables, notes } = await traceWhole(task);
    for (const note of notes) task.writer.note(note);
    keepWithin(tables, Math.max(wallUs, cpuUs ?? 0));
    for (const packed of tables) {
      const table = TIMER_TABLES.find((one) => one === packed.table);
      if (table) packed.table = retraced(table);
    }
    return { tables, notes: [] };
  },
  read: timers.read,
  absence: {
    topic: 'timers',
    failed: 'The full trace is missing',
    waiting: (coverage) =>
      `The full trace covers ${coverage}. Without it, clang and lld have only events of 500 µs or more, and rustc, gcc's LTO links and gcc without its plugin have no timers. Record at the stats level, or deepen this session.`,
  },
};
