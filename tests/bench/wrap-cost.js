// Usage: node tests/bench/wrap-cost.js COMPILER [RUNS]
// The milliseconds of CPU time that recording a build adds to each compile of a one-line file.
// Each figure is the difference between a long build and a short one, which leaves out Passlight's own start.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cpuSeconds, rounded } from './cpu-time.js';

const [compiler, runs = 3] = process.argv.slice(2);
const bin = join(import.meta.dirname, '../../out/main/passlight.js');
const cwd = mkdtempSync(join(tmpdir(), 'wrap-cost-'));
writeFileSync(join(cwd, 'f.c'), 'int f(int n) { return n + 1; }\n');
const [FEW, MANY] = [100, 600];

/** The command's and its children's CPU time when the build has done its last compile. */
async function measure(launcher, compiles) {
  const build = `for at in $(seq ${compiles}); do ${compiler} -O2 -c f.c; done; echo; read end`;
  const [program, ...args] = [...launcher, 'sh', '-c', build];
  const child = spawn(program, args, { cwd, stdio: ['pipe', 'pipe', 'ignore'] });
  await once(child.stdout, 'data');
  const spent = cpuSeconds(child.pid);
  child.stdin.end();
  await once(child, 'close');
  return spent;
}

async function perCompile(launcher) {
  const [few, many] = [await measure(launcher, FEW), await measure(launcher, MANY)];
  const each = (key) => ((many[key] - few[key]) * 1000) / (MANY - FEW);
  return { own: each('own'), children: each('children') };
}

const recorder = [process.execPath, bin, 'record', '--collect', 'time', '-o', 'session', '--force', '--'];
const rows = [];
for (let run = 0; run < runs; run++) {
  // Side by side, so that a change in the machine's speed hits both.
  const [plain, wrapped] = await Promise.all([perCompile([]), perCompile(recorder)]);
  const plainMs = plain.own + plain.children;
  rows.push(
    rounded({ plain: plainMs, 'wrapper and timers': wrapped.children - plainMs, passlight: wrapped.own }),
  );
}
console.table(rows);
rmSync(cwd, { recursive: true });
