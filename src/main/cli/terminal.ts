import { once } from 'node:events';
import type { Content } from '../platform/files';
import { INHERITED } from '../platform/linux/inherited';

export const EXIT = { done: 0, partial: 1, unusable: 2, interrupted: 130 } as const;

/** Progress and notes go to stderr, so that stdout holds only results. */
export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Stops early if the reader has left. */
export async function print(content: Content): Promise<void> {
  for await (const text of content) {
    if (process.stdout.errored) return;
    if (!process.stdout.write(text)) await once(process.stdout, 'drain').catch(() => undefined);
  }
}

/**
 * Under `nohup` a hang-up stops nothing. A shell ignores SIGINT for all that it starts with `&`, and a script may still
 * mean to cancel with that, unless a build is running, which must go on as it would.
 */
export function onInterrupt(stop: () => void, { isBuild = false } = {}): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    const isIgnored = INHERITED.ignoredSignals.includes(signal) && (isBuild || signal === 'SIGHUP');
    if (!isIgnored) process.on(signal, stop);
  }
}

export function keepIgnoringHangUp(): void {
  if (INHERITED.ignoredSignals.includes('SIGHUP')) process.on('SIGHUP', () => undefined);
}
