import { isOutput, type Option } from './options';

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(`^(${patterns.map(({ source }) => source).join('|')})`);

/**
 * Options that write to a path of their own or to the working directory, or that would redirect or thin out a report
 * which Passlight reads. Files named after the object, such as those of `--coverage`, follow it into scratch.
 * No such list is complete, so a compile into scratch also runs under a guard.
 */
const SIDE_EFFECTS = anyOf(
  /-[cS]$|--$|-(P|CC?|dM)$/,
  /-M(M?D|P|G|V)$|-M[FTQJ]|-dependency-file$|--write-(user-)?dependencies$|-fdeps-/,
  /--?save-(temps|stats)|-dump(dir|base)|-aux-info|--?serialize-diagnostics/,
  /-fdump-|-fopt-info|-fcallgraph-info|-fprofile-note=|-fproc-stat-report|-fcrash-diagnostics-dir/,
  /-fsave-optimization-record|-foptimization-record-|-ftime-(trace|report)|-stats-file=/,
  /-fdiagnostics-(format=(json|sarif)|(add|set)-output|hotness-threshold)|-fmodule-output|-fmodules-cache-path/,
  /-flto-incremental/,
);

/** The tools to which a driver passes words: as a list with commas, or one at a time. */
const TOOLS = [
  { list: '-Wp', single: '-Xpreprocessor', writes: /^-M/, takesValue: /^-M(M?D|[FTQ])$/ },
  { list: '-Wa', single: '-Xassembler', writes: /^(-a[a-z]*=|--?MD\b)/, takesValue: /^--?MD$/ },
  {
    list: '-Wl',
    single: '-Xlinker',
    // A link that is run again must also take nothing from ThinLTO's cache.
    writes: anyOf(
      /--?(Map|dependency-file|out-implib|save-temps|lto-obj-path|opt-remarks|time-trace|reproduce)/,
      /--?(why-extract|print-archive-stats|thinlto-cache-(dir|policy))/,
      /--?plugin-opt=(cache-|save-temps|obj-path|opt-remarks)/,
    ),
    takesValue: anyOf(
      /--?(Map|dependency-file|out-implib|reproduce|thinlto-cache-policy|time-trace-granularity)$/,
      /--?opt-remarks-(filename|passes|format|hotness-threshold)$/,
    ),
  },
];

/** The options that decide what is compiled and how, without those that decide where anything is written. */
export function withoutOutputs(options: readonly Option[]): Option[] {
  const awaitingValue = new Set<(typeof TOOLS)[number]>();
  return options.flatMap((option) => {
    const [flag = '', value = ''] = option;
    const tool = TOOLS.find(({ list, single }) => flag === single || flag.startsWith(`${list},`));
    if (!tool) return isOutput(flag) || SIDE_EFFECTS.test(flag === '-Xclang' ? value : flag) ? [] : [option];

    const isKept = (word: string): boolean => {
      if (awaitingValue.delete(tool)) return false;
      if (tool.takesValue.test(word)) awaitingValue.add(tool);
      return !tool.writes.test(word);
    };
    if (flag === tool.single) return isKept(value) ? [option] : [];
    const kept = flag.split(',').slice(1).filter(isKept);
    return kept.length > 0 ? [[[tool.list, ...kept].join()]] : [];
  });
}
