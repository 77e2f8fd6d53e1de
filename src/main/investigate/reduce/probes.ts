import { UserError } from '../../../shared/errors';
import type { IterationMetric } from '../../../shared/iteration-metrics';
import { usesGreedyAllocator } from '../../toolchains/clang/code-counters';
import { CODE_REMARK_PASSES } from '../../toolchains/clang/remark-counters';
import { readsSpillsFromRtl } from '../../toolchains/gcc/counters';
import { timersOf } from '../../toolchains/gcc/pass-timers';
import type { Architecture } from '../../toolchains/machine/architecture';
import { architectureOf, type CompileSetup } from '../../toolchains/machine/target';
import { IN_GCC_DUMP, type Probe, SOURCE_PROBES, STATISTICS_PROBE } from '../reproducer/scripts';
import type { Target } from './target';

const IN_ASSEMBLY = [
  'index($0, symbol ":") == 1 || index($0, symbol ".cold:") == 1 { inside = 1 }',
  '/\\.cfi_endproc|^\\t\\.size/ { inside = 0 }',
];

const inRemarks = (remark: string, keys: string): Probe => ({
  flags: [
    '-fsave-optimization-record',
    `-foptimization-record-passes=${CODE_REMARK_PASSES.join('|')}`,
    '-foptimization-record-file=remarks.yaml',
  ],
  file: 'remarks.yaml',
  awk: [
    '{ gsub(/\\047/, "") }',
    '$1 == "Name:" { name = $2 }',
    `$1 == "Function:" { inside = $2 == symbol && name == "${remark}" }`,
    `inside && $2 ~ /^(${keys}):/ { most += $3 }`,
  ],
});

const INSTRUCTIONS: Probe = {
  flags: [],
  file: 'output.s',
  awk: [...IN_ASSEMBLY, 'inside && /^\\t[a-z]/ { most++ }'],
};

/** gcc marks each use of a spill slot with %sfp. These are the rules of toolchains/machine/x86-64.ts. */
const inSpillSlots = (isSpill: boolean): Probe => ({
  flags: ['-fverbose-asm'],
  file: 'output.s',
  awk: [
    ...IN_ASSEMBLY,
    '!inside || !/^\\t[a-z].*%sfp/ || $1 ~ /^lea/ { next }',
    '{ sub(/[ \\t]*#.*/, ""); writes = /\\)([{].*[}])?$/ && ($1 ~ /^(cmpxchg|fi?st|fnst)/ || $1 !~ /^(cmp|test|bt[wlq]?$|v?u?comis|push|call|jmp|i?div|i?mul|v?ldmxcsr|f)/) }',
    `${isSpill ? 'writes' : '!writes || $1 !~ /^([vk]?mov|set|pop|fi?st|fnst|v?p?extr|vcvt|vpmov|v?stmxcsr)/'} { most++ }`,
  ],
});

/** The rules of toolchains/gcc/pass-dumps.ts. */
const inReloadDump = (isSpill: boolean): Probe => ({
  flags: ['-fdump-rtl-reload=stdout'],
  awk: [
    IN_GCC_DUMP,
    '/^\\(|^ +\\([a-z]+_list/ { counts = 0 }',
    `/^\\(insn/ { counts = ${isSpill ? '' : '!'}/\\(set \\(mem/ }`,
    'inside && counts && /%sfp/ { most++; counts = 0 }',
  ],
});

/** The rules of `clangSpills` in toolchains/machine, for an allocator that writes no remark. */
const IN_COMMENTS: Record<Architecture['name'], (isSpill: boolean) => string[]> = {
  'x86-64': (isSpill) => [
    `inside && /^\\t[a-z].*-byte (Folded )?${isSpill ? 'Spill' : 'Reload'}/ { most++ }`,
  ],
  AArch64: (isSpill) => [
    '!inside || !/^\\t[a-z].*(-byte|Unknown-size) (Folded )?(Spill|Reload)/ { next }',
    '{ operands = $0; sub(/^\\t[^\\t]*\\t/, "", operands); sub(/[ \\t]*\\/\\/.*/, "", operands); count = split(substr(operands, 1, index(operands, "[") - 1), registers, /, */) }',
    '/^\\tst/ { for (i = 1; i <= count; i++) if (registers[i] ~ /^(x(19|2[0-9]|30)|d([89]|1[0-5]))$/ && !saved[registers[i]]++) saves[operands] }',
    `/^\\t${isSpill ? 'st' : 'ld'}/ && !(operands in saves) && operands !~ /\\]!$|\\], / { most += $1 ~ /^(ld|st)n?p/ ? 2 : 1 }`,
  ],
};

