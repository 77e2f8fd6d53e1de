// Records a real project and checks the session against clang's own Total events and GNU time:
//   node tests/check-totals.js FOLDER CLANG
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const [folder, clang] = process.argv.slice(2);
const work = mkdtempSync(join(tmpdir(), 'check-totals-'));
const [kept, session] = [join(work, 'kept'), join(work, 'session')];
const passlight = (...args) =>
  execFileSync(process.execPath, ['out/main/passlight.js', ...args], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
const query = (sql) => JSON.parse(passlight('query', session, sql, '--json'));
const percent = (ours, theirs) => `${((ours / theirs - 1) * 100).toFixed(2)}%`;

// The wrappers keep what clang and GNU time say of the very compiles that Passlight times.
mkdirSync(kept);
for (const [name, mode] of [
  ['clang', 'gcc'],
  ['clang++', 'g++'],
]) {
  const run = `${clang} --driver-mode=${mode} "$@"`;
  const script = `#!/bin/sh
case " $* " in *" -ftime-trace "*) ;; *) exec ${run};; esac
for output; do :; done
step=$(basename "$(dirname "$output")")
/usr/bin/time -f %M -o "${kept}/$step.peak" ${run} && ln "\${output%.o}.json" "${kept}/$step.json"`;
  writeFileSync(join(work, name), script, { mode: 0o755 });
}
passlight(
  'record',
  folder,
  '-o',
  session,
  '--compiler',
  join(work, 'clang'),
  '--granularity=0',
  '--collect',
  'time',
);

const totals = {};
const backEnd = new Set();
for (const file of readdirSync(kept).filter((name) => name.endsWith('.json'))) {
  for (const { name, dur, args } of JSON.parse(readFileSync(join(kept, file), 'utf8')).traceEvents) {
    if (name.startsWith('Total ')) totals[name.slice(6)] = (totals[name.slice(6)] ?? 0) + dur;
    if (name === 'RunPass') backEnd.add(args.detail);
  }
}
const passes = query(
  'SELECT name, category, phase, sum(total_us) AS us FROM pass_totals GROUP BY ALL ORDER BY us DESC',
);
const slowest = passes
  .filter(({ category, phase }) => category === 'pass' && phase === 'optimizer')
  .slice(0, 10);
const runPass = {
  name: 'RunPass',
  us: passes.filter(({ name }) => backEnd.has(name)).reduce((sum, { us }) => sum + us, 0),
};
console.table(
  [...slowest, runPass].map(({ name, us }) => ({
    name,
    passlight: us,
    clang: totals[name],
    difference: percent(us, totals[name]),
  })),
);

const peaks = query('SELECT command, peak_rss_bytes AS bytes FROM units').map(({ command, bytes }) => {
  const [, step] = /(step-\w+)\/unit\.o/.exec(command);
  return Math.abs(bytes / 1024 / Number(readFileSync(join(kept, `${step}.peak`), 'utf8')) - 1);
});
console.log(`Largest difference in peak memory from GNU time: ${(Math.max(...peaks) * 100).toFixed(2)}%`);
rmSync(work, { recursive: true });
