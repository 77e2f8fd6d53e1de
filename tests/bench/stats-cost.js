// Usage: node tests/bench/stats-cost.js FOLDER COMPILER [RUNS]
// The CPU time of a whole recording at the stats level, up to its replays, against plain compiles of the same files.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { split } from 'shlex';

const [project, compiler, runs = 3] = process.argv.slice(2);
const bin = join(import.meta.dirname, '../../out/main/passlight.js');
const scratch = mkdtempSync(join(tmpdir(), 'stats-cost-'));
const session = join(scratch, 'session');

/** User and system seconds: the process's own, then those of its children, ended or not. */
function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const [user, system, childUser, childSystem] = fields.slice(11, 15).map((ticks) => ticks / 100);
  const running = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  const ofRunning = running.map(cpuSeconds).reduce((sum, { own, children }) => sum + own + children, 0);
  return { own: user + system, children: childUser + childSystem + ofRunning };
}

async function record() {
  const child = spawn(process.execPath, [
    bin,
    'record',
    project,
    '-o',
    session,
    '--force',
    '--compiler',
    compiler,
    '-j1',
  ]);
  let spent;
  child.stderr.on('data', (text) => {
    if (!spent && /^(Replaying|Session)/m.test(text)) spent = cpuSeconds(child.pid);
  });
  await once(child, 'close');
  return spent;
}

function compilePlainly() {
  const sql = "SELECT command FROM units WHERE status = 'ok'";
  const units = JSON.parse(execFileSync(process.execPath, [bin, 'query', session, sql, '--json']));
  const before = cpuSeconds(process.pid).children;
  for (const { command } of units) {
    const [program, ...args] = split(command).filter((word) => !/^-f(time-|plugin)/.test(word));
    execFileSync(program, [...args.slice(0, -1), join(scratch, 'unit.o')], { stdio: 'ignore' });
  }
  return cpuSeconds(process.pid).children - before;
}

const rows = [];
for (let run = 0; run < runs; run++) {
  const { own, children } = await record();
  const plain = compilePlainly();
  const figures = { plain, compilers: children, passlight: own, ratio: (own + children) / plain };
  rows.push(
    Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toFixed(2))])),
  );
}
console.table(rows);
rmSync(scratch, { recursive: true });
