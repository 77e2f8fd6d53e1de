import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSelfProfile } from '../../../src/main/formats/self-profile';
import { emptyTrace } from '../../../src/main/formats/trace';
import { StringPool } from '../../../src/main/kernels/string-pool';
import { measureHeaders } from '../../../src/main/toolchains/header-sizes';
import { withoutAliases } from '../../../src/main/toolchains/rustc/expansions';
import { queryEvents, THREADS_LOST } from '../../../src/main/toolchains/rustc/queries';
import { recordBuild } from '../../support/builds';
import { describeSession, passlight, record } from '../../support/cli';
import { makeProject, newFolder } from '../../support/folders';
import { schemaErrors } from '../../support/schemas';
import { CLANG, GCCS, once, testWith } from '../../support/tools';

const classes = (name, count) =>
  Array.from({ length: count }, (_, at) => `struct ${name}${at} { int get() { return ${at}; } };\n`).join('');

const FRONT_END = {
  'main.cc':
    '#include "outer.h"\n#include "light.h"\nconstexpr long sum = spin();\nint used() { return Wide<0, 10>::value + sum; }\n',
  'outer.h': '#pragma once\n#include "heavy.h"\n#include "light.h"\n',
  'heavy.h': `#pragma once\n${classes('Heavy', 4000)}`,
  'light.h': `#pragma once
template <int A, int N> struct Wide { static const int value = Wide<2 * A, N - 1>::value + Wide<2 * A + 1, N - 1>::value; };
template <int A> struct Wide<A, 0> { static const int value = 1; };
constexpr long spin() { long sum = 0; for (int at = 0; at < 100000; at++) sum += at; return sum; }\n`,
};

for (const gcc of GCCS)
  testWith([gcc], `${gcc} times headers, templates and constant evaluation`, async () => {
    const { rows, pairs, page } = await record(makeProject(FRONT_END), ['--compiler', gcc, '--collect=time']);
    const headers = await pairs(
      "SELECT detail, sum(dur_us) FROM spans WHERE category = 'include' GROUP BY ALL",
    );
    expect(headers['outer.h']).toBeGreaterThanOrEqual(headers['heavy.h']);
    expect(await rows("SELECT DISTINCT depth FROM spans WHERE detail = 'heavy.h'")).toEqual([{ depth: 1 }]);
    const { rows: families, columns } = await page({ table: 'templateFamilies' });
    expect(families[0]).toMatchObject({ template: expect.stringMatching(/^Wide<…>/), count: null });
    expect(columns.find(({ key }) => key === 'total_us').origin).toBe('sampled');
    const parts = await pairs(
      "SELECT name, sum(self_us) FROM pass_totals WHERE phase = 'frontend' GROUP BY ALL",
    );
    expect(Object.keys(parts)).toEqual(
      expect.arrayContaining(['Preprocess', 'Parse', 'InstantiateClass', 'EvaluateConstant']),
    );
  });

for (const gcc of GCCS)
  testWith([gcc], `${gcc} writing a precompiled header or a module instantiates nothing`, async () => {
    const root = makeProject({
      'all.h': classes('A', 2000),
      'm.cc': `export module m;\nexport {\n${classes('B', 2000)}}\n`,
    });
    const build = `${gcc} -xc++-header -c all.h && ${gcc} -std=c++20 -fmodules-ts -c m.cc`;
    const { pairs } = await recordBuild(root, build, ['--collect=time']);
    const atEnd = await pairs(`SELECT file, string_agg(DISTINCT name) FROM pass_totals JOIN units USING (unit)
      WHERE name IN ('WriteAST', 'PerformPendingInstantiations') GROUP BY file`);
    expect(atEnd).toEqual({ 'all.h': 'WriteAST', 'm.cc': 'WriteAST' });
  });

for (const gcc of GCCS)
  testWith([gcc], `${gcc} choosing among templates is deduction, and no parsing`, async () => {
    const each = (text) => Array.from({ length: 150 }, (_, at) => text(at)).join('\n');
    const source = `${each((at) => `template <class T> auto pick(T t) -> decltype(t.m${at} + t.m${at} * 2);`)}
${each((at) => `struct S${at} { int m${at}; }; int f${at}() { return pick(S${at}{}); }`)}\n`;
    const { pairs } = await record(makeProject({ 'a.cc': source }), ['--compiler', gcc, '--collect=time']);
    const parts = await pairs('SELECT name, sum(self_us) FROM pass_totals GROUP BY ALL');
    expect(parts.DeduceTemplateArguments).toBeGreaterThan(0);
  });

const lines = (count) => 'int a123;\n'.repeat(count).replaceAll('int', 'extern int');
const LINE_BYTES = 'extern int a123;'.length;
const guarded = (name, text) => `#ifndef ${name}\n#define ${name}\n${text}#endif\n`;

