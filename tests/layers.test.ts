import { ESLint } from 'eslint';
import { expect, test } from 'vitest';

// Under CI the parser would otherwise read each file from the disk, and ignore the text that it is given.
const parserOptions = { disallowAutomaticSingleRunInference: true };
const eslint = new ESLint({ overrideConfig: { languageOptions: { parserOptions } } });

test.each([
  ['src/renderer/workbench.ts', '../main/workbench/api'],
  ['src/renderer/workbench.ts', 'node:fs'],
  ['src/shared/api.ts', 'node:path'],
  ['src/main/cli/open.ts', 'electron'],
  ['src/main/formats/lines.ts', '../session/schema'],
  ['src/main/toolchains/clang/clang.ts', '../../record/plan'],
])('%s may not import %s', async (filePath, source) => {
  const [{ messages }] = await eslint.lintText(`import '${source}';\n`, { filePath });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(['no-restricted-imports']);
});
