import { readFile } from 'node:fs/promises';
import { OWN_ENVIRONMENT } from '../../platform/linux/inherited';
import type { CompileCommand } from '../../project/compile-command';

/** Set by the build tool or by Passlight for this one call, and of no use to a later one. Bear's and fakeroot's libraries need a server that has ended. */
const TRANSIENT_VARIABLE =
  /^((CARGO_)?MAKEFLAGS|MFLAGS|MAKE(LEVEL|_TERM\w+)|(OLD)?PWD|SHLVL|_|LD_AUDIT|LD_PRELOAD|QEMU_UNSET_ENV|PASSLIGHT_\w+|CCACHE_DISABLE|DEPENDENCIES_OUTPUT|SUNPRO_DEPENDENCIES)$/;

/** How the build changed Passlight's own environment, as with the variables that Cargo sets for a crate. */
export function ownEnvironment(env: Record<string, string>): Required<Pick<CompileCommand, 'env' | 'unset'>> {
  const changed = Object.entries(env).filter(([name, value]) => OWN_ENVIRONMENT[name] !== value);
  return {
    env: Object.fromEntries(changed.filter(([name]) => !TRANSIENT_VARIABLE.test(name))),
    unset: Object.keys(OWN_ENVIRONMENT).filter((name) => !(name in env)),
  };
}

/** A crate's code can depend on any variable, and a deepening may run in another shell. */
export async function keepVariablesRead(
  command: CompileCommand,
  dependencyFile: string,
  env: Record<string, string>,
): Promise<void> {
  const listing = await readFile(dependencyFile, 'utf8').catch(() => '');
  for (const [, name = ''] of listing.matchAll(/^# env-dep:([^=\n]+)/gm)) {
    const value = env[name];
    if (value === undefined) (command.unset ??= []).push(name);
    else command.env[name] ??= value;
  }
}
