import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { UnitKind } from '../../../shared/vocabulary';
import type { Variant } from '../../compile/variant';
import type { Answer, Call } from '../../platform/linux/interception';
import { findProgram } from '../../platform/programs';
import { targetOf } from '../../project/build-systems';
import type { UnitNaming } from '../../project/cargo-package';
import { auxiliaryNameOf, type CompileCommand } from '../../project/compile-command';
import { type DriverCall, isProbe, parseDriverCall } from '../../project/driver-call';
import { expandResponseFiles, groupOptions, outputOf } from '../../project/options';
import { parseRustcCall } from '../../project/rustc-call';
import { driverFor } from '../../toolchains/discovery';
import { isDriver } from '../../toolchains/drivers';
import { usesLto } from '../../toolchains/flag-effects';
import { RUSTC_ENV } from '../../toolchains/rustc/rustc';
import { ownEnvironment } from './call-environment';
import type { ChangedOutputs } from './changed-outputs';
import { DRIVER_VARIABLE } from './scopes';

const LINKER = /(^|-)(ld(\.\w+)?|lld|mold|gold)(-[\d.]+)?$/;

/** Beyond another root, or for another user, Passlight's library is out of reach. Valgrind would find fault with it. */
const LEAVES_REACH = /^(s?chroot|proot|bwrap|su|runuser|setpriv|valgrind(\.bin)?)$/;

/** A call that is to be a unit. */
export interface UnitCall {
  kind: UnitKind;
  /** How to run it again. Its driver is null for a linker that the build called itself. */
  command: CompileCommand;
  target: string | null;
  naming?: UnitNaming;
  /** As the session shows the call, before Passlight's flags. */
  words: string[];
  /** The arguments of the process that is measured, which may be a child of the driver. */
  flags: string[];
  /** The path after which that process names its side files. */
  output: string;
  /** Where rustc lists the variables that the crate read, if the build asks for that. */
  dependencyFile?: string;
  /** True for a linker that is known to take `--time-trace`. */
  takesTraceFlags?: boolean;
  /** True where the process is a driver's child, such as cc1. */
  isFrontEnd?: boolean;
  /** True for a compile whose object goes straight into a link, and is not kept. */
  isInLink?: boolean;
  /** What the user's choice of compiler and flags changes. */
  answer: Answer;
}

/** Lets a call run. `isCompilers` is true for one that only leads to units, or that asks a compiler something. */
type Passing = Answer & { isCompilers?: boolean; compilesInPipe?: boolean };

const OTHER_PROGRAM: Passing = { interceptsChildren: true };

/** What only preprocesses stays in sight, so that its step knows which headers it read. A probe is spared that cost. */
const passing = ({ words, directory }: Call): Passing =>
  words.some((word) => /^-(E|MM?)$/.test(word)) && !isProbe(directory, ...words)
    ? OTHER_PROGRAM
    : { compilesInPipe: words.includes('-') && words.some((word) => /^-[cS]$/.test(word)) };

/**
 * Tells what each call of a build is. A driver that compiles one file is a unit itself. One that links, or compiles
 * several, runs as it is, and its children are the units, so that each has its own time and memory.
 */
export class CallSorter {
  private readonly parents: (DriverCall & { words: string[] })[] = [];
  private hasLtoObjects = false;

  constructor(
    private readonly variant: Variant,
    private readonly changedOutputs: ChangedOutputs,
  ) {}

  /** Gives a unit, or else the answer that lets the call pass. */
  async sort(call: Call): Promise<UnitCall | Passing> {
    const name = basename(call.realPath);
    const parent = this.parents[Number.parseInt(call.env[DRIVER_VARIABLE] ?? '')];
    if (LEAVES_REACH.test(name)) return {};
    if (name === 'sccache')
      return { skipsLauncher: await namesProgram(call), interceptsChildren: true, isCompilers: true };
    if (name === 'rustc') return { isCompilers: true, ...sortRustc(call) };
    if (name === 'rustup' && basename(call.words[0] ?? '') === 'rustc')
      return { ...OTHER_PROGRAM, isCompilers: true };
    if (LINKER.test(name)) return sortLinker(call, parent);
    if (/^cc1/.test(name) || call.words[1] === '-cc1')
      return parent ? sortFrontEnd(call, parent) : passing(call);
    // A linker may have any name. gcc's collect2 only starts one.
    if (parent?.link && name !== 'collect2' && argumentsOf(call).output === parent.link.output)
      return sortLinker(call, parent);
    if (!(await isDriver(call.realPath))) return OTHER_PROGRAM;
    // gcc runs itself again to link with LTO, and that is part of the link.
    return parent ? {} : this.sortDriver(call);
  }