for (const compiler of [CLANG, 'gcc'])
  testWith([compiler], `${compiler}'s headers have their sizes, and the internals fold`, async () => {
    const root = makeProject({
      'main.c': '#include "a.h"\n\n#include "b.h"\n#include <stdio.h>\n',
      'a.h': guarded('A', '#include "shared.h"\n#include "own.h"\n'),
      'b.h': guarded('B', '#include "shared.h"\n'),
      'shared.h': guarded('SHARED', lines(100)),
      'own.h': lines(10),
    });
    const { rows, page } = await record(root, ['--compiler', compiler, '--flags=-O0 -g3 -P']);
    expect(await rows("SELECT total_bytes, removable_bytes FROM header_sizes WHERE path = 'a.h'")).toEqual([
      { total_bytes: 110 * LINE_BYTES, removable_bytes: 10 * LINE_BYTES },
    ]);
    const includers = async (header) =>
      (await page({ table: 'includers', of: { kind: 'header', header } })).rows
        .map((row) => `${row.includer}:${row.line}`)
        .sort();
    expect([await includers('shared.h'), await includers('b.h')]).toEqual([['a.h:3', 'b.h:3'], ['main.c:3']]);

    const names = async (query) =>
      (await page({ table: 'headers', ...query })).rows.map(({ header }) => header);
    const internal = expect.stringMatching(/bits\/types\.h$/);
    expect(await names({})).toEqual(expect.arrayContaining(['shared.h', '/usr/include/stdio.h']));
    expect(await names({})).not.toContainEqual(internal);
    expect(await names({ of: { kind: 'header', header: '/usr/include/stdio.h' } })).toContainEqual(internal);
  });

test('what would vanish with a header or an include is what can no longer be reached', () => {
  const someIncludes = fc.array(fc.array(fc.integer({ min: 1, max: 7 }), { maxLength: 4 }), {
    minLength: 8,
    maxLength: 8,
  });
  fc.assert(
    fc.property(someIncludes, (lists) => {
      const graph = { includes: [], bytes: new Map([['', 1]]) };
      const visit = (file) =>
        lists[Number(file)].forEach((number, line) => {
          const [header, isFirst] = [String(number), !graph.bytes.has(String(number))];
          graph.includes.push({ includer: file, line, header, isFirst });
          if (!isFirst) return;
          graph.bytes.set(header, 2 ** number);
          visit(header);
        });
      visit('');
      const reached = (isKept) => {
        const files = new Set(['']);
        for (const file of files)
          for (const one of graph.includes) if (one.includer === file && isKept(one)) files.add(one.header);
        return [...files].reduce((sum, file) => sum + graph.bytes.get(file), 0);
      };
      const [{ removable, lostWithout }, all] = [measureHeaders(graph), reached(() => true)];
      for (const include of graph.includes) {
        expect(removable.get(include.header)).toBe(all - reached(({ header }) => header !== include.header));
        expect(lostWithout(include)).toBe(all - reached((one) => one !== include));
      }
    }),
  );
});

const manifest = (name, version, rest = '') =>
  `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2021"\n${rest}`;
const types = Array.from({ length: 40 }, (_, at) => `[u8; ${at + 1}]`);

const IN_BOTH = `mod util { pub fn both() { std::hint::black_box(crate::Own::default()); } }
#[derive(Default)] struct Own;\n`;

const CONSTANTS = `const fn spin(mut n: u32) -> u32 { while n > 0 { n -= 1; } n }
pub static TABLE: u32 = spin(5000);
${types.map((type, at) => `pub struct Lent${at}<'a, T>(pub &'a T, pub ${type});`).join('')}
pub struct Held; impl Held {} impl Held { const LAST: u32 = spin(5001); }
pub fn last() -> u32 { Held::LAST }\n`;

const workspace = once(() =>
  recordBuild(
    makeProject({
      'Cargo.toml': manifest('app', '0.3.0', '[dependencies]\nslow = { path = "slow" }\n'),
      'src/lib.rs': `slow::wait!();\nfn size<T>() -> usize { std::mem::size_of::<T>() }
${CONSTANTS}${IN_BOTH}pub fn all() -> usize { util::both(); ${types.map((type) => `size::<${type}>()`).join(' + ')} }`,
      'slow/Cargo.toml': manifest('slow', '1.2.0', '[lib]\nproc-macro = true\n'),
      'slow/src/lib.rs': `${IN_BOTH}#[proc_macro] pub fn wait(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
  std::thread::sleep(std::time::Duration::from_millis(300)); util::both(); input }`,
    }),
    ['cargo', 'build', '--offline', '-q'],
  ),
);

