import { execSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMPARES } from '../../../../src/main/analysis/build/touching';
import { readMakeDatabase } from '../../../../src/main/formats/make-database';
import { outputsIn, recordAndCompare, recordBuild, simulate, TWICE, waitsIn } from '../../../support/builds';
import { makeProject } from '../../../support/folders';
import { CLANG, testWith } from '../../../support/tools';

const TIME = ['--collect=time'];

/** The files that a real make writes after a touch. Each recipe appends its target to `ran`. */
function remadeAfter(root, file) {
  execSync(`: > ran; sleep 0.02; touch '${file}'; make -s`, { cwd: root });
  return readFileSync(join(root, 'ran'), 'utf8').split('\n').filter(Boolean).sort();
}

testWith(['make', 'gcc'], 'at one job, the order of phony and order-only prerequisites is kept', async () => {
  const root = makeProject({
    Makefile: `all: a.o b.o c.o\n.PHONY: all first tools
a.o: | first\nfirst: tools\ntools:\n\ttouch tool
-include rules.mk\nrules.mk:\n\techo 'c.o: b.o' > $@\n`,
    ...Object.fromEntries(['a.c', 'b.c', 'c.c'].map((file) => [file, TWICE])),
  });
  const waits = await waitsIn(await recordAndCompare(root, 'LANGUAGE=de make CC=gcc', TIME));
  expect([waits('a.c', 'tool'), waits('c.c', 'b.c'), waits('b.c', 'rules.mk')]).toEqual([true, true, true]);
  expect([waits('b.c', 'tool'), waits('b.c', 'a.c')]).toEqual([false, false]);
});

testWith(['make', 'gcc'], "a recipe's $(shell) runs beside the jobs, and is no job slot", async () => {
  const root = makeProject({
    Makefile: 'all: a.o b.o c.o\n%.o: %.c\n\tsleep 0.4; gcc -c $(shell echo $<)\n',
    ...Object.fromEntries(['a.c', 'b.c', 'c.c'].map((file) => [file, TWICE])),
  });
  const { session, rows, page } = await recordBuild(root, ['make', '-s', '-j2'], TIME);
  expect((await simulate(session)).jobs).toBe(2);
  // While a step runs, at most the one other slot is idle.
  const [{ elapsed }] = await rows('SELECT max(start_us + wall_us) - min(start_us) AS elapsed FROM units');
  const idle = (await page({ table: 'holdUps' })).rows.reduce((us, row) => us + row.idle_us, 0);
  expect(idle).toBeGreaterThan(0);
  expect(idle).toBeLessThanOrEqual(elapsed);
});

testWith(['make', 'gcc'], 'a Makefile that is not parallel stays so', async () => {
  const root = makeProject({ Makefile: '.NOTPARALLEL:\nall: a.o b.o\n', 'a.c': TWICE, 'b.c': TWICE });
  const { session } = await recordBuild(root, ['make', '-s', 'CC=gcc'], TIME);
  expect((await simulate(session, '--jobs=8')).enough_jobs).toBe(1);
});

testWith(
  ['make', 'gcc'],
  '--touch follows the rules where they differ from what the steps read',
  async () => {
    const root = makeProject({
      Makefile: `LOG = echo $@ >> ran\napp: a.o b.o stamp.o\n\t@echo linking\n\t$(LOG); gcc -shared $^ -o $@
%.o: %.c\n\t$(LOG); gcc -c $<\na.o: my\\ notes.txt\nstamp.o: FORCE\nFORCE:\n`,
      'a.c': 'int a;\n',
      'b.c': '#include "b.h"\n',
      'b.h': 'int b;\n',
      'stamp.c': 'char *built = __TIME__;\n',
      'my notes.txt': '',
    });
    const { session } = await recordBuild(root, ['make', '-s'], TIME);
    for (const [file, outputs] of [
      ['my notes.txt', ['a.o', 'app', 'stamp.o']],
      ['b.h', ['app', 'stamp.o']],
    ]) {
      const predicted = await simulate(session, `--touch=${file}`);
      expect([outputsIn(predicted), remadeAfter(root, file)], file).toEqual([outputs, outputs]);
      expect(predicted.note).toEqual(file === 'b.h' ? expect.stringMatching(/omit .* 1 step/) : null);
    }
  },
);

