import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { recipeFor } from '../../../src/main/investigate/improve/builders/own-build';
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
  ['meson', 'ninja', CLANG],
  "a copy has what Meson's folder took from the environment and its defaults",
  async () => {
    const root = makeProject(MESON);
    execSync(`CC=${CLANG} CFLAGS=-DMINE meson setup mine`, { cwd: root });
    expect(await commandInCopy(root, { buildCommand: 'ninja -C mine' })).toMatch(/clang.* -O0 -g -DMINE/);
    const overridden = { buildCommand: 'ninja -C mine', configureArgs: '--buildtype=release' };
    expect(await commandInCopy(root, overridden)).toMatch(/clang.* -O3 -DMINE/);
  },
);
