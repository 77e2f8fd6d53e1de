import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const CASES = resolve('tests/fixtures/cases');
export const SAMPLE = resolve('resources/sample');
export const RELEASED_SESSIONS = resolve('tests/fixtures/session-format-3');

/** Copies of the released sessions, which the global setup has brought to the present format. */
const upgraded = (name) => join(process.env.PASSLIGHT_TEST_ROOT, 'stored', name);
export const STORED_SESSION = upgraded('folder');
export const DEEP_SESSION = upgraded('deep');
export const BUILD_SESSION = upgraded('build');

export const newFolder = () => mkdtempSync(join(process.env.PASSLIGHT_TEST_ROOT, 'folder-'));

/** An empty data folder that has the launchers and plugins which other tests have built. */
export function newHome() {
  const [home, cache] = [newFolder(), join(process.env.PASSLIGHT_HOME, 'cache')];
  mkdirSync(cache, { recursive: true });
  symlinkSync(cache, join(home, 'cache'));
  return home;
}

/** Writes a project. A file that starts with `#!` is executable; `files` may be a function of the root. */
export function makeProject(files, name = 'project') {
  const root = join(newFolder(), name);
  mkdirSync(root);
  for (const [path, content] of Object.entries(typeof files === 'function' ? files(root) : files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const text = typeof content === 'string' ? content : JSON.stringify(content, null, 1);
    writeFileSync(join(root, path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  return root;
}

/** Every path under the folder, with a hash of each file's bytes. */
export function fingerprint(root) {
  return Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => {
      const path = join(entry.parentPath, entry.name);
      return [path, entry.isFile() && createHash('sha256').update(readFileSync(path)).digest('hex')];
    }),
  );
}