testWith(
  ['make', 'gcc'],
  'what a dependency file leaves out rebuilds only where a rule names it',
  async () => {
    const root = makeProject({
      Makefile: `all: a.o b.o c.o\n-include $(wildcard *.d)\na.o: p.h.gch\nb.o c.o: | p.h.gch\na.o: LIST = -MMD @flags\nb.o: LIST = -MD
%.o: %.c\n\techo $@ >> ran; gcc $(LIST) -isystem vendor -c $<\np.h.gch: p.h\n\techo $@ >> ran; gcc -x c-header $<\n`,
      ...Object.fromEntries(['a.c', 'b.c', 'c.c'].map((file) => [file, '#include "p.h"\n#include <v.h>\n'])),
      'p.h': 'int p;\n',
      flags: '-Wall\n',
      'vendor/v.h': 'int v;\n',
    });
    const { session } = await recordBuild(root, ['make', '-s'], TIME);
    for (const [file, outputs] of [
      ['p.h', ['a.o', 'p.h.gch']],
      ['vendor/v.h', ['b.o']],
      ['flags', []],
    ]) {
      const predicted = await simulate(session, `--touch=${file}`);
      expect([outputsIn(predicted), remadeAfter(root, file)], file).toEqual([outputs, outputs]);
      expect(predicted.note).toMatch(file === 'flags' ? /omit .* 1 step / : /omit .* 2 steps/);
    }
  },
);

testWith(
  ['make', 'gcc', CLANG],
  'a rebuild follows the dependency files, however the compiles name them',
  async () => {
    const recipes = {
      a: 'gcc -MD -c a.c',
      b: 'gcc -Wp,-MMD,b.tmp -c b.c && mv b.tmp b.d',
      c: 'gcc -MMD -MF c.d -r c.c -o c.o',
      d: `${CLANG} -MMD -r d.c -o d.o`,
      // clang opens no header that is inside a precompiled one, and lists each.
      e: `${CLANG} -MMD -include-pch p.pch -c e.c`,
      dependency: 'gcc -c dependency.c',
    };
    const names = Object.keys(recipes);
    const root = makeProject({
      Makefile: `all: ${names.join('.o ')}.o\n-include $(wildcard *.d)\ne.o: | p.pch\np.pch: p.h\n\t${CLANG} -x c-header p.h -o $@
${names.map((name) => `${name}.o: ${name}.c\n\techo $@ >> ran; ${recipes[name]}\n`).join('')}`,
      ...Object.fromEntries(
        names.map((name) => [`${name}.c`, '#include "ø.h"\n__asm__(".incbin \\"blob\\"");\n']),
      ),
      'ø.h': '',
      'p.h': 'extern int p;\n',
      blob: 'x',
    });
    const { session } = await recordBuild(root, ['make', '-s'], TIME);
    for (const [file, objects] of [
      ['blob', []],
      ['ø.h', ['a.o', 'b.o', 'c.o', 'd.o', 'e.o']],
      ['p.h', ['e.o']],
    ]) {
      const predicted = new Set(outputsIn(await simulate(session, `--touch=${file}`)));
      predicted.delete('p.pch');
      expect([[...predicted], remadeAfter(root, file)], file).toEqual([objects, objects]);
    }
  },
);

