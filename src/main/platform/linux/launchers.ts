import { createHash } from 'node:crypto';
import { existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import { constants } from 'node:os';
import { join } from 'node:path';
import { describeExit, type Execution } from '../execution';
import { resourcePath } from '../installation';
import { memoise } from '../memoise';
import { type ProgramOptions, runProgram } from '../programs';
import { cachedFolder } from '../user-folders';

const PROGRAMS = ['measure', 'start', 'wrap'] as const;
const LIBRARY_FLAGS = {
  intercept: [],
  'watch-files': ['-nostdlib', '-fno-stack-protector', '-Wl,--no-as-needed', '-l:libdl.so.2'],
};
type Library = keyof typeof LIBRARY_FLAGS;
const LOADED_BY: Record<Library, string> = { intercept: 'LD_AUDIT', 'watch-files': 'LD_PRELOAD' };

/** What x86's loaders put in place of `$PLATFORM` in a library's path. */
const PLATFORMS = { own: ['x86_64', 'haswell', 'xeon_phi'], foreign: ['i586', 'i686'] };
const BY_PLATFORM = 'by-platform';

/** The programs' paths, and the libraries' as the loader takes them. Without glibc there are no libraries. */
export type Launchers = Record<(typeof PROGRAMS)[number], string> & Partial<Record<Library, string>>;

/** The C code in resources/launcher does what Node cannot, and is built on first use. Null if no compiler can. */
export async function findLaunchers(hostCompilers: readonly string[]): Promise<Launchers | null> {
  if (process.platform !== 'linux') return null;
  const hash = createHash('sha256');
  for (const file of readdirSync(resourcePath('launcher')))
    hash.update(readFileSync(resourcePath('launcher', file)));
  for (const compiler of hostCompilers) {
    // What a poorer compiler built must not stand in for a better one that is installed later.
    const cacheName = `launchers-${process.arch}-${hash.copy().update(compiler).digest('hex').slice(0, 12)}`;
    const folder = await cachedFolder(cacheName, (draft) => build(compiler, draft)).catch(() => null);
    if (folder !== null) return launchersIn(folder);
  }
  return null;
}

async function build(compiler: string, folder: string): Promise<void> {
  // A C++ driver would link its own library, which the loader cannot take out of a program again.
  const compile = (source: string, output: string, ...flags: string[]): Promise<void> =>
    expectQuietSuccess([
      ...[compiler, '-O2', '-w', '-Wl,--as-needed', '-x', 'c', resourcePath('launcher', `${source}.c`)],
      ...[...flags, '-o', join(folder, output)],
    ]);
  const library = (source: string, ...flags: string[]): Promise<void> =>
    compile(source, `${source}.so`, '-shared', '-fPIC', ...flags).catch(() => undefined);
  await Promise.all([
    ...Object.entries(LIBRARY_FLAGS).map(([name, flags]) => library(name, ...flags)),
    library('foreign', '-m32', '-nostdlib'),
  ]);
  await Promise.all(PROGRAMS.map((name) => compile(name, name)));
  // A cross compiler builds them too, but they do not run here.
  await expectQuietSuccess([join(folder, 'start')]);
  // A library that cannot be loaded would stop every program of a build. To list a program's libraries, the loader also drops it again.
  for (const [name, variable] of Object.entries(LOADED_BY))
    for (const mode of [{}, { LD_TRACE_LOADED_OBJECTS: '1' }] as Record<string, string>[])
      await expectQuietSuccess([join(folder, 'start')], {
        cwd: folder,
        env: { [variable]: `./${name}.so`, ...mode },
      }).catch(() => rm(join(folder, `${name}.so`), { force: true }));
  await linkByPlatform(folder).catch(() => rm(join(folder, BY_PLATFORM), { recursive: true, force: true }));
}

/** A 32-bit program's loader prints an error for a 64-bit library, so each platform gets one that it can load. */
async function linkByPlatform(folder: string): Promise<void> {
  if (process.arch !== 'x64' || !existsSync(join(folder, 'foreign.so'))) return;
  for (const platform of [...PLATFORMS.own, ...PLATFORMS.foreign]) {
    await mkdir(join(folder, BY_PLATFORM, platform), { recursive: true });
    for (const name of Object.keys(LIBRARY_FLAGS)) {
      const target = `../../${PLATFORMS.own.includes(platform) ? name : 'foreign'}.so`;
      await symlink(target, join(folder, BY_PLATFORM, platform, `${name}.so`));
    }
  }
  const env = { LD_AUDIT: `./${BY_PLATFORM}/$PLATFORM/intercept.so` };
  await expectQuietSuccess([join(folder, 'start')], { cwd: folder, env });
}

const launchersIn = memoise((folder): Launchers => {
  // The loader parts its lists of libraries at spaces and colons.
  const plain = /[\s:$]/.test(folder) ? `/proc/${process.pid}/fd/${openSync(folder, 'r')}` : folder;
  const home = existsSync(join(folder, BY_PLATFORM)) ? join(plain, BY_PLATFORM, '$PLATFORM') : plain;
  const libraries = Object.keys(LIBRARY_FLAGS).filter((name) => existsSync(join(folder, `${name}.so`)));
  return Object.fromEntries([
    ...PROGRAMS.map((name) => [name, join(folder, name)]),
    ...libraries.map((name) => [name, join(home, `${name}.so`)]),
  ]) as Launchers;
});

async function expectQuietSuccess(command: readonly string[], options?: ProgramOptions): Promise<void> {
  const { exitCode, stderr } = await runProgram(command, options);
  if (exitCode !== 0 || stderr.includes('ld.so')) throw new Error(stderr);
}

/** As resources/launcher/fields.h reads them. */
export const encodeLists = (...lists: (readonly string[])[]): string =>
  lists.map((list) => [list.length, ...list, ''].join('\0')).join('');

export const assignments = (env: Record<string, string>): string[] =>
  Object.entries(env).map(([name, value]) => `${name}=${value}`);

interface UsageReport extends Omit<Execution, 'failure'> {
  exitCode: number | null;
  signal: number | null;
}

/** Reads the line that resources/launcher/usage.h writes. */
export function readUsage(line: string): Execution {
  const { exitCode, signal, ...measured } = JSON.parse(line) as UsageReport;
  const signalName = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  // The kernel's counters are approximate, so a sample can be a few pages above its peak.
  const peakBytes = measured.samples.reduce(
    (most, [, bytes]) => Math.max(most, bytes),
    measured.peakBytes ?? 0,
  );
  return { ...measured, peakBytes, failure: describeExit(exitCode, signalName ?? null) };
}
