import { execSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { recordBuild, TIME } from '../../../support/builds';
import { describeSession, inNewProcess, passlight, readManifest, start } from '../../../support/cli';
import { makeProject, newFolder } from '../../../support/folders';
import { testWith } from '../../../support/tools';

const sources = (...names) =>
  Object.fromEntries(names.map((name, at) => [`${name}.c`, `int ${name}(int x) { return x * ${at + 3}; }`]));

const missing = (session) =>
  readManifest(session).notes.flatMap(({ missesUnits, files }) => (missesUnits ? files.examples : []));

testWith(
  ['gcc'],
  "an unseen compile is told from a copy by its content, and from an assembler's object",
  async () => {
    const root = makeProject({
      ...sources('a', 'b', 'c', 'd'),
      'e.s': 'nop\n',
      'old.o': 'from an earlier build',
      'debug/CMakeCache.txt': '',
      'debug/lib/other.o': 'from another build',
    });
    const recorded = await recordBuild(
      root,
      `gcc -O2 -c a.c -o a.tmp.o && cp a.tmp.o copy.o && mv a.tmp.o a.o
    perl -e '%ENV = (PATH => $ENV{PATH}); exec @ARGV' gcc -O2 -c b.c
    gcc -c c.c d.c
    as e.s -o e.o`,
      TIME,
    );
    expect(missing(recorded.session)).toEqual(['b.o']);
    expect(recorded.stderr).toMatch(
      /project \(partial\)[^]*3 of 4 compiled[^]*such as an assembler.*\(e\.o\)/,
    );
    expect(await recorded.rows('FROM stored.up_to_date')).toEqual([{ output: 'old.o' }]);
  },
);

testWith(
  ['gcc', 'make'],
  "an object that is made from a compiler's output is no unseen compile",
  async () => {
    const root = makeProject({
      ...sources('a', 'b', 'c', 'd'),
      Makefile: `all: a.o renamed.o stripped.o d.o\na.o:\n\tgcc -S a.c && as a.s -o $@\nrenamed.o: b.o\n\tobjcopy --prefix-symbols=x $< $@
stripped.o:\n\tgcc -g -c c.c; strip -g c.o -o $@\nd.o:\n\tar x old.a\n`,
    });
    execSync('gcc -c d.c && ar rc old.a d.o && rm d.o', { cwd: root });
    const { stderr } = await recordBuild(root, ['make', '-s', 'CC=gcc'], TIME);
    expect(stderr).toMatch(/project \(complete\)[^]*3 of 3 compiled/);
    expect(stderr).not.toMatch(/Some objects/);
  },
);

testWith(
  ['gcc', 'make'],
  'a resumed build counts and names the files that the kill lost, until they are built again',
  async () => {
    const session = join(newFolder(), 'session');
    const root = makeProject({
      ...sources('a', 'b', 'c'),
      // The first unit is written at once, and the next only seconds later.
      Makefile: `all: a.o stored b.o killed c.o
.PRECIOUS: killed
%.o: %.c ; gcc -c $<
stored: ; until grep -qs '"ok": 1' ${session}/session.json; do sleep .02; done; touch $@
killed: ; touch $@; kill -9 $$PASSLIGHT; exec sleep 600`,
    });
    const run = (...args) =>
      inNewProcess([
        'record',
        root,
        '-o',
        session,
        ...TIME,
        ...args,
        '--',
        'sh',
        '-c',
        'PASSLIGHT=$PPID make -s',
      ]);
    await run();
    const stored = readManifest(session).units.ok;
    expect((await run('--resume')).stderr).toContain(`${stored + 1} of 3 compiled`);
    // On a very slow machine the second unit was stored too.
    expect([readManifest(session).state, missing(session)]).toEqual(
      stored === 1 ? ['partial', ['b.o']] : ['complete', []],
    );

    // The build now has nothing left to do.
    expect((await run('--resume')).stderr).not.toContain('passlight:');
    rmSync(join(root, 'b.o'));
    await run('--resume');
    expect([readManifest(session).state, missing(session)]).toEqual(['complete', []]);
    expect(await describeSession(session).pairs('SELECT file, status FROM units')).toEqual({
      'a.c': 'ok',
      'b.c': 'ok',
      'c.c': 'ok',
    });
  },
);

testWith(['gcc'], 'objects that were there count in a build folder, and not in a prefix', async () => {
  const [root, prefix, out] = [
    makeProject(sources('a')),
    makeProject({ 'lib/crt1.o': '' }),
    makeProject({ 'old.o': '' }),
  ];
  const build = `gcc -c a.c -o ${out}/a.o; true ${out} --prefix=${prefix}`;
  const { rows } = await recordBuild(root, build, TIME);
  expect(await rows('SELECT output FROM stored.up_to_date')).toEqual([{ output: join(out, 'old.o') }]);
});

testWith(['gcc'], 'an unseen compile counts in a named folder that no recorded one wrote to', async () => {
  const [root, out] = [makeProject(sources('a', 'b')), makeProject({ Makefile: '', 'deep/old.o': '' })];
  const unseen = `perl -e '%ENV = (PATH => $ENV{PATH}); exec @ARGV' gcc -c b.c -o ${out}/deep/b.o`;
  const { session, rows } = await recordBuild(root, `gcc -c a.c; ${unseen}; true ${out}`, TIME);
  expect(missing(session)).toEqual([join(out, 'deep/b.o')]);
  expect(await rows('FROM stored.up_to_date')).toEqual([]);
});

testWith(['make', 'gcc'], 'a compile on stdin or stdout is a step, and leaves no gap', async () => {
  const root = makeProject({
    Makefile:
      'all: a.o b.o c.o\nb.o:\n\techo "int b;" | gcc -x c -c - -o $@\nc.o:\n\tgcc -S a.c -o - | as -o $@\n',
    'a.c': 'int a;\n',
  });
  const { session, pairs } = await recordBuild(root, ['make', '-s', 'CC=gcc'], ['--collect=time']);
  expect(await pairs('SELECT output, kind FROM units')).toEqual({
    'a.o': 'compile',
    'b.o': 'other',
    'c.o': 'other',
  });
  expect(readManifest(session)).toMatchObject({ state: 'complete', units: { planned: 3, ok: 3 } });
});

testWith(['gcc'], 'a recording that was stopped after its build resumes without it', async () => {
  const root = makeProject({ 'a.c': `#include "a.h"\n${sources('a')['a.c']}` });
  const [session, header] = [join(newFolder(), 'session'), join(root, 'a.h')];
  // The later compiles wait at the pipe.
  const build = ['--', 'sh', '-c', 'echo > a.h; gcc -O2 -c a.c; rm a.h; mkfifo a.h'];
  const { child, done } = start([
    'record',
    root,
    '-o',
    session,
    '--repeat=2',
    '--prepare=rm -f a.h',
    ...build,
  ]);
  await vi.waitUntil(
    () => existsSync(join(session, 'session.json')) && readManifest(session).hasBuildEnded,
    60_000,
  );
  child.kill('SIGINT');
  await done;
  rmSync(header);
  writeFileSync(header, '\n');

  const { status, stderr } = await passlight(['record', '-o', session, '--resume', ...build]);
  expect([status, readManifest(session).state, stderr.includes('Note:')]).toEqual([0, 'complete', false]);
  expect(await describeSession(session).pairs('SELECT step, outcome FROM steps')).toEqual({
    counters: 'ok',
    includes: 'ok',
  });
});
