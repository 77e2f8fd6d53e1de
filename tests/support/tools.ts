import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { test, TestRunner } from 'vitest';
import which from 'which';

export const find = (name) => which.sync(name, { nothrow: true });

const dumpedVersions = {};
const dumpedVersion = (name) =>
  (dumpedVersions[name] ??= execFileSync(name, ['-dumpversion'], { encoding: 'utf8' }));

/** A compiler that is missing has the version in its name. */
export const majorOf = (name) => Number.parseInt(find(name) ? dumpedVersion(name) : name.split('-').at(-1));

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

/** The installed compiler of each version, or else the name that its tests are skipped for. */
export const versionsOf = (family, majors) =>
  majors.map(
    (major) =>
      [...clangs, ...gccs].find((name) => name.startsWith(family) && majorOf(name) === major) ??
      `${family}-${major}`,
  );

export const OLDEST_CLANG = CLANGS.toSorted((a, b) => majorOf(a) - majorOf(b))[0];

export function electronBinary() {
  const dist = process.env.ELECTRON_OVERRIDE_DIST_PATH ?? resolve('node_modules/electron/dist');
  return existsSync(join(dist, 'electron')) ? join(dist, 'electron') : null;
}

/** Real output of other people's compilers, which is no part of the project. */
export const SAMPLES = resolve('../shared/samples');

const SPECIAL_TOOLS = {
  'sample logs': () => existsSync(SAMPLES),
  'the right to sample with perf': () =>
    spawnSync('perf', ['record', '-e', 'cpu-clock:u', '-o', '-', 'true']).status === 0,
  electron: electronBinary,
  'electron or chromium': () => (has('electron') && has('Xvfb')) || has('chromium'),
  'GNU time': () => existsSync('/usr/bin/time'),
  'libc6-i386': () => existsSync('/lib32/libc.so.6'),
  'mount namespaces': () => spawnSync('unshare', ['-rm', 'true']).status === 0,
};

export const has = (tool) => Boolean(SPECIAL_TOOLS[tool] ? SPECIAL_TOOLS[tool]() : find(tool));

/** `.ci/run` cannot provide these on every machine. */
const OPTIONAL_TOOLS = [
  'sample logs',
  'the right to sample with perf',
  'trace_processor',
  'clang-14',
  'clang-22',
  'clang-23',
  'gcc-16',
];

const closings = [];

/** Closes what the tests share, such as a window, once their worker has run its last file. */
export const closeAtEnd = (close) => void closings.push(close);

const sharingTest = test.extend({
  closing: [
    // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      await use();
      for (const close of closings.splice(0).reverse()) await close();
    },
    { scope: 'worker', auto: true },
  ],
});

/** A test that is skipped, naming the tool, where one is missing. With PASSLIGHT_NO_SKIPS only an optional one may be. */
export function testWith(tools, name, run) {
  sharingTest(name, ({ skip }) => {
    const missing = tools.filter((tool) => !has(tool));
    if (process.env.PASSLIGHT_NO_SKIPS && missing.some((tool) => !OPTIONAL_TOOLS.includes(tool)))
      throw new Error(`needs ${missing.join(', ')}, and skips are not allowed`);
    if (missing.length > 0) skip(`needs ${missing.join(', ')}`);
    return run();
  });
}

/** Does slow work, such as a recording, once for all the tests that read its result. A failed test's next try does it anew. */
export function once(work) {
  let result;
  return () => {
    TestRunner.getCurrentTest()?.context.onTestFailed(() => void (result = undefined));
    return (result ??= work());
  };
}
