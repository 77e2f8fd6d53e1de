import { readFile, realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type RowOf, STR } from '../../shared/columns';
import { rawPath } from '../platform/linux/file-watch';
import { digestOf, pathWithin } from '../platform/files';
import { processScratch } from '../platform/scratch';
import { type PackedTable, RowBatch } from '../session/row-batch';
import { BUILD_TREE, sessionPath } from '../toolchains/compiler-files';
import { listedFiles } from './compile-again';
import type { PlannedUnit } from './plan';

export const INPUT = { project: STR, path: STR, digest: STR };
type Input = RowOf<typeof INPUT>;

/** The files that compiles read, so that a session can later be told whether they are still the same. */
export class Inputs {
  private readonly stored: Map<string, string>;
  private readonly current = new Map<string, Promise<Input | null>>();

  constructor(
    private readonly scratch: string,
    stored: readonly Input[] = [],
  ) {
    this.stored = new Map(stored.map((input) => [keyOf(input), input.digest]));
  }

  /** The rows of the folder's dependency list, with digests for the files that the session does not have yet. */
  async remember(unit: PlannedUnit, folder: string): Promise<PackedTable[]> {
    const batch = new RowBatch();
    const inputs = await this.read(unit, folder);
    for (const file of new Set(inputs.map(({ path }) => path)))
      batch.add('dependencies', { unit: unit.unit, file });
    for (const input of inputs) {
      if (this.stored.has(keyOf(input))) continue;
      this.stored.set(keyOf(input), input.digest);
      batch.add('inputs', input);
    }
    return batch.pack();
  }

  /** For a unit whose reads were not watched. A file without a digest has changed if it was written after `sinceMs`. */
  async firstChanged(
    unit: PlannedUnit,
    folder: string,
    sinceMs: number,
    trustsDigests: boolean,
  ): Promise<string | null> {
    for (const input of await this.read(unit, folder)) {
      const digest = trustsDigests ? this.stored.get(keyOf(input)) : undefined;
      if (digest === undefined && input.path.startsWith(BUILD_TREE)) continue;
      const isSame =
        digest === undefined
          ? ((await stat(resolve(unit.project.root, input.path)).catch(() => null))?.ctimeMs ?? 0) <= sinceMs
          : digest === input.digest;
      if (!isSame) return input.path;
    }
    return null;
  }

  private async read(unit: PlannedUnit, folder: string): Promise<Input[]> {
    const inputs: Input[] = [];
    for (const file of await listedFiles(unit, folder)) {
      const key = keyOf({ project: unit.project.name, path: file });
      const described = this.current.get(key) ?? this.describe(unit, file).catch(() => null);
      this.current.set(key, described);
      const input = await described;
      if (input) inputs.push(input);
    }
    return inputs;
  }

  private async describe(unit: PlannedUnit, file: string): Promise<Input | null> {
    const path = sessionPath(unit, await realpath(rawPath(file)));
    // What else lies in scratch is Passlight's own, such as a precompiled header.
    if (
      path.startsWith('/') &&
      [this.scratch, processScratch()].some((own) => pathWithin(own, path) !== null)
    )
      return null;
    // A generated header may hold the scratch folder's name, which differs on every run.
    const content = (await readFile(rawPath(file), 'utf8')).replaceAll(this.scratch, '');
    return { project: unit.project.name, path, digest: digestOf(content) };
  }
}

const keyOf = ({ project, path }: Omit<Input, 'digest'>): string => `${project}/${path}`;