testWith(['cargo'], 'a crate has its name, queries, items, generics and macros', async () => {
  const { session, rows, page } = await workspace();
  expect((await page({ table: 'files' })).rows.map(({ file, scope }) => `${file} ${scope}`).sort()).toEqual([
    'app 0.3.0 workspace',
    'slow 1.2.0 workspace',
  ]);
  expect(await rows("SELECT count FROM templates WHERE name = 'size'")).toEqual([{ count: 40 }]);
  const generics = (await page({ table: 'generics' })).rows;
  const cratesOf = (wanted) => generics.filter(({ name }) => name === wanted).map(({ crates }) => crates);
  expect(
    ['util::both', '<Own as std::default::Default>::default', 'std::hint::black_box'].map(cratesOf),
  ).toEqual([[1, 1], [1, 1], [2]]);
  expect(generics.find(({ name }) => name === 'size').file).toBe('app 0.3.0');
  expect(
    await rows(`SELECT function FROM pass_totals WHERE name LIKE 'eval_%'
      INTERSECT SELECT function FROM pass_totals WHERE name IN ('typeck', 'typeck_root') ORDER BY 1`),
  ).toEqual(expect.arrayContaining([{ function: 'app::TABLE' }, { function: 'app::{{impl}}[1]::LAST' }]));
  expect(
    await rows(
      "SELECT DISTINCT function FROM pass_totals JOIN units USING (unit) WHERE target = 'app' AND name IN ('coherent_trait', 'inferred_outlives_crate')",
    ),
  ).toEqual([{ function: null }]);
  const queries = await rows(
    "SELECT name FROM pass_totals WHERE function = 'app::all' AND name IN ('typeck', 'typeck_root', 'mir_borrowck')",
  );
  expect(queries).toHaveLength(2);
  expect((await page({ table: 'items' })).rows.map((row) => row.function)).toContain('app::all');
  const functions = (await page({ table: 'functions' })).rows.filter((row) => row.function === 'app::all');
  expect(functions).toEqual([expect.objectContaining({ backend_us: expect.any(Number) })]);
  const [macro] = await rows("FROM macros WHERE name = 'slow::wait!'");
  expect(macro.total_us).toBeGreaterThanOrEqual(300_000);
  const report = JSON.parse((await passlight(['report', session, '--format=json'])).stdout);
  expect(report.findings.map(({ kind }) => kind)).toContain('macro');
  expect(schemaErrors('report', report)).toBeNull();
});

testWith(['rustc'], "an imported self-profile agrees with rustc's own timers", async () => {
  const root = makeProject({
    'lib.rs': Array.from({ length: 300 }, (_, at) => `pub fn f${at}(n: u32) -> u32 { n * ${at} }\n`).join(''),
  });
  const flags = '-Zself-profile -Zself-profile-events=default,args -Ztime-passes -Ztime-passes-format=json';
  const printed = execFileSync(
    'sh',
    ['-c', `rustc --crate-type=lib --crate-name=many ${flags} lib.rs 2>&1`],
    {
      cwd: root,
      encoding: 'utf8',
      env: { ...process.env, RUSTC_BOOTSTRAP: '1' },
    },
  );
  const profile = join(
    root,
    readdirSync(root).find((name) => name.endsWith('.mm_profdata')),
  );
  // A trace that lacks the threads which wrote this profile's objects is refused.
  expect(() =>
    queryEvents(emptyTrace(new StringPool()), readSelfProfile(readFileSync(profile)), 0, true),
  ).toThrow(THREADS_LOST);
  const session = join(newFolder(), 'session');
  expect((await passlight(['import', profile, '-o', session])).status).toBe(0);
  const { rows } = describeSession(session);
  expect(await rows('SELECT file FROM units')).toEqual([{ file: 'many' }]);
  expect(await rows("SELECT sum(count) AS runs FROM pass_totals WHERE name = 'mir_borrowck'")).toEqual([
    { runs: 300 },
  ]);
  // The profile's event lies inside the printed one, which also reads the process's memory.
  const printedUs = JSON.parse(/\{"pass":"type_check_crate".*/.exec(printed)[0]).time * 1e6;
  const [{ us }] = await rows("SELECT sum(total_us) AS us FROM pass_totals WHERE name = 'type_check_crate'");
  expect(us / printedUs).toBeCloseTo(1, 0);

  const bytes = readFileSync(profile);
  expect(() => readSelfProfile(bytes.subarray(0, bytes.length - 9))).toThrow(/cut short/);
  writeFileSync(profile, bytes.subarray(0, 100));
  expect(await passlight(['import', profile])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cut short'),
  });
});

test("a generic function is not named through a derive's alias of its crate, and so is not taken for the user's", () => {
  expect(
    [
      "<toml::de::MapVisitor<'de> as conf::_::_serde::de::MapAccess<'de>>::next_key",
      "<_::<impl _::_serde::Deserialize<'de> for C>::deserialize::__Visitor as _::_serde::de::Visitor>::visit_map",
      'a_::_b::c',
    ].map(withoutAliases),
  ).toEqual([
    "<toml::de::MapVisitor<'de> as serde::de::MapAccess<'de>>::next_key",
    "<_::<impl serde::Deserialize<'de> for C>::deserialize::__Visitor as serde::de::Visitor>::visit_map",
    'a_::_b::c',
  ]);
});
