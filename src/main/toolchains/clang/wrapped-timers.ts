import { statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { literalPattern } from '../../platform/linux/file-watch';
import { VERBOSE } from '../c-driver';
import { besideOutput } from '../compiler-files';
import { chosenTarget } from '../flag-effects';
import type { WrappedCompile, WrappedTimers } from '../toolchain';
import { hasSeveralTraces } from './process-traces';

const CLANGS_GRANULARITY_US = 500;

/** With these clang writes its command line into the object, or into a file of the build's. */
const WRITES_COMMAND =
  /^-([fg]record-(command-line|gcc-switches)$|record-command-line$|dwarf-debug-flags$|gcodeview$|MJ|gen-cdb-fragment-path)/;

export function wrapTimers(compile: WrappedCompile): WrappedTimers | string {
  const { compiler, flags, directory, output, scratchOutput, granularityUs } = compile;
  const to = besideOutput(scratchOutput, '.json');
  const beside = besideOutput(output, '.json');
  const valueOf = (start: string): string | undefined =>
    flags.findLast((flag) => flag.startsWith(start))?.slice(start.length);

  const ownPath = valueOf('-ftime-trace=');
  if (ownPath !== undefined || flags.includes('-ftime-trace')) {
    if (hasSeveralTraces(compiler, flags))
      return "clang runs this compile as several processes, and the build's own -ftime-trace keeps only one. Remove the flag for timers.";
    const named = ownPath === undefined ? beside : resolve(directory, ownPath);
    const from = statSync(named, { throwIfNoEntry: false })?.isDirectory()
      ? join(named, basename(beside))
      : named;
    const ownGranularityUs = Number(valueOf('-ftime-trace-granularity=') ?? CLANGS_GRANULARITY_US);
    return { ownTrace: { from, to }, granularityUs: ownGranularityUs };
  }

  if (flags.some((flag) => /^--?save-temps|^-fembed-bitcode(=all|=bitcode)?$/.test(flag)))
    return 'With -save-temps or -fembed-bitcode clang runs in several steps, which one trace cannot hold. Remove the flag for timers.';
  if (flags.includes('-v')) return VERBOSE;
  const isForWindows =
    /msvc/.test(chosenTarget(flags) ?? compiler.target) &&
    flags.some((flag) => /^-(g(?!0|no-)|Z[7i]$)/.test(flag));
  const writing = flags.find((flag) => WRITES_COMMAND.test(flag)) ?? (isForWindows && 'CodeView');
  if (writing)
    return `With ${writing.replace(/^-MJ.*/s, '-MJ')} clang writes down its command line, and Passlight's flags would be in it. Record the folder for timers.`;

  // The driver's own spelling is an unused argument where there is no object, as with -fsyntax-only.
  const forFrontEnd = (trace: string): string[] =>
    [trace, `-ftime-trace-granularity=${granularityUs}`].flatMap((flag) =>
      flags[0] === '-cc1' ? flag : ['-Xclang', flag],
    );
  if (Number.parseInt(compiler.version) >= 16)
    return { flags: forFrontEnd(`-ftime-trace=${to}`), tracePattern: literalPattern(to) };

  // An older one names its trace after its output, which may be a temporary file or none.
  const named = flags.filter((flag) => flag.includes('.json'));
  if (named.some((flag) => flag.includes(basename(beside))))
    return "This clang would give its trace the name of a .json file of the build's. Use clang 16 or later.";
  const tracePattern = `*${named.length > 0 ? literalPattern(basename(beside)) : '.json'}`;
  return { flags: forFrontEnd('-ftime-trace'), tracePattern };
}
