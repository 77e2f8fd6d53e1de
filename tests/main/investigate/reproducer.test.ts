import { appendFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { passlight, record, runReproducer } from '../../support/cli';
import { CASES, makeProject, newFolder } from '../../support/folders';
import { CLANG, CLANGS, majorOf, testWith } from '../../support/tools';

const caseFile = (name) => readFileSync(join(CASES, name), 'utf8');

/** Exports each `[function, metric]`, removes the project, and gives what the scripts print. */
async function reproduce(files, args, hotspots) {
  const root = makeProject({ 'include/first.h': 'typedef int First;', ...files }, "it's here");
  const { session } = await record(root, [...args, '--flags', '-include first.h -Werror']);
  const folders = [];
  for (const [name, metric] of hotspots) {
    folders.push(join(newFolder(), 'case'));
    const result = await passlight(['reproducer', session, name, '--metric', metric, '-o', folders.at(-1)]);
    expect(result.status, result.stderr).toBe(0);
  }
  rmSync(root, { recursive: true });
  return folders.map((folder) => Number(runReproducer(folder)));
}

testWith(['gcc', 'g++'], "each of gcc's metrics gives the same count without the project", async () => {
  const hotspots = [
    ['chain', 'RPO block visited times'],
    ['one_loop(int)', 'RPO iterations'],
    ['chain', 'compute_antic iterations'],
    ['_Z5chaini', 'insert iterations'],
    ['nest', 'dataflow visits per block'],
    ['nest', 'LRA rounds'],
  ];
  const counts = await reproduce(
    { 'iterations.cc': caseFile('iterations.c') },
    ['--compiler', 'gcc'],
    hotspots,
  );
  expect(counts).toEqual([
    13,
    1.5,
    3,
    1,
    expect.toSatisfy((mean) => mean > 1),
    expect.toSatisfy((rounds) => rounds > 2),
  ]);
});

testWith(
  [CLANG],
  "NewGVN's count is the function's own, also where it is not the file's largest",
  async () => {
    const hotspots = ['chain', 'nest'].map((name) => [name, 'NumGVNMaxIterations']);
    expect(
      await reproduce({ 'iterations.c': caseFile('iterations.c') }, ['--compiler', CLANG], hotspots),
    ).toEqual([25, 7]);
  },
);

for (const compiler of [
  ...new Set([CLANGS.toSorted((a, b) => majorOf(a) - majorOf(b))[0], CLANG, 'embedded']),
]) {
  testWith(
    compiler === 'embedded' ? [] : [compiler],
    `runs of the inliner are reproduced with ${compiler}`,
    async () => {
      const hotspots = ['chain', 'plain'].map((name) => [name, 'inliner pipeline runs']);
      expect(
        await reproduce({ 'chain.c': caseFile('devirt_chain.c') }, ['--compiler', compiler], hotspots),
      ).toEqual([3, 1]);
    },
  );
}

testWith(['gcc'], 'an existing folder, an unknown function and a changed source are refused', async () => {
  const root = makeProject({ 'iterations.c': caseFile('iterations.c') });
  const { session } = await record(root, ['--compiler', 'gcc']);
  const refusal = async (...args) => {
    const { status, stderr } = await passlight(['reproducer', session, ...args]);
    return `${status} ${stderr}`;
  };
  const empty = newFolder();
  expect(await refusal('-o', root)).toMatch(/^2 .*already exists/);
  expect(await refusal('nothing', '-o', empty)).toMatch(/^2 .*No hotspot matches/);
  appendFileSync(join(root, 'iterations.c'), '\n');
  expect(await refusal('-o', empty)).toMatch(/^2 .*iterations\.c has changed/);
  expect([readdirSync(root), readdirSync(empty)]).toEqual([['iterations.c'], []]);
});
