import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ESLint } from 'eslint';
import { globSync } from 'tinyglobby';
import typescript from 'typescript';
import typescriptEslint from 'typescript-eslint';
import { expect, test } from 'vitest';

// The rule needs no types, and working them out would take most of this file's time.
const eslint = new ESLint({ overrideConfig: typescriptEslint.configs.disableTypeChecked });

test.each([
  ['src/renderer/workbench.ts', '../main/workbench/api'],
  ['src/renderer/workbench.ts', 'node:fs'],
  ['src/shared/api.ts', 'node:path'],
  ['src/main/cli/open.ts', 'electron'],
  ['src/main/formats/lines.ts', '../session/schema'],
  ['src/main/toolchains/clang/clang.ts', '../../compile/plan'],
  ['src/main/jobs/progress.ts', '../toolchains/registry'],
  ['src/main/compile/plan.ts', '../record/runner'],
])('%s may not import %s', async (filePath, source) => {
  const [{ messages }] = await eslint.lintText(`import '${source}';\n`, { filePath });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(['no-restricted-imports']);
});

// The lint rules for cycles leave out imports of types.
test('no module imports itself, by any path and even for a type', () => {
  const importsOf = (file) =>
    typescript
      .preProcessFile(readFileSync(file, 'utf8'))
      .importedFiles.map(({ fileName }) => `${join(dirname(file), fileName)}.ts`);
  const left = new Map(globSync('src/**/*.ts').map((file) => [file, importsOf(file)]));
  expect(left.get('src/main/session/read-session.ts')).toContain('src/main/session/stored-session.ts');
  const isImported = (file) => [...left.values()].some((imports) => imports.includes(file));
  for (let size; size !== left.size;) {
    size = left.size;
    for (const [file, imports] of left)
      if (!imports.some((one) => left.has(one)) || !isImported(file)) left.delete(file);
  }
  expect([...left.keys()]).toEqual([]);
});

// Every recording starts such threads, and these libraries would double the time that that takes.
test.each(['record/collectors', 'import/readers'])(
  'the worker of %s loads neither zod nor DuckDB',
  (folder) => {
    const loaded = new Set([`src/main/${folder}/worker.ts`]);
    for (const file of loaded)
      for (const [, name] of existsSync(file)
        ? readFileSync(file, 'utf8').matchAll(/^import (?!type )[^;]*from '(.*)'/gm)
        : [])
        loaded.add(name.startsWith('.') ? `${join(dirname(file), name)}.ts` : name);
    expect(loaded).toContain('src/main/session/row-batch.ts');
    expect([...loaded].filter((name) => /^(zod|@duckdb)/.test(name))).toEqual([]);
  },
);
