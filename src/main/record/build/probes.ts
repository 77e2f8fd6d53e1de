import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Execution } from '../../platform/execution';
import { asBytes, factsOf } from '../../platform/linux/file-watch';
import type { UnitCall } from './call-sorter';

const LARGEST_BYTES = 4096;
const WRITTEN_BEFORE_MS = 1000;

/**
 * Finds the probes that no name gives away, as a Makefile's or a hand-written configure's are. Such a one compiles a tiny
 * source that was written just before, or links that, and leaves neither source nor output behind. A link that fails and then
 * succeeds, with other libraries, was one too.
 */
export class Probes {
  private readonly files = new Set<string>();
  /** For each output, how often it has been linked. */
  private readonly links = new Map<string, number>();
  private readonly startMs = Date.now();

  /**
   * Null for a call that is no probe. Otherwise it gives the test to make once the build has ended. A call may run long
   * after `calledUs`, as when gcc's plugin is built first.
   */
  suspect(
    { kind, command, words }: UnitCall,
    calledUs: number,
    { failure }: Execution,
  ): (() => boolean) | null {
    const { source, output, directory } = command;
    const inputs =
      kind === 'link'
        ? words.map((word) => resolve(directory, word)).filter((path) => this.files.has(path))
        : [source].filter((path) => this.isFresh(path, calledUs / 1000));
    if (kind === 'link' && inputs.length === 0) {
      const links = this.links.get(output) ?? 0;
      if (failure !== null) return () => (this.links.get(output) ?? 0) > links;
      this.links.set(output, links + 1);
    }
    if (inputs.length === 0) return null;
    if (kind !== 'link') this.files.add(source).add(output);
    return () => ![...inputs, output].some((path) => existsSync(path));
  }

  private isFresh(source: string, atMs: number): boolean {
    const facts = factsOf(asBytes(source));
    const sinceMs = Math.max(this.startMs, atMs - WRITTEN_BEFORE_MS);
    return facts !== undefined && facts.size <= LARGEST_BYTES && facts.mtimeMs >= sinceMs;
  }
}
