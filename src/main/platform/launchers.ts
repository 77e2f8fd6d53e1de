import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { describeExit, type Execution } from './execution';
import { resourcePath } from './installation';
import { runProgram } from './programs';
import { cachedFolder } from './user-folders';

/** The C programs in resources/launcher do what Node cannot, and are built on first use. Gives their folder. */
export async function buildLaunchers(
  name: string,
  hostCompilers: readonly string[],
  build: (compile: (source: string, output: string, ...flags: string[]) => Promise<string>) => Promise<void>,
): Promise<string | null> {
  if (process.platform !== 'linux') return null;
  const hash = createHash('sha256');
  for (const file of readdirSync(resourcePath('launcher')))
    hash.update(readFileSync(resourcePath('launcher', file)));
  const cacheName = `${name}-${process.arch}-${hash.digest('hex').slice(0, 12)}`;
  for (const compiler of hostCompilers) {
    const folder = await cachedFolder(cacheName, (draft) =>
      build(async (source, output, ...flags) => {
        const input = ['-x', 'c', resourcePath('launcher', source)];
        await expectSuccess([compiler, '-O2', ...flags, ...input, '-o', join(draft, output)]);
        return join(draft, output);
      }),
    ).catch(() => null);
    if (folder !== null) return folder;
  }
  return null;
}

export async function expectSuccess(command: readonly string[]): Promise<void> {
  const { exitCode, stderr } = await runProgram(command);
  if (exitCode !== 0) throw new Error(stderr);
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
