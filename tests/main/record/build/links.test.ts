import { execSync } from 'node:child_process';
import { statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { recordBuild, simulate } from '../../../support/builds';
import { describeSession, passlight } from '../../../support/cli';
import { makeProject, newFolder } from '../../../support/folders';
import { testWith } from '../../../support/tools';

const TIME = ['--collect=time'];
const SOURCES = ['a.c', 'b.c', 'c.c', 'd.c', 'e.c'];

/** Three files read one header, each by another name. */
function linkedProject(files) {
  const root = makeProject({
    'real/x.h': 'int x(void);\n',
    'real/d.c': 'int d;\n',
    'deep/y.h': 'int y(void);\n',
    'deep/inner/z.h': '#include "../y.h"\n',
    'a.c': '#include "link.h"\n',
    'b.c': '#include "folder/x.h"\n',
    'c.c': '#include "real/x.h"\n',
    'e.c': '#include "inner/z.h"\n',
    ...files,
  });
  const links = { 'link.h': 'real/x.h', folder: 'real', inner: 'deep/inner', 'd.c': 'real/d.c' };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  return root;
}

const compiledAfter = async (session, file) =>
  (await simulate(session, `--touch=${file}`)).units
    .flatMap((unit) => (unit.kind === 'compile' ? unit.file : []))
    .sort();

async function sessionOf(...args) {
  const session = join(newFolder(), 'session');
  expect((await passlight([...args, '-o', session])).status).toBe(0);
  return session;
}

testWith(['make', 'gcc'], 'a change reaches the steps that read the file through a link', async () => {
  const root = linkedProject({ Makefile: 'CFLAGS = -MMD\nall: a.o b.o c.o d.o e.o\n-include *.d\n' });
  const { session } = await recordBuild(root, ['make', '-s', 'CC=gcc'], TIME);
  const madeAt = (source) => statSync(join(root, source.replace('.c', '.o'))).mtimeMs;
  for (const file of ['real/x.h', 'link.h', 'folder/x.h', 'real/d.c', 'deep/y.h']) {
    const before = SOURCES.map(madeAt);
    execSync(`sleep 0.02; touch ${file}; make -s CC=gcc`, { cwd: root });
    const remade = SOURCES.filter((source, at) => madeAt(source) !== before[at]);
    expect(remade.length, file).toBeGreaterThan(0);
    expect(await compiledAfter(session, file), file).toEqual(remade);
  }
});

testWith(
  ['cmake', 'ninja', 'gcc'],
  "a project that is built through a link keeps its files' names",
  async () => {
    const root = linkedProject({
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_library(p ${SOURCES.join(' ')})\n`,
    });
    const alias = join(newFolder(), 'alias');
    symlinkSync(root, alias);
    execSync(
      `cmake -S ${alias} -B ${alias}/build -G Ninja -DCMAKE_C_COMPILER=gcc -DCMAKE_EXPORT_COMPILE_COMMANDS=1`,
    );
    const built = await recordBuild(root, ['ninja', '-C', 'build'], TIME);
    const [folder, imported] = [
      await sessionOf('record', root, '--compiler=gcc', ...TIME),
      await sessionOf('import', join(root, 'build/.ninja_log')),
    ];
    for (const session of [built.session, folder, imported]) {
      expect(await compiledAfter(session, 'real/x.h')).toEqual(['a.c', 'b.c', 'c.c']);
      const { rows } = await describeSession(session).page({ table: 'headers' });
      expect(rows.find(({ header }) => header.endsWith('real/x.h')).users).toBe(3);
      expect(rows.filter(({ header }) => header.endsWith('.c'))).toEqual([]);
    }
  },
);
