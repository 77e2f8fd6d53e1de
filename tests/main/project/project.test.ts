import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { join as joinWords } from 'shlex';
import { expect, test } from 'vitest';
import { parseCommand } from '../../../src/main/project/compile-command';
import { inspectProject } from '../../../src/main/project/project';
import { matchesGlobs } from '../../../src/main/project/source-files';
import { previewRecording } from '../../../src/main/record/preview';
import { discoverCompilers } from '../../../src/main/toolchains/discovery';
import { defaultSettings } from '../../../src/main/workbench/preferences';
import { makeProject, newFolder } from '../../support/folders';

const flagsOf = (line) => parseCommand(line.split(' '), 'a.c', '/p').options.flat().join(' ');
const entry = (directory, rest = {}) => ({ directory, file: 'a.c', command: 'cc -c a.c', ...rest });

test('options that write files are dropped, and the rest keep their order', () => {
  expect(
    flagsOf(
      'cc -O2 -MD -MF a.d -MT a.o -Wp,-MMD,b.d -save-temps -Xclang -dependency-file -Xclang c.d -include x.h -o a.o -c a.c -DX',
    ),
  ).toBe('-O2 -include x.h -DX');
  expect(
    flagsOf(
      'cc -oa.o -fdump-tree-all=/p/x -ftime-trace=/p/t --serialize-diagnostics a.dia -Wa,-adhln=a.lst -fdiagnostics-hotness-threshold=9 a.c',
    ),
  ).toBe('');
});

test('a command that compiles several files and links gives only this compile', () => {
  expect(flagsOf('cc -x c m.c a.c -x none t.c extra.o -lm -o app')).toBe('-x c -lm');
});

test('launchers and environment prefixes are taken off', () => {
  const command = parseCommand(
    ['env', 'A=b c', '/usr/bin/ccache', '../tools/cc', '-c', 'a.c'],
    'a.c',
    '/p/build',
  );
  expect(command).toMatchObject({
    driver: '/p/tools/cc',
    env: { A: 'b c' },
    source: '/p/build/a.c',
    output: '/p/build/a.o',
  });
});

test('"command" and "arguments" give the same options, whatever the quoting', async () => {
  const defines = fc.array(
    fc.string({ unit: 'grapheme' }).map((text) => `-DX=${text}`),
    { maxLength: 4 },
  );
  await fc.assert(
    fc.asyncProperty(defines, async (flags) => {
      const words = ['cc', ...flags, '-c', 'a.c'];
      const root = makeProject({
        'compile_commands.json': [
          entry('.', { command: joinWords(words) }),
          entry('.', { arguments: words }),
        ],
      });
      const { commands } = await inspectProject(root, true);
      expect(commands.map(({ options }) => options.flat())).toEqual([flags, flags]);
    }),
    { numRuns: 30 },
  );
});

test('a database in a build folder is read with a BOM, CRLF, a response file and a relative directory', async () => {
  const database = [
    { directory: '.', file: '../a.c', command: 'cc @flags.rsp -c ../a.c' },
    { directory: '.', file: 'start.S', command: 'cc -c start.S' },
  ];
  const root = makeProject({
    'CMakeLists.txt': '',
    'build/compile_commands.json': `\ufeff${JSON.stringify(database, null, 2).replaceAll('\n', '\r\n')}`,
    'build/flags.rsp': '\ufeff-I "a b"\r\n-DX\r\n',
  });
  expect(await inspectProject(root, true)).toMatchObject({
    kind: 'database',
    files: ['a.c'],
    notes: [expect.stringContaining('1 entry')],
    commands: [{ directory: join(root, 'build'), options: [['-I', 'a b'], ['-DX']] }],
  });
});

test('a database that names the project through a link still gives relative paths', async () => {
  const link = join(newFolder(), 'link');
  const root = makeProject({ 'compile_commands.json': [entry(link)] });
  symlinkSync(root, link);
  expect((await inspectProject(link, true)).files).toEqual(['a.c']);
});

test.each([
  ['[{"directory": ', 'as JSON'],
  ['{}', 'a list of compile commands'],
  ['[]', 'no C or C++ compile command'],
  ['[{"directory": "/", "command": "cc a.c"}]', /entry 1 of .*file/],
  ['[{"directory": "/", "file": "a.c"}]', '"arguments" or "command"'],
  ['[{"directory": "/", "file": "a.c", "command": "cc \\"a.c"}]', /Cannot split entry 1/],
])('the database %s is refused with the cause', async (text, cause) => {
  await expect(inspectProject(makeProject({ 'compile_commands.json': text }), true)).rejects.toThrow(cause);
});

test('loose sources get the header folders, and a header named like a system one does not shadow it', async () => {
  const root = makeProject({
    'src/a.c': '',
    'B.CPP': '',
    'include/lib/x.h': '',
    'compat/time.h': '',
    '.hidden/h.c': '',
    'old/CMakeCache.txt': '',
    'old/gen.c': '',
  });
  const { kind, files, commands } = await inspectProject(root, true);
  expect([kind, files]).toEqual(['loose', ['B.CPP', 'src/a.c']]);
  expect(commands[0].options.flat()).toEqual([
    '-O2',
    '-I.',
    '-iquote',
    'compat',
    '-I./include',
    '-I./include/lib',
  ]);
});

test('a CMake project on a machine with no compiler is taken as loose sources, and says why', async () => {
  const project = await inspectProject(makeProject({ 'CMakeLists.txt': '', 'a.c': '' }), false);
  expect(project).toMatchObject({
    kind: 'loose',
    notes: [expect.stringContaining('a C compiler is not installed')],
  });
});

test('opening and previewing run nothing of the project, and show what would run', async () => {
  const root = makeProject({
    'compile_commands.json': [entry('.', { command: './cc -c a.c' })],
    cc: '#!/bin/sh\ntouch "$0.ran"',
  });
  const installed = [{ family: 'gcc', path: '/usr/bin/gcc' }, ...(await discoverCompilers())];
  const { steps } = await previewRecording(await inspectProject(root, true), defaultSettings(), installed);
  expect(steps[0].commands[0]).toContain(join(root, 'cc'));
  expect(existsSync(join(root, 'cc.ran'))).toBe(false);
});

test.each([
  ['*.c', ['a.c', 'src/b.c', 'src/x/[c].c']],
  ['src', ['src/b.c', 'src/d.cc', 'src/x/[c].c']],
  ['./src/*.{c,cc}', ['src/b.c', 'src/d.cc']],
  ['src/x/[c].c', ['src/x/[c].c']],
])('the glob %s', (glob, expected) => {
  expect(['a.c', 'src/b.c', 'src/d.cc', 'src/x/[c].c'].filter(matchesGlobs([glob]))).toEqual(expected);
});
