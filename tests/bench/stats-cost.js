// Usage: node tests/bench/stats-cost.js FOLDER COMPILER [RUNS]
// The CPU time of a whole recording at the stats level, up to its replays, against plain compiles of the same files.
// The plain compiles run beside the recording, on another core, so that a change in the machine's speed hits both.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { join as joinWords, split } from 'shlex';
import { cpuSeconds, rounded } from './cpu-time.js';

const [project, compiler, runs = 3] = process.argv.slice(2);
const bin = join(import.meta.dirname, '../../out/main/passlight.js');
const scratch = mkdtempSync(join(tmpdir(), 'stats-cost-'));
const session = join(scratch, 'session');
const recording = [bin, 'record', project, '-o', session, '--force', '--compiler', compiler, '-j1'];

/** The recording lasts about as long as this many plain builds. */
const PLAIN_BUILDS = 3;

function plainScript() {
  execFileSync(process.execPath, [...recording, '--collect', 'time'], { stdio: 'ignore' });
  const sql = "SELECT command FROM units WHERE status = 'ok'";
  const units = JSON.parse(execFileSync(process.execPath, [bin, 'query', session, sql, '--json']));
  const plainly = ({ command }) =>
    joinWords(
      split(command)
        .filter((word) => !/^-f(time-|plugin)/.test(word))
        .with(-1, join(scratch, 'unit.o')),
    );
  return `for run in $(seq ${PLAIN_BUILDS}); do ${units.map(plainly).join('; ')}; done 2>/dev/null; echo; read end`;
}

async function record() {
  const child = spawn(process.execPath, recording);
  let spent;
  child.stderr.on('data', (text) => {
    if (!spent && /^(Replaying|Session)/m.test(text)) spent = cpuSeconds(child.pid);
  });
  await once(child, 'close');
  return spent;
}

async function compilePlainly(script) {
  const shell = spawn('sh', ['-c', script], { cwd: project });
  await once(shell.stdout, 'data');
  const { children } = cpuSeconds(shell.pid);
  shell.stdin.end();
  return children / PLAIN_BUILDS;
}

const script = plainScript();
const rows = [];
for (let run = 0; run < runs; run++) {
  const [{ own, children }, plain] = await Promise.all([record(), compilePlainly(script)]);
  rows.push(
    rounded({ plain, compilers: children / plain, passlight: own / plain, ratio: (own + children) / plain }),
  );
}
console.table(rows);
rmSync(scratch, { recursive: true });
