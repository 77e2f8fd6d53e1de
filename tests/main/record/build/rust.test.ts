import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findings } from '../../../../src/main/analysis/findings/findings';
import { placePasses, RUSTC_DIALECT } from '../../../../src/main/toolchains/rustc/phases';
import { rustc } from '../../../../src/main/toolchains/rustc/rustc';
import { recordAndCompare, recordBuild, runs, simulate, TIME, waitsIn } from '../../../support/builds';
import { describeSession, passlight, readManifest, runReproducer, withSession } from '../../../support/cli';
import { disassemble } from '../../../support/code-check';
import { compared } from '../../../support/comparisons';
import { fingerprint, makeProject, newFolder } from '../../../support/folders';
import { demangled } from '../../../support/names';
import { once, testWith } from '../../../support/tools';
import { nestedEvents } from '../../../support/traces';

const RUST = ['cargo', 'rustc', 'gcc'];

function copyWorkspace() {
  const root = join(newFolder(), 'workspace');
  cpSync(resolve('tests/fixtures/workspace'), root, { recursive: true });
  return root;
}

const release = once(async () => {
  const root = copyWorkspace();
  return { root, ...(await recordBuild(root, ['cargo', 'build', '--release', '--offline'])) };
});

testWith(
  RUST,
  "a workspace builds and runs, and its build script's probe still finds a stable rustc",
  async () => {
    const { root, pairs, stderr } = await release();
    expect(runs(root, 'target/release/tally')).toBe('12 0.3.0 false\n');
    expect(await pairs("SELECT file, target FROM units WHERE kind = 'compile'")).toEqual({
      'grid/build.rs': 'build_script_build',
      'grid/src/lib.rs': 'grid',
      'tally/src/main.rs': 'tally',
    });
    expect(stderr).not.toMatch(/Note: (?!The compiles spent)/);
    expect(Object.keys(fingerprint(root)).filter((path) => /timings|remarks/.test(path))).toEqual([]);

    // Cargo prints again what it has cached of each crate's stderr.
    const again = spawnSync('cargo', ['build', '--release', '--offline'], { cwd: root, encoding: 'utf8' });
    expect(stderr + again.stderr).not.toContain('time: ');
    expect(again.stderr).not.toContain('Compiling');
  },
);

const EIGHT_MODULES = Array.from(
  { length: 8 },
  (_, at) => `pub mod m${at} { pub fn f(v: Vec<u${8 << (at % 4)}>) -> String { format!("${at}{v:?}") } }`,
).join('\n');

testWith(RUST, "a prediction gives free jobs to a crate's codegen threads", async () => {
  const root = makeProject({
    'Cargo.toml':
      '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n[profile.release]\ncodegen-units = 8\n',
    'src/lib.rs': EIGHT_MODULES,
  });
  const { session, rows } = await recordBuild(root, 'cargo build --release --offline -j1', [
    '--collect=time',
  ]);
  const [{ us, shortest_us, jobs, cpu_us }] = await rows('FROM stored.codegen JOIN units USING (unit)');
  expect([shortest_us < us, us < cpu_us, jobs]).toEqual([true, true, 1]);
  const [one, many] = [await simulate(session), await simulate(session, '--jobs=64')];
  expect(one.wall_us - many.wall_us).toBeCloseTo(us - shortest_us, -3);
  expect([one.jobs, many.enough_jobs > 1, many.critical_path_us]).toEqual([1, true, many.wall_us]);
  const [recorded, shortest] = [one, many].map(({ critical_path }) => critical_path.at(-1));
  expect(recorded.on_path_us).toBe(shortest.wall_us);
  expect(recorded.on_path_us).toBeLessThan(recorded.wall_us);
});

testWith(RUST, 'a crate that had one core is traced with one thread running at a time', async () => {
  const build =
    'taskset -c $(cut -d" " -f39 /proc/self/stat) rustc -O -Ccodegen-units=8 --crate-type=lib lib.rs';
  const { rows } = await recordBuild(makeProject({ 'lib.rs': EIGHT_MODULES }), build, TIME);
  const emitting = await rows(
    "SELECT start_us, dur_us FROM spans WHERE name = 'OptModule' ORDER BY start_us",
  );
  expect(emitting.length).toBeGreaterThan(1);
  expect(
    emitting.filter(({ start_us, dur_us }, at) => start_us + dur_us > emitting[at + 1]?.start_us),
  ).toEqual([]);
});

