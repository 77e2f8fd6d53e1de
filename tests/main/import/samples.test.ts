import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { ArtLogReader } from '../../../src/main/formats/art-log';
import { GccTimeReportReader } from '../../../src/main/formats/gcc-time-report';
import { LlvmStatisticsJsonReader } from '../../../src/main/formats/llvm-stats-json';
import { LlvmTimeReportReader } from '../../../src/main/formats/llvm-time-report';
import { ignoreDamage, readReports } from '../../../src/main/formats/log-reader';
import { readNinjaLog } from '../../../src/main/formats/ninja-log';
import { rustcPassIn } from '../../../src/main/formats/rustc-time-passes';
import { SubzeroLogReader } from '../../../src/main/formats/subzero-log';
import { Lanes } from '../../../src/main/import/lanes';
import { stepsOf } from '../../../src/main/import/ninja-build';
import { read } from '../../support/imports';
import { SAMPLES, testWith } from '../../support/tools';
import { sum } from '../../support/traces';

const TRACE_FOLDERS = [
  'clang11-pid-45',
  'libreoffice-skiahelper-clang-11-dev',
  'self-win-clang-19.1',
  'self-win-clang-cl-9.0rc2',
  'verylong-symbol-name-38',
];
const textOf = (file) => readFileSync(join(SAMPLES, file), 'utf8');

const seconds = (us) => (us === null ? null : us / 1e6);
const named = (rows, wanted) => rows.find(({ name }) => name === wanted);
const ownCounters = ({ rows }, prefix) => rows('stats').filter(({ name }) => name.startsWith(prefix));
const statistic = ({ rows }, name) => ({
  value: named(rows('stats'), `llvm.${name}`).value,
  merge: named(rows('stats'), `llvm.${name}`).merge,
});
const valueOf = (unit, name) => statistic(unit, name).value;
const llvmCount = (unit) => ownCounters(unit, 'llvm.').length;
const total = (unit, name) =>
  unit.rows('stats').reduce((all, row) => all + (row.name === name ? row.value : 0), 0);
const functionCount = ({ rows }) => new Set(rows('stats').flatMap(({ symbol }) => symbol ?? [])).size;
const childCount = ({ rows }, name) =>
  rows('spans').filter(
    (_, at, spans) => spans.slice(0, at).findLast(({ depth }) => depth < spans[at].depth)?.name === name,
  ).length;

function ninjaOf(lines) {
  const log = readNinjaLog(lines, ignoreDamage);
  const lanes = new Lanes();
  const { steps } = stepsOf(log, 'log', lanes);
  const { output, wallUs } = steps.toSorted((a, b) => b.wallUs - a.wallUs)[0];
  const msOf = (wanted) => steps.find((step) => step.output === wanted).wallUs / 1000;
  return { ...log, steps, lanes, msOf, slowest: { output, ms: wallUs / 1000 } };
}

function gccOf({ unit, reports }) {
  const [report] = reports(GccTimeReportReader);
  return {
    ...report,
    totals: { total_wall_s: seconds(unit.wallUs), total_usr_s: seconds(report.total?.userUs ?? null) },
    setup: { 'phase setup ggc_bytes': named(report.phases, 'phase setup')?.heapBytes },
  };
}

const SUM = 'int com.example.Calc.sum(int[], int)';

