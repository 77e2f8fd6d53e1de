import { execSync } from 'node:child_process';
import { expect } from 'vitest';
import { outputsIn, recordAndCompare, recordBuild, simulate, TWICE, waitsIn } from '../../../support/builds';
import { makeProject } from '../../../support/folders';
import { testWith } from '../../../support/tools';

const TIME = ['--collect=time'];
const SOURCES = {
  'a.c': '#include "gen.h"\nint a(void) { return N; }\n',
  'b.c': TWICE,
  'gen.in': '#define N 1\n',
  // It starts programs too, and is still one step.
  'gen.py': `import subprocess as s
s.run(["sleep", "0.6"]); s.run(["cp", "gen.in", "half.h"]); s.run(["cp", "half.h", "gen.h"])\n`,
};

const madeBy = async ({ rows }) =>
  (await rows("SELECT output FROM units WHERE kind = 'other' AND output <> ''")).map(({ output }) => output);

testWith(['python3', 'gcc'], "a script's commands are steps, but not its workers and helpers", async () => {
  const root = makeProject({
    ...SOURCES,
    'build.py': `import subprocess as s, sys
helper = s.Popen(["cat"], stdin=s.PIPE)
worker = "import subprocess, sys\\nfor line in sys.stdin: subprocess.run(line.split())"
workers = [s.Popen([sys.executable, "-c", worker], stdin=s.PIPE) for _ in "ab"]
compile = s.Popen(["gcc", "-c", "b.c"])
workers[0].communicate(b"python3 gen.py\\ngcc -c a.c\\n")
workers[1].communicate(b"")
compile.wait()
helper.communicate()
`,
  });
  const recorded = await recordAndCompare(root, 'cd . && python3 build.py && true', TIME);
  expect(await madeBy(recorded)).toEqual([expect.stringMatching(/^(gen|half)\.h$/)]);
  expect(
    await recorded.rows("SELECT file FROM units WHERE regexp_matches(command, '^cat|-c .import')"),
  ).toEqual([]);
  const { critical_path: path, wall_us } = await simulate(recorded.session, '--jobs=8');
  expect(path.map(({ output }) => output)).toContain('a.o');
  expect(wall_us).toBeGreaterThan(600_000);
  const rebuild = await simulate(recorded.session, '--touch=gen.in');
  expect(outputsIn(rebuild)).toEqual(['a.o', ...(await madeBy(recorded))]);
  expect(rebuild).toMatchObject({
    is_lower_bound: true,
    unchanged_us: null,
    note: expect.stringMatching(/If it repeats all, the rebuild takes \d/),
  });
});

testWith(
  ['python3', 'gcc'],
  'what a script does itself between its compiles is a step, in its order',
  async () => {
    const root = makeProject({
      'a.c': TWICE,
      'b.c': TWICE,
      'build.py': 'import os, time\nos.system("gcc -c a.c"); time.sleep(0.7); os.system("gcc -c b.c")\n',
    });
    const { session } = await recordBuild(root, ['python3', 'build.py'], TIME);
    const path = (await simulate(session, '--jobs=8')).critical_path.map(({ file }) => file);
    expect(path.join()).toContain('a.c,build.py,b.c');
  },
);

testWith(['scons', 'gcc'], "SCons's configure checks are one step, which all others wait for", async () => {
  const root = makeProject({
    ...SOURCES,
    SConstruct: `import time
env = Environment(tools=["gcc", "gnulink"])
checks = Configure(env)
for name in ["stdio.h", "none.h"]: checks.CheckHeader(name); time.sleep(0.3)
env = checks.Finish()
env.Command("gen.h", "gen.in", "cp $SOURCE $TARGET")
env.Object(Glob("*.c"))
`,
  });
  const recorded = await recordBuild(root, 'scons -Q && true', TIME);
  expect(await madeBy(recorded)).toEqual(['gen.h']);
  const { units, cpu_us } = await simulate(recorded.session, '--jobs=8');
  const [checks, ...rest] = units;
  expect(checks.file).toBe('scons -Q');
  expect(checks.wall_us).toBeGreaterThan(600_000);
  expect(Math.min(...rest.map(({ start_us }) => start_us))).toBeGreaterThanOrEqual(checks.wall_us);
  expect(cpu_us).toBeGreaterThan(0);
  // SCons keeps the results of its checks, so the recording cannot tell how long it takes a second time.
  const rebuild = await simulate(recorded.session, '--touch=gen.in');
  expect([outputsIn(rebuild), rebuild.unchanged_us, rebuild.note]).toEqual([['a.o', 'gen.h'], null, null]);
});

testWith(['python3', 'gcc'], 'a step that closes a pipe is seen to, while it runs on', async () => {
  const root = makeProject({
    'b.c': TWICE,
    'build.py': `import subprocess as s
server = s.Popen(["sh", "-c", "exec >&-; read line"], stdin=s.PIPE, stdout=s.PIPE)
server.stdout.read()
s.run(["gcc", "-c", "b.c"])
server.communicate(b"\\n")
`,
  });
  const { rows } = await recordBuild(root, ['timeout', '20', 'python3', 'build.py'], TIME);
  expect(await rows("SELECT file FROM units WHERE kind = 'compile'")).toEqual([{ file: 'b.c' }]);
});

const IN_WORKER = `import subprocess as s, sys
s.run([sys.executable, "-c", "import subprocess as s; [s.run(['gcc', '-c', n + '.c']) for n in 'ab']"])\n`;

for (const [name, isInTurn] of [
  ['setup.py', true],
  ['waf', false],
])
  testWith(
    ['python3', 'gcc'],
    `${name} at one job is ${isInTurn ? 'not ' : ''}taken to gain from more`,
    async () => {
      const root = makeProject({ 'a.c': TWICE, 'b.c': TWICE, [name]: IN_WORKER });
      const waits = await waitsIn(await recordBuild(root, ['python3', '-B', name], TIME));
      expect(waits('b.c', 'a.c')).toBe(isInTurn);
    },
  );

testWith(['gcc'], "an unknown build tool's own work is not named after one file that it made", async () => {
  const root = makeProject({
    'a.c': TWICE,
    'b.c': TWICE,
    'tool.c':
      '#include <unistd.h>\nvoid run(char *file) { if (!fork()) execlp("gcc", "gcc", "-c", file, 0); wait(0); }\nint main() { usleep(600000); run("a.c"); run("b.c"); return system("ar rc x.a a.o b.o"); }\n',
  });
  execSync('gcc -w -include stdlib.h -include sys/wait.h tool.c -o tool', { cwd: root });
  const { rows } = await recordBuild(root, './tool; true', TIME);
  expect(await rows("SELECT DISTINCT file FROM units WHERE kind = 'other'")).toEqual([{ file: 'tool' }]);
});