testWith(RUST, 'a crate has its phases with their memory, and a track for each codegen thread', async () => {
  const { rows, pairs } = await release();
  const [{ unit, start_us, wall_us }] = await rows("FROM units WHERE target = 'tally'");
  const threads = await pairs(`SELECT thread, name FROM threads WHERE unit = ${unit}`);
  expect(threads[0]).toBe('rustc');
  expect(Object.values(threads).filter((name) => /^opt /.test(name)).length).toBeGreaterThan(1);
  const memory = await pairs(`SELECT name, memory_bytes FROM spans WHERE unit = ${unit} AND thread = 0`);
  expect(memory.type_check_crate).toBeGreaterThan(1e6);
  expect(
    await rows(`SELECT measure, bytes FROM pass_memory WHERE unit = ${unit} AND name = 'type_check_crate'`),
  ).toEqual([{ measure: 'net_resident', bytes: memory.type_check_crate }]);
  // LLVM's trace would be most of it, so it comes from the counters' compile.
  expect(memory.codegen_crate).toBeNull();
  expect(
    await rows(
      `SELECT name FROM pass_memory WHERE unit = ${unit} AND name IN ('codegen_crate', 'llvm_dump_timing_file')`,
    ),
  ).toEqual([{ name: 'codegen_crate' }]);

  expect(
    await rows(
      `FROM spans WHERE unit = ${unit} AND (start_us < ${start_us} OR start_us + dur_us > ${start_us + wall_us} OR self_us < 0)`,
    ),
  ).toEqual([]);
  expect(
    Object.keys(await pairs(`SELECT phase, dur_us FROM stored.unit_phases WHERE unit = ${unit}`)).sort(),
  ).toEqual(['backend', 'frontend', 'link', 'optimizer']);
  expect(await rows("FROM pass_totals WHERE function LIKE '%cgu%'")).toEqual([]);
});

testWith(
  RUST,
  "a merged flame has no waits for LLVM's threads, and ThinLTO makes no second function",
  async () => {
    const { root, rows, page, session } = await release();
    const { stdout } = await passlight(['report', session, '--format=folded']);
    expect(stdout).toMatch(/^codegen_crate;/m);
    expect(stdout).not.toMatch(/(^|;)(codegen_crate|finish_ongoing_codegen|LLVM_passes|LLVM_thinlto) \d+$/m);

    const [{ us }] = await rows('SELECT sum(greatest(wall_us, cpu_us)) AS us FROM units');
    const range = { kind: 'range', fromUs: 0, toUs: 1e9, units: [] };
    for (const query of [{ table: 'timers' }, { table: 'rangePasses', of: range }]) {
      const timers = (await page(query)).rows;
      expect(timers.find(({ name }) => name === 'LLVM_passes').self_us).toBeNull();
      expect(timers.reduce((sum, { self_us }) => sum + self_us, 0)).toBeLessThan(us * 1.1);
    }

    const inlining = await page({ table: 'passFunctions', of: { kind: 'pass', name: 'mir_pass_inline' } });
    expect(inlining.rows.length).toBeGreaterThan(0);
    expect(inlining.rows.filter(({ self_us, total_us }) => self_us > total_us)).toEqual([]);

    const symbols = [...disassemble(join(root, 'target/release/tally'), 'objdump').keys()];
    const renamed = symbols
      .filter((one) => one.includes('.llvm.'))
      .map((one) => one.replace(/\.llvm\..*/, ''));
    const timed = await rows(
      'SELECT symbol FROM stored.functions WHERE optimizer_us > 0 AND backend_us > 0 INTERSECT SELECT symbol FROM stats',
    );
    expect(timed.filter(({ symbol }) => renamed.includes(symbol))).not.toEqual([]);
    expect(await rows("FROM stored.functions WHERE symbol LIKE '%.llvm.%'")).toEqual([]);
  },
);

testWith(
  RUST,
  "a function's instructions equal the program's, and its hotspot has a reproducer",
  async () => {
    const { root, rows, session } = await release();
    const [{ symbol, value }] = await rows(
      "FROM stats WHERE function = 'grid::relay' AND name = 'code.instructions'",
    );
    expect(value).toBe(disassemble(join(root, 'target/release/tally'), 'objdump').get(symbol).count);

    const [{ count, origin }] = await rows("FROM iterations WHERE function = 'grid::relay'");
    expect([count > 2, origin]).toEqual([true, 'replayed']);
    const folder = join(newFolder(), 'reproducer');
    const { status, stderr } = await passlight(['reproducer', session, 'grid::relay', '-o', folder]);
    expect(status, stderr).toBe(0);
    expect(runReproducer(folder)).toBe(`${count}\n`);
  },
);