/** The values of expected.json, in its order. They come from the unit's rows, or from the reader where no table has them. */
const OBSERVERS = {
  'art/host-build-timings.log': ({ units, unit }) => [
    units.length,
    {
      took_s: seconds(unit.wallUs),
      threads: unit.counters()['dex2oat.threads'],
      logger_total_s: seconds(unit.timers().dex2oat[1]),
      timing_rows: unit.rows('spans').length - 1,
    },
    {
      exclusive_s: seconds(unit.timers()['dex2oat Compile'][0]),
      total_s: seconds(unit.timers()['dex2oat Compile'][1]),
      children: childCount(unit, 'dex2oat Compile'),
    },
    unit.pathTo('InitOatMaps').slice(1),
  ],
  'art/stats-2017-boot-image.txt': ({ unit }) =>
    ['dex2oat.methods_attempted', 'dex2oat.methods_compiled', 'art.CompiledNativeStub'].map((name) =>
      total(unit, name),
    ),
  'art/stats-annotated.txt': ({ unit }) => [
    ownCounters(unit, 'art.').length,
    ...['GeneratedFinal', 'RemovedCFRE'].map((name) => total(unit, `art.ConstructorFence${name}`)),
  ],
  'art/logcat-brief-gc-timings.log': ({ units, reports }) => {
    const [{ name, totalUs, rows }] = reports(ArtLogReader)[0].timings;
    const marking = rows.find(({ label }) => label === 'MarkingPhase');
    return [
      name,
      totalUs / 1000,
      { exclusive_ms: marking.exclusiveUs / 1000, total_ms: marking.totalUs / 1000 },
      units.length > 0,
    ];
  },
  'art/logcat-editor-search-prefix.log': ({ unit }) => [
    ownCounters(unit, 'dex2oat.slow_compilation').length,
    ownCounters(unit, 'dex2oat.slow_verification').length,
    Math.max(...Object.values(unit.functions())) / 1000,
  ],
  'art/closing-lines-collected.log': ({ units }) => [
    units.map(({ wallUs }) => seconds(wallUs)),
    units.map(({ cpuUs }) => seconds(cpuUs)),
    units.map(({ counters }) => counters()['memory.arena_bytes'] ?? null),
  ],
  'art/memstats-excerpt.txt': ({ unit }) =>
    ['used', 'lost', 'SsaLiveness'].map((name) => total(unit, `dex2oat.arena.${name}`)),
  'constructed/art-pass-timings.log': ({ unit }) => [
    unit.rows('functions').length,
    unit.functions()[SUM] / 1000,
    unit.timers().inliner[1] / 1000,
  ],
  'constructed/art-memstats.log': ({ unit }) => [
    named(unit.rows('stats'), 'dex2oat.method_arena_bytes').function,
    total(unit, 'memory.arena_bytes'),
    total(unit, 'dex2oat.arena_stack.SsaLiveness'),
  ],
  'constructed/art-stats-android6.log': ({ unit }) =>
    ['dex2oat.methods_attempted', 'dex2oat.methods_compiled', 'art.InlinedInvoke'].map((name) =>
      total(unit, name),
    ),
  'constructed/subzero-szstats-running-total.txt': ({ unit }) => [
    functionCount(unit),
    total(unit, 'code.instructions'),
    total(unit, 'subzero.Memory Usage'),
  ],
  'subzero/szstats.txt': ({ unit }) => {
    const own = unit.counters('mix.part.0');
    return [
      functionCount(unit),
      total(unit, 'code.instructions'),
      {
        Spills: own['code.spills'],
        'Frame Bytes': own['code.frame_bytes'],
        i: own['subzero.IR Instructions'],
        b: own['subzero.IR Blocks'],
      },
      unit.counters()['subzero.Memory Usage'] ?? null,
    ];
  },
  'subzero/timing.txt': ({ unit, reports }) => [
    seconds(unit.timers().szmain[1]),
    seconds(unit.timers().linearScan[0]),
    reports(SubzeroLogReader)[0].dumps[0].updates,
  ],
  'subzero/timing-focus.txt': ({ unit }) => [
    unit.rows('functions')[0].function,
    seconds(unit.timers().linearScan[0]),
  ],
  'subzero/timing-2016-excerpt.txt': ({ unit }) => [
    seconds(unit.timers().szmain[1]),
    {
      self_s: seconds(unit.timers().linearScan[0]),
      count: named(unit.rows('pass_totals'), 'linearScan').count,
    },
  ],
  'subzero/timing-2014-excerpt.txt': ({ unit }) => [
    { s: seconds(unit.timers().linearScan[0]), count: named(unit.rows('pass_totals'), 'linearScan').count },
    seconds(unit.timers().emit[0]),
  ],
  'llvm-stats/llvm12-clang-O1.txt': ({ unit }) => [
    llvmCount(unit),
    statistic(unit, 'sroa.MaxUsesPerAllocaPartition'),
    statistic(unit, 'sroa.Number of instructions deleted'),
  ],
  'llvm-stats/opt-instcombine.txt': ({ unit }) => [
    llvmCount(unit),
    valueOf(unit, 'last-run-tracking.Number of LastRunTracking queries'),
  ],
  'llvm-stats/plugin-pass.txt': ({ unit }) => [
    llvmCount(unit),
    valueOf(unit, 'mba-add.The # of substituted instructions'),
  ],
  'llvm-stats/clang22-analyzer.txt': ({ unit }) => [
    valueOf(unit, 'CoreEngine.The # of steps executed.'),
    statistic(unit, 'AnalysisConsumer.MaxCFGSize'),
    statistic(unit, 'AnalysisConsumer.PercentReachableBlocks'),
  ],
  'llvm-stats-json/clang10-asserts.stats': ({ unit }) => [
    llvmCount(unit),
    valueOf(unit, 'assembler.ObjectBytes'),
    statistic(unit, 'cgscc-passmgr.MaxSCCIterations'),
  ],
  'llvm-stats-json/corpus-total-excerpt.json': ({ unit }) => [
    llvmCount(unit),
    valueOf(unit, 'basicaa.SearchTimes'),
    statistic(unit, 'count-visits.MaxVisited'),
  ],
  'llvm-stats-json/clang14-duplicate-keys.stats': ({ unit, reports }) => {
    const [{ pairs }] = reports(LlvmStatisticsJsonReader);
    const name = 'lazy-machine-block-freq';
    const occurrences = unit.rows('spans').filter((span) => span.name === name).length;
    return [pairs.length, new Map(pairs).size, { occurrences, sum_s: seconds(unit.timers()[name][0]) }];
  },
  'llvm-stats-json/clang22-timers-only.stats': ({ unit }) => [
    llvmCount(unit),
    seconds(unit.timers()['Front end'][1]),
    Object.keys(unit.timers()).find((name) => name.startsWith('InnerAnalysisManagerProxy')),
  ],
  'llvm-stats-json/clang19-release-empty.stats': ({ units, skips }) => [
    units.length,
    units.length,
    /this compiler[^(]+(?= \()/.exec(skips[0])[0],
  ],
  'llvm-time-passes/llvm13-instr-column.txt': ({ unit, reports }) => [
    reports(LlvmTimeReportReader).length,
    {
      wall_s: seconds(unit.timers()['Bitcode Writer'][0]),
      instructions: total(unit, 'llvm-timer.instructions.Bitcode Writer'),
    },
    total(unit, 'llvm-timer.instructions.Parse IR'),
  ],
  'llvm-time-passes/clang14-O2.txt': ({ unit, reports }) => {
    const [selfUs, totalUs] = unit.timers().ModuleInlinerWrapperPass;
    return [
      reports(LlvmTimeReportReader).length,
      seconds(unit.wallUs),
      { wall_s: seconds(totalUs), inclusive: selfUs === null },
    ];
  },
  'llvm-time-passes/clang22-O1.txt': ({ unit, reports }) => [
    reports(LlvmTimeReportReader).length,
    seconds(unit.timers()['Front end'][1]),
    seconds(unit.wallUs),
  ],
  'llvm-time-passes/opt19-mem-column.txt': ({ unit, reports }) => [
    reports(LlvmTimeReportReader).length,
    {
      wall_s: seconds(unit.timers().InstCombinePass[0]),
      mem_bytes: named(unit.rows('pass_memory'), 'InstCombinePass').bytes,
    },
  ],
  'gcc-time-report/gcc4-usr-only-no-phases.txt': ({ unit }) => {
    const { self_us, memory_bytes } = named(unit.rows('unit_passes'), 'parser');
    return [seconds(unit.cpuUs), unit.wallUs, { usr_s: seconds(self_us), ggc_bytes: memory_bytes }];
  },
  'gcc-time-report/labelled-glued-numbers.txt': (sample) => {
    const { phases } = gccOf(sample);
    const usr_s = seconds(named(phases, 'phase opt and generate').userUs);
    return [
      phases.length,
      { usr_s, wall_s: seconds(sample.unit.phases().optimizer_and_backend) },
      sample.damage.length > 0,
    ];
  },
  ...Object.fromEntries(
    ['gcc7', 'gcc15-wall-only', 'gcc12-cxx-details'].map((name) => [
      `gcc-time-report/${name}.txt`,
      (sample) => {
        const { totals, setup, overlapping } = gccOf(sample);
        const details = overlapping.filter((row) => row.name.startsWith('`-')).length;
        return [...Object.values({ ...totals, ...setup }), ...(details > 0 ? [details] : [])];
      },
    ]),
  ),
  'rustc-time-passes/old-indented.txt': ({ unit }) => [
    { s: seconds(unit.timers()['LLVM passes'][1]), children: childCount(unit, 'LLVM passes') },
    unit.pathTo('running linker').at(-2),
    unit.peakBytes,
  ],
  'rustc-time-passes/2020-no-rss.txt': ({ unit, lines }) => [
    lines.filter(rustcPassIn).length,
    seconds(unit.timers().item_bodies_checking[0]),
    unit.peakBytes,
  ],
  'rustc-time-passes/1.95-json.txt': ({ unit, lines }) => [
    unit.rows('unit_passes').length,
    seconds(unit.wallUs),
    rustcPassIn(lines[0]).endBytes,
  ],
  'ninja-log/v6-cmake.ninja_log': ({ lines }) => {
    const { steps, slowest } = ninjaOf(lines);
    const endUs = Math.max(...steps.map(({ place, wallUs }) => place.startUs + wallUs));
    return [steps.length, (endUs - steps[0].place.startUs) / 1000, slowest];
  },
  'ninja-log/v5-windows-recompacted.ninja_log': ({ lines }) => {
    const { steps, slowest, lanes } = ninjaOf(lines);
    return [steps.length, slowest, lanes.sharesClock];
  },
  'ninja-log/v5-unordered-clean.ninja_log': ({ lines }) => {
    const { steps, slowest, msOf } = ninjaOf(lines);
    return [steps.length, slowest, msOf('clean')];
  },
  'ninja-log/v7-two-builds.ninja_log': ({ lines }) => {
    const { builds, msOf } = ninjaOf(lines);
    return [
      builds.length,
      builds.map(({ length }) => length),
      builds.flat().flatMap(({ outputs }) => outputs).length,
      msOf('a.o'),
    ];
  },
};

/** A session holds whole microseconds, so a time in seconds agrees to six places. */
const nearly = (value) => {
  if (typeof value === 'number') return expect.closeTo(value, 6);
  if (value === null || typeof value !== 'object') return value;
  return Array.isArray(value)
    ? value.map(nearly)
    : Object.fromEntries(Object.entries(value).map(([key, one]) => [key, nearly(one)]));
};

const knownValues = () => JSON.parse(textOf('expected.json'));

testWith(['sample logs'], 'every sample has a test', () => {
  expect(Object.keys(OBSERVERS).sort()).toEqual(Object.keys(knownValues()).sort());
  expect(TRACE_FOLDERS).toEqual(readdirSync(join(SAMPLES, 'clang-time-trace')).sort());
});

for (const file of Object.keys(OBSERVERS)) {
  testWith(['sample logs'], `${file} gives its known values`, async () => {
    const lines = textOf(file).split('\n');
    const reports = (Reader) => readReports(new Reader(ignoreDamage), lines);
    const sample = { ...(await read(textOf(file))), lines, reports };
    expect(OBSERVERS[file](sample)).toEqual(nearly(Object.values(knownValues()[file].expect)));
  });
}

/** The lines under a heading of ClangBuildAnalyzer's report, each as its milliseconds and its name. */
function sectionOf(report, heading) {
  const section = report.split('**** ').find((part) => part.startsWith(heading)) ?? '';
  return [...section.matchAll(/^ *(\d+) ms: (.*?)(?: \((?:included )?\d+ times.*)?\r?$/gm)].map(
    ([, ms, name]) => [Number(ms), name],
  );
}

for (const folder of TRACE_FOLDERS) {
  testWith(['sample logs'], `the traces of ${folder} agree with ClangBuildAnalyzer`, async () => {
    const report = textOf(`clang-time-trace/${folder}/clang-build-analyzer.txt`);
    const units = new Map();
    for (const file of readdirSync(join(SAMPLES, 'clang-time-trace', folder)).filter((name) =>
      name.endsWith('.json'),
    ))
      units.set(file, (await read(textOf(`clang-time-trace/${folder}/${file}`))).unit);
    const all = (table) => [...units.values()].flatMap(({ rows }) => rows(table));
    const msOf = (rows, key) => Math.floor(sum(rows, key) / 1000);
    const phasesOf = (path, isFrontEnd) =>
      units
        .get(basename(path))
        .rows('unit_phases')
        .filter(({ phase }) => (phase === 'frontend') === isFrontEnd);

    const frontEnd = all('unit_phases').filter(({ phase }) => phase === 'frontend');
    expect(sum(frontEnd, 'dur_us') / 1e6).toBeCloseTo(Number(/frontend\): +([\d.]+) s/.exec(report)[1]), 1);
    for (const [ms, path] of sectionOf(report, 'Files that took longest to parse'))
      expect(msOf(phasesOf(path, true), 'dur_us')).toBe(ms);
    for (const [ms, path] of sectionOf(report, 'Files that took longest to codegen'))
      expect(msOf(phasesOf(path, false), 'dur_us')).toBe(ms);

    const [spans, templates] = [all('spans'), all('templates')];
    const spansOf = (wanted, kind) =>
      spans.filter(({ detail, category }) => category === kind && detail === wanted);
    for (const [ms, path] of sectionOf(report, 'Expensive headers'))
      expect(msOf(spansOf(path, 'include'), 'dur_us'), path).toBe(ms);
    for (const [ms, shortened] of sectionOf(report, 'Templates that took')) {
      const { name } = templates.find(
        (one) =>
          one.name.startsWith(shortened.replace(/\.\.\.$/, '')) &&
          msOf(spansOf(one.name, 'template'), 'dur_us') === ms,
      );
      // That tool counts a template that instantiates itself once for each level.
      const own = spansOf(name, 'template');
      const recurses = own.some((outer) =>
        own.some(
          (inner) => inner.start_us > outer.start_us && inner.start_us < outer.start_us + outer.dur_us,
        ),
      );
      if (!recurses)
        expect(
          msOf(
            templates.filter((one) => one.name === name),
            'total_us',
          ),
          name,
        ).toBe(ms);
    }
  });
}

test("a section of ClangBuildAnalyzer's report is read by its heading", () => {
  const report =
    '**** Files:\n  9 ms: a.json\n**** Expensive headers:\n12 ms: a (x86)/b.h (included 2 times, avg 6 ms), included via:\n';
  expect(sectionOf(report, 'Expensive headers')).toEqual([[12, 'a (x86)/b.h']]);
});
