import { readdir, realpath } from 'node:fs/promises';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { takesClOptions } from '../../shared/driver-mode';
import { UserError } from '../../shared/errors';
import type { Compiler } from '../../shared/manifest';
import { type CompilerFamily, EMBEDDED_COMPILER } from '../../shared/vocabulary';
import { findProgram } from '../platform/programs';
import { inGccMode } from './c-driver';
import { EMBEDDED_LLVM } from './embedded/version';
import { probe } from './probe';
import { TOOLCHAINS } from './registry';

const VERSION_MACROS = {
  clang: ['__clang_major__', '__clang_minor__', '__clang_patchlevel__'],
  gcc: ['__GNUC__', '__GNUC_MINOR__', '__GNUC_PATCHLEVEL__'],
};

/** Asks a program what it is, since `cc` and even `gcc` can be either compiler. */
export async function identifyCompiler(name: string): Promise<Compiler> {
  if (name === EMBEDDED_COMPILER) return EMBEDDED_LLVM;
  const found = await findProgram(name);
  if (found === null) {
    throw new UserError(`The compiler ${name} was not found. Choose another: passlight doctor lists them.`);
  }
  const path = resolve(found);
  const ask = async (...args: string[]): Promise<string> => (await probe(path, args))?.stdout ?? '';
  const [macros, target] = await Promise.all([
    ask(...inGccMode(path), '-E', '-dM', '-x', 'c', '-'),
    ask(takesClOptions(path) ? '-print-target-triple' : '-dumpmachine'),
  ]);

  // clang defines gcc's macros too, so it is tried first.
  for (const family of ['clang', 'gcc'] as const) {
    const parts = VERSION_MACROS[family].map(
      (macro) => new RegExp(`^#define ${macro} (\\d+)`, 'm').exec(macros)?.[1],
    );
    if (parts[0] === undefined) continue;
    const version = parts.join('.');
    return supported(family, version, target.trim(), path);
  }
  throw new UserError(`${path} is neither clang nor gcc, so Passlight cannot record it.`);
}

function supported(family: CompilerFamily, version: string, target: string, path: string): Compiler {
  const oldest = TOOLCHAINS[family].oldestVersion;
  if (version.localeCompare(oldest, 'en', { numeric: true }) < 0)
    throw new UserError(`${path} is ${family} ${version}. Passlight needs ${family} ${oldest} or later.`);
  return { family, label: `${family} ${version}`, version, target, path };
}

export async function identifyRustc(name: string): Promise<Compiler> {
  const path = resolve((await findProgram(name)) ?? name);
  const facts = (await probe(path, ['-vV']))?.stdout ?? '';
  const [, version] = /^release: (\S+)/m.exec(facts) ?? [];
  if (version === undefined) throw new UserError(`${path} does not answer as rustc does.`);
  return supported('rustc', version, /^host: (\S+)/m.exec(facts)?.[1] ?? '', path);
}

/** The usable compilers on the PATH, best first, then the embedded one. */
export async function discoverCompilers(): Promise<Compiler[]> {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const listings = await Promise.all(folders.map((folder) => readdir(folder).catch(() => [])));
  const names = new Set(listings.flat().filter((name) => /^(clang|gcc|cc)(-\d+)?$/.test(name)));
  const ordered = [...names].sort((a, b) => Number(a === 'cc') - Number(b === 'cc') || a.length - b.length);
  const identified = await Promise.all(ordered.map((name) => identifyCompiler(name).catch(() => null)));

  const distinct = new Map<string, Compiler>();
  for (const compiler of identified) {
    if (!compiler) continue;
    const key = `${await realpath(compiler.path)} ${compiler.label}`;
    if (!distinct.has(key)) distinct.set(key, compiler);
  }
  // clang leads because it gives a timeline. Within a family, the system's default comes before the newest.
  const rank = ({ family, path }: Compiler): number =>
    (family === 'clang' ? 0 : 2) + Number(/-\d+$/.test(path));
  const byRank = (a: Compiler, b: Compiler): number =>
    rank(a) - rank(b) || b.version.localeCompare(a.version, 'en', { numeric: true });
  return [...[...distinct.values()].sort(byRank), EMBEDDED_LLVM];
}

const DRIVER_PAIRS = [
  ['clang', 'clang++'],
  ['gcc', 'g++'],
  ['cc', 'c++'],
] as const;

async function twinOf(path: string, side: 0 | 1): Promise<string | null> {
  const [, prefix = '', stem, suffix = ''] =
    /^(.*-)?(clang\+\+|clang|g\+\+|gcc|c\+\+|cc)(-[\d.]+)?$/.exec(basename(path)) ?? [];
  const pair = DRIVER_PAIRS.find((names) => names.some((name) => name === stem));
  return pair ? findProgram(join(dirname(path), prefix + pair[side] + suffix)) : null;
}

/** The compiler's C or C++ driver. Where its twin is missing, either one compiles both languages, but only that of C++ links it. */
export async function driverFor({ family, path }: Compiler, language: 'c' | 'c++'): Promise<string> {
  const side = language === 'c' ? 0 : 1;
  if (family === 'embedded') return DRIVER_PAIRS[0][side];
  const twin = await twinOf(path, side);
  // A link under another name may choose a target or a mode by that name.
  if (twin || !/^(clang|gcc|cc)(-[\d.]+)?$/.test(basename(path))) return twin ?? path;
  return (await twinOf(await realpath(path).catch(() => path), side)) ?? path;
}
