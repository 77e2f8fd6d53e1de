import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCallGraph } from '../../../src/main/formats/gcc-callgraph';

import { readGccTimeReport } from '../../../src/main/formats/gcc-time-report';
import { splitLines } from '../../../src/main/formats/lines';
import { readRemarks } from '../../../src/main/formats/llvm-remarks';
import { readLlvmStatistics } from '../../../src/main/formats/llvm-stats-json';
import { inChunks } from '../../support/traces';

const lines = (text) => splitLines(inChunks(text, 16));

test('lines are the same under any chunking, with CRLF or a BOM', () => {
  const line = fc.string({ unit: 'grapheme' }).filter((text) => !text.startsWith('\ufeff'));
  fc.assert(
    fc.property(
      fc.array(line),
      fc.constantFrom('\n', '\r\n'),
      fc.constantFrom('', '\ufeff'),
      fc.integer({ min: 1, max: 9 }),
      (list, ending, bom, size) => {
        expect([...splitLines(inChunks(bom + list.map((text) => text + ending).join(''), size))]).toEqual(
          list,
        );
      },
    ),
  );
});

const REPORT_WITH_CPU_COLUMNS = `a.c:1:1: warning: 2.50 5k is not a row

Time variable                                   usr           sys          wall           GGC
 phase parsing                      :   0.26 ( 67%)   0.22 ( 88%)   0.83 ( 54%)    19M ( 78%)
 |name lookup                       :   0.01 (  1%)   0.00 (  0%)   0.04 (  2%)    12k (  0%)
 callgraph ipa passes               :   0.01 (  1%)   0.00 (  0%)   0.05 (  2%)    12k (  0%)
 parser (global)                    :   0.02 (  1%)   0.00 (  0%)   0.07 (  2%)   198k (  1%)
 \`- garbage collection              :   0.01 (  1%)   0.00 (  0%)   0.01 (  0%)     0  (  0%)
 dead store elim1                   :2246.76 ( 99%)   0.00 (  0%)2267.71 (100%)  4096  (  0%)
 TOTAL                              :2247.00          0.25       2268.54           24M
`;

test("gcc's report gives wall time and heap, without the rows that overlap others", () => {
  expect(readGccTimeReport(lines(REPORT_WITH_CPU_COLUMNS))).toMatchObject({
    phases: [{ name: 'phase parsing', wallUs: 830_000, heapBytes: 19 * 2 ** 20 }],
    timers: [
      { name: 'parser (global)', wallUs: 70_000, heapBytes: 198 * 1024 },
      { name: 'dead store elim1', wallUs: 2_267_710_000, heapBytes: 4096 },
    ],
    total: { name: 'TOTAL', wallUs: 2_268_540_000, heapBytes: 24 * 2 ** 20 },
  });
});

test('the report of gcc 15 and later has only wall time', () => {
  const report = readGccTimeReport(
    lines(
      'Time variable     wall      GGC\n tree PRE  :   0.02 (  1%)   254k (  0%)\n TOTAL :  0.07  2955k\n',
    ),
  );
  expect(report.timers).toEqual([
    { name: 'tree PRE', userUs: null, systemUs: null, wallUs: 20_000, heapBytes: 254 * 1024 },
  ]);
  expect(report.total.wallUs).toBe(70_000);
});

test('a gcc report without its total is no report', () => {
  expect(readGccTimeReport(lines(REPORT_WITH_CPU_COLUMNS.replace(/ TOTAL.*/, '')))).toBeNull();
});

test("gcc's call graph gives the frames of defined functions by symbol", () => {
  const graph = String.raw`node: { title: "/a:b/x.cc:_ZL2stii.constprop.0" label: "int st(int, int)\nx.cc:5:38\n16 bytes (dynamic)" }
node: { title: "_Z3geti" label: "int get(int)\nx.cc:1:5" shape : ellipse }
node: { title: "*renamed" label: "f\nx.cc:2:5\n32 bytes (static)" }`;
  expect([...readCallGraph(lines(graph))]).toEqual([
    { symbol: '_ZL2stii.constprop.0', frameBytes: 16, definedAt: { file: 'x.cc', line: 5 } },
    { symbol: 'renamed', frameBytes: 32, definedAt: { file: 'x.cc', line: 2 } },
  ]);
});

test("remarks keep quoted symbols, and an argument does not replace the remark's function", () => {
  const remark = (symbol) =>
    `--- !Analysis\nPass:  prologepilog\nName:  StackSize\nDebugLoc: { File: a.c, Line: 1,\n   Column: 0 }\nFunction: ${symbol}\nArgs:\n  - NumStackBytes:   '136'\n  - Function: other\n...\n`;
  const remarks = [
    ...readRemarks(inChunks(['f', "'it''s'", String.raw`"\x01gr\u00F8n"`].map(remark).join(''), 7)),
  ];
  expect(remarks.map(({ symbol }) => symbol)).toEqual(['f', "it's", '\x01grøn']);
  expect(remarks[0].number('NumStackBytes')).toBe(136);
  expect(remarks[0].position).toEqual({ file: 'a.c', line: 1, column: 0 });
});

test("LLVM's statistics keep repeated keys and leave timers out", () => {
  const json =
    '{\n\t"sccp.NumInstRemoved": 2,\n\t"time.pass.A.wall": 2.2e-05,\n\t"sccp.NumInstRemoved": 5000000000\n}';
  expect(readLlvmStatistics(inChunks(json, 5))).toEqual([
    ['sccp.NumInstRemoved', 2],
    ['sccp.NumInstRemoved', 5e9],
  ]);
});
