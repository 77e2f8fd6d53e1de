import { constants, existsSync } from 'node:fs';
import { cp, mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { BuildCost } from '../../../shared/improvement';
import { rawPath } from '../../platform/linux/file-watch';
import type { ProcessMeter } from '../../platform/linux/process-meter';
import { surroundingsOf } from '../../project/configure';
import { copySources } from '../../project/source-copy';

/** A cache would answer in place of the compiler, and every build after the first would seem to be free. */
export const NO_CACHES = {
  CCACHE_DISABLE: '1',
  SCCACHE_RECACHE: '1',
  BUILDCACHE_DISABLE: 'true',
  RUSTC_WRAPPER: '',
};

export interface Ran {
  cost: BuildCost;
  log: string;
  failure: string | null;
}

const keptOf = (mirror: string): string => `${mirror}.kept`;

const copyWhole = (from: string, to: string): Promise<void> =>
  cp(from, to, {
    recursive: true,
    preserveTimestamps: true,
    verbatimSymlinks: true,
    mode: constants.COPYFILE_FICLONE,
  });

/** Runs commands on copies of a project, measures them, and keeps them from writing to the project itself. */
export class Sandbox {
  private logs = 0;

  constructor(
    readonly root: string,
    readonly scratch: string,
    private readonly meter: ProcessMeter,
    readonly signal: AbortSignal,
  ) {}

  /** Lets a long search notice that it was cancelled, or that the budget has run out. */
  async checkpoint(): Promise<void> {
    await setImmediate();
    this.signal.throwIfAborted();
  }

  /** Replaces the copy of that name, and gives its root. */
  async freshCopy(name: string): Promise<string> {
    const mirror = join(this.scratch, name);
    await rm(mirror, { recursive: true, force: true });
    if (!existsSync(keptOf(mirror))) return copySources(this.root, mirror, this.signal);
    await copyWhole(keptOf(mirror), mirror);
    return join(mirror, this.root);
  }

  /** Fresh copies of that name will be as this one is now. */
  async keepCopy(name: string): Promise<void> {
    const mirror = join(this.scratch, name);
    await copyWhole(mirror, keptOf(mirror));
  }

  async run(command: readonly string[], cwd: string, env: Record<string, string> = {}): Promise<Ran> {
    const [logFile, TMPDIR] = [join(this.scratch, `${this.logs++}.log`), join(this.scratch, 'tmp')];
    await mkdir(TMPDIR, { recursive: true });
    const writable = [this.scratch, process.env.CARGO_HOME ?? []].flat().map((folder) => join(folder, '/'));
    const {
      failure,
      cpuUs,
      wallUs,
      peakBytes,
      discarded = [],
    } = await this.meter.run(command, {
      ...{ cwd, logFile, signal: this.signal, isSampled: false },
      // Warnings are told by their English word.
      env: { ...NO_CACHES, TMPDIR, PWD: cwd, LANGUAGE: 'en', ...env },
      guard: { guarded: await surroundingsOf(this.root), scratch: writable },
    });
    const log = stripVTControlCharacters(await readFile(logFile, 'utf8'));
    await rm(logFile);
    const escape = discarded[0] && `It writes to ${rawPath(discarded[0]).toString()}, outside the copy.`;
    return {
      cost: { cpuUs: cpuUs!, wallUs, peakBytes: peakBytes! },
      log,
      failure: escape ?? failure?.replace('The compiler', 'It') ?? null,
    };
  }
}
