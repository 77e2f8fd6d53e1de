import { basename, resolve } from 'node:path';
import { asBytes } from '../../platform/linux/file-watch';
import type { Call } from '../../platform/linux/interception';
import type { UnitNaming } from '../../project/cargo-package';
import { cratesNamedIn, parseRustcCall } from '../../project/rustc-call';
import { usedFiles } from './file-flow';
import { readsListedIn, scriptResult, type UnitFiles, writtenAs } from './unit-files';

/** Clippy and rustdoc cannot be watched, but take rustc's options, which say what they read and write. */
export function describeCrateStep({
  realPath,
  words,
  directory,
  env,
}: Call): (UnitFiles & { name: string; output: string | null; naming: UnitNaming }) | null {
  const program = basename(realPath);
  if (program !== 'clippy-driver' && program !== 'rustdoc') return null;
  // Cargo gives Clippy the path of rustc first.
  const args = words.slice(basename(words[1] ?? '') === 'rustc' ? 2 : 1);
  const parsed = parseRustcCall(realPath, args, directory, env);
  if (!parsed?.naming.package) return null;
  const { command, naming, dependencyFile = '' } = parsed;
  const output = program === 'rustdoc' ? null : command.output;
  const read = [command.source, ...readsListedIn(dependencyFile), ...cratesNamedIn(parsed.words)].map(
    (path) => resolve(directory, path),
  );
  const label =
    program === 'clippy-driver'
      ? `${naming.label} (Clippy)`
      : `${naming.package} (${args.includes('--test') ? 'doctests' : 'rustdoc'})`;
  return {
    name: command.source,
    output,
    naming: { ...naming, label: label.replace(') (', ', ') },
    read: [...usedFiles(read.map(asBytes), 'read'), ...scriptResult(env)],
    written: output === null ? [] : writtenAs(output),
  };
}
