import { execFileSync } from 'node:child_process';
import { mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../../src/shared/random';
import { search } from '../../../src/main/investigate/bisect/search';
import { describeSession, passlight } from '../../support/cli';
import { fingerprint, makeProject, newFolder } from '../../support/folders';
import { testWith } from '../../support/tools';

const IDENTITY = [
  '-c',
  'user.name=Test',
  '-c',
  'user.email=test@example.invalid',
  '-c',
  'protocol.file.allow=always',
];
const git = (cwd, ...args) =>
  execFileSync('git', [...IDENTITY, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

function commit(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o755 });
  }
  git(root, 'init', '-q');
  git(root, 'add', '.');
  git(root, 'commit', '-qm', Object.keys(files).join() || 'Move on', '--allow-empty');
  return git(root, 'rev-parse', 'HEAD');
}

async function bisect(status, ...args) {
  const result = await passlight(['bisect', '--json', ...args]);
  expect(result.status, result.stdout + result.stderr).toBe(status);
  return JSON.parse(result.stdout);
}

const TABLE = '#include "lib/size.h"\nchar table[SIZE] = {1};\n';

testWith(
  ['git', 'gcc'],
  "a submodule's commit is found past a broken one, and the checkout is untouched",
  async () => {
    const [library, root] = [makeProject({}), makeProject({}, 'with-submodule')];
    commit(library, { 'size.h': '#define SIZE 10\n' });
    commit(root, { 'table.c': TABLE, 'other.c': 'int other;\n', 'gone.c': 'int gone;\n' });
    git(root, 'submodule', 'add', library, 'lib');
    const good = commit(root, {});
    commit(root, { 'other.c': 'int other = 1;\n' });
    commit(root, {});
    // The third of six is the one middle. git breaks a tie by the hashes.
    commit(root, { 'other.c': 'broken' });
    git(root, 'rm', 'gone.c');
    commit(root, { 'other.c': 'int other = 2;\n' });
    commit(join(root, 'lib'), { 'size.h': '#define SIZE 50000\n' });
    const culprit = commit(root, {});
    commit(root, { 'notes.txt': '' });
    writeFileSync(join(root, 'table.c'), 'not committed');
    const before = fingerprint(root);

    const result = await bisect(0, good, 'HEAD', root, '--fail-over', 'object_bytes=50', '--compiler', 'gcc');
    expect(result.first_bad).toBe(culprit);
    expect(fingerprint(root)).toEqual(before);
    expect(result.steps.map(({ verdict }) => verdict)).toContain('skipped');
    const step = result.steps.find(({ commit }) => commit === culprit);
    expect(step.compiled).toBe(0);
    expect(await describeSession(step.session).pairs('SELECT file, object_bytes > 50000 FROM units')).toEqual(
      { 'table.c': true, 'other.c': false },
    );
    expect(result.comparison.totals).toContainEqual(
      expect.objectContaining({ metric: 'object_bytes', verdict: 'higher' }),
    );

    git(root, 'checkout', 'table.c');
    execFileSync('gcc', ['-O2', '-c', 'table.c', 'other.c'], { cwd: root });
    expect(step.value).toBe(statSync(join(root, 'table.o')).size + statSync(join(root, 'other.o')).size);
    const { points } = JSON.parse(
      (await passlight(['history', step.session, '--metric', 'object_bytes', '--json'])).stdout,
    );
    // The library holds other tests' sessions too.
    const charted = points
      .filter(({ path }) => result.steps.some(({ session }) => session === path))
      .map(({ commit }) => commit);
    expect(charted).toEqual(expect.arrayContaining([good, culprit]));
    expect(charted).toEqual(
      git(root, 'rev-list', '--reverse', 'HEAD')
        .split('\n')
        .filter((one) => charted.includes(one)),
    );
  },
);

testWith(['git', 'g++'], 'a rise in time is found from runs that take turns', async () => {
  const root = makeProject({});
  const good = commit(root, { 'a.cc': 'int a;\n', 'b.cc': 'int b;\n' });
  commit(root, { 'notes.txt': '' });
  const culprit = commit(root, {
    'a.cc':
      'constexpr long spin() { long s = 0; for (int i = 0; i < 200000; i++) s += i; return s; }\nconstexpr long a = spin();\n',
  });
  const result = await bisect(0, good, culprit, root, '--fail-over', 'cpu=100', '--compiler', 'g++');
  expect(result.first_bad).toBe(culprit);
  expect(result.steps.map(({ compiled }) => compiled)).toEqual([2, 1, 0]);
});

