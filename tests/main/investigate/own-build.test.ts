import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import {
  buildCopy,
  checkSystemOnce,
  recipeFor,
} from '../../../src/main/investigate/improve/builders/own-build';
import { Sandbox } from '../../../src/main/investigate/improve/sandbox';
import { createProcessMeter } from '../../../src/main/platform/linux/process-meter';
import { identifyCompiler } from '../../../src/main/toolchains/discovery';
import { makeProject, newFolder } from '../../support/folders';
import { CLANG, testWith } from '../../support/tools';

const MAIN = { 'a.c': 'int main(void) { return 0; }\n' };
const CMAKE = {
  ...MAIN,
  'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_executable(a a.c)\n',
};
const MESON = { ...MAIN, 'meson.build': "project('p', 'c')\nexecutable('a', 'a.c')\n" };

/** The command with which a copy would compile its file. */
async function commandInCopy(root, more = {}) {
  const settings = { buildCommand: '', prepare: '', jobs: 1, compiler: null, configureArgs: '', ...more };
  const recipe = await recipeFor(root, settings, [await identifyCompiler(CLANG)]);
  const meter = await createProcessMeter(['cc']);
  const sandbox = new Sandbox(root, newFolder(), meter, new AbortController().signal);
  const copy = await sandbox.freshCopy('trial');
  const { failure, log } = await recipe.setUp(copy, sandbox).finally(() => meter.close());
  expect(failure, log).toBeNull();
  return JSON.parse(readFileSync(join(copy, 'build/compile_commands.json'), 'utf8'))[0].command;
}

testWith(
  ['cmake', 'gcc', CLANG],
  "a copy has the system's compiler, or the compiler and flags of the project's database",
  async () => {
    const root = makeProject(CMAKE);
    expect(await commandInCopy(root)).toMatch(/^\S*\/cc .*-O3/);
    execSync(`CC=${CLANG} CFLAGS=-I$PWD/mine cmake -B out -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`, { cwd: root });
    const command = await commandInCopy(root);
    expect(command).toMatch(/clang.* -I\S+\/trial\/\S+\/mine /);
    expect(command).not.toContain('-O3');
  },
);

testWith(
  ['cmake', 'gcc'],
  "a build folder of any name and with no database is followed, unless it is an inner project's",
  async () => {
    const root = makeProject({ ...CMAKE, 'inner/CMakeLists.txt': 'project(inner NONE)\n' });
    execSync('cmake -B .b -DCMAKE_C_FLAGS=-DMINE && cmake -S inner -B other -Wno-dev', { cwd: root });
    expect(await commandInCopy(root)).toContain('-DMINE');
  },
);

testWith(
  ['meson', 'ninja', CLANG],
  "a copy has what Meson's folder took from the environment and its defaults",
  async () => {
    const root = makeProject(MESON);
    execSync(`CC=${CLANG} CFLAGS=-DMINE meson setup mine`, { cwd: root });
    expect(await commandInCopy(root, { buildCommand: 'ninja -C mine' })).toMatch(/clang.* -O0 -g -DMINE/);
    expect(await commandInCopy(root)).toMatch(/clang.* -O0 -g -DMINE/);
    const overridden = { buildCommand: 'ninja -C mine', configureArgs: '--buildtype=release' };
    expect(await commandInCopy(root, overridden)).toMatch(/clang.* -O3 -DMINE/);
  },
);

testWith(
  ['cmake', 'gcc'],
  "trials share CMake's checks of the system, and none of each other's changes",
  async () => {
    // A check's answer is cached, as this random word is.
    const checking = `${CMAKE['CMakeLists.txt']}string(RANDOM LENGTH 20 NEW)\nset(ANSWER \${NEW} CACHE STRING "")\nadd_compile_definitions(ANSWER=\${ANSWER})\n`;
    const root = makeProject({ ...MAIN, 'CMakeLists.txt': checking });
    const settings = { buildCommand: '', prepare: '', jobs: 1, compiler: null, configureArgs: '' };
    const [recipe, meter] = [await recipeFor(root, settings, []), await createProcessMeter(['cc'])];
    onTestFinished(() => meter.close());
    const sandbox = new Sandbox(root, newFolder(), meter, new AbortController().signal);
    await checkSystemOnce(recipe, sandbox);

    const commandWith = async (line) => {
      const built = await buildCopy(recipe, sandbox, [
        { file: 'CMakeLists.txt', apply: (text) => text + line },
      ]);
      expect(built.artefacts, built.log).toEqual([join(built.root, 'build/a')]);
      return JSON.parse(readFileSync(join(built.root, 'build/compile_commands.json'), 'utf8'))[0].command;
    };
    const changed = await commandWith('set(CMAKE_C_FLAGS -DMINE CACHE STRING "" FORCE)\n');
    expect(changed).toMatch(/-DANSWER=\w{20} +-DMINE -O3/);
    expect(await commandWith('')).toBe(changed.replace('-DMINE ', ''));
  },
);