  private async sortDriver(call: Call): Promise<UnitCall | Passing> {
    const { replacement, options } = this.variant;
    const called = resolve(call.directory, call.path);
    const args = call.words.slice(1);
    const asBuilt = parseDriverCall(called, args, call.directory);
    if (!asBuilt) return passing(call);

    const language = basename(call.words[0] ?? '').includes('++') ? 'c++' : 'c';
    const program = replacement ? await driverFor(replacement, language) : called;
    // A link needs flags such as -flto or -fsanitize too. Assembly needs none.
    const flags = asBuilt.compiles.length > 0 || asBuilt.link ? options.flat() : [];
    const parsed = parseDriverCall(program, [...args, ...flags], call.directory);
    if (!parsed) return {};
    const answer = { flags, ...(replacement && { program }) };
    const words = [program, ...args, ...flags];
    const sources = [...parsed.compiles, ...parsed.others];
    for (const command of [...sources, parsed.link])
      if (command) Object.assign(command, ownEnvironment(call.env));
    if (replacement || flags.length > 0)
      for (const { output } of parsed.link ? [parsed.link] : sources)
        this.changedOutputs.add(output, call.env);

    const [only] = sources;
    this.hasLtoObjects ||= parsed.compiles.some((command) => usesLto(command.options.flat()));
    // gcc generates the code of such objects in any link, with the flag or without.
    if (this.hasLtoObjects && !only) parsed.link?.options.unshift(['-flto']);

    if (!only || sources.length > 1 || parsed.link) {
      const env = { [DRIVER_VARIABLE]: String(this.parents.push({ ...parsed, words }) - 1) };
      // It is watched as any other command is, since it may link by itself, or with a program that runs unseen.
      return { ...answer, env, interceptsChildren: true };
    }
    const output = resolve(call.directory, outputOf(parsed.options) ?? only.output);
    const kind = parsed.compiles.length > 0 ? 'compile' : 'other';
    const command = { ...only, output };
    return { kind, command, target: targetOf(output), words, flags: parsed.options.flat(), output, answer };
  }
}

/** sccache is also called to start, stop and ask its server. */
const namesProgram = async ({ words: [, first = '-'], directory }: Call): Promise<boolean> =>
  !first.startsWith('-') &&
  (first.includes('/') ? existsSync(resolve(directory, first)) : (await findProgram(first)) !== null);

function sortRustc(call: Call): UnitCall | Answer {
  // rustup's stand-in goes on to run the real one.
  if (
    existsSync(join(dirname(call.realPath), 'rustup')) &&
    !existsSync(join(dirname(call.realPath), '../lib/rustlib'))
  )
    return { interceptsChildren: true };
  const parsed = parseRustcCall(call.realPath, call.words.slice(1), call.directory, call.env);
  if (!parsed || isProbe(call.directory, parsed.command.source, parsed.command.output)) return {};
  const { env, unset } = ownEnvironment(call.env);
  const command = { ...parsed.command, env: { ...env, ...RUSTC_ENV }, unset };
  const words = [call.realPath, ...call.words.slice(1)];
  return {
    kind: 'compile',
    command,
    target: parsed.crate,
    naming: parsed.naming,
    words,
    flags: parsed.words,
    output: command.output,
    dependencyFile: parsed.dependencyFile,
    answer: {},
  };
}

function argumentsOf({ words, directory }: Call): { flags: string[]; output: string | undefined } {
  const flags = expandResponseFiles(words.slice(1), directory);
  const named = flags.includes('-o') ? flags[flags.lastIndexOf('-o') + 1] : outputOf(groupOptions(flags));
  return { flags, output: named && resolve(directory, named) };
}

function sortFrontEnd(call: Call, parent: DriverCall & { words: string[] }): UnitCall | Answer {
  const { flags, output = '' } = argumentsOf(call);
  const command = parent.compiles.find(({ source }) =>
    flags.some((flag) => resolve(call.directory, flag) === source),
  );
  if (!command || flags.includes('-E')) return {};
  const built = parent.link?.output;
  const auxiliaryName = auxiliaryNameOf(groupOptions(flags), command.source);
  return {
    kind: 'compile',
    command: { ...command, output: built ?? command.output, auxiliaryName },
    target: built ? basename(built) : null,
    words: parent.words,
    flags,
    output,
    isFrontEnd: true,
    isInLink: built !== undefined,
    answer: {},
  };
}

/** lld is five linkers, chosen by the name that it is called by. Its ELF and Mach-O ones take the flags in every version. */
function takesTraceFlags({ realPath, words: [name = ''] }: Call, flags: readonly string[]): boolean {
  if (!/lld/.test(basename(realPath))) return false;
  const flavour = flags[0] === '-flavor' ? (flags[1] ?? '') : basename(name);
  const isForWindows = flags.some((flag, at) => flags[at - 1] === '-m' && /pep?$/.test(flag));
  return (
    /^(gnu|darwin)$|(^|-)ld(64)?(\.lld)?(-[\d.]+)?$/.test(flavour) && !/wasm/.test(flavour) && !isForWindows
  );
}

function sortLinker(call: Call, parent: (DriverCall & { words: string[] }) | undefined): UnitCall | Answer {
  const { directory, words } = call;
  const { flags, output: named } = argumentsOf(call);
  const forWindows = flags.findLast((flag) => /^[-/]out:/i.test(flag))?.slice('-out:'.length);
  const output = forWindows ? resolve(directory, forWindows) : named;
  if (!output || isProbe(directory, output) || (parent && !parent.link)) return {};
  const command = parent?.link ?? { source: output, directory, driver: null, env: {}, options: [], output };
  return {
    kind: 'link',
    command,
    target: basename(output),
    words: parent?.words ?? words,
    flags,
    output,
    takesTraceFlags: takesTraceFlags(call, flags),
    answer: {},
  };
}