testWith(['make', 'gcc'], 'a forced rule that finds nothing to do starts no rebuild', async () => {
  const root = makeProject({
    Makefile: `all: a.o b.o c.o\nFORCE:\n.PHONY: setup\n-include $(wildcard *.d)
COMPILE = echo $@ >> ran; gcc -MD -c $(@:.o=.c)
a.o: a.c flags settings\n\t$(COMPILE)\nflags: FORCE\n\techo -O2 | cmp -s - $@ || echo -O2 > $@
if_changed = $(if $(filter-out FORCE,$?),$(COMPILE))\nb.o: b.c FORCE\n\t$(call if_changed)
c.o: c.c settings\n\t$(COMPILE)\nsettings: $(if $(wildcard settings),,setup)\n\ttouch $@\nsetup:\n\t$(MAKE) -C deps x.o CC=gcc\n`,
    'deps/x.c': TWICE,
    ...Object.fromEntries(['a.c', 'b.c'].map((file) => [file, TWICE])),
    'c.c': '#include "c.h"\n',
    'c.h': '',
  });
  const { session } = await recordBuild(root, ['make', '-s'], TIME);
  for (const [file, outputs] of [
    ['c.h', ['c.o']],
    ['deps/x.c', []],
  ])
    expect([outputsIn(await simulate(session, `--touch=${file}`)), remadeAfter(root, file)], file).toEqual([
      outputs,
      outputs,
    ]);
});

testWith(
  ['make', 'gcc'],
  "a rebuild's time holds what every build spends, and a recipe's own time",
  async () => {
    const root = makeProject({
      Makefile: 'X := $(shell sleep 0.4)\nall:\n\t$(MAKE) -C inner\n',
      'inner/Makefile': 'all: a.o b.o\nY := $(shell sleep 0.2)\n%.o: %.c\n\tsleep 0.1; gcc -c $<\n',
      'inner/a.c': TWICE,
      'inner/b.c': TWICE,
    });
    const { session } = await recordBuild(root, ['make', '-s'], TIME);
    const { wall_us, unchanged_us, units, note } = await simulate(session, '--touch=inner/b.c', '--jobs=8');
    expect(units.filter(({ output }) => output)).toMatchObject([{ output: 'inner/b.o' }]);
    expect(unchanged_us).toBeGreaterThan(600_000);
    expect(note).toContain('may need less a second time');
    expect(wall_us - unchanged_us).toBeGreaterThan(100_000);
  },
);

testWith(
  ['make', 'gcc'],
  "a command that is linked statically is a step, and assembly's headers count",
  async () => {
    const root = makeProject({
      Makefile: 'all: a.o b.o\na.o: gen.h\ngen.h:\n\t./gen gen.h\nb.o: b.S\n\tgcc -MD -c $<\n',
      'gen.c': '#include <stdio.h>\nint main(int n, char **words) { return fclose(fopen(words[1], "w")); }\n',
      'a.c': '#include "gen.h"\n',
      'b.S': '#include "b.h"\n',
      'b.h': '',
    });
    execSync('gcc -static gen.c -o gen', { cwd: root });
    const recorded = await recordBuild(root, ['make', '-s', 'CC=gcc'], TIME);
    expect((await waitsIn(recorded))('a.c', 'gen.h')).toBe(true);
    expect(outputsIn(await simulate(recorded.session, '--touch=b.h'))).toEqual(['b.o']);
  },
);

testWith(
  ['make', 'gcc', 'perl'],
  "a build tool's slow start is in a rebuild, and a first configure is not",
  async () => {
    const root = makeProject({
      Makefile: 'all:\n\ttest -f ready || { sleep 0.6; touch ready; }; $(MAKE) a.o CC=gcc\n',
      'a.c': TWICE,
    });
    const slowMake = ['perl', '-e', 'select undef, undef, undef, 1.1; exec "make", "-s"'];
    const { session, rows } = await recordBuild(root, slowMake, TIME);
    expect(await rows("FROM units WHERE command LIKE 'test -f%' AND wall_us > 6e5")).toHaveLength(1);
    const { units, unchanged_us } = await simulate(session, '--touch=a.c');
    expect(units.map(({ file }) => file.split(' ')[0])).toEqual(['perl', 'a.c']);
    expect(unchanged_us).toBeGreaterThan(1_100_000);
  },
);