testWith(
  ['git', 'gcc', 'make'],
  "a compiler's commit is found with a project that stays as it is",
  async () => {
    const [compiler, root] = [
      makeProject({}),
      makeProject({ 'a.c': 'char table[SIZE] = {1};\n', Makefile: 'a.o:\n' }),
    ];
    const version = (size) => ({ 'cc.in': `#!/bin/sh\nexec gcc -DSIZE=${size} "$@"\n` });
    const commits = [10, 20, 9000, 9001].map((size) => commit(compiler, version(size)));
    const options = [
      '--compiler-repo',
      compiler,
      '--compiler-build',
      'mkdir -p bin && cp cc.in bin/gcc',
      '--compiler',
      'bin/gcc',
    ];
    expect(
      (await bisect(0, commits[0], commits[3], root, '--fail-over', 'object_bytes=50', ...options)).first_bad,
    ).toBe(commits[2]);
  },
);

testWith(
  ['git', 'gcc', 'make'],
  'a build command runs from clean, so a header that its rules forget still counts',
  async () => {
    const root = makeProject({});
    const good = commit(root, {
      'table.c': TABLE,
      'lib/size.h': '#define SIZE 10\n',
      Makefile: 'table.o:\n',
    });
    const culprit = commit(root, { 'lib/size.h': '#define SIZE 9000\n' });
    expect(
      (await bisect(0, good, culprit, root, '--fail-over', 'object_bytes=50', '--', 'make')).first_bad,
    ).toBe(culprit);

    const refusal = async (...build) =>
      (await passlight(['bisect', good, culprit, root, '--fail-over', 'object_bytes=50', '--', ...build]))
        .stderr;
    expect(await refusal('make', `--directory=${root}`)).toContain('but it runs in a clone');
    const link = join(newFolder(), 'link');
    symlinkSync(root, link);
    expect(await refusal('make', '-C', link)).toContain("table.c, and not the clone's copy");
  },
);

testWith(
  ['git', 'gcc'],
  'in a partial clone, a file is compiled again if a new one hides a system header or answers its search',
  async () => {
    const [origin, system, root] = [
      makeProject({}),
      makeProject({ 'system.h': '#if __has_include(<extra.h>)\nchar extra[9000] = {1};\n#endif\n' }),
      newFolder(),
    ];
    const good = commit(origin, {
      'own/old.h': '',
      'a.c': '#include <dirent.h>\n',
      'b.c': '#include <system.h>\n',
      'c.c': '#include <stdio.h>\n',
    });
    commit(origin, { 'own/dirent.h': 'char own[9000] = {1};\n', 'own/extra.h': '' });
    const culprit = git(origin, 'rev-parse', 'HEAD');
    commit(origin, { 'own/dirent.h': '' });
    git(origin, 'config', 'uploadpack.allowFilter', 'true');
    git(root, 'clone', '--filter=blob:none', `file://${origin}`, '.');
    const before = fingerprint(root);
    const { first_bad, steps } = await bisect(
      0,
      good,
      culprit,
      root,
      '--fail-over',
      'object_bytes=50',
      '--compiler',
      'gcc',
      '--flags',
      `-Iown -I${system}`,
    );
    expect(first_bad).toBe(culprit);
    expect(
      await describeSession(steps[1].session).pairs('SELECT file, object_bytes > 9000 FROM units'),
    ).toEqual({ 'a.c': true, 'b.c': true, 'c.c': false });
    expect(steps[1].compiled).toBe(2);
    expect(fingerprint(root)).toEqual(before);
  },
);

function searching(values) {
  const step = async (commit) => {
    const value = values[commit];
    return {
      commit,
      subject: '',
      value,
      margin: 0,
      session: commit,
      verdict: value === null ? 'skipped' : value > 110 ? 'bad' : 'good',
    };
  };
  const suspects = async (bad, goods) => {
    const [from, to] = [Math.max(...goods), Number(bad)];
    const fromMiddle = (at) => Math.abs(at - (from + to) / 2);
    return Array.from({ length: to - from }, (_, at) => String(from + at + 1)).sort(
      (a, b) => fromMiddle(a) - fromMiddle(b),
    );
  };
  const history = { step, suspects, parentOf: async (commit) => String(commit - 1) };
  return step('0').then((good) =>
    search(history, good, String(values.length - 1), { metric: 'cpu', percent: 10 }),
  );
}

test('a commit is named only where it is certain, whichever are skipped', async () => {
  const random = seededRandom();
  for (let round = 0; round < 200; round++) {
    const length = 2 + Math.floor(random() * 30);
    const culprit = 1 + Math.floor(random() * (length - 1));
    const values = Array.from({ length }, (_, at) =>
      at > 0 && at < length - 1 && random() < 0.2 ? null : at < culprit ? 100 : 130,
    );
    const isCertain = values[culprit] !== null && values[culprit - 1] !== null;
    expect((await searching(values)).firstBad).toBe(isCertain ? String(culprit) : null);
  }
  expect(await searching([100, 103, 106, 109, 112, 115])).toMatchObject({
    firstBad: null,
    conclusion: expect.stringContaining('spread'),
  });
  expect(await searching([100, 101])).toMatchObject({
    firstBad: null,
    conclusion: expect.stringContaining('nothing to find'),
  });
});
