import { appendFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { editorWords, openInEditor } from '../../../src/main/source/editor';
import { findTemplate } from '../../../src/main/source/find-template';
import { sourceOf } from '../../../src/main/source/source';
import { openSources } from '../../../src/main/source/source-text';
import { record, withSession } from '../../support/cli';
import { makeProject, newFolder } from '../../support/folders';
import { CLANG, testWith } from '../../support/tools';

const CODE = `// A comment.
static int twice(int n) { return 2 * n; }

void scale(int *__restrict to, int *__restrict from) {
  for (int at = 0; at < 4096; at++)
    to[at] = twice(from[at]);
}
`;
const SCALE = { kind: 'function', unit: 0, symbol: '_Z5scalePiS_' };
const CMAKE = 'cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nadd_library(p src/a.cc)';

const read = (session, selection = SCALE) => withSession(session, (reader) => sourceOf(reader, selection));

for (const compiler of [CLANG, 'gcc-12']) {
  testWith(
    [compiler, 'cmake'],
    `${compiler}: a function has its line, counters and remarks, until its file changes or goes`,
    async () => {
      const root = makeProject({
        'CMakeLists.txt': CMAKE,
        'src/a.cc': `\uFEFF${CODE.replaceAll('\n', '\r\n')}`,
      });
      const { session, pairs } = await record(root, ['--compiler', compiler]);
      const source = await read(session);
      expect(source).toMatchObject({
        file: 'src/a.cc',
        line: 4,
        state: 'same',
        text: CODE.replaceAll('\n', '\r\n'),
      });
      const stored = await pairs(`SELECT name, value FROM stats WHERE symbol = '${SCALE.symbol}'`);
      expect(source.counters).toContainEqual({
        label: 'Instructions',
        value: stored['code.instructions'],
        quantity: 'count',
      });
      const lineOf = (pattern) => source.remarks.find(({ message }) => pattern.test(message))?.line;
      expect([lineOf(/vectorized/), lineOf(/'twice' inlined into 'scale'|Inlining int twice/)]).toEqual([
        5, 6,
      ]);

      writeFileSync(join(root, 'src/a.cc'), readFileSync(join(root, 'src/a.cc')));
      expect((await read(session)).state).toBe('same');
      appendFileSync(join(root, 'src/a.cc'), '// more\n');
      expect(await read(session)).toMatchObject({
        state: 'changed',
        text: expect.stringContaining('// more'),
      });
      rmSync(join(root, 'src/a.cc'));
      expect(await read(session)).toMatchObject({ state: 'gone', text: null });
    },
  );
}

testWith(
  [CLANG],
  'the time level says where lines come from, and shows no file outside the project',
  async () => {
    const outside = join(makeProject({ 'secret.h': 'int secret;' }), 'secret.h');
    const root = makeProject({ 'a.cc': CODE, 'notes.txt': 'private' });
    symlinkSync(outside, join(root, 'link.h'));
    const { session } = await record(root, ['--compiler', CLANG, '--collect', 'time', '--granularity=0']);
    expect((await read(session)).absence).toContain('Deepen this session');
    expect((await read(session, { kind: 'file', unit: 0 })).state).toBe('same');
    appendFileSync(join(root, 'a.cc'), '\n');
    expect((await read(session, { kind: 'file', unit: 0 })).state).toBe('unknown');
    for (const file of [outside, 'link.h', 'notes.txt'])
      expect(
        await withSession(session, async (reader) => (await openSources(reader, 0))(file)),
      ).toMatchObject({
        state: 'withheld',
        text: null,
      });
  },
);

testWith([CLANG], 'the editor gets the path as one word, whatever is in it', async () => {
  const root = makeProject({ 'a $(b); {line}.cc': CODE });
  const { session } = await record(root, ['--compiler', CLANG]);
  const log = join(newFolder(), 'words');
  const editor = join(makeProject({ edit: `#!/bin/sh\nprintf '%s\\n' "$@" > ${log}` }), 'edit');
  writeFileSync(log, '');
  await withSession(session, (reader) => openInEditor(reader, SCALE, `${editor} --goto {file}:{line}`));
  await vi.waitFor(
    () => expect(readFileSync(log, 'utf8')).toBe(`--goto\n${root}/a $(b); {line}.cc:4\n`),
    10_000,
  );
  await expect(
    withSession(session, (reader) => openInEditor(reader, SCALE, 'no-such-editor')),
  ).rejects.toThrow('no-such-editor cannot be started');
  expect(editorWords('"my editor" -n', '/a.c', 3)).toEqual(['my editor', '-n', '/a.c']);
});

test('a template is found at its definition, and not at a comment, a declaration or a use', () => {
  const text = `/* template <class T> struct Box {}; */
template <class T> struct Box;
template <class T> Box<T> wrap(T t) { return {t}; }
template <class T, class U = Box<int>>
class API Box : Base<T> {
  struct Inner { template <class V> void wrap(V v) {} };
  template <class V> void wrap(V v) {}
};`;
  const families = [
    'Box<…>',
    'wrap<…>',
    'Box<…>::wrap<…>',
    'Box<…>::size',
    'Base<…>',
    'Bo<…>',
    'other::wrap<…>',
  ];
  expect(families.map((family) => findTemplate(text, family)?.line ?? null)).toEqual([
    5,
    3,
    7,
    5,
    null,
    null,
    null,
  ]);
  expect(findTemplate('template <> struct Box<bool> {};', 'Box<…>')).toEqual({ line: 1, isPrimary: false });
});