testWith(['make', 'gcc'], 'a rebuild names the targets that the recording found up to date', async () => {
  const root = makeProject({
    Makefile: 'all: a.o b.o\na.o b.o: common.h\nb.o: b.h\n',
    ...Object.fromEntries(['a.c', 'b.c', 'common.h', 'b.h'].map((file) => [file, ''])),
  });
  execSync('make CC=gcc b.o', { cwd: root });
  const { session } = await recordBuild(root, ['make', '-s', 'CC=gcc'], TIME);
  for (const [file, outputs] of [
    ['common.h', ['a.o']],
    ['b.h', []],
  ]) {
    const predicted = await simulate(session, `--touch=${file}`);
    expect([outputsIn(predicted), predicted.note]).toEqual([
      outputs,
      expect.stringContaining('leaves out b.o, which'),
    ]);
  }
  expect((await simulate(session, '--touch=a.c')).note).toBeNull();
});

testWith(
  ['make', 'gcc'],
  'a rebuild goes on through generated files that the recording found up to date',
  async () => {
    const root = makeProject({
      Makefile: `all: a.o b.o\n%.o: %.c\n\techo $@ >> ran; gcc -c $<\na.c: a.y\n\tcp $< $@\na.y: a.in\n\tcp $< $@
b.c: b.in\n\tcmp -s $< $@ || cp $< $@\n`,
      'a.in': '',
      'b.in': '',
    });
    execSync('make a.c b.c', { cwd: root });
    const { session } = await recordBuild(root, ['make', '-s'], TIME);
    for (const [file, outputs] of [
      ['a.in', ['a.o']],
      ['b.in', []],
    ]) {
      const predicted = await simulate(session, `--touch=${file}`);
      expect([outputsIn(predicted), remadeAfter(root, file)], file).toEqual([outputs, outputs]);
      expect(predicted.note).toMatch(/^This leaves out/);
    }
  },
);

testWith(['make', 'gcc'], 'for any rules, --touch gives the recipes that make runs again', async () => {
  const target = fc.record({
    kind: fc.constantFrom('file', 'file', 'file', 'two lines', 'phony', 'alias', 'no recipe'),
    needs: fc.array(fc.nat(), { maxLength: 3 }),
    orderOnly: fc.array(fc.nat(), { maxLength: 1 }),
    reads: fc.array(fc.nat(), { maxLength: 2 }),
  });
  const sources = ['s0', 's1', 's2'];
  const files = { 'a.c': TWICE, ...Object.fromEntries(sources.map((name) => [name, ''])) };
  // Each set of rules has a make of its own, and all are one recording.
  const samples = fc.sample(fc.array(target, { minLength: 3, maxLength: 8 }), 30);
  for (const [folder, targets] of samples.entries()) {
    const names = [...sources.map((name) => `../${name}`), ...targets.map((_, at) => `t${at}`)];
    const rules = targets.map(({ kind, needs, orderOnly, reads }, at) => {
      const pick = (picks) => picks.map((one) => names[one % (sources.length + at)]).join(' ');
      const write = `\tcat /dev/null ${pick(reads.map((one) => one % sources.length))} > $@\n`;
      const recipe = { file: write, 'two lines': `\techo making\n${write}`, phony: write }[kind] ?? '';
      if (kind === 'no recipe') files[`${folder}/t${at}`] = '';
      return `${/phony|alias/.test(kind) ? `.PHONY: t${at}\n` : ''}t${at}: ${pick(needs)} | ${pick(orderOnly)}\n${recipe}`;
    });
    files[`${folder}/Makefile`] = `all: ${names.join(' ')}\n${rules.join('')}`;
  }
  const folders = [...samples.keys()].join(' ');
  const Makefile = `all: a.o ${folders}\n.PHONY: ${folders}\n${folders}:\n\t$(MAKE) -C $@\n`;
  const root = makeProject({ ...files, Makefile });
  const { session, rows } = await recordBuild(root, ['make', '-s', 'CC=gcc'], TIME);
  const outputs = (await rows("SELECT output FROM units WHERE output <> ''")).map(({ output }) => output);
  const timeOf = (file) => statSync(join(root, file)).mtimeMs;
  for (const source of sources) {
    const before = outputs.map(timeOf);
    execSync(`sleep 0.02; touch ${source}; sleep 0.02; make -s`, { cwd: root });
    const remade = outputs.filter((output, at) => timeOf(output) > before[at]).sort();
    expect(outputsIn(await simulate(session, `--touch=${source}`)).filter(Boolean), root).toEqual(remade);
  }
});

