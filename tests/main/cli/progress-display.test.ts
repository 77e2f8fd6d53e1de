import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { showProgress } from '../../../src/main/cli/progress-display';
import { Job } from '../../../src/main/jobs/job';
import { Progress } from '../../../src/main/jobs/progress';
import { Recording } from '../../../src/main/jobs/recording';

/** The lines of a recording whose one file took `wallUs` to compile, and has yet to be traced. */
async function linesOf(wallUs, overviewOf) {
  const lines = [];
  const write = vi.spyOn(process.stderr, 'write').mockImplementation((line) => lines.push(line.trim()));
  onTestFinished(() => write.mockRestore());
  const progress = new Progress('recording', '/project', 1);
  const recording = new Recording(new Job(), progress, async () => {
    progress.savesTo('/session', null);
    progress.fail({ file: 'b.c', message: 'No such file' });
    progress.knowTimes([{ unit: 0, wallUs }]);
    progress.expect('tracing', [{ unit: 0, file: 'a.c' }]);
    progress.stage = 'tracing';
    await progress.beforeLaterStages();
    lines.push('The trace starts');
  });
  const shown = await showProgress(recording, { overviewOf }).catch((error) => error.message);
  return { lines: lines.slice(1), shown, outcome: (await recording.ended).outcome };
}

const slowOverview = (session) => setTimeout(20, `Overview of ${session}`);

test('the overview follows the failures, and is printed before the traces take the cores', async () => {
  const { lines } = await linesOf(60e6, slowOverview);
  expect(lines).toEqual(['Failed: b.c\nNo such file', 'Overview of /session', 'The trace starts']);
});

test('a recording that is about to end prints no early overview', async () => {
  expect((await linesOf(1e6, slowOverview)).lines).toEqual(['Failed: b.c\nNo such file', 'The trace starts']);
});

test('an overview that cannot be read is reported, and the recording goes on', async () => {
  const { shown, outcome } = await linesOf(60e6, () => Promise.reject(new Error('unreadable')));
  expect([shown, outcome]).toEqual(['unreadable', 'complete']);
});
