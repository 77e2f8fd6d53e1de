import { execSync } from 'node:child_process';
import { expect } from 'vitest';
import { configuredAs } from '../../../src/main/project/configured-as';
import { record } from '../../support/cli';
import { makeProject } from '../../support/folders';
import { testWith } from '../../support/tools';

const project = (more) =>
  makeProject({
    ...more,
    'a.c': 'int a;\n',
    'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.23)\nproject(p C)\nadd_library(a a.c)\n',
    'shared.json': {
      version: 4,
      configurePresets: [{ name: 'base', hidden: true, binaryDir: '${sourceDir}/out/${presetName}' }],
    },
    'CMakePresets.json': {
      version: 4,
      include: ['shared.json'],
      configurePresets: [
        {
          name: 'dev',
          inherits: 'base',
          cacheVariables: { CMAKE_BUILD_TYPE: 'Debug', CMAKE_C_COMPILER: 'gcc' },
        },
      ],
      buildPresets: [{ name: 'library', configurePreset: 'dev', targets: 'a' }],
    },
  });

testWith(
  ['cmake', 'gcc', 'clang-19'],
  "a preset's build type and compiler are the recorded ones",
  async () => {
    const { rows } = await record(project(), ['--collect=time', '--configure-args=--preset dev']);
    const [{ command }] = await rows('SELECT command FROM units');
    expect(command).toMatch(/^\S*gcc .* -g /);
    expect(command).not.toContain('-O3');
  },
);

testWith(['cmake', 'gcc'], 'a copy is built with the folder and the targets of the command', async () => {
  const root = project();
  execSync('cmake --preset dev', { cwd: root });
  for (const [command, targets] of [
    ['cmake --build --preset library -j 4', ['a']],
    ['cmake --build out/dev --target a b -j 4', ['a', 'b']],
    ['make -C out/dev -j 4 V=1 a', ['a']],
    ['ninja -C out/dev a install', []],
  ])
    expect(await configuredAs(root, command), command).toMatchObject({ folder: 'out/dev', targets });
});

testWith(
  ['cmake', 'meson', 'gcc'],
  "the release default yields to the user's options and files",
  async () => {
    const meson = makeProject({
      'a.c': 'int a;\n',
      'meson.build': "project('p', 'c')\nstatic_library('a', 'a.c')\n",
      'small.ini': "[built-in options]\nbuildtype = 'minsize'\n",
    });
    const cmake = project({ 'small.cmake': 'set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "")\n' });
    for (const [root, args, flags] of [
      [meson, '-Doptimization=1', '-O1'],
      [meson, '--native-file small.ini', '-Os -g'],
      [cmake, '-C small.cmake', '-Os'],
    ]) {
      const { rows } = await record(root, ['--collect=time', '--compiler=gcc', `--configure-args=${args}`]);
      const [{ command }] = await rows('SELECT command FROM units');
      expect(command.match(/(?<= )-[Og]\w*/g).join(' '), args).toBe(flags);
    }
  },
);
