import { once } from 'node:events';
import type { Content } from '../platform/files';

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

export function onInterrupt(stop: () => void): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
}
