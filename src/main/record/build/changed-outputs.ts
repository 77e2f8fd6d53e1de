import { rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Backdating } from '../../platform/backdating';
import { findProducts } from './build-products';

/**
 * What a build made with another compiler or other flags than its own. The build tool knows nothing of those, and would
 * keep the files. They stay usable, and are marked out of date, so that the next plain build makes them again.
 */
export class ChangedOutputs {
  private readonly startMs = Date.now();
  private readonly outputs: string[] = [];
  private backdating: Backdating | undefined;
  private readonly scriptResults = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly command: readonly string[],
  ) {}

  add(output: string, env: Record<string, string>): void {
    this.outputs.push(output);
    (this.backdating ??= new Backdating()).add(output);
    // Cargo looks at no date of what a build script compiled, but runs the script again if this file is gone.
    if (env.OUT_DIR && env.CARGO_MANIFEST_DIR) this.scriptResults.add(resolve(env.OUT_DIR, '../output'));
  }

  async markOutOfDate(): Promise<void> {
    if (!this.backdating) return;
    try {
      // The build may have moved an object, or put it into an archive and removed it.
      for (const { path, modifiedMs } of await findProducts(this.root, this.command, this.outputs))
        if (modifiedMs >= this.startMs) this.backdating.add(path);
      for (const file of this.scriptResults) await rm(file, { force: true });
    } finally {
      await this.backdating.finish();
    }
  }
}
