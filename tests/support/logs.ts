/** Small reports in each compiler's layout, with invented numbers. */

const logcat = (pid, tid, message) => `11-02 09:15:00.250  ${pid}  ${tid} I dex2oat64: ${message}`;

export const AREA = 'double shop.Shape.area(int, long[])';
export const INIT = 'void shop.Cart$Line.<init>()';

/** Two threads of one run, by thread and message. */
export const ART_MESSAGES = [
  [700, '/apex/bin/dex2oat64 --zip-fd=6 --zip-location=shop.apk --dump-stats'],
  [701, `TIMINGS ${AREA}`],
  [702, `TIMINGS ${INIT}`],
  [701, `${AREA} [Exclusive time] [Total time]`],
  [702, `${INIT} [Exclusive time] [Total time]`],
  [701, '  1.500ms builder'],
  [702, '  40us builder'],
  [701, '  0.200ms dead_code_elimination$initial'],
  [702, '  30us register'],
  [702, `${INIT}: end, 80us`],
  [701, '  0.300ms dead_code_elimination$after_gvn'],
  [701, `${AREA}: end, 2.250ms`],
  [701, `Used 9500000 bytes of arena memory for compiling ${AREA}`],
  [701, 'ArenaAllocator stats:'],
  [701, ' MEM: used: 7000000, allocated: 7340032, lost: 1000'],
  [702, 'Verification of void shop.Big.run() took 130.500ms (2000.00 bytecodes/s)'],
  [701, '===== Allocation by kind'],
  [701, 'Instruction     7000000'],
  [701, 'ArenaStack peak stats:'],
  [701, ' MEM: used: 2500000, allocated: 2621440, lost: 0'],
  [701, 'SsaLiveness     2500000'],
  [700, 'compiler [Exclusive time] [Total time]'],
  [700, '  0.100s dex2oat Setup'],
  [700, '  0.010s/0.710s dex2oat Compile'],
  [700, '    0.200s Verify Dex File'],
  [700, '    0.500s Compile Dex File Quick'],
  [700, 'compiler: end, 820.000ms'],
  [
    700,
    'dex2oat took 830.500ms (1.200s cpu) (threads: 2) arena alloc=9MB (9961472B) java alloc=2MB (2097200B)',
  ],
  [700, 'Attempted compilation of 3 methods: 66.67% (2) compiled.'],
  [700, 'OptStat#InlinedInvoke: 5000000000'],
  [700, 'OptStat#InlinedInvokeVirtualOrInterface: 4'],
  [700, 'OptStat#RemovedCheckedCast: 2'],
  [700, 'OptStat#RemovedInstanceOf: 3'],
  [700, 'OptStat#RemovedNullCheck: 50'],
  [700, 'OptStat#InstructionSimplifications: 10'],
  [700, 'OptStat#InstructionSimplificationsArch: 1'],
  [700, 'OptStat#IntrinsicRecognized: 6'],
  [700, 'OptStat#LoopInvariantMoved: 7'],
  [700, 'OptStat#SelectGenerated: 8'],
];

const text = (lines) => `${lines.join('\n')}\n`;

export const ART = text(ART_MESSAGES.map(([tid, message]) => logcat(700, tid, message)));

export const szstats = (name, [instructions, frame, spills, fills], more = []) =>
  text(
    [
      `Inst Count  |${instructions}`,
      `Frame Bytes |${frame}`,
      `Spills      |${spills}`,
      `Fills       |${fills}`,
      `Spills+Fills|${spills + fills}`,
      ...more,
    ].map((row) => `|${name}|${row}`),
  );

