import { closeSync, constants, fstatSync, lstatSync, openSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setTimeout } from 'node:timers/promises';

// The kernel holds these locks for an open file, so they end with their process and know nothing of its number.
// Node opens files close-on-exec, so no child keeps one alive.

const { O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_RDWR } = constants;
/** The file may be a stranger's link or pipe. */
const CAREFULLY = O_NOFOLLOW | O_NONBLOCK;

const LONGEST_WAIT_MS = 10_000;
const RETRY_MS = 10;

interface Addon {
  tryLock: (descriptor: number, options?: { shared: boolean }) => boolean;
}

let loaded: Addon | undefined;

/** Its version is pinned, since 1.6 crashes Node 20 as it loads. Where it has no binary, sessions can still be read. */
const addon = (): Addon => (loaded ??= createRequire(import.meta.url)('fs-native-extensions') as Addon);

export interface Lock {
  /** Also removes the file. Only the first call does anything. */
  release(): void;
}

function isAt(descriptor: number, file: string): boolean {
  const [own, named] = [fstatSync(descriptor), lstatSync(file, { throwIfNoEntry: false })];
  return own.ino === named?.ino && own.dev === named.dev;
}

/** One try. It is worth another `soon` if only a reader's glance, or a holder that has just left, was in the way. */
export function tryLock(file: string): Lock | 'held' | 'soon' {
  const { tryLock: tryNative } = addon();
  const descriptor = openSync(file, O_RDWR | O_CREAT | CAREFULLY);
  let isOpen = false;
  try {
    if (!tryNative(descriptor)) return tryNative(descriptor, { shared: true }) ? 'soon' : 'held';
    if (!isAt(descriptor, file)) return 'soon';
    isOpen = true;
  } finally {
    if (!isOpen) closeSync(descriptor);
  }
  return {
    release() {
      if (!isOpen) return;
      isOpen = false;
      try {
        if (isAt(descriptor, file)) rmSync(file);
      } catch {
        // A file that stays behind is locked by nobody.
      }
      closeSync(descriptor);
    },
  };
}

/** Gives null if another holds the lock or, with `waits`, does not let go of it. */
export async function takeLock(file: string, { waits = false } = {}): Promise<Lock | null> {
  for (const startMs = performance.now(); performance.now() - startMs < LONGEST_WAIT_MS;) {
    const lock = tryLock(file);
    if (typeof lock === 'object') return lock;
    if (lock === 'held' && !waits) break;
    await setTimeout(Math.random() * RETRY_MS);
  }
  return null;
}

/** Writes nothing. `unknown` is for a file that is missing, or cannot be opened or locked. */
export function lockState(file: string): 'held' | 'free' | 'unknown' {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, O_RDONLY | CAREFULLY);
    return addon().tryLock(descriptor, { shared: true }) ? 'free' : 'held';
  } catch {
    return 'unknown';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
