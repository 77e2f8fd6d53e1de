import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAssembly } from '../../../src/main/formats/assembly';
import { readGccLog } from '../../../src/main/formats/gcc-log';
import { readIr } from '../../../src/main/formats/llvm-ir';
import { readPrerequisites } from '../../../src/main/formats/make-rule';
import { StatisticAttribution } from '../../../src/main/toolchains/gcc/attribution';

const X86_LINES = [
  ['\tmovq\t%fs:0, %rax\t# a, b', 1],
  ['\trep stosq', 1],
  ['\trep;movsb', 1],
  ['\tdata16', 0],
  ['\tlock\t\tincl\t(%rdi)', 1],
  ['1: nop; pause /* wait */', 2],
  ['.L3:', 0],
  ['# f.c:3:   return a; b', 0],
  ['\t.p2align 4,,10', 0],
  ['\t.value\t0x6666', 0],
  ['\t.cfi_offset 3, -16', 0],
  ['\t.section\t.rodata\n\t.string\t"a; b: # c"\n\t.text', 0],
  ['#APP\n\tnop\n\t.pushsection .data\n\t.long 1\n\t.popsection\n#NO_APP', 1],
  ['\t.type\tx.cold, @function\nx.cold:\n\tud2', 1],
];

test('a function has as many instructions as were put into it, among any labels, comments and data', () => {
  fc.assert(
    fc.property(fc.array(fc.array(fc.constantFrom(...X86_LINES))), (bodies) => {
      const text = bodies.map(
        (body, n) =>
          `\t.type\tf${n},@function\nf${n}:  # @f${n}\n${body.map(([line]) => line).join('\n')}\n\t.size\tf${n}, .-f${n}\ndata${n}:\n\t.long 1`,
      );
      const read = [...readAssembly(text.join('\n').split('\n'), '#')];
      expect(
        read.map(({ symbol, instructions, hasOpaqueCode }) => [symbol, instructions.length, hasOpaqueCode]),
      ).toEqual(bodies.map((body, n) => [`f${n}`, body.reduce((sum, [, count]) => sum + count, 0), false]));
    }),
  );
});

test('IR gives each call its callee and position, and each function its attributes', () => {
  const { functions, symbols } = readIr(
    String.raw`define void @"gr\C3\B8n+%"(ptr %p) #1 personality ptr @g !dbg !2 {
  %1 = invoke %struct.S (i32, ...) %p(i32 1)
          to label %2 unwind label %3, !dbg !4
  tail call void @g(ptr @h), !dbg !5
  call void asm sideeffect "nop %0()", ""()
  call void @llvm.trap()
  %4 = select i1 true, i32 1, i32 2, !dbg !4
}
declare void @g(ptr)
attributes #1 = { nounwind "frame-pointer"="all" "stackrealign" }
!1 = !DIFile(filename: "a.c", directory: "/p")
!2 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 3, scopeLine: 4)
!4 = !DILocation(line: 5, column: 7, scope: !6)
!5 = !DILocation(line: 0, scope: !2)
!6 = distinct !DILexicalBlock(scope: !2, file: !1, line: 4, column: 1)`.split('\n'),
  );
  const position = { file: '/p/a.c', line: 5, column: 7 };
  expect([...symbols]).toEqual(['grøn+%', 'g']);
  expect(functions).toMatchObject([
    {
      position: { file: '/p/a.c', line: 3 },
      calls: [
        { callee: null, position },
        { callee: 'g', position: null },
      ],
      selects: [{ position }],
    },
  ]);
  expect(Object.fromEntries(functions[0].attributes)).toEqual({ 'frame-pointer': 'all', stackrealign: '' });
});

test('a dependency rule gives back any names that were escaped into it', () => {
  const name = fc.string({ unit: fc.constantFrom(...'ab/.ø #$'), minLength: 1 });
  fc.assert(
    fc.property(fc.array(name), fc.constantFrom(' ', ' \\\n ', ' \\\r\n  '), (names, gap) => {
      const words = names.map((text) => text.replace(/[ #]/g, '\\$&').replaceAll('$', () => '$$'));
      expect(readPrerequisites(`unit: ${words.join(gap)}\n`)).toEqual(names);
    }),
  );
});

const heading = (name, symbol) =>
  `;; Function ${name} (${symbol}, funcdef_no=0, decl_uid=1, cgraph_uid=2, symbol_order=1)`;

function attribute(lines) {
  const placed = [];
  const attribution = new StatisticAttribution(({ count }, subject) => (placed[count] = subject));
  for (const entry of readGccLog([Buffer.from(lines.join('\n'))])) attribution.read(entry);
  attribution.finish();
  return placed;
}

test("gcc's statistics go to the function whose passes ran, in any order of overloads", () => {
  const run = fc.record({
    name: fc.constantFrom('over', 'operator""_x'),
    overload: fc.nat(2),
    before: fc.nat(2),
    after: fc.nat(3),
  });
  fc.assert(
    fc.property(fc.array(run), (runs) => {
      const owners = [];
      const lines = runs.flatMap(({ name, overload, before, after }) => {
        const symbol = `_Z${name.length}_${overload}`;
        const statistic = (pass) => `${pass} "Eliminated" "${name}" ${owners.push(symbol) - 1}`;
        return [
          ...Array.from({ length: before }, () => statistic('93 inline')),
          heading(name, symbol),
          '  code_1 = 2;',
          ...Array.from({ length: after }, (_, n) => statistic(`${110 + n} fre`)),
        ];
      });
      expect(attribute(lines)).toEqual(owners);
    }),
  );
});

test('a statistic outside any run is placed by a unique name, and otherwise marked ambiguous', () => {
  const headings = [
    heading('over', '_Z4overi'),
    heading('over', '_Z4overl'),
    heading('one', '_Z3onev'),
    heading('last', 'last'),
  ];
  const strays = ['87 icf "x" "over" 0', '87 icf "x" "one" 1', '87 icf "x" "(nofn)" 2'];
  expect(attribute([...headings, ...strays])).toEqual([{ label: 'over (ambiguous)' }, '_Z3onev', null]);
});

test("a histogram's value is told from how often it occurs", () => {
  expect([...readGccLog([Buffer.from('44 fre "RPO block visited times == 13" "chain" 2')])]).toMatchObject([
    { pass: 'fre', counter: 'RPO block visited times', value: 13, count: 2, functionName: 'chain' },
  ]);
});