testWith(['make'], 'the rules are read from what make prints as the Makefile wrote them', () => {
  const name = fc.stringMatching(/^[a-d][a-d./+-]{0,3}[a-d]( [e-h]{1,2})?$/);
  const rule = fc.record({
    needs: fc.uniqueArray(fc.nat(), { maxLength: 3 }),
    firstOrderOnly: fc.nat(3),
    isPhony: fc.boolean(),
    recipe: fc.constantFrom(null, '\t@: x: y\n', '\t@: one \\\n\t two\n\t@: # three\n'),
  });
  const escaped = (names) => names.map((one) => one.replace(' ', '\\ ')).join(' ');
  fc.assert(
    fc.property(fc.uniqueArray(fc.tuple(name, rule), { selector: ([one]) => one, minLength: 1 }), (rules) => {
      const expected = rules.map(([target, { needs, firstOrderOnly, isPhony, recipe }], at) => {
        const names = [...new Set(at === 0 ? [] : needs.map((pick) => rules[pick % at][0]))];
        const [prerequisites, orderOnly] = [names.slice(0, firstOrderOnly), names.slice(firstOrderOnly)];
        return [target, { prerequisites, orderOnly, isPhony, recipe }];
      });
      const Makefile = expected.map(([one, { prerequisites, orderOnly, isPhony, recipe }]) => {
        const target = escaped([one]);
        return `${isPhony ? `.PHONY: ${target}\n` : ''}${target}: X = a: b\n${target}: ${escaped(prerequisites)} | ${escaped(orderOnly)}\n${recipe ?? ''}`;
      });
      const input = `all: ${escaped(rules.map(([one]) => one))}\n${Makefile.join('')}`;
      const printed = execSync('LC_ALL=C make -rpf -', { input, cwd: makeProject({}), encoding: 'utf8' });
      const { targets } = readMakeDatabase(printed.slice(printed.indexOf('\n# Files')));
      for (const [target, own] of expected) expect(targets.get(target), target).toMatchObject(own);
    }),
    { numRuns: 40 },
  );
});

test('a .WAIT parts the prerequisites, and the rules of a double colon become one', () => {
  const entry = (line) => `\n${line}\n#  Implicit rule search has been done.\n#  File has been updated.\n`;
  const { targets } = readMakeDatabase(['all:: a .WAIT b | c', 'all:: d'].map(entry).join(''));
  expect(targets.get('all')).toMatchObject({
    prerequisites: ['a', 'b', 'd'],
    waits: [1, 2],
    orderOnly: ['c'],
  });
});

testWith(['make', 'gcc'], 'a list of dependencies that has no prerequisites is made only once', async () => {
  const root = makeProject({
    'a.c': TWICE,
    'b.c': TWICE,
    Makefile: 'all: a.o b.o\ndeps:\n\tgcc -MM a.c b.c > deps\n-include deps\n',
  });
  const { session } = await recordBuild(root, ['make'], TIME);
  expect(outputsIn(await simulate(session, '--touch=a.c'))).toEqual(['a.o']);
});