export const SUBZERO_TIMERS = `Total across all functions - Cumulative times:
     Seconds   Pct  EventCnt TimerPath
    0.900000 90.0%         2 szmain.translate
    1.000000 99.9%         0 szmain
    0.600000 60.0%         2 szmain.translate.regAlloc
    0.100000 10.0%         2 szmain.translate.regAlloc.liveness
    0.200000 20.0%         4 szmain.translate.liveness
Total across all functions - Flat times:
     Seconds   Pct CumPct  EventCnt TimerName
    0.500000 50.0%  50.0%         2 regAlloc
    0.300000 30.0%  80.0%         6 liveness
    0.100000 10.0%  90.0%         2 translate
    0.100000 10.0% 100.0%         1 szmain
Number of timer updates: 22
Per-function summary - Flat times:
     Seconds   Pct CumPct  EventCnt TimerName
    0.700000 77.8%  77.8%         3 _Z4sortPi
    0.200000 22.2% 100.0%         3 tail.part.0
Number of timer updates: 12
`;

export const SUBZERO =
  szstats(
    '_Z4sortPi(i=50:b=4)',
    [120, 64, 5, 9],
    ['Memory Usage     |7 MB', 'CPool Sizes |f32=1|i32=4', 'Cfg Memory       |2 MB'],
  ) +
  szstats(
    'tail.part.0(i=9:b=1)',
    [30, 8, 1, 0],
    ['Memory Usage     |9 MB', 'CPool Sizes |f32=1|i32=6', 'Cfg Memory       |1 MB'],
  ) +
  SUBZERO_TIMERS +
  szstats('_FINAL_', [150, 72, 6, 9], ['Memory Usage     |8 MB', 'CPool Sizes |f32=1|i32=6']);

const RULE = `===${'-'.repeat(73)}===`;

export const LLVM_STATS = text([
  ...[RULE, '        ... Statistics Collected ...', RULE, ''],
  ' 90 asm-printer - Number of machine instrs printed',
  '  2 frame-info  - Number of probed stacks fixed',
  '  4 gvn         - Number of loads deleted - at last',
  ' 11 instcombine - Number of insts combined',
  '  1 instcombine - Number of dead inst eliminated',
  ' 17 newgvn      - Maximum Number of iterations it took to converge GVN',
  '  6 sroa        - Maximum number of uses of a partition',
]);

export const LLVM_STATS_JSON = `{
\t"frame-info.NumProbedStacksDynamic": 1,
\t"frame-info.NumProbedStacksFixed": 3,
\t"newgvn.NumGVNMaxIterations": 9,
\t"sccp.NumInstRemoved": 2,
\t"sccp.NumInstRemoved": 5,
\t"time.pass.Proxy<A, B::C>Pass.wall": 1.0e-03,
\t"time.pass.greedy.wall": 2.0e-03,
\t"time.pass.greedy.wall": 5.0e-04
}
`;

const cell = (seconds) => `   ${seconds.toFixed(4)} ( 10.0%)`;

const llvmTable = (title, rows) =>
  text([
    ...[RULE, `      ${title}`, RULE, ''],
    '   --User+System--   ---Wall Time---  --- Name ---',
    ...[...Object.entries(rows), ['Total', Object.values(rows).reduce((sum, seconds) => sum + seconds)]].map(
      ([name, seconds]) => `${cell(seconds / 2)}${cell(seconds)}  ${name}`,
    ),
  ]);

/** In the order and with the overlaps of clang 14. */
export const LLVM_TIMERS =
  llvmTable('... Pass execution timing report ...', {
    ModuleInlinerWrapperPass: 0.03,
    InstCombinePass: 0.02,
    GVNPass: 0.01,
    LoopAnalysis: 0.004,
  }) +
  llvmTable('Miscellaneous Ungrouped Timers', {
    'Code Generation Time': 0.07,
    'LLVM IR Generation Time': 0.006,
  }) +
  llvmTable('Register Allocation', { Evict: 0.002 }) +
  llvmTable('... Pass execution timing report ...', {
    'Greedy Register Allocator': 0.012,
    'Machine Sink': 0.004,
    'Machine Sink #2': 0.002,
  }) +
  llvmTable('Clang front-end time report', { 'Clang front-end timer': 0.1 });

const remark = (kind, pass, name, symbol, args) =>
  text([
    `--- !${kind}`,
    `Pass:            ${pass}`,
    `Name:            ${name}`,
    'DebugLoc:        { File: a.cc, Line: 3, Column: 1 }',
    `Function:        ${symbol}`,
    'Args:',
    ...Object.entries(args).map(([key, value]) => `  - ${key}:  '${value}'`),
    '...',
  ]);