testWith(RUST, 'a focus compiles one crate again, into scratch', async () => {
  const { root, session } = await release();
  const [before, focused] = [fingerprint(root), join(newFolder(), 'focus')];
  const { status, stderr } = await passlight(['record', session, '--focus', 'relay', '-o', focused]);
  expect(status, stderr).toBe(0);
  const { pairs } = describeSession(focused);
  expect(
    await pairs(
      "SELECT file, min(dur_us) < 50 FROM units LEFT JOIN spans USING (unit) WHERE function = 'grid::relay' GROUP BY 1",
    ),
  ).toEqual({ 'grid/src/lib.rs': true });
  expect(fingerprint(root)).toEqual(before);
});

testWith(
  [...RUST, 'sccache'],
  'cargo check is timed through sccache, and has no counters to miss',
  async () => {
    const { pairs, rows } = await recordBuild(copyWorkspace(), 'cargo check --offline', [], {
      env: { RUSTC_WRAPPER: 'sccache', SCCACHE_SERVER_PORT: '1' },
    });
    expect(
      await pairs(
        "SELECT target, count(DISTINCT unit) FROM spans JOIN units USING (unit) WHERE name IN ('typeck', 'typeck_root') GROUP BY 1",
      ),
    ).toEqual({ build_script_build: 1, grid: 1, tally: 1 });
    expect(
      await rows("SELECT target, outcome FROM steps JOIN units USING (unit) WHERE step = 'counters'"),
    ).toEqual([{ target: 'build_script_build', outcome: 'ok' }]);
  },
);

testWith(RUST, 'a crate that needs nightly fails as it does without Passlight', async () => {
  const root = makeProject({ 'a.rs': '#![feature(never_type)]\nfn main() {}' });
  const { rows } = await recordBuild(root, 'rustc a.rs', TIME, { status: 1 });
  expect(await rows('SELECT message FROM units')).toEqual([
    { message: expect.stringMatching(/^(?![^]*time: )[^]*never_type/) },
  ]);
});

test("both of Rust's manglings read as Rust", async () => {
  expect(
    await demangled([
      '_RNvCs6kTlim5wnsj_4grid5relay',
      '_ZN45_$LT$grid..Row$u20$as$u20$core..ops..Drop$GT$4drop17h0123456789abcdefE',
    ]),
  ).toEqual(['grid::relay', '<grid::Row as core::ops::Drop>::drop']);
});

test('however late their lines come, passes keep their lengths and never partly overlap', () => {
  fc.assert(
    fc.property(nestedEvents, fc.infiniteStream(fc.nat(120)), fc.boolean(), (events, delays, isOnTime) => {
      let cameUs = 0;
      const passes = events.map(({ name, ts, dur }) => {
        cameUs = Math.max(cameUs, ts + dur + (isOnTime ? 0 : delays.next().value));
        return { name, durUs: dur, endUs: cameUs, netBytes: null };
      });
      const placed = placePasses(passes).map(({ pass, startUs }) => ({
        pass,
        from: startUs,
        to: startUs + pass.durUs,
      }));
      expect(placed.map(({ pass }) => pass)).toEqual(passes);
      if (isOnTime) expect(placed.map(({ from }) => from)).toEqual(events.map(({ ts }) => ts));
      placed.forEach((later, at) => {
        for (const earlier of placed.slice(0, at))
          expect(earlier.to <= later.from || (earlier.from >= later.from && earlier.to <= later.to)).toBe(
            true,
          );
      });
    }),
  );
});

testWith(RUST, "a recorded build's program is byte for byte a plain build's", async () => {
  await recordAndCompare(
    makeProject({ 'a.rs': 'fn main() { println!("{}", std::env::args().count()); }' }),
    'rustc a.rs',
    ['--collect=time'],
  );
});

testWith(
  RUST,
  'a crate that is rebuilt incrementally has counters, and no trace of a compile from clean',
  async () => {
    const root = makeProject({ 'lib.rs': 'pub mod a { pub fn f(n: u32) -> u32 { n * 3 } }\n' });
    const build = 'rustc -Cincremental=cache --crate-type=lib lib.rs';
    const clean = await recordBuild(root, build, TIME);
    expect(await clean.pairs("SELECT step, outcome FROM steps WHERE step = 'trace'")).toEqual({
      trace: 'ok',
    });

    appendFileSync(join(root, 'lib.rs'), 'pub mod b { pub fn g() {} }\n');
    const { session, rows, pairs, notes } = await recordBuild(root, build, ['--collect=time']);
    expect((await passlight(['deepen', session])).status).toBe(0);
    expect(await pairs("SELECT step, outcome FROM steps WHERE step IN ('trace', 'counters')")).toEqual({
      counters: 'ok',
    });
    expect(await rows('SELECT unit FROM spans UNION ALL SELECT unit FROM pass_memory')).toEqual([]);
    expect(await rows("FROM stats WHERE function = 'lib::a::f' AND name = 'code.instructions'")).toHaveLength(
      1,
    );
    expect(notes()).toContain('CARGO_INCREMENTAL=0');
    expect(readManifest(session).state).toBe('complete');
  },
);

