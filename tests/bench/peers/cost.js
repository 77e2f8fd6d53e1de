import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { cpuSeconds, rounded } from '../cpu-time.js';
import { firstRowOf, inTurns, makefileOf, measure, PASSLIGHT } from './measure.js';

const JOBS = `-j${availableParallelism()}`;
const START_SECONDS = 1;
const POLL_MS = 100;

/** The overview's last line or, where a recording is too short for one, the first of a later stage. */
const AFTER_TIMING = /^(These figures are final|Tracing every event|Collecting counters|Saving)/m;

/** The CPU time of the whole recording, and of its part until the overview, and the peak memory of Passlight itself. */
async function record(args, session) {
  const words = [...PASSLIGHT, 'record', JOBS, '--force', '-o', session, ...args];
  // The shell stays, so that it has its child's times once that has ended.
  const shell = spawn('sh', ['-c', '"$@" >&2 & echo $!; wait $!; echo $?; read end', 'sh', ...words]);
  const pid = Number.parseInt((await once(shell.stdout, 'data'))[0]);
  let [printed, untilOverview, mebibytes] = ['', undefined, 0];
  shell.stderr.on('data', (text) => {
    if (AFTER_TIMING.test((printed += text))) untilOverview ??= cpuSeconds(shell.pid).children;
  });
  const poll = setInterval(() => {
    const status = existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/status`, 'utf8') : '';
    mebibytes = Math.max(mebibytes, Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024);
  }, POLL_MS);
  const status = Number.parseInt((await once(shell.stdout, 'data'))[0]);
  clearInterval(poll);
  const whole = cpuSeconds(shell.pid).children;
  shell.stdin.end();
  if (status !== 0) throw new Error(`${words.join(' ')} failed:\n${printed}`);
  const timed = firstRowOf(
    session,
    'SELECT sum(cpu_us) / 1e6 AS seconds, max(peak_rss_bytes) / 2 ** 20 AS peak FROM units',
  );
  return {
    whole: whole - START_SECONDS,
    untilOverview: (untilOverview ?? whole) - START_SECONDS,
    mebibytes,
    ...timed,
  };
}

/** A project is recorded from its compile_commands.json, or else through its build with Cargo or Make. */
function waysToBuild(project, scratch) {
  const database = [project, join(project, 'build')].find((one) =>
    existsSync(join(one, 'compile_commands.json')),
  );
  if (database)
    return {
      plain: ['make', '-s', JOBS, '-f', makefileOf(database, scratch, '')],
      args: [project],
      clean() {},
    };
  if (!existsSync(join(project, 'Cargo.toml'))) {
    const plain = ['make', '-s', '-B', JOBS, '-C', project];
    return { plain, args: [project, '--', ...plain], clean() {} };
  }
  const target = join(scratch, 'target');
  const plain = [
    'cargo',
    'build',
    '-q',
    '--release',
    '--offline',
    `--manifest-path=${project}/Cargo.toml`,
    `--target-dir=${target}`,
  ];
  return {
    plain,
    args: [project, '--', ...plain],
    clean: () => rmSync(target, { recursive: true, force: true }),
  };
}

/** What a recording costs in CPU time, and how near its figures are to a plain build's. */
export async function cost({ project: projects, scratch, runs }) {
  const rows = {};
  for (const project of projects) {
    const { plain: command, args, clean } = waysToBuild(project, scratch);
    const recordAt = (level) => () => (
      clean(),
      record([`--collect=${level}`, ...args], join(scratch, 'recorded'))
    );
    const { plain, time, stats } = await inTurns(runs, {
      plain: () => (clean(), measure(command)),
      time: recordAt('time'),
      stats: recordAt('stats'),
    });
    rows[project] = rounded({
      'plain, s': plain.cpuSeconds,
      'CPU shown': stats.seconds / plain.cpuSeconds,
      'peak shown': stats.peak / plain.mebibytes,
      time: time.whole / plain.cpuSeconds,
      overview: stats.untilOverview / plain.cpuSeconds,
      default: stats.whole / plain.cpuSeconds,
      // The timed compiles are the plain build's work in the same minute, so this cancels the machine's drift.
      'time / timed': time.whole / time.seconds,
      'default / timed': stats.whole / stats.seconds,
      'own MiB': stats.mebibytes,
    });
  }
  console.table(rows);
}
