import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { describeSession, passlight, start } from '../../support/cli';
import { makeProject, newFolder } from '../../support/folders';
import { CLANG, testWith } from '../../support/tools';

function writeTrace(...flags) {
  const root = makeProject({
    'a.cc': '#include "../project/a.h"\nint f() { return std::vector<int>(3)[1]; }',
    'a.h': '#include <vector>',
  });
  execFileSync(CLANG, ['-O1', '-c', 'a.cc', '-ftime-trace', ...flags], { cwd: root });
  return join(root, 'a.json');
}

/** Serves the trace, and gives the session that its page would open. */
async function open(trace) {
  const { child, output } = start(['serve', trace], { PASSLIGHT_HOME: newFolder() });
  try {
    await expect.poll(() => output.stdout || output.stderr, { timeout: 60_000 }).toBeTruthy();
    await expect.poll(() => output.stdout).toContain('http');
    const { value } = await (
      await fetch(`${output.stdout.trim()}api/startup`, { method: 'POST', body: '{}' })
    ).json();
    return describeSession(value.destination.path);
  } finally {
    child.kill();
  }
}

testWith(
  [CLANG],
  "a trace opens as a session with clang's own totals, and says what a coarse one lacks",
  async () => {
    for (const granularity of [0, 500]) {
      const trace = writeTrace(`-ftime-trace-granularity=${granularity}`);
      const { rows, notes, session } = await open(trace);
      const total = JSON.parse(readFileSync(trace, 'utf8')).traceEvents.find(
        ({ name }) => name === 'Total InstCombinePass',
      );
      const [{ us, count }] = await rows(
        "SELECT sum(total_us) AS us, sum(count) AS count FROM pass_totals WHERE name = 'InstCombinePass'",
      );
      expect(count).toBe(total.args.count);
      expect(Math.abs(us - total.dur)).toBeLessThanOrEqual(count);
      expect(await rows("SELECT detail FROM spans WHERE category = 'include' AND depth = 0")).toEqual([
        { detail: '../project/a.h' },
      ]);
      expect(notes().includes('were not traced')).toBe(granularity > 0);
      expect((await passlight(['report', session])).stdout).toContain('InstCombinePass');
      expect((await passlight(['record', session, '--focus', 'f'])).stderr).toContain(
        'has no command to run again',
      );
    }
  },
);

testWith(
  [CLANG],
  'a file that is no whole trace is named with the cause, and leaves no session',
  async () => {
    const trace = writeTrace();
    const home = newFolder();
    for (const [content, cause] of [
      [readFileSync(trace).subarray(0, 300), 'cut off at byte 300'],
      ['{"name": "x"}', 'no traceEvents'],
      ['{"traceEvents": []}', 'no ExecuteCompiler'],
    ]) {
      writeFileSync(trace, content);
      expect(await passlight(['serve', trace], { PASSLIGHT_HOME: home })).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(`a.json cannot be read.*${cause}`),
      });
    }
    expect(existsSync(join(home, 'sessions'))).toBe(false);
  },
);