testWith(RUST, "a comparison has one row for a function's item and its code", async () => {
  const root = makeProject({ 'lib.rs': '#[inline(never)] pub fn f(n: u32) -> u32 { n * 3 }\n' });
  const take = async (flags) =>
    (await recordBuild(root, `rustc ${flags} --crate-type=lib lib.rs`, TIME)).session;
  await compared(await take(''), await take('-O'), async ({ rows }) => {
    expect((await rows({ by: 'function' })).filter((row) => row.function === 'lib::f')).toHaveLength(1);
  });
});

testWith(RUST, 'a crate whose metadata or debug information comes from its cache has counters', async () => {
  const root = makeProject({ 'lib.rs': '#[no_mangle] pub fn f() {}\n' });
  const build = [
    '--crate-name=a --emit=metadata,link --crate-type=lib',
    '--crate-name=b --crate-type=lib -g -Csplit-debuginfo=packed',
  ]
    .map((flags) => `rustc -Cincremental=cache ${flags} lib.rs`)
    .join(' && ');
  execFileSync('sh', ['-c', build], { cwd: root });
  const { pairs } = await recordBuild(root, build);
  expect(
    await pairs(
      "SELECT output, coalesce(steps.message, outcome) FROM steps JOIN units USING (unit) WHERE step = 'counters'",
    ),
  ).toEqual({ 'liba.rlib': 'ok', 'libb.rlib': 'ok' });
});

testWith(
  [...RUST, 'valgrind'],
  'a crate that reused its cache has one note, and no count of instructions',
  async () => {
    const root = makeProject({ 'lib.rs': 'pub fn f() {}\n' });
    const build = 'rustc -Cincremental=cache --emit=metadata --crate-type=lib lib.rs';
    spawnSync('sh', ['-c', build], { cwd: root });
    const { session, pairs } = await recordBuild(root, build, ['--instructions']);
    expect(await pairs("SELECT step, outcome FROM steps WHERE step = 'instructions'")).toEqual({});
    const note = readManifest(session).notes.find(({ text }) => text.includes('CARGO_INCREMENTAL=0'));
    expect(note.files.count).toBe(1);
  },
);

testWith(
  RUST,
  "with fat LTO the back end's passes are the back end's, on whichever thread they run",
  async () => {
    const source = `#![no_std]\n#[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { loop {} }
#[no_mangle] pub fn pick(v: &[u32], n: usize) -> u32 { v[n] }\n`;
    const build = 'rustc -O -Clto=fat -Cpanic=abort -Ccodegen-units=1 --crate-type=staticlib lib.rs';
    const { rows } = await recordBuild(makeProject({ 'lib.rs': source }), build, TIME);
    expect(
      await rows("SELECT DISTINCT phase FROM pass_totals WHERE name LIKE '%Instruction Selection'"),
    ).toEqual([{ phase: 'backend' }]);
    expect(await rows("SELECT count FROM pass_totals WHERE name = 'LLVM_fatlto'")).toEqual([{ count: 1 }]);
    // These have another clock than the passes, and only sometimes fit around them.
    expect(await rows("SELECT name FROM pass_totals WHERE name LIKE 'LLVM_module_%'")).toEqual([]);
  },
);

testWith([...RUST, 'rustdoc'], 'rustdoc runs, and waits for the crates that it documents with', async () => {
  const recorded = await recordBuild(copyWorkspace(), ['cargo', 'doc', '--offline'], ['--collect=time']);
  const waits = await waitsIn(recorded);
  expect(waits('tally/src/main.rs', 'grid/src/lib.rs')).toBe(true);
  expect((await recorded.page({ table: 'files' })).rows.map(({ file }) => file)).toContainEqual(
    expect.stringMatching(/^tally \S+ \(rustdoc\)$/),
  );
});

testWith(RUST, "a crate that is emitted as one object has that object's instructions", async () => {
  const source = ['u8', 'u16', 'u32']
    .map((type) => `pub mod ${type}s { pub fn show(v: Vec<${type}>) -> String { format!("{v:?}") } }`)
    .join('\n');
  const root = makeProject({ 'lib.rs': source });
  const { rows } = await recordBuild(root, 'rustc --crate-type=lib --emit=obj lib.rs');
  const counted = await rows("SELECT symbol, value FROM stats WHERE name = 'code.instructions'");
  const code = disassemble(join(root, 'lib.o'), 'objdump');
  expect(counted.map(({ symbol }) => symbol).sort()).toEqual([...code.keys()].sort());
  expect(await rows("SELECT count FROM pass_totals WHERE name = 'OptModule'")).toEqual([{ count: 1 }]);
});