function spillProbe(setup: CompileSetup, isSpill: boolean): Probe {
  if (setup.compiler.family === 'gcc')
    return (readsSpillsFromRtl(setup) ? inReloadDump : inSpillSlots)(isSpill);
  const architecture = architectureOf(setup);
  if (usesGreedyAllocator(setup) || !architecture)
    return inRemarks(
      'SpillReloadCopies',
      isSpill ? 'NumSpills|NumFoldedSpills' : 'NumReloads|NumFoldedReloads',
    );
  const awk = [...IN_ASSEMBLY, ...IN_COMMENTS[architecture.name](isSpill)];
  return { flags: ['-fverbose-asm'], file: 'output.s', awk };
}

const GCC_FRAME: Probe = {
  flags: ['-fcallgraph-info=su'],
  file: 'output.ci',
  awk: [
    '/^node/ && (index($0, "title: \\"" symbol "\\"") || index($0, ":" symbol "\\" label")) && sub(/ bytes .*/, "") { sub(/.*n/, ""); most = $0 + 0 }',
  ],
};

const COUNTER_PROBES: Partial<Record<string, (setup: CompileSetup) => Probe>> = {
  'code.instructions': (setup) =>
    architectureOf(setup) ? INSTRUCTIONS : inRemarks('InstructionCount', 'NumInstructions'),
  'code.frame_bytes': ({ compiler }) =>
    compiler.family === 'gcc' ? GCC_FRAME : inRemarks('StackSize', 'NumStackBytes'),
  'code.spills': (setup) => spillProbe(setup, true),
  'code.fills': (setup) => spillProbe(setup, false),
};

/** An event is written as it ends, so a pass's events come before that of the function around them. */
const inTrace = (pass: string): Probe => ({
  flags: ['-ftime-trace', '-ftime-trace-granularity=0'],
  file: 'output.json',
  awk: [
    `BEGIN { RS = "}"; pass = ${JSON.stringify(pass)} }`,
    'index($0, "\\"name\\":\\"" pass "\\"") || index($0, "\\"detail\\":\\"" pass "\\"") { us = $0; sub(/.*"dur":/, "", us); pending += us }',
    'index($0, "\\"detail\\":\\"" symbol "\\"") || index($0, "\\"detail\\":\\"(" symbol ")\\"") { most += pending; pending = 0 }',
    '/"name":"(OptFunction|PassManager<[a-z:]*Function>|[A-Za-z]*ToFunctionPassAdaptor|DevirtSCCRepeatedPass)"/ { pending = 0 }',
  ],
});

/** A row has its timer's own time, and those that follow it the time of the timers inside. */
const inTimeReport = (pass: string): Probe => ({
  flags: ['-ftime-report', '-ftime-report-details'],
  awk: [
    `BEGIN { FS = " *: *"; timers = ${JSON.stringify(`^ (${timersOf(pass)})$`)} }`,
    '{ name = tolower($1); nested = sub(/^ `-/, "", name) }',
    '!nested { inside = name ~ timers }',
    'inside && (!nested || name !~ timers) { most += int($2 * 100 + 0.5) * 10000 }',
  ],
});

/** How a script reads the value from a stock compiler. */
export function probeFor(target: Target, setup: CompileSetup): Probe {
  const { family, label } = setup.compiler;
  const { kind, metric, pass } = target;
  if (metric === 'NumGVNMaxIterations') return STATISTICS_PROBE;
  if (family !== 'clang' && family !== 'gcc')
    throw new UserError(`With ${label}, only NewGVN's count can be reduced.`);
  if (kind === 'time') return (family === 'clang' ? inTrace : inTimeReport)(pass);
  if (kind === 'iterations') {
    const own = metric as Exclude<IterationMetric, 'NumGVNMaxIterations'>;
    return SOURCE_PROBES[own]({ ...target, metric: own });
  }
  const probe = COUNTER_PROBES[metric];
  if (probe) return probe(setup);
  throw new UserError(
    `A script cannot confirm ${metric}. These counters can be reduced: ${Object.keys(COUNTER_PROBES).join(', ')}.`,
  );
}
