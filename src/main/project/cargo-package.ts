import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CrateScope } from '../../shared/vocabulary';

/** How a unit is known where its file says little. */
export interface UnitNaming {
  label?: string | null;
  package?: string | null;
  scope?: CrateScope | null;
}

/** Whether a package comes from a registry, from git or from a folder of vendored ones. Cargo watches no file of those. */
export const isFetched = (folder: string): boolean =>
  /\/(registry\/src|git\/checkouts)\//.test(folder) || existsSync(join(folder, '.cargo-checksum.json'));

/** Names a crate, or a run of its build script, by the variables that Cargo sets for it. `part` is what it is of its package. */
export function namingInCargo(env: Record<string, string>, isDependency: boolean, part?: string): UnitNaming {
  const { CARGO_PKG_NAME: name, CARGO_PKG_VERSION: version } = env;
  if (!name || !version) return {};
  const own = `${name} ${version}`;
  return {
    label: part ? `${own} (${part})` : own,
    package: own,
    scope: isDependency ? 'dependency' : 'workspace',
  };
}
