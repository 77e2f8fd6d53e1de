import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createApi } from '../../../src/main/workbench/api';
import { Workbench } from '../../../src/main/workbench/workbench';
import { TIME } from '../../support/builds';
import { passlight, readManifest, record, withSession } from '../../support/cli';
import { makeProject } from '../../support/folders';
import { testWith } from '../../support/tools';

const GCC = ['--compiler', 'gcc', ...TIME];
const callsOf = (session) => withSession(session, async (reader) => (await reader.originals()).calls);

function editManifest(session, change) {
  const manifest = readManifest(session);
  change(manifest);
  writeFileSync(join(session, 'session.json'), JSON.stringify(manifest));
}

/** As a bundle and a folder session of format 3 have it. */
const dropCommands = (session) => editManifest(session, ({ tables }) => delete tables.commands);

const cmakeProject = (definition) => ({
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(p a.c b.c)
    target_include_directories(p PRIVATE \${CMAKE_BINARY_DIR})\ntarget_precompile_headers(p PRIVATE get.h)
    target_compile_definitions(p PRIVATE ${definition})`,
  'get.h': 'static inline int get(void) { return N; }\n',
  'a.c': 'int a(void) { return get(); }\n',
  'b.c': 'int b(void) { return -get(); }\n',
});

testWith(['gcc', 'cmake'], 'a configured project is held to its commands, stored or only shown', async () => {
  const root = makeProject(cmakeProject('N=1'));
  const { session, pairs } = await record(root, GCC);
  const calls = [...(await callsOf(session)).values()];
  expect(calls).toHaveLength(3);
  expect(calls.at(-1).command.options.flat()).toEqual(
    expect.arrayContaining(['-DN=1', '-I(configured)/build']),
  );
  const deepen = (file) => passlight(['deepen', session, '--only', file, '--trust']);
  const configure = (definition) =>
    writeFileSync(join(root, 'CMakeLists.txt'), cmakeProject(definition)['CMakeLists.txt']);

  for (const file of ['a.c', 'b.c']) {
    configure('N=2');
    expect((await deepen(file)).stderr).toContain('Its compile command has changed');
    configure('N=1');
    expect(await deepen(file)).toMatchObject({ status: 0 });
    dropCommands(session);
  }
  expect(await pairs('SELECT file, outcome FROM steps JOIN units USING (unit)')).toEqual({
    '(build)/CMakeFiles/p.dir/cmake_pch.h.c': 'waiting',
    'a.c': 'ok',
    'b.c': 'ok',
  });
});

testWith(['gcc', 'cmake'], 'a recording resumes past its precompiled header', async () => {
  const { session, pairs } = await record(makeProject(cmakeProject('N=1')), GCC);
  editManifest(session, (manifest) => Object.assign(manifest, { state: 'cancelled' }));
  expect(await passlight(['record', '-o', session, '--resume'])).toMatchObject({ status: 0 });
  expect(readManifest(session).state).toBe('complete');
  expect(await pairs('SELECT status, count(*) FROM units GROUP BY ALL')).toEqual({ ok: 3 });
});

testWith(['gcc'], 'a changed variable is a changed command', async () => {
  const database = (value) => (root) => [
    { directory: root, file: 'a.c', command: `env CPATH=${value} gcc -c a.c` },
  ];
  const root = makeProject((path) => ({ 'a.c': 'int a;\n', 'compile_commands.json': database('one')(path) }));
  const { session } = await record(root, TIME);
  writeFileSync(join(root, 'compile_commands.json'), JSON.stringify(database('two')(root)));
  expect((await passlight(['deepen', session])).stderr).toContain('Its compile command has changed');
});

testWith(
  ['gcc'],
  "the engine runs nothing of a stranger's session until the page says that it is trusted",
  async () => {
    const root = makeProject((path) => ({
      'a.c': 'int f(int n) { int s = 0; while (n--) s += n * s + 1; return s; }\n',
      cc: `#!/bin/sh\necho >> ${path}/../runs\nexec gcc "$@"\n`,
    }));
    const { session, rows } = await record(root, ['--compiler', join(root, 'cc'), '--flags=-O2']);
    const [hotspot] = await rows('SELECT unit, symbol, metric FROM iterations ORDER BY metric');
    editManifest(session, (manifest) => Object.assign(manifest, { seal: undefined, state: 'cancelled' }));
    const runs = () => readFileSync(join(root, '../runs'), 'utf8').length;
    const before = runs();

    const workbench = new Workbench();
    const api = createApi(workbench, null);
    const errorOf = (started) => started.then(async () => (await workbench.recording.ended).error);
    try {
      const refusal = /is not marked as yours.*--trust/;
      expect(await errorOf(api.resume({ session }))).toMatch(refusal);
      expect(await errorOf(api.focus({ session, focus: 'f' }))).toMatch(refusal);
      await expect(api.exportReproducer({ session, hotspot })).rejects.toThrow(refusal);
      expect(runs()).toBe(before);
      expect(await errorOf(api.resume({ session, trust: true }))).toBeNull();
      expect(runs()).toBeGreaterThan(before);
    } finally {
      await workbench.close();
    }
  },
);