export const REMARKS =
  remark('Passed', 'inline', 'Inlined', '_Z1fi', { Callee: 'g' }) +
  remark('Missed', 'regalloc', 'SpillReloadCopies', '_Z1fi', {
    NumSpills: 3,
    NumFoldedSpills: 1,
    NumReloads: 2,
  }) +
  remark('Analysis', 'prologepilog', 'StackSize', '_Z1fi', { NumStackBytes: 48 }) +
  remark('Analysis', 'prologepilog', 'StackSize', 'g', { NumStackBytes: 8 });

/** One report in each of gcc's layouts: its parser takes 0.4 s of 0.7 s, and 2 MiB of 3 MiB. */
export const GCC_LAYOUTS = {
  7: `Execution times (seconds)
 phase parsing           :   0.30 (60%) usr   0.10 (99%) sys   0.40 (57%) wall    2048 kB (67%) ggc
 parser (global)         :   0.30 (60%) usr   0.10 (99%) sys   0.40 (57%) wall    2048 kB (67%) ggc
 |name lookup            :   0.10 (20%) usr   0.00 ( 0%) sys   0.10 (14%) wall     100 kB ( 3%) ggc
 TOTAL                 :   0.50             0.10             0.70               3072 kB
`,
  8: `Time variable                                   usr           sys          wall               GGC
 phase parsing                      :   0.30 ( 60%)   0.10 (100%)   0.40 ( 57%)    2048 kB ( 67%)
 parser (global)                    :   0.30 ( 60%)   0.10 (100%)   0.40 ( 57%)    2048 kB ( 67%)
 TOTAL                              :   0.50          0.10          0.70           3072 kB
`,
  12: `Time variable                                   usr           sys          wall           GGC
 phase parsing                      :   0.30 ( 60%)   0.10 (100%)   0.40 ( 57%)  2048k ( 67%)
 parser (global)                    :   0.30 ( 60%)   0.10 (100%)   0.40 ( 57%)  2048k ( 67%)
 \`- preprocessing                   :   0.10 ( 20%)   0.00 (  0%)   0.10 ( 14%)    72  (  0%)
 TOTAL                              :   0.50          0.10          0.70         3072k
`,
  15: `Time variable                                  wall           GGC
 phase parsing                      :   0.40 ( 57%)     2M ( 67%)
 parser (global)                    :   0.40 ( 57%)     2M ( 67%)
 callgraph ipa passes               :   0.20 ( 29%)    12k (  0%)
 TOTAL                              :   0.70            3M
`,
};

export const GCC_STATISTICS = `40 ccp "Statements folded" "mix" 3
44 fre "RPO block visited times == 13" "mix" 2
44 fre "RPO block visited times == 2" "mix" 40
44 fre "RPO iterations == 28" "mix" 1
44 fre "Eliminated" "mix" 4
120 fre "Eliminated" "mix" 1
44 fre "Eliminated" "pan" 2
`;

export const STACK_USAGE = `C:\\src\\a.cc:3:8:int ns::f(int, char)\t48\tstatic
C:\\src\\a.cc:9:1:D::~D()\t8\tdynamic,bounded
C:\\src\\a.cc:9:1:D::~D()\t16\tstatic
`;

const RUSTC_PASSES = [
  ['parse_crate', 0.01, 30, 32],
  ['expand_crate', 0.2, 32, 50],
  ['macro_expand_crate', 0.21, 32, 50],
  ['some_future_pass', 0.2, 50, 50],
  ['LLVM_passes', 0.5, 50, 120],
  ['run_linker', 0.1, 90, 90],
  ['link_binary', 0.12, 90, 90],
  ['link_crate', 0.12, 90, 90],
  ['link', 0.12, 90, 90],
  ['total', 0.9, 25, 80],
];

export const RUSTC = text(
  RUSTC_PASSES.map(
    ([name, seconds, from, to]) =>
      `time:   ${seconds.toFixed(3)}; rss:   ${from}MB ->   ${to}MB (  +${to - from}MB)\t${name}`,
  ),
);

