import { execSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { schedule } from '../../../../src/main/analysis/build/schedule';
import { barriersIn } from '../../../../src/main/record/build/barriers';
import { overheadsIn } from '../../../../src/main/record/build/overheads';
import { Scope } from '../../../../src/main/record/build/scopes';
import { RowBatch } from '../../../../src/main/session/row-batch';
import { graphOf, outputsIn, recordBuild, simulate, TWICE, waitsIn } from '../../../support/builds';
import { passlight } from '../../../support/cli';
import { makeProject, newFolder } from '../../../support/folders';
import { storeSession, unitRow } from '../../../support/sessions';
import { testWith } from '../../../support/tools';

const TIME = ['--collect=time'];

testWith(
  ['cmake', 'make', 'gcc'],
  "CMake's Makefiles start a target once those that it depends on are whole",
  async () => {
    const root = makeProject({
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_subdirectory("low level")\nadd_library(apart apart.c)
add_custom_target(between)\nadd_dependencies(between low)\nadd_library(high high.c)\nadd_dependencies(high between)
add_custom_command(OUTPUT stamp COMMAND touch stamp DEPENDS low)\nadd_custom_target(stamped ALL DEPENDS stamp)\n`,
      'low level/CMakeLists.txt': 'add_library(low low.c)\n',
      ...Object.fromEntries(['low level/low.c', 'apart.c', 'high.c'].map((file) => [file, TWICE])),
    });
    execSync('cmake -B build -G "Unix Makefiles" -DCMAKE_C_COMPILER=gcc', { cwd: root });
    const recorded = await recordBuild(root, ['make', '-s', '-C', 'build'], TIME);
    const waits = await waitsIn(recorded);
    expect(waits('high.c', 'build/low level/liblow.a')).toBe(true);
    expect(waits('high.c', 'cmake -E cmake_depends high')).toBe(true);
    expect([waits('apart.c', 'low level/low.c'), waits('high.c', 'apart.c')]).toEqual([false, false]);
    expect(await recorded.rows("FROM units WHERE file LIKE '%Progress/%'")).toEqual([]);
    const { units } = await simulate(recorded.session, '--touch=low level/low.c');
    // On a crowded machine, a message takes long enough to be listed.
    expect(units.filter(({ output }) => output).map(({ file }) => file)).toEqual([
      'low level/low.c',
      'build/low level/liblow.a',
      'build/stamp',
    ]);
  },
);

testWith(
  ['make', 'gcc'],
  'what make left waiting beside a free job slot needs the command that was running',
  async () => {
    const root = makeProject({
      Makefile: 'all: a.o b.o\na.o b.o: %.o: %.c | tools\n\tsleep 0.3; gcc -c $<\ntools:\n\tsleep 2\n',
      'a.c': TWICE,
      'b.c': TWICE,
    });
    const waits = await waitsIn(await recordBuild(root, ['make', '-s', '-j2'], TIME));
    expect([waits('a.c', 'sleep 2'), waits('b.c', 'sleep 2')]).toEqual([true, true]);
    expect([waits('a.c', 'b.c'), waits('b.c', 'a.c')]).toEqual([false, false]);
  },
);

testWith(
  ['ninja', 'gcc'],
  "a recorded Ninja build has its rules' order, and --touch gives what ninja would run",
  async () => {
    const root = makeProject({
      'build.ninja': `rule cc\n  command = gcc -c $in -o $out\nrule stamp\n  command = cat notes.txt > $out
build tools: stamp\nbuild first: phony || tools\nbuild checked: stamp | rules.txt
rule copy\n  command = cat checked > $out\nbuild copied: copy || checked
build a.o: cc a.c || first\nbuild b.o: cc b.c | checked\n`,
      'rules.txt': '',
      'notes.txt': '',
      'a.c': TWICE,
      'b.c': TWICE,
    });
    const recorded = await recordBuild(root, ['ninja', '-j1'], TIME);
    const waits = await waitsIn(recorded);
    expect([waits('a.c', 'tools'), waits('b.c', 'checked')]).toEqual([true, true]);
    expect([waits('b.c', 'tools'), waits('a.c', 'checked')]).toEqual([false, false]);
    const { units } = await simulate(recorded.session, '--touch=rules.txt', '--touch=notes.txt');
    const planned = execSync('touch -d tomorrow rules.txt notes.txt && ninja -n', {
      cwd: root,
      encoding: 'utf8',
    });
    expect(units.map(({ output }) => output)).toEqual(planned.match(/\S+$/gm));
  },
);

testWith(
  ['cargo'],
  '--touch gives what Cargo runs again, also for unused crates and for build scripts',
  async () => {
    const crate = (name, rest, script) => ({
      [`${name}/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`,
      [`${name}/src/lib.rs`]: '',
      [`${name}/data.txt`]: '',
      [`${name}/build.rs`]: `fn main() { ${script} }`,
    });
    const root = makeProject({
      'Cargo.toml': '[workspace]\nresolver = "2"\nmembers = ["sys", "user"]\n',
      ...crate('sys', 'links = "z"', 'println!("cargo:root=x\\ncargo:rerun-if-changed=data.txt");'),
      ...crate('user', '[dependencies]\nsys = { path = "../sys" }', ''),
    });
    const { session } = await recordBuild(root, ['cargo', 'build', '--offline', '-q', '-j1'], TIME);
    for (const [file, count] of [
      ['sys/src/lib.rs', 2],
      ['sys/data.txt', 4],
      ['user/data.txt', 2],
    ]) {
      const { units } = await simulate(session, `--touch=${file}`);
      const log = execSync(`sleep 0.05; touch ${file}; cargo build --offline -v 2>&1`, {
        cwd: root,
        encoding: 'utf8',
      });
      expect([units.length, log.match(/Running/g).length], file).toEqual([count, count]);
    }
  },
);

testWith(
  ['cargo', 'gcc'],
  "a build script's compiles run again with it, for the paths that it watches",
  async () => {
    const root = makeProject({
      'Cargo.toml': '[package]\nname = "sys"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': '',
      'a.c': TWICE,
      'b.c': TWICE,
      'build.rs': `fn main() { println!("cargo:rerun-if-changed=a.c"); for file in ["a.c", "b.c"] {
      let object = format!("{}/{file}.o", std::env::var("OUT_DIR").unwrap());
      std::process::Command::new("gcc").args(["-c", file, "-o", &object]).status().unwrap(); } }`,
    });
    // Cargo's new layout, which not every version has, keeps a script's output there.
    const move =
      'for file in target/*/build/*/output; do cd ${file%/*} && mkdir run && mv output run/stdout; done';
    const recorded = await recordBuild(root, `cargo build --offline -q -j1 && { ${move} || true; }`, TIME);
    expect((await waitsIn(recorded))('a.c', 'build.rs')).toBe(true);
    const { session } = recorded;
    const compiledAfter = async (file) =>
      (await simulate(session, `--touch=${file}`)).units.flatMap((one) =>
        one.kind === 'compile' ? one.file : [],
      );
    expect([await compiledAfter('a.c'), await compiledAfter('b.c')]).toEqual([
      ['a.c', 'b.c', 'src/lib.rs'],
      [],
    ]);
  },
);

testWith(['cmake', 'ninja', 'gcc'], "a custom target of CMake's runs in each of Ninja's builds", async () => {
  const root = makeProject({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(a a.c)\nadd_library(b b.c)
add_custom_target(docs ALL COMMAND sleep 0.2)\n`,
    'a.c': TWICE,
    'b.c': TWICE,
  });
  execSync('cmake -B build -G Ninja -DCMAKE_C_COMPILER=gcc', { cwd: root });
  const { session } = await recordBuild(root, ['ninja', '-C', 'build'], TIME);
  const { units, unchanged_us } = await simulate(session, '--touch=a.c');
  const planned = execSync('touch -d tomorrow a.c && ninja -C build -n', { cwd: root, encoding: 'utf8' });
  expect(units.map(({ file }) => file).sort()).toEqual(['a.c', 'build/liba.a', 'sleep 0.2']);
  expect(planned).toContain('[3/3]');
  expect(unchanged_us).toBeGreaterThan(200_000);
  const imported = join(newFolder(), 'imported');
  await passlight(['import', join(root, 'build'), '-o', imported]);
  expect((await simulate(imported, '--touch=a.c')).units).toHaveLength(3);
});

testWith(
  ['cmake', 'ninja', 'gcc'],
  "Ninja's phony targets hide neither a file that CMake configures from, nor a command that always runs",
  async () => {
    const root = makeProject({
      'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_subdirectory(app)\n',
      // The program's phony target has the name of the folder in which the last command writes.
      'app/CMakeLists.txt': `set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS list.txt)
add_custom_command(OUTPUT gen.c COMMAND cp \${CMAKE_CURRENT_SOURCE_DIR}/list.txt gen.c DEPENDS list.txt)
add_executable(app main.c gen.c)\nadd_custom_target(alias ALL COMMAND ln -sf app alias DEPENDS app)\n`,
      'app/list.txt': TWICE,
      'app/main.c': 'int main(void) { return 0; }\n',
    });
    execSync('cmake -B build -G Ninja -DCMAKE_C_COMPILER=gcc', { cwd: root });
    const { session } = await recordBuild(root, ['ninja', '-C', 'build'], TIME);
    const touched = await simulate(session, '--touch=list.txt');
    expect(outputsIn(touched)).toEqual(
      ['CMakeFiles/app.dir/gen.c.o', 'alias', 'app', 'gen.c'].map((file) => `build/app/${file}`),
    );
    expect(touched.note).toMatch(/^This leaves out build\/build\.ninja, which [^.]*\.$/);
    const imported = join(newFolder(), 'imported');
    await passlight(['import', join(root, 'build'), '-o', imported]);
    expect((await simulate(imported, '--touch=list.txt')).units).toHaveLength(4);
  },
);

testWith(['ninja', 'gcc'], "Ninja's pools hold in a recording and in an import", async () => {
  const root = makeProject({
    'build.ninja': `two = 2\npool heavy\n  depth = $two\nrule cc\n  command = gcc -c $in -o $out
rule slow\n  command = sleep 0.3; touch $out\n  pool = heavy\nbuild a.o: cc a.c
build p: slow\nbuild q: slow\nbuild r: slow\nbuild free: slow\n  pool =\n`,
    'a.c': TWICE,
  });
  const { session } = await recordBuild(root, ['ninja', '-j1'], TIME);
  const imported = join(newFolder(), 'imported');
  await passlight(['import', root, '-o', imported]);
  for (const own of [session, imported]) {
    const { units, enough_jobs } = await simulate(own, '--jobs=8');
    const late = units.filter(({ start_us }) => start_us >= 300_000);
    expect([late.length, late[0].output !== 'free', enough_jobs <= 4]).toEqual([1, true, true]);
  }
});

testWith(['ninja', 'make', 'gcc'], 'an inner build behind a stamp follows what its rule names', async () => {
  const root = makeProject({
    'build.ninja': `rule inner\n  command = make -s a.o b.o && touch stamp\nbuild stamp lib.o: inner b.c
rule install\n  command = cp a.o lib.o && touch $out\nbuild installed: install stamp\n`,
    'a.c': TWICE,
    'b.c': TWICE,
  });
  const { session } = await recordBuild(root, ['ninja'], TIME);
  const rebuilt = async (file) =>
    (await simulate(session, '--touch', file)).units.map(({ output }) => output);
  expect([await rebuilt('a.c'), await rebuilt('b.c')]).toEqual([[], ['b.o', 'installed']]);
});

/** The scope of a build in which one tool ran the steps, at these times. */
function ranAt(startUs, durUs) {
  const job = (span) => ({ span, waits: [], units: [], cpuUs: 0, compiles: false });
  const whole = new Scope(0, job([0, 0]));
  for (const [unit, fromUs] of startUs.entries()) {
    const scope = new Scope(unit + 1, job([fromUs, fromUs + durUs[unit] - 1]));
    scope.partFor(null, fromUs).units.push(unit);
    whole.partFor({ role: 'tool', pid: 1 }, fromUs).scopes.push(scope);
  }
  return whole;
}

test("the build tool's start counts in every build, whichever of its first commands reports first", () => {
  const whole = ranAt([900, 800], [100, 100]);
  for (const { command, parts } of whole.parts[0].scopes)
    command.units.push({ unit: parts[0].units[0], span: command.span });
  expect(overheadsIn(whole, new Set([whole])).get(1)).toMatchObject({ leadUs: 800 });
});

test.each([
  ['tool', [{ us: 0, outsideUs: 0, everyBuildUs: 0, leadUs: 1401 }]],
  ['program', []],
])("a %s's start and end lengthen no step, so no critical path outlasts the build", (role, overheads) => {
  const tool = ranAt([800], [100]);
  const [part] = tool.parts;
  part.parent.role = role;
  part.scopes[0].command.units.push({ unit: 0, span: part.scopes[0].command.span });
  tool.command.span = [0, 1500];
  const shell = new Scope(0, { ...tool.command });
  shell.partFor({ role: 'root', pid: 2 }, 0).scopes.push(tool);
  expect([...overheadsIn(shell, new Set([shell, tool])).values()]).toEqual(overheads);
});

test('an order that is told from free job slots is one that the rules have', () => {
  const step = fc.record({
    ms: fc.integer({ min: 1, max: 400 }),
    needs: fc.array(fc.nat(), { maxLength: 3 }),
  });
  let found = 0;
  fc.assert(
    fc.property(
      fc.array(step, { minLength: 2, maxLength: 25 }),
      fc.integer({ min: 1, max: 5 }),
      (steps, jobs) => {
        const durUs = steps.map(({ ms }) => ms * 1000);
        const [links, allNeeds] = [[], []];
        for (const [unit, { needs }] of steps.entries()) {
          const own = unit === 0 ? [] : needs.map((pick) => pick % unit);
          for (const need of own) links.push([need, unit]);
          allNeeds.push(new Set(own.flatMap((need) => [need, ...allNeeds[need]])));
        }
        const { startUs } = schedule(graphOf(durUs, links), jobs);
        for (const [[earlier], later] of barriersIn(ranAt([...startUs], durUs))) {
          expect(later.filter((unit) => !allNeeds[unit].has(earlier))).toEqual([]);
          found += later.length;
        }
      },
    ),
  );
  expect(found).toBeGreaterThan(0);
});

testWith(['make', 'gcc'], 'a make that takes the place of its shell follows what the shell ran', async () => {
  const root = makeProject({
    Makefile: 'SHELL = bash\nall: a.o\n\tgcc -c b.c && make -s c.o\n',
    ...Object.fromEntries(['first.c', 'a.c', 'b.c', 'c.c'].map((file) => [file, TWICE])),
  });
  const waits = await waitsIn(
    await recordBuild(root, ['bash', '-c', 'gcc -c first.c && exec make -s'], TIME),
  );
  expect([waits('a.c', 'first.c'), waits('c.c', 'b.c')]).toEqual([true, true]);
});

testWith(['make', 'gcc'], "a double colon's rules run in turn", async () => {
  const root = makeProject({
    Makefile: 'd.o: d.c parts\n\tgcc -c d.c\nparts:: a.o\n\ttrue\nparts:: b.o c.o\n\ttrue\n',
    ...Object.fromEntries(['a.c', 'b.c', 'c.c', 'd.c'].map((file) => [file, TWICE])),
  });
  const waits = await waitsIn(await recordBuild(root, ['make', '-s'], TIME));
  expect([waits('b.c', 'a.c'), waits('d.c', 'b.c'), waits('c.c', 'b.c')]).toEqual([true, true, false]);
});

testWith(['cmake', 'make', 'gcc'], 'a target waits for each of those that it depends on', async () => {
  const root = makeProject({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(a a.c)\nadd_library(b b.c)
add_library(c c.c)\nadd_dependencies(c a b)\n`,
    ...Object.fromEntries(['a.c', 'b.c', 'c.c'].map((file) => [file, TWICE])),
  });
  execSync('cmake -B build -G "Unix Makefiles" -DCMAKE_C_COMPILER=gcc', { cwd: root });
  const waits = await waitsIn(await recordBuild(root, ['make', '-s', '-C', 'build'], TIME));
  expect([waits('c.c', 'a.c'), waits('c.c', 'b.c'), waits('b.c', 'a.c')]).toEqual([true, true, false]);
});

testWith(
  ['ninja', 'make', 'gcc'],
  "an inner make has its own jobs, which say nothing of Ninja's order",
  async () => {
    const names = ['a', 'b', 'c', 'd', 'e'];
    const root = makeProject({
      'build.ninja': `rule run\n  command = $words\nbuild a.o: run\n  words = make -s -j2 a.o b.o
build c.o: run\n  words = make -s c.o d.o\nbuild e.o: run\n  words = gcc -c e.c\n`,
      Makefile: '%.o: %.c\n\tsleep 0.3; gcc -c $<\n',
      ...Object.fromEntries(names.map((name) => [`${name}.c`, TWICE])),
    });
    const waits = await waitsIn(await recordBuild(root, ['ninja', '-j1'], TIME));
    const pairs = names.flatMap((one) =>
      names.flatMap((other) => (one !== other && waits(`${one}.c`, `${other}.c`) ? one + other : [])),
    );
    expect(pairs).toEqual(['dc']);
  },
);

testWith(['make', 'gcc', 'python3'], 'hard links to one program need it, and not each other', async () => {
  const root = makeProject({
    'main.c': 'int main(void) { return 0; }\n',
    Makefile: `all: one two three copy
app: main.c\n\tgcc main.c -o app
one two: app\n\tln app $@
three: app\n\tpython3 -c 'import os; os.link("app", "three")'
copy: app\n\tcp app copy\n`,
  });
  const { pairs } = await recordBuild(root, ['make'], ['--collect=time']);
  expect(
    await pairs(`SELECT own.file, string_agg(needed.file) FROM edges JOIN units own USING (unit)
      JOIN units needed ON needed.unit = needs WHERE own.kind = 'other' GROUP BY 1`),
  ).toEqual({ one: 'app', two: 'app', three: 'app', copy: 'app' });
});

test('a rebuild also has its time if a generator keeps its output', async () => {
  const noteWith = async (command) => {
    const [sources, edges] = [new RowBatch(0), new RowBatch()];
    sources.add('sources', { file: 'gen.in' });
    edges.add('edges', { unit: 1, needs: 0, file: 'gen.h' });
    const generator = unitRow(0, { kind: 'other', command, wall_us: 1e6 });
    const compile = unitRow(1, { start_us: 1e6, wall_us: 5e6 });
    const session = await storeSession([[...generator, ...compile, ...sources.pack(), ...edges.pack()]]);
    const { wall_us, note } = await simulate(session, '--touch=gen.in');
    expect(wall_us).toBe(6e6);
    return note ?? '';
  };
  for (const command of [
    'gen > new; cmp -s new gen.h || mv new gen.h',
    '/usr/bin/meson --internal exe --capture gen.h -- gen',
    '/usr/bin/valac -C -H gen.h gen.in',
  ])
    expect(await noteWith(command), command).toContain('the rebuild takes 1.00 s');
  expect(await noteWith('gen > gen.h')).not.toContain('the rebuild takes');
});

test("CMake's step for Qt runs again for any source, and starts only the compiles that use a changed form", async () => {
  const made = (name) => `build/app_autogen/${name}`;
  const reads = [
    ['plain.cpp', 'form.cpp', 'form.ui', 'other.ui', 'object.h'],
    ['plain.cpp'],
    ['form.cpp', made('include/ui_form.h')],
    [made('mocs_compilation.cpp'), made('EWIEGA46WW/moc_object.cpp'), 'object.h', made('include/ui_other.h')],
  ];
  const batch = new RowBatch();
  for (const [unit, files] of reads.entries())
    for (const file of files) {
      batch.add('sources', { unit, file });
      if (file === files.findLast((one) => one.startsWith('build/')))
        batch.add('edges', { unit, needs: 0, file });
    }
  const units = [
    unitRow(0, { kind: 'other', output: made('timestamp'), wall_us: 4e6 }),
    ...[1, 2, 3].map((unit) => unitRow(unit, { start_us: 4e6, wall_us: 5e6 })),
  ];
  const session = await storeSession([[...units.flat(), ...batch.pack()]]);
  for (const [file, compile] of [
    ['plain.cpp', 1],
    ['form.ui', 2],
    ['object.h', 3],
  ]) {
    const rebuild = await simulate(session, `--touch=${file}`);
    expect(rebuild.units.map(({ unit }) => unit).sort(), file).toEqual([0, compile]);
    expect(rebuild.units.find(({ unit }) => unit === 0).wall_us).toBe(1e6);
  }
  expect((await simulate(session, '-j3')).wall_us).toBe(9e6);
});

testWith(
  ['ninja', 'gcc'],
  'a generator runs again for what its dependency file lists, and not for all that it reads',
  async () => {
    const root = makeProject({
      'build.ninja': `rule gen\n  command = cat listed unlisted > $out; echo $out: listed > $out.d\n  depfile = $out.d
rule cc\n  command = gcc -c $in\nbuild a.c: gen\nbuild a.o: cc a.c\n`,
      listed: '',
      unlisted: '',
    });
    const { session } = await recordBuild(root, ['ninja'], TIME);
    const rebuilt = async (file, from = session) => outputsIn(await simulate(from, `--touch=${file}`));
    expect([await rebuilt('listed'), await rebuilt('unlisted')]).toEqual([['a.c', 'a.o'], []]);
    const imported = join(newFolder(), 'session');
    await passlight(['import', join(root, '.ninja_log'), '-o', imported]);
    expect(await rebuilt('listed', imported)).toEqual(['a.c', 'a.o']);
  },
);
