import { join, quote } from 'shlex';
import { keysOf, NUM, type RowOf, STR } from '../../../shared/columns';
import { ITERATION_METRICS, type IterationMetric } from '../../../shared/iteration-metrics';

export const HOTSPOT = {
  symbol: STR,
  function: STR,
  pass: STR,
  metric: keysOf(ITERATION_METRICS),
  count: NUM,
};
export type Hotspot = RowOf<typeof HOTSPOT>;

/** Flags that make the compiler print the count, and an awk program that leaves it in `most`. */
export interface Probe {
  flags: string[];
  awk: string[];
  /** What awk reads, if not what the compiler prints. */
  file?: string;
}

const KEEP_MOST = 'if (count > most) most = count';

export const IN_GCC_DUMP =
  '/^;; Function / { inside = index($0, "(" symbol ",") || index($0, "(*" symbol ",") }';

const inGccDump = (dump: string, pattern: string, count: string): Probe => ({
  flags: [`-fdump-${dump}=stdout`],
  awk: [IN_GCC_DUMP, `inside && /${pattern}/ { gsub(/[#()]/, " "); count = ${count}; ${KEEP_MOST} }`],
});

const inHistogram = ({ pass, metric }: Hotspot, divisor = 1): Probe =>
  inGccDump(`tree-${pass}-stats`, `^${metric} == `, `$(NF - 1) / ${divisor}`);

/** NewGVN has its own probes, since its input is IR. */
export const SOURCE_PROBES: Record<
  Exclude<IterationMetric, 'NumGVNMaxIterations'>,
  (hotspot: Hotspot) => Probe
> = {
  'RPO block visited times': (hotspot) => inHistogram(hotspot),
  'RPO iterations': (hotspot) => inHistogram(hotspot, 10),
  'compute_antic iterations': (hotspot) => inHistogram(hotspot),
  'insert iterations': (hotspot) => inHistogram(hotspot),
  'dataflow visits per block': () =>
    inGccDump('rtl-ira-slim', '^df_worklist_dataflow_doublequeue', '$NF + 0'),
  'LRA rounds': () => inGccDump('rtl-reload-slim', '^\\*+ Local #', '$3 + 0'),
  'inliner pipeline runs': () => ({
    flags: ['-Xclang', '-fdebug-pass-manager'],
    awk: [
      '/Running pass: DevirtSCCRepeatedPass/ { count = 0 }',
      '/Running pass: InlinerPass/ { counted = 0 }',
      `/Running pass: / && !counted && index($0 " ", " on " symbol " ") { counted = 1; count++; ${KEEP_MOST} }`,
    ],
  }),
};

export const REPLAY_PROBE: Probe = { flags: ['--newgvn-rounds'], awk: ['$2 == symbol { most = $1 }'] };

/** For an LLVM with statistics, whose hotspot is the function that sets its file's maximum. */
export const STATISTICS_PROBE: Probe = {
  flags: ['-mllvm', '-stats'],
  awk: ['/ newgvn +- Maximum Number of iterations/ { most = $1 }'],
};

/** A script that runs the command and prints the value alone. The first argument, if any, replaces the compiler. It fails below `least`. */
export function runScript(
  program: readonly string[],
  args: readonly string[],
  probe: Probe,
  { symbol }: { symbol: string },
  least?: number,
): string {
  return `#!/bin/sh
# Prints the value that README.txt describes. Give another compiler as the argument to try that one.
set -e
cd "$(dirname "$0")"
[ $# -gt 0 ] || set -- ${join([...program])}
"$@" ${join([...probe.flags, ...args])} >compiler.log 2>&1 || { tail -n 20 compiler.log >&2; exit 1; }
awk -v symbol=${quote(symbol)} '
${[...probe.awk, `END { print most + 0${least === undefined ? '' : `; exit most < ${least}`} }`].map((line) => `  ${line}`).join('\n')}
' ${probe.file ?? 'compiler.log'}
`;
}
