import { expect, test } from 'vitest';
import { barLabel, baseName } from '../../src/shared/unit-names';

test('a source that is compiled twice is named by itself, and not by its output', () => {
  const file = 'lib/huf.c -> programs/zstd-small';
  expect([baseName(file), barLabel({ file, kind: 'compile' })]).toEqual(['huf.c', 'huf.c']);
});

test('a bar has no folder, and a command keeps its words', () => {
  const bars = [
    { file: 'lua: my sources/lgc.c', kind: 'compile' },
    { file: 'bin/lua', kind: 'link' },
    { file: 'gen/a.h (python3)', kind: 'other' },
    { file: 'make -C po/de', kind: 'other' },
  ];
  expect(bars.map(barLabel)).toEqual(['lgc.c', 'Link lua', 'a.h (python3)', 'make -C po/de']);
});
