import { readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { firstRowOf, inTurns, makefileOf, measure, PASSLIGHT, report } from './measure.js';

const JOBS = `-j${availableParallelism()}`;

function record(database, session) {
  const startedMs = Date.now();
  const whole = measure([
    ...PASSLIGHT,
    'record',
    database,
    '--collect=time',
    '--granularity=0',
    JOBS,
    '-o',
    session,
    '--force',
  ]);
  const seconds = (statSync(join(session, 'session.json')).mtimeMs - startedMs) / 1000;
  const { cpu } = firstRowOf(session, 'SELECT sum(cpu_us) / 1e6 AS cpu FROM units');
  return { seconds, wholeSeconds: whole.seconds, perCpuSecond: seconds / cpu };
}

/** `database` is a folder with a compile_commands.json of clang's. */
export async function recording({ database, scratch, runs }) {
  const commands = JSON.parse(readFileSync(join(database, 'compile_commands.json'), 'utf8'));
  const make = (flags) => {
    const file = makefileOf(database, scratch, flags);
    return () => {
      const { seconds, cpuSeconds } = measure(['make', '-s', JOBS, '-f', file]);
      return { seconds, perCpuSecond: seconds / cpuSeconds };
    };
  };
  const { ours, traced, plain } = await inTurns(runs, {
    ours: () => record(database, join(scratch, 'recorded')),
    traced: make('-ftime-trace -ftime-trace-granularity=0'),
    plain: make(''),
  });
  const work = `Record ${commands.length} files until the session is saved`;
  report(`${work}, against the same traced compiles`, ours.seconds, traced.seconds, 's');
  // The compiles are the same work on both sides, so their CPU time shows how fast the machine was.
  report("The same, for each second of the compilers' CPU time", ours.perCpuSecond, traced.perCpuSecond, 's');
  report('The same, against a plain build', ours.seconds, plain.seconds, 's');
  report('Until the summary is printed, against the traced compiles', ours.wholeSeconds, traced.seconds, 's');
}
