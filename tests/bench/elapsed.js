// Usage: node tests/bench/elapsed.js FOLDER CLEAN BUILD [RUNS]
// The elapsed time that a session shows for a build, against that of a plain build. CLEAN and BUILD are shell commands.
import { execSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rounded } from './cpu-time.js';
import { firstRowOf, inTurns, measure, PASSLIGHT } from './peers/measure.js';

const [folder, clean, build, runs = 5] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'elapsed-'));
const session = join(scratch, 'session');
process.chdir(folder);

function run(...launcher) {
  execSync(clean, { stdio: 'ignore' });
  return measure([...launcher, 'sh', '-c', build]);
}

const { plain, recorded } = await inTurns(Number(runs), {
  plain: () => run(),
  recorded: () => ({
    ...run(...PASSLIGHT, 'record', '--force', '-o', session, '--collect=time', '--'),
    ...firstRowOf(
      session,
      'SELECT (max(start_us + wall_us) - min(start_us) + (SELECT coalesce(sum(us), 0) FROM stored.margins)) / 1e6 AS shown FROM units',
    ),
  }),
});
console.table([
  rounded({ 'plain, s': plain.seconds, 'shown, s': recorded.shown, 'the recording, s': recorded.seconds }),
]);
rmSync(scratch, { recursive: true });