export const RUSTC_JSON = text(
  RUSTC_PASSES.map(
    ([pass, time, from, to]) =>
      `time: ${JSON.stringify({ pass, time, rss_start: from * 1e6, rss_end: to * 1e6 })}`,
  ),
);

export const BUILD_EPOCH_MS = 1_790_000_000_000;

/** Rows are start, end, output and, for a later build, when that build began. */
export const ninjaLog = (rows, version = 7) =>
  text([
    `# ninja log v${version}`,
    ...rows.map(([start, end, output, laterMs = 0]) => {
      const mtime = `${BUILD_EPOCH_MS + laterMs + (version < 6 ? end : start)}000000`;
      return [start, end, mtime, output, `ab${start}c${end}`].join('\t');
    }),
  ]);

export const NINJA = ninjaLog([
  [0, 100, 'gen.h'],
  [0, 100, 'gen.inc'],
  [100, 400, 'CMakeFiles/app.dir/b two.c.o'],
  [100, 900, 'CMakeFiles/app.dir/src/a.c.o'],
  [900, 1000, 'libapp.so'],
]);

const span = (name, ts, dur, more = {}) => ({ ph: 'X', pid: 1, tid: 1, name, ts, dur, ...more });

export const clangTrace = (more = {}, lengthUs = 5000) =>
  JSON.stringify({
    traceEvents: [
      span('Source', 100, 500, { args: { detail: 'inc\\a.h' } }),
      span('Frontend', 0, 2000),
      span('GVNPass', 2100, 700, { args: { detail: 'f' } }),
      span('Optimizer', 2000, 1000),
      span('ExecuteCompiler', 0, lengthUs),
    ],
    ...more,
  });

const count = (cat, name, args, ts = 0) => ({ ph: 'C', pid: 1, ts, cat, name, args });

export const GENERIC_EVENTS = [
  { ph: 'M', pid: 1, name: 'process_name', args: { name: 'shapes.zz' } },
  span('shapes.zz', 1000, 1000, { cat: 'unit', tid: 9 }),
  span('Optimise', 1100, 600, {
    cat: 'group',
    args: { function: 'area(Shape)', symbol: 'zz_area', phase: 'optimizer' },
  }),
  span('Fold', 1100, 600, { cat: 'pass' }),
  { ph: 'B', pid: 1, tid: 2, ts: 1200, name: 'Emit', args: { function: 'main' } },
  { ph: 'E', pid: 1, tid: 2, ts: 1220 },
  count('sum', 'code.spills', { value: 3, symbol: 'zz_area' }),
  count('sum', 'code.spills', { value: 4, symbol: 'zz_area' }),
  count('max', 'zz.depth', { value: 7 }),
  count('max', 'zz.depth', { value: 5 }),
  count('iterations', 'Fold rounds', { value: 12, pass: 'Fold', symbol: 'zz_area' }),
  ...[10, 25, 40].map((nodes) => count(undefined, 'zz', { nodes })),
  count(undefined, 'memory', { rss_bytes: 9e6 }, 1500),
  count(undefined, 'memory', { rss_bytes: 4e6 }, 1200),
  { ph: 'M', pid: 2, name: 'process_name', args: { name: 'main.zz' } },
  span('Parse', 1500, 800, { cat: 'frontend', pid: 2 }),
  { ...count('max', 'zz.depth', { value: 6 }), pid: 2 },
];

export const GENERIC_TRACE = JSON.stringify({ traceEvents: GENERIC_EVENTS }, null, 1);

/** A sample of each format that is read on its own. */
export const REPORTS = {
  ART,
  SUBZERO,
  LLVM_STATS,
  LLVM_STATS_JSON,
  LLVM_TIMERS,
  REMARKS,
  ...Object.fromEntries(Object.entries(GCC_LAYOUTS).map(([version, report]) => [`GCC_${version}`, report])),
  GCC_STATISTICS,
  STACK_USAGE,
  RUSTC,
  RUSTC_JSON,
  CLANG_TRACE: clangTrace(),
  GENERIC_TRACE,
};
