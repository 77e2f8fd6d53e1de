import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { inTurns, measure, PASSLIGHT, report } from './measure.js';

/** `database` is a folder with a compile_commands.json of clang's. make runs the same commands, in the same order. */
export async function recording({ database, scratch, runs }) {
  const commands = JSON.parse(readFileSync(join(database, 'compile_commands.json'), 'utf8'));
  const jobs = `-j${availableParallelism()}`;
  const make = (name, flags) => {
    const file = join(scratch, `${name}.mk`);
    const rules = commands.map(
      ({ directory, command }, at) =>
        `unit${at}:\n\tcd ${directory} && ${command.replace(/ -o \S+/, ` -o ${join(scratch, `${at}.o`)}`).replaceAll('$', '$$$$')} ${flags}\n`,
    );
    writeFileSync(file, [`all: ${commands.map((_, at) => `unit${at}`).join(' ')}\n`, ...rules].join(''));
    return () => measure(['make', '-s', jobs, '-f', file]);
  };
  const { ours, traced, plain } = await inTurns(runs, {
    ours: () =>
      measure([
        ...PASSLIGHT,
        'record',
        database,
        '--collect=time',
        jobs,
        '-o',
        join(scratch, 'recorded'),
        '--force',
      ]),
    traced: make('traced', '-ftime-trace -ftime-trace-granularity=0'),
    plain: make('plain', ''),
  });
  report(
    `Record ${commands.length} files, against the same traced compiles`,
    ours.seconds,
    traced.seconds,
    's',
    1.1,
  );
  report('The same, against a plain build', ours.seconds, plain.seconds, 's');
}
