import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fromSources } from '../../../../src/main/investigate/from-sources';
import { placeOf } from '../../../../src/main/project/project';
import { matchesGlobs } from '../../../../src/main/project/source-files';
import { sourceFolderOf } from '../../../../src/main/project/source-folder';
import { openSources } from '../../../../src/main/source/source-text';
import { outputsIn, recordBuild, simulate } from '../../../support/builds';
import { passlight, withSession } from '../../../support/cli';
import { compared } from '../../../support/comparisons';
import { makeProject } from '../../../support/folders';
import { testWith } from '../../../support/tools';

const COMMIT = 'git add -A && git -c user.name=n -c user.email=n@example.org commit -qm c';

/** It has only what Passlight reads of Autoconf's work. */
const configured = () =>
  makeProject({
    'build/config.status': "srcdir='..'\n",
    'build/Makefile': 'a.o: ../a.c ../outer.h ../inner.h\n\tgcc -c $<\n',
    'a.c': '#include "outer.h"\n#include "inner.h"\nint a;\n',
    'outer.h': '#include "deep.h"\n',
    'deep.h': '#include <stdio.h>\n',
    'inner.h': '#include "deep.h"\n',
  });

testWith(
  ['make', 'gcc', 'git'],
  "a recording in a build folder takes its sources for the project's own",
  async () => {
    const [root, other] = [configured(), configured()];
    // The checkout alone then tells where the sources are.
    rmSync(join(root, 'build/config.status'));
    execSync(`git init -q && ${COMMIT} && echo >> deep.h && ${COMMIT}`, { cwd: root });
    const [own, plain] = await Promise.all([
      recordBuild(join(root, 'build'), ['make', '-s']),
      recordBuild(join(other, 'build'), ['make', '-s'], ['--collect=time']),
    ]);
    const { rows } = await own.page({ table: 'headers' });
    expect(rows.find(({ header }) => header === `${root}/deep.h`)).toMatchObject({ commits: 1 });
    expect(rows.map(({ header }) => header)).toContain('/usr/include/stdio.h');
    expect(outputsIn(await simulate(own.session, '--touch=inner.h'))).toEqual(['a.o']);
    await withSession(plain.session, async (reader) => {
      expect(await (await openSources(reader, 0))(`${other}/deep.h`)).toMatchObject({
        text: '#include <stdio.h>\n',
      });
    });
    await compared(plain.session, own.session, async ({ comparison }) => {
      expect(comparison.units).toMatchObject({ matched: 1, added: 0, removed: 0 });
    });
    const bisected = await passlight([
      'bisect',
      'HEAD~1',
      'HEAD',
      join(other, 'build'),
      '--fail-over=cpu=5',
      '--',
      'make',
    ]);
    expect(bisected.stderr).toContain(
      `is a build folder, and a copy of it would not build a copy of the sources. Run this in ${other},`,
    );
  },
);

test('a build folder stands for its sources in improve, and a build beside its sources is none', async () => {
  const root = makeProject((path) => ({
    'my build/CMakeCache.txt': `CMAKE_HOME_DIRECTORY:INTERNAL=${path}\r\n`,
    'my build/lib/Makefile': '',
    'my build/_deps/fetched/a.c': '',
    'meson/meson-info/meson-info.json': JSON.stringify({ directories: { source: path } }, null, 1),
    'config.status': "srcdir='.'\n",
    'src/Makefile': '',
    'copy/CMakeCache.txt': `CMAKE_HOME_DIRECTORY:INTERNAL=${path}\n`,
    'copy/CMakeLists.txt': '',
  }));
  const folders = ['my build', 'my build/lib', 'meson', 'my build/_deps/fetched', 'copy', 'src'];
  expect(folders.map((folder) => sourceFolderOf(join(root, folder)))).toEqual([
    root,
    root,
    root,
    undefined,
    undefined,
    undefined,
  ]);
  const matches = (glob) => matchesGlobs([glob], placeOf(join(root, 'my build')))(`${root}/db/a.c`);
  expect(['db/*', '../db', `${root}/db/a.c`, 'src/*'].map(matches)).toEqual([true, true, true, false]);
  const improving = (buildCommand) =>
    fromSources({ root: join(root, 'my build'), settings: { buildCommand } });
  expect(await improving('ninja -j2')).toEqual({
    root,
    settings: { buildCommand: "cmake --build 'my build'" },
  });
  expect((await improving('ninja -j 2 app')).settings.buildCommand).toBe(
    "cmake --build 'my build' --target app",
  );
  await expect(improving('./generate && ninja')).rejects.toThrow('is a build folder');
});

test('improve changes the workspace of a Cargo package, and runs its commands in the package', async () => {
  const root = makeProject({
    'Cargo.toml':
      '\uFEFF[package]\r\nexclude = ["app"]\r\n[workspace]\r\nmembers = ["app"]\r\nexclude = [\r\n  "apart",\r\n]\r\n',
    'app/Cargo.toml': '[package]\n',
    'apart/a/Cargo.toml': '[package]\n',
    'fuzz/Cargo.toml': '[package]\n[workspace]\n',
  });
  const improving = (folder) =>
    fromSources({
      root: join(root, folder),
      settings: { buildCommand: '', prepare: '', jobs: 2 },
      check: './test',
    });
  expect(await improving('app')).toMatchObject({
    root,
    settings: { buildCommand: 'cd ./app && cargo build -j2', prepare: '' },
    check: 'cd ./app && ./test',
  });
  for (const folder of ['apart/a', 'fuzz']) expect((await improving(folder)).root).toBe(join(root, folder));
});

testWith(
  ['gcc'],
  'a compile has counters after the build removes its folder, unless it needs that',
  async () => {
    const root = makeProject({
      'a.c': 'int a(void) { return 1; }\n',
      'b.c': 'int b;\n',
      'c.c': '#if __has_include(<made.h>)\n#include <made.h>\n#endif\n',
    });
    const build = `mkdir t && cd t && echo 'int m;' > made.h && gcc -O2 -c ${root}/a.c && gcc -c ../b.c && gcc -I. -c ${root}/c.c && rm -r ../t`;
    const { pairs } = await recordBuild(root, build);
    expect(
      await pairs(
        "SELECT file, coalesce(steps.message, outcome) FROM steps JOIN units USING (unit) WHERE step = 'counters'",
      ),
    ).toEqual({
      'a.c': 'ok',
      'b.c': expect.stringContaining(`${root}/t, has been removed`),
      'c.c': expect.stringContaining('made.h has been removed'),
    });
    expect(await pairs("SELECT function, value FROM stats WHERE name = 'code.instructions'")).toEqual({
      a: 2,
    });
  },
);
