// Compares a project with itself, with five runs a side, and counts the verdicts that are not "within noise":
//   node tests/bench/false-alarms.js FOLDER [OPTIONS OF record...]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const COMPARISONS = 20;

const scratch = mkdtempSync(join(tmpdir(), 'passlight-bench-'));
const passlight = (...args) =>
  execFileSync(process.execPath, ['out/main/passlight.js', ...args], { stdio: 'pipe', maxBuffer: 2 ** 30 });

function record(name, ...more) {
  const session = join(scratch, name);
  passlight(
    'record',
    ...process.argv.slice(2),
    '--collect=time',
    '--repeat=5',
    '--force',
    '-o',
    session,
    ...more,
  );
  return session;
}

const WAYS = {
  interleaved: () => [record('pair', '--against-flags=')],
  'recorded apart': () => [record('base'), record('new')],
};
const isAlarm = ({ verdict }) => verdict !== null && verdict !== 'within noise' && verdict !== 'unchanged';
const percent = (share) => `${(share * 100).toFixed(1)}%`;

for (const [way, sessions] of Object.entries(WAYS)) {
  const results = Array.from({ length: COMPARISONS }, () =>
    JSON.parse(passlight('compare', ...sessions(), '--format=json')),
  );
  for (const metric of ['wall', 'cpu', 'peak_rss']) {
    const totals = results.map((result) => result.totals.find((total) => total.metric === metric));
    const margins = totals.map((total) => total.relative_margin).sort((a, b) => a - b);
    console.log(
      `${way}, ${metric}: ${totals.filter(isAlarm).length} of ${COMPARISONS} totals; median margin ${percent(margins[COMPARISONS / 2])};`,
      `changes ${totals.map((total) => `${percent(total.relative)}±${percent(total.relative_margin)}`).join(' ')}`,
    );
  }
  const tables = results.flatMap((result) => result.tables).filter(({ by }) => by !== 'counter');
  console.log(
    `${way}: ${tables.filter(({ rows }) => rows.some(isAlarm)).length} of ${tables.length} tables have a false row`,
  );
}
rmSync(scratch, { recursive: true });
