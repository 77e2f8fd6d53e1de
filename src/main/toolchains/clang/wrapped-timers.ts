import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Note } from '../../../shared/manifest';
import { besideOutput } from '../compiler-files';
import type { WrappedCompile, WrappedTimers } from '../toolchain';

const CLANGS_GRANULARITY_US = 500;

const COMMAND_IN_OBJECT: Note = {
  topic: 'project',
  text: "The build has clang record its command line in the object, which therefore lists Passlight's trace flags and differs from a plain build's.",
};

export function wrapTimers(compile: WrappedCompile): WrappedTimers | string {
  const { compiler, flags, directory, output, scratchOutput, granularityUs } = compile;
  const to = besideOutput(scratchOutput, '.json');
  const beside = besideOutput(output, '.json');
  const valueOf = (start: string): string | undefined =>
    flags.findLast((flag) => flag.startsWith(start))?.slice(start.length);

  const ownPath = valueOf('-ftime-trace=');
  if (ownPath !== undefined || flags.includes('-ftime-trace')) {
    const named = ownPath === undefined ? beside : resolve(directory, ownPath);
    const from = statSync(named, { throwIfNoEntry: false })?.isDirectory()
      ? join(named, basename(beside))
      : named;
    const ownGranularityUs = Number(valueOf('-ftime-trace-granularity=') ?? CLANGS_GRANULARITY_US);
    return { flags: [], trace: { from, to, isBuildsOwn: true }, granularityUs: ownGranularityUs };
  }

  if (flags.some((flag) => /^--?save-temps|^-fembed-bitcode(=all|=bitcode)?$/.test(flag)))
    return 'With -save-temps or -fembed-bitcode clang runs in several steps, which one trace cannot hold. Remove the flag for timers.';
  const granularity = `-ftime-trace-granularity=${granularityUs}`;
  const notes = flags.some((flag) => /^-[fg]record-(command-line|gcc-switches)$/.test(flag))
    ? [COMMAND_IN_OBJECT]
    : [];
  if (Number.parseInt(compiler.version) >= 16) return { flags: [`-ftime-trace=${to}`, granularity], notes };
  if (existsSync(beside))
    return "This clang writes its trace beside the object, where a .json file of the build's would be lost. Use clang 16 or later.";
  return { flags: ['-ftime-trace', granularity], trace: { from: beside, to }, notes };
}
