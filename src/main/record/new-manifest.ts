import { arch, availableParallelism, cpus, hostname, release, totalmem, type } from 'node:os';
import { basename } from 'node:path';
import { type Compiler, type Manifest, SESSION_FORMAT_VERSION } from '../../shared/manifest';
import type { RecordSettings } from '../../shared/settings';
import { type Driver, projectFlags } from '../compile/compiler-choice';
import type { PlannedUnit } from '../compile/plan';
import { git } from '../platform/git';
import { VERSION } from '../platform/installation';
import type { CompileCommand } from '../project/compile-command';
import type { ProjectIdentity } from '../project/project';
import { sourceFolderOf } from '../project/source-folder';
import { chosenTarget } from '../toolchains/flag-effects';

/** The compiler with the target that the command chooses. */
export const asTargeted = (driver: Driver, { options }: CompileCommand): Compiler => ({
  ...driver.compiler,
  target: chosenTarget(projectFlags(driver, options)) ?? driver.compiler.target,
});

export async function newManifest(
  projects: readonly ProjectIdentity[],
  units: readonly PlannedUnit[],
  options: RecordSettings,
  startEpochUs: number,
): Promise<Manifest> {
  const compilers = new Map<string, Compiler>();
  for (const { driver, command } of units) {
    if ('compiler' in driver) compilers.set(driver.compiler.label, asTargeted(driver, command));
  }
  const described = await Promise.all(
    projects.map(async ({ name, root, sourceFolder, kind }) => ({
      name,
      root,
      sourceFolder,
      kind,
      gitCommit: await gitCommit(sourceFolder ?? root),
    })),
  );
  return {
    formatVersion: SESSION_FORMAT_VERSION,
    passlightVersion: VERSION,
    name: projects.map(({ name, root }) => basename(sourceFolderOf(root) ?? name)).join(', '),
    userNotes: '',
    state: 'recording',
    startedAt: new Date(startEpochUs / 1000).toISOString(),
    projects: described,
    compilers: [...compilers.values()],
    options,
    mergeRules: {},
    host: {
      name: hostname(),
      system: `${type()} ${release()} ${arch()}`,
      cpu: cpus()[0]?.model ?? '',
      cores: availableParallelism(),
      // A container's limit is what its compiles run out of.
      memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
    },
    units: { planned: units.length, ok: 0, failed: 0, wallUs: 0 },
    notes: [],
    tables: {},
  };
}

const gitCommit = (root: string): Promise<string | null> =>
  git(root, 'rev-parse', '--verify', 'HEAD').catch(() => null);
