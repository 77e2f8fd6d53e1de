import fc from 'fast-check';
import { expect, test } from 'vitest';
import { split } from 'shlex';
import { parseDriverCall } from '../../../src/main/project/driver-call';
import { parseRustcCall } from '../../../src/main/project/rustc-call';

const parse = (text) => parseDriverCall('/bin/cc', split(text), '/p');

test("a driver's sources are found in any order of its arguments, and never in an option's value", () => {
  const words = [
    ['a.c'],
    ['b.cc'],
    ['c.S'],
    ['d.o'],
    ['-include', 'e.h'],
    ['-MT', 'f.c'],
    ['-o', 'app'],
    ['-lm'],
    ['-Xlinker', 'g.c'],
  ];
  fc.assert(
    fc.property(fc.shuffledSubarray(words, { minLength: words.length }), (shuffled) => {
      const { compiles, others, link } = parseDriverCall('/bin/cc', shuffled.flat(), '/p');
      expect(compiles.map(({ source }) => source).sort()).toEqual(['/p/a.c', '/p/b.cc']);
      expect(others.map(({ source }) => source)).toEqual(['/p/c.S']);
      expect(link).toMatchObject({
        output: '/p/app',
        options: shuffled.filter(([flag]) => !['-o', '-MT'].includes(flag)),
      });
    }),
  );
});

test('a language holds for the files after it, and a header alone is not linked', () => {
  expect(parse('-c a.c -x c++ b.txt').compiles.map(({ options }) => options)).toEqual([[], [['-x', 'c++']]]);
  expect(parse('-x c++-header all.hh -o all.gch')).toMatchObject({
    link: null,
    compiles: [{ source: '/p/all.hh' }],
  });
  expect(parse('-c -- a.c').compiles).toMatchObject([{ source: '/p/a.c', options: [] }]);
});

test('a link that is run again writes no map or dependency file, and has no cache', () => {
  const flags =
    '-Wl,-Map,x.map,--gc-sections -Xlinker -Map -Xlinker y.map -Xlinker --dependency-file=d -Wl,--thinlto-cache-dir=c -Wl,-Map=z,--opt-remarks-passes,licm,--thinlto-cache-policy,prune_after=1h';
  expect(parse(`a.o ${flags}`).link.options).toEqual([['a.o'], ['-Wl,--gc-sections']]);
});

test('a list for the preprocessor or the assembler loses only the words that write', () => {
  const lists =
    '-Wp,-DA,-MD,a.d,-DB -Wp,-MMD,b.d -Wa,-a,-alms=a.lst,--noexecstack -Xassembler --MD -Xassembler c.d';
  expect(parse(`-c a.c ${lists} -Xpreprocessor -MD -Xpreprocessor d.d`).compiles[0].options).toEqual([
    ['-Wp,-DA,-DB'],
    ['-Wa,-a,--noexecstack'],
  ]);
});

test.each([
  ['-c src/a.c', 'a', '/p/a.o'],
  ['-S src/a.c', 'a', '/p/a.s'],
  ['-c a.c -o obj/a.c.o', 'obj/a.c', '/p/obj/a.c.o'],
  ['-c a.c -o obj/b.o -dumpdir side/', 'side/b', '/p/obj/b.o'],
  ['-c a.c -o obj/b.o -dumpbase x.c -dumpbase-ext .c', 'obj/x', '/p/obj/b.o'],
])("%s has gcc's own names for its side files and its output", (args, auxiliaryName, output) => {
  expect(parse(args).compiles).toMatchObject([{ auxiliaryName, output }]);
});

test("rustc's options have one spelling, and those that name its output are left out", () => {
  const args =
    '--crate-name a src/lib.rs --crate-type lib --emit=dep-info,metadata,link -C opt_level=3 --codegen extra-filename=-1f --out-dir out --cap-lints allow --json=artifacts';
  expect(parseRustcCall('rustc', split(args), '/p', {})).toMatchObject({
    command: {
      source: '/p/src/lib.rs',
      output: '/p/out/liba-1f.rlib',
      options: [['--crate-name=a'], ['--crate-type=lib'], ['-Copt-level=3'], ['-Cextra-filename=-1f']],
    },
  });
  for (const probe of ['-vV', '- --crate-name ___ --print=file-names'])
    expect(parseRustcCall('rustc', split(probe), '/p', {})).toBeNull();
  const printing = split('a.rs --crate-type staticlib --print native-static-libs --print=link-args=args.txt');
  expect(parseRustcCall('rustc', printing, '/p', {}).command).toMatchObject({
    output: '/p/liba.a',
    options: [['--crate-type=staticlib']],
  });
});
