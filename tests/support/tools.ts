import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { test } from 'vitest';
import which from 'which';

export const find = (name) => which.sync(name, { nothrow: true });

/** A compiler that is missing has the version in its name. */
export const majorOf = (name) =>
  Number.parseInt(
    find(name) ? execFileSync(name, ['-dumpversion'], { encoding: 'utf8' }) : name.split('-').at(-1),
  );

function installedVersions(pattern, oldest) {
  const folders = process.env.PATH.split(delimiter).filter((folder) => existsSync(folder));
  const names = new Set(
    folders.flatMap((folder) => readdirSync(folder)).filter((name) => pattern.test(name)),
  );
  const versions = new Map();
  for (const name of [...names].sort()) {
    const major = majorOf(name);
    if (major >= oldest && !versions.has(major)) versions.set(major, name);
  }
  return [...versions.values()];
}

const clangs = installedVersions(/^clang(-\d+)?$/, 14);
const gccs = installedVersions(/^gcc(-\d+)?$/, 11);

/** Every supported version on this machine. Without two clangs, a missing one is listed for its tests to name. */
export const CLANGS = [...new Set([...clangs, 'clang-19', ...(clangs.length < 2 ? ['clang-14'] : [])])];
export const GCCS = gccs.length > 0 ? gccs : ['gcc'];
export const CLANG = find('clang-19') ? 'clang-19' : (clangs[0] ?? 'clang-19');

export const OLDEST_CLANG = CLANGS.toSorted((a, b) => majorOf(a) - majorOf(b))[0];

export function electronBinary() {
  const dist = process.env.ELECTRON_OVERRIDE_DIST_PATH ?? resolve('node_modules/electron/dist');
  return existsSync(join(dist, 'electron')) ? join(dist, 'electron') : null;
}

const SPECIAL_TOOLS = {
  electron: electronBinary,
  'GNU time': () => existsSync('/usr/bin/time'),
  'libc6-i386': () => existsSync('/lib32/libc.so.6'),
  'mount namespaces': () => spawnSync('unshare', ['-rm', 'true']).status === 0,
};

export const has = (tool) => Boolean(SPECIAL_TOOLS[tool] ? SPECIAL_TOOLS[tool]() : find(tool));

/** A test that is skipped, naming the tool, where one is missing. With PASSLIGHT_NO_SKIPS it fails instead. */
export function testWith(tools, name, run) {
  test(name, (context) => {
    const missing = tools.filter((tool) => !has(tool)).join(', ');
    if (missing && process.env.PASSLIGHT_NO_SKIPS)
      throw new Error(`needs ${missing}, and skips are not allowed`);
    if (missing) context.skip(`needs ${missing}`);
    return run();
  });
}

/** Does slow work, such as a recording, once for all the tests that read its result. */
export function once(work) {
  let result;
  return () => (result ??= work());
}
