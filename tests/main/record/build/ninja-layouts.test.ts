import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'vitest';
import { configuredAs } from '../../../../src/main/project/configured-as';
import { outputsIn, recordBuild, simulate } from '../../../support/builds';
import { describeSession, passlight, record } from '../../../support/cli';
import { makeProject, newFolder } from '../../../support/folders';
import { testWith } from '../../../support/tools';

const SOURCES = { 'a.h': '', 'a.c': '#include "a.h"\nint a;\n', 'b.c': 'int b;\n' };

async function imported(folder) {
  const session = join(newFolder(), 'session');
  await passlight(['import', folder, '-o', session]);
  return describeSession(session);
}

const rebuilt = async ({ session }, file) => outputsIn(await simulate(session, `--touch=${file}`));

testWith(['cmake', 'ninja', 'gcc'], "Ninja Multi-Config's build types are kept apart", async () => {
  const root = makeProject({
    ...SOURCES,
    'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_library(l OBJECT a.c b.c)\n',
  });
  execSync(
    'cmake -B build -G "Ninja Multi-Config" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_DEFAULT_BUILD_TYPE=RelWithDebInfo',
    { cwd: root },
  );
  const folder = await record(root, ['--collect=time']);
  expect(
    await folder.rows(
      "SELECT count(*) AS files, bool_and(output LIKE '%/RelWithDebInfo/%') AS same FROM units",
    ),
  ).toEqual([{ files: 2, same: true }]);

  const command = 'cmake --build build --config Release';
  const build = await recordBuild(root, `${command} --clean-first`, ['--collect=time']);
  expect((await rebuilt(build, 'a.h')).filter((output) => output?.endsWith('.o'))).toEqual([
    'build/CMakeFiles/l.dir/Release/a.c.o',
  ]);

  const log = await imported(join(root, 'build'));
  expect(await log.rows('SELECT file FROM units WHERE start_us IS NOT NULL ORDER BY 1')).toEqual([
    { file: 'a.c' },
    { file: 'b.c' },
  ]);
  expect(await rebuilt(log, join(root, 'a.h'))).toEqual(['CMakeFiles/l.dir/Release/a.c.o']);

  const typesOf = async (words) =>
    (await configuredAs(root, words)).args.filter((arg) => arg.includes('BUILD_TYPE'));
  expect(await typesOf(command)).toEqual(['-DCMAKE_BUILD_TYPE=Release']);
  expect(await typesOf('ninja -C build')).toEqual(['-DCMAKE_BUILD_TYPE=RelWithDebInfo']);
});

const MANIFEST = `builddir = out
rule cc
  command = gcc -MD -c $in -o $out
  depfile = $builddir/a.d
  deps = gcc
build out/a.o: cc a.c
build out/b.o: cc b.c | unread.txt
  depfile = out/b.d
`;

testWith(
  ['ninja', 'gcc'],
  'the rules are those of the manifest that Ninja was given, wherever its logs are',
  async () => {
    const files = { ...SOURCES, 'unread.txt': '' };
    const other = makeProject({ ...files, 'own.ninja': MANIFEST, 'build.ninja': 'build x: phony\n' });
    const build = await recordBuild(other, ['ninja', '-vf', 'own.ninja'], ['--collect=time']);
    expect(await rebuilt(build, 'unread.txt')).toEqual(['out/b.o']);

    const root = makeProject({ ...files, 'build.ninja': MANIFEST });
    execSync('ninja', { cwd: root });
    const log = await imported(root);
    expect(await log.rows('SELECT file FROM units ORDER BY 1')).toEqual([
      { file: 'out/a.o' },
      { file: 'out/b.o' },
    ]);
    expect(await rebuilt(log, 'a.h')).toEqual(['out/a.o']);
  },
);