testWith(['make', 'gcc'], 'a generator behind a stamp may keep its output, and a note says so', async () => {
  const noteWith = async (rules) => {
    const root = makeProject({
      Makefile: `a.o: a.c gen.h\n\tsleep 1; gcc -c a.c\n${rules}`,
      'a.c': '#include "gen.h"\n',
      'gen.in': 'int a;\n',
      'gen.sh': 'cmp -s gen.in gen.h || cp gen.in gen.h\n',
    });
    const { session } = await recordBuild(root, ['make', '-s'], TIME);
    return (await simulate(session, '--touch=gen.in')).note ?? '';
  };
  expect(await noteWith('gen.h: done ;\ndone: gen.in\n\tsh gen.sh\n\ttouch $@\n')).toContain('may keep');
  expect(await noteWith('gen.h: gen.in\n\tsh gen.sh\n\ttouch $@\n')).not.toContain('may keep');
});

test.each([
  ['gen > t && { /usr/bin/cmp -s t x.h || mv t x.h; }', true],
  ['gen > t; if diff -q t x.h; then rm t; else mv t x.h; fi', true],
  ['if ! cmp t x.h; then mv t x.h; fi', true],
  ['test -f config.h || make stamp-h1', true],
  ["libtool --mode=compile gcc -c `test -f 'a.c' || echo './'`a.c", false],
  ['libtool --mode=compile gcc -c $(test -f a.c || echo src/)a.c', false],
  ['libtool --mode=link gcc -o src/diff diff.o', false],
])('the recipe %s may keep its output: %s', (recipe, mayKeep) => {
  expect(new RegExp(COMPARES).test(recipe)).toBe(mayKeep);
});

testWith(
  ['make', 'gcc'],
  "each member of an archive has a rule of its own, and the archive's readers follow it",
  async () => {
    const root = makeProject({
      Makefile: 'copy: x.a\n\tcp x.a $@\nx.a: x.a(a.o) x.a(b.o)\n\tranlib -U $@\n',
      'a.c': 'int a;\n',
      'b.c': 'int b;\n',
    });
    const { session } = await recordBuild(root, ['make', '-s', 'CC=gcc', 'ARFLAGS=rcU'], TIME);
    expect([...new Set(outputsIn(await simulate(session, '--touch=b.c')))]).toEqual(['b.o', 'copy', 'x.a']);
  },
);

testWith(
  ['make', 'gcc'],
  'a recipe that compiles $? runs only the changed source, and its steps in turn',
  async () => {
    const root = makeProject({
      Makefile: `x.so: one.a some.a every.a\n\tgcc -shared $^ -o $@
one.a: f.c g.c\n\t$(CC) -c $? && ar rc $@ f.o g.o
some.a: a.c b.c b.h\n\t$(CC) -c $(filter %.c,$?)\n\tar rc $@ a.o b.o
every.a: d.c e.c\n\t$(CC) -c $^; echo $$? $?\n\tar rc $@ d.o e.o\n`,
      ...Object.fromEntries(
        ['a.c', 'b.c', 'd.c', 'e.c', 'f.c', 'g.c'].map((file) => [file, '#include "b.h"\n']),
      ),
      'b.h': '',
    });
    const recorded = await recordBuild(root, ['make', '-s', 'CC=gcc'], TIME);
    for (const [file, outputs] of [
      ['a.c', ['a.o', 'some.a', 'x.so']],
      ['f.c', ['f.o', 'x.so']],
      ['b.h', ['some.a', 'x.so']],
      ['d.c', ['d.o', 'e.o', 'every.a', 'x.so']],
    ]) {
      const rebuilt = outputsIn(await simulate(recorded.session, `--touch=${file}`));
      // The rest of that command is a step only where it takes long.
      expect(
        rebuilt.filter((output) => file !== 'f.c' || output !== 'one.a'),
        file,
      ).toEqual(outputs);
    }
    expect((await waitsIn(recorded))('b.c', 'a.c')).toBe(true);
  },
);
