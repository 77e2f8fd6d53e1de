import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { copyNamedNeighbours, copySources } from '../../../src/main/project/source-copy';
import { MAIN, recordAndCompare, recordBuild, runs, TIME, TWICE } from '../../support/builds';
import { record, start } from '../../support/cli';
import { fingerprint, makeProject, newFolder } from '../../support/folders';
import { CLANG, testWith } from '../../support/tools';

const counted = ({ pairs }) =>
  pairs(
    "SELECT file, count(*) FROM stats JOIN units USING (unit) WHERE name = 'code.instructions' GROUP BY file",
  );

testWith(['gcc', CLANG], 'a folder recording writes nothing, whichever way its commands ask', async () => {
  const elsewhere = makeProject({ 'kept.txt': 'mine' });
  const commands = {
    'a.c': 'gcc -Wa,-a,-alms=build/a.lst -Wp,-MD,build/a.d,-DX=1',
    'b.c': `${CLANG} -DX=1 -Xclang -header-include-file -Xclang build/kept.txt -Xclang -stack-usage-file -Xclang ${elsewhere}/kept.txt`,
    'c.c': 'gcc -DX=1 -specs=listing.specs',
    'd.c': `env DEPENDENCIES_OUTPUT=${elsewhere}/d.d ./tidy-cc -DX=1`,
  };
  const root = makeProject((directory) => ({
    ...Object.fromEntries(
      Object.keys(commands).map((file) => [file, '#include <stddef.h>\nint f(void) { return X; }']),
    ),
    'build/kept.txt': 'mine',
    'listing.specs': '*asm:\n+ -al=not-made-yet/c.lst\n',
    'tidy-cc': `#!/bin/sh\ncase "$*" in *d.c*) mkdir logs; mv a.c b.c; rm c.c; chmod 0 d.c; ln -s a.c e.c; echo >> d.c;; esac\nexec gcc "$@"`,
    'compile_commands.json': Object.entries(commands).map(([file, command]) => ({
      directory,
      file,
      command: `${command} -c ${file} -o build/${file}.o`,
    })),
  }));
  const before = [root, elsewhere].map(fingerprint);
  const recorded = await record(root);
  expect([root, elsewhere].map(fingerprint)).toEqual(before);
  expect(await counted(recorded)).toEqual({ 'a.c': 1, 'b.c': 1, 'c.c': 1, 'd.c': 1 });
});

test('the embedded LLVM cannot write into the project either', async () => {
  const root = makeProject({ 't.c': TWICE, 'kept.txt': 'mine' });
  const before = fingerprint(root);
  const flags = `-Xclang -header-include-file -Xclang ${root}/kept.txt`;
  await record(root, ['--compiler', 'embedded', '--flags', flags, '-j1', ...TIME]);
  expect(fingerprint(root)).toEqual(before);
});

testWith(
  ['gcc-12', 'rustc'],
  "second compiles and links leave a build's side outputs as it made them",
  async () => {
    const root = makeProject({
      'm.c': MAIN,
      't.c': TWICE,
      'my-tool.v2.rs': '#![crate_name = "other"]\nfn main() {}',
      'map.specs': '*link:\n+ -Map=app.map\n',
    });
    const recorded = await recordBuild(
      root,
      `set -e
    gcc-12 -O2 -flto -c m.c
    gcc-12 -O2 -Wa,-a,-alms=t.lst -c t.c
    gcc-12 -O2 -flto -specs=map.specs m.o t.o -o app
    rustc -Clink-arg=-Wl,-Map=tool.map my-tool.v2.rs
    for file in t.lst app.map tool.map; do echo mine > $file; done`,
    );
    const files = Object.keys(fingerprint(root)).map((path) => path.slice(root.length + 1));
    expect(files.sort()).toEqual([
      'app',
      'app.map',
      'm.c',
      'm.o',
      'map.specs',
      'my-tool.v2.rs',
      'other',
      't.c',
      't.lst',
      't.o',
      'tool.map',
    ]);
    for (const file of ['t.lst', 'app.map', 'tool.map'])
      expect(readFileSync(join(root, file), 'utf8')).toBe('mine\n');
    expect(Object.keys(await counted(recorded)).sort()).toEqual(['app', 'my-tool.v2.rs', 't.c']);
    expect(
      await recorded.rows(
        "FROM pass_totals JOIN units USING (unit) WHERE file LIKE '%.rs' AND phase = 'backend' LIMIT 1",
      ),
    ).toHaveLength(1);
  },
);

