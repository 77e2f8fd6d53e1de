import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { CATALOGUE, OPEN_SETS } from '../../src/shared/counter-catalogue';
import { IMPORT_FORMATS } from '../../src/shared/import-formats';
import { IMPORTED_COUNTERS, IMPORTED_METHODS, methodText } from '../../src/shared/imported-counters';
import { ITERATION_METRICS } from '../../src/shared/iteration-metrics';

const PAGE = 'docs/counters.md';
const COMPILERS = { clang: 'clang', gcc: 'gcc', rustc: 'rustc', embedded: 'embedded LLVM' };

/** Sets flags and the compilers' own identifiers as code. */
const prose = (text) => text.replace(/(?<![\w-])(--?[a-zA-Z][\w-]*|%\w+|\.cold|\w*_\w+|Num\w+)/g, '`$1`');

const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function section(name, { description, merge, methods }) {
  const rule = name.startsWith('llvm.') ? 'sum, or by max where LLVM keeps a maximum' : merge;
  const heading = `### \`${name}\`\n\n${prose(description)} Merged by ${rule}.`;
  if (!methods.clang) return heading;
  const rows = Object.entries(COMPILERS).map(([family, label]) => {
    const { origin = 'absent', counts, lacks } = methods[family];
    return [label, origin, prose(counts ?? lacks)];
  });
  return `${heading}\n\n${table(['Compiler', 'Origin', 'What is counted'], rows)}`;
}

test('the page of counters is what the catalogue gives: npm run docs remakes it', async () => {
  const sets = Object.entries(OPEN_SETS).map(([prefix, set]) => [prefix + set.pattern, set]);
  const metrics = Object.entries(ITERATION_METRICS).map(([name, { family, description }]) => [
    `\`${name}\``,
    family === 'gcc' ? 'gcc' : `clang, ${name === 'NumGVNMaxIterations' ? 'rustc, ' : ''}embedded LLVM`,
    prose(description),
  ]);
  const page = [
    '# Counters',
    '<!-- Generated from src/shared/counter-catalogue.ts and iteration-metrics.ts by npm run docs. -->',
    'One name means one concept, but each compiler counts it in its own way, so compare values only within one\ncompiler and origin. [Measurements](measurements.md) has their accuracy and their exceptions.',
    '## Common counters',
    ...Object.entries(CATALOGUE).map(([name, counter]) => section(name, counter)),
    '## Open sets',
    'Only values above zero are stored. In a file that has any counter of a set, the others are 0.',
    ...sets.map(([name, counter]) => section(name, counter)),
    '## Imported counters',
    'In an [import](importing.md), these feed the common counters. One that a report leaves out is absent.',
    table(
      ['Format', 'Counter', 'What is counted'],
      Object.entries(IMPORTED_METHODS).flatMap(([format, methods]) =>
        Object.entries(methods).map(([name, { parts, remark }]) => [
          IMPORT_FORMATS[format].label,
          `\`${name}\``,
          methodText({ parts: parts?.map((part) => `\`${part}\``), remark: remark && prose(remark) }),
        ]),
      ),
    ),
    'Only an import has these.',
    table(
      ['Counter', 'Merged by', 'What is counted'],
      Object.entries(IMPORTED_COUNTERS).map(([name, { merge, description }]) => [
        `\`${name.replace(/\.$/, '.NAME')}\``,
        merge,
        prose(description),
      ]),
    ),
    '## Iteration metrics',
    "Each is a function's largest count over all runs of the pass.",
    table(['Metric', 'Compiler', 'What is counted'], metrics),
  ].join('\n\n');
  await expect(await format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE })).toMatchFileSnapshot(
    `../../${PAGE}`,
  );
});