testWith(RUST, "the copies of a function in several codegen units have one function's frame", async () => {
  const callers = ['a', 'b', 'c'].map(
    (name) => `pub mod ${name} { #[inline(never)] pub fn f(n: u8) -> u8 { crate::deep(n) } }`,
  );
  const root = makeProject({
    'lib.rs': `#[inline] fn deep(n: u8) -> u8 { let v = std::hint::black_box([n; 2000]); if n == 0 { 0 } else { deep(n - 1) ^ deep(v[7] / 2) } }\n${callers.join('\n')}`,
  });
  const build = 'rustc -O -Clto=off -Cincremental=cache --crate-type=lib lib.rs';
  const { rows } = await recordBuild(root, build);
  const listing = execFileSync('objdump', ['-d', join(root, 'liblib.rlib')], { encoding: 'utf8' });
  expect(listing.match(/^0+ <\S*deep\S*>:/gm)).toHaveLength(3);
  const [{ value }] = await rows("FROM stats WHERE function = 'lib::deep' AND name = 'code.frame_bytes'");
  expect([value > 1800, value < 4200]).toEqual([true, true]);
});

test("an old rustc's MIR passes are the front end's, and print no lines", () => {
  expect(RUSTC_DIALECT.phaseOf('ElaborateDrops', { phase: 'frontend' })).toBe('frontend');
  expect(
    ['1.73.0', '1.74.1'].map((version) => rustc.timerFlags({ version }).includes('-Ztime-passes')),
  ).toEqual([false, true]);
});

testWith(RUST, 'flags that reach no compile are not compared', async () => {
  const root = makeProject({ 'lib.rs': '' });
  const args = ['record', root, '--collect=time', '--prepare=true', '--against-flags=-Copt-level=1'];
  const { status, stdout, stderr } = await passlight([
    ...args,
    '-o',
    join(newFolder(), 'ab'),
    '--',
    'rustc',
    '--crate-type=lib',
    'lib.rs',
  ]);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain('compiled only Rust. Set RUSTFLAGS');
});

testWith(RUST, 'the further outputs of a crate are no sign of a compiler that ran unseen', async () => {
  const root = makeProject({ 'a.rs': 'pub fn f() {}', 'b.rs': 'pub fn g() {}' });
  const build =
    'rustc --crate-type cdylib --crate-type rlib a.rs && rustc --crate-type lib --emit=link,obj b.rs';
  const { session } = await recordBuild(root, build, ['--collect=time']);
  expect(readManifest(session)).toMatchObject({ state: 'complete', units: { planned: 2 } });
});

testWith(RUST, 'a dependency costs its own time and that of the crates that only it needs', async () => {
  const NEEDS = {
    app: ['heavy', 'light'],
    heavy: ['helper', 'common'],
    light: ['common'],
    helper: [],
    common: [],
  };
  const SPIN =
    '#[allow(long_running_const_eval)]\npub const N: u32 = { let mut n = 0; while n < 300_000 { n += 1 } n };\n';
  const files = Object.entries(NEEDS).flatMap(([name, needs]) => {
    const manifest = `[package]\nname = "${name}"\nversion = "1.0.0"\n[dependencies]\n${needs.map((one) => `${one} = "1"\n`).join('')}`;
    return name === 'app'
      ? [
          ['Cargo.toml', manifest],
          ['src/main.rs', 'fn main() {}\n'],
        ]
      : [
          [`vendor/${name}/Cargo.toml`, manifest],
          [`vendor/${name}/.cargo-checksum.json`, '{"files":{}}'],
          [`vendor/${name}/src/lib.rs`, name === 'helper' ? SPIN : ''],
        ];
  });
  const root = makeProject({
    ...Object.fromEntries(files),
    '.cargo/config.toml': 'source.crates-io.replace-with = "own"\nsource.own.directory = "vendor"\n',
  });
  const { session } = await recordBuild(root, ['cargo', 'build', '--offline'], TIME);
  const { title, evidence } = (await withSession(session, findings)).find(
    ({ kind }) => kind === 'dependency',
  );
  expect(title).toMatch(/^Depending on heavy 1\.0\.0 costs/);
  expect(evidence).toMatch(/, with 1 package that only it needs: helper 1\.0\.0\.$/);
});