testWith(
  ['gcc', 'cmake'],
  'what CMake writes beside the project goes to a copy, and is compiled from there',
  async () => {
    const root = makeProject(
      {
        '../src/a.c':
          '#include "config.h"\n#include "../made/more.h"\n#include "../real/last.h"\nchar where[] = __FILE__; int NAME(void) { return MORE + LAST; }',
        '../src/config.h.in': '#define NAME @NAME@',
        '../src/config.h': '#define NAME the_users_own',
        '../real/last.h': '',
        'own/note.txt': 'mine',
        'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
      project(demo C)
      set(NAME configured)
      configure_file(../src/config.h.in \${CMAKE_SOURCE_DIR}/../src/config.h)
      file(WRITE ../made/more.h "#define MORE 1")
      get_filename_component(real ../real REALPATH)
      file(APPEND \${real}/last.h "#define LAST 2")
      file(WRITE link/note.txt "changed")
      add_library(demo ../src/a.c)`,
      },
      'cmake',
    );
    symlinkSync(join(root, 'own'), join(root, 'link'));
    const before = fingerprint(dirname(root));
    const recorded = await record(root, ['--compiler', 'gcc']);
    expect(fingerprint(dirname(root))).toEqual(before);
    expect(await recorded.rows("SELECT function FROM stats WHERE name = 'code.instructions'")).toEqual([
      { function: 'configured' },
    ]);
  },
);

test('where there is no guard, the neighbours that build files name are copied with the project', async () => {
  const root = makeProject({
    '../src/config.h': 'mine',
    '../version.txt': 'mine',
    'CMakeLists.txt': 'file(WRITE ${CMAKE_SOURCE_DIR}/../src/config.h "")',
    'cmake/more.cmake': 'file(WRITE ../../version.txt "")',
  });
  const [before, mirror, { signal }] = [fingerprint(dirname(root)), newFolder(), new AbortController()];
  const copy = await copySources(root, mirror, signal);
  await copyNamedNeighbours(root, mirror, signal);
  for (const file of ['../src/config.h', '../version.txt']) appendFileSync(join(copy, file), ' and more');
  expect(readFileSync(join(copy, '../src/config.h'), 'utf8')).toBe('mine and more');
  expect(fingerprint(dirname(root))).toEqual(before);
});

const MAKEFILE = `.SECONDARY:
app: m.o libt.a ; gcc m.o libt.a -o app
m.o: m.c ; gcc -c m.c -o m.tmp && mv m.tmp m.o
libt.a: t.c ; gcc -c t.c && ar rcD libt.a t.o && rm t.o`;
const FACTORED = {
  'm.c': MAIN,
  't.c': '#ifndef F\n#define F 2\n#endif\nint twice(int n) { return F * n; }',
  Makefile: MAKEFILE,
};

testWith(
  ['gcc', 'make'],
  'after a build with other flags, the next plain build makes a plain result',
  async () => {
    const root = makeProject(FACTORED);
    const { plain } = await recordAndCompare(root, 'make -s', TIME);
    const built = fingerprint(root);
    expect(execFileSync('make', { cwd: root, encoding: 'utf8' }), plain.stderr).toContain('up to date');

    await recordBuild(root, 'make -sB', ['--flags', '-DF=3 -O2', ...TIME]);
    expect(runs(root, 'app')).toBe('63');
    execFileSync('make', { cwd: root });
    expect(fingerprint(root)).toEqual(built);
  },
);

testWith(['gcc', 'make'], 'that holds after Passlight is killed too', async () => {
  const root = makeProject({ ...FACTORED, Makefile: 't.o: t.c ; gcc -c t.c' });
  const build = 'make -s && echo built && sleep 600';
  const run = start([
    'record',
    root,
    '-o',
    join(newFolder(), 's'),
    '--flags',
    '-DF=3',
    ...TIME,
    '--',
    'sh',
    '-c',
    build,
  ]);
  await vi.waitUntil(() => run.output.stdout.includes('built'), 60_000);
  run.child.kill('SIGKILL');
  await vi.waitFor(
    () => expect(execFileSync('make', ['-n'], { cwd: root, encoding: 'utf8' })).toBe('gcc -c t.c\n'),
    60_000,
  );
});

testWith(['gcc', 'cargo'], "that holds for the C of a crate's build script", async () => {
  const root = makeProject({
    't.c': FACTORED['t.c'],
    'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"',
    'build.rs': `fn main() {
      let object = std::env::var("OUT_DIR").unwrap() + "/t.o";
      std::process::Command::new("gcc").args(["-c", "t.c", "-o", &object]).status().unwrap();
      println!("cargo:rustc-link-arg={object}\\ncargo:rerun-if-env-changed=CC");
    }`,
    'src/main.rs':
      'extern "C" { fn twice(n: i32) -> i32; }\nfn main() { print!("{}", unsafe { twice(21) }) }',
  });
  await recordBuild(root, 'cargo build -q --offline', ['--flags', '-DF=3', ...TIME]);
  expect(runs(root, 'target/debug/app')).toBe('63');
  execFileSync('cargo', ['build', '-q', '--offline'], { cwd: root });
  expect(runs(root, 'target/debug/app')).toBe('42');
});
