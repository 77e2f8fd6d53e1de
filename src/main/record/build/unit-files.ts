import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { readPrerequisites } from '../../formats/make-rule';
import { pathWithin } from '../../platform/files';
import { asBytes, openedFiles, withoutDots, writtenInodes } from '../../platform/linux/file-watch';
import { cratesNamedIn } from '../../project/rustc-call';
import { GCC_PCH } from '../../session/unit-conditions';
import type { UnitCall } from './call-sorter';
import { type FlowUnit, type UsedFile, usedFiles } from './file-flow';

export interface UnitFiles extends Pick<FlowUnit, 'read' | 'written'> {
  /** Present if it writes a dependency file. Tells the files that it read and left out of that. */
  isUnlisted?: (path: string) => boolean;
}

const valuesOf = (flags: readonly string[], flag: string): string[] =>
  flags.flatMap((word, at) =>
    word === flag ? (flags[at + 1] ?? []) : word.startsWith(flag) ? word.slice(flag.length) : [],
  );

/** `-MMD` leaves out the system's headers, also where they are the project's. gcc lists a precompiled header only if asked, and no compiler a response file. */
function unlistedBy({ words, flags, command: { directory, source } }: UnitCall): UnitFiles['isUnlisted'] {
  const listing = flags.findLast((flag) => /^(-Wp,)?-MM?D\b/.test(flag));
  if (!listing) return undefined;
  const system = (listing.includes('-MMD') ? ['-isystem', '-idirafter'] : [])
    .flatMap((flag) => valuesOf(flags, flag))
    .map((folder) => resolve(directory, folder))
    // What a source includes from its own folder is no system header.
    .filter((folder) => pathWithin(folder, source) === null);
  const responses = words.flatMap((word) => (word.startsWith('@') ? resolve(directory, word.slice(1)) : []));
  return (path) =>
    GCC_PCH.test(path)
      ? !flags.includes('-fpch-deps')
      : responses.includes(path) || system.some((folder) => pathWithin(folder, path) !== null);
}

/** A linker is not watched, but its command names its inputs: as paths, as values of options, or as libraries to search for. */
function namedInputs({ flags, command: { directory, output } }: UnitCall): string[] {
  const folders = valuesOf(flags, '-L');
  const libraries = valuesOf(flags, '-l').flatMap((name) => {
    const names = name.startsWith(':') ? [name.slice(1)] : [`lib${name}.so`, `lib${name}.a`];
    return (
      folders.flatMap((folder) => names.map((one) => resolve(directory, folder, one))).find(existsSync) ?? []
    );
  });
  const paths = flags.map((word) => resolve(directory, word.replace(/^-[\w-]+=|^-T/, '')));
  return [...paths, ...libraries].filter((path) => path !== output);
}

/** Cargo hands a build script's output to its crate by variables and flags, so the script's folder stands for that. */
export const scriptResult = ({ OUT_DIR }: Record<string, string>): UsedFile[] =>
  OUT_DIR ? [{ path: asBytes(OUT_DIR), inode: OUT_DIR, changedUs: Infinity }] : [];

/** What a step that has ended says that it read, if the path is of a dependency file that it left. */
export const readsListedIn = (path: string): string[] =>
  path.endsWith('.d') && existsSync(path) ? readPrerequisites(readFileSync(path, 'utf8')) : [];

/** An output as it was written, and beside a Rust library its metadata. */
export const writtenAs = (output: string): UsedFile[] =>
  usedFiles([...new Set([output, output.replace(/\.rlib$/, '.rmeta')])].map(asBytes), 'written');

/** What a compile or a link has just read and written. */
export function filesOfCall(call: UnitCall, readsFile: string): UnitFiles {
  const { kind, command, output, naming } = call;
  const opened = openedFiles(readsFile).map(({ path, stamp }) => {
    const [inode = '', , changedNs] = stamp.split(':');
    return { path: withoutDots(path), inode, changedUs: Number(changedNs) / 1000 };
  });
  const named = kind === 'link' ? namedInputs(call) : opened.length === 0 ? [command.source] : [];
  const crates = cratesNamedIn(call.flags).map((path) => resolve(command.directory, path));
  return {
    read: [
      ...opened,
      ...usedFiles([...named, ...crates].map(asBytes), 'read'),
      ...(naming?.package ? scriptResult(command.env) : []),
    ],
    written: [
      // A compile that goes straight into a link writes a temporary object.
      ...writtenAs(call.isInLink ? output : command.output),
      ...writtenInodes(readsFile).map((inode) => ({ path: inode, inode, changedUs: 0 })),
    ],
    isUnlisted: unlistedBy(call),
  };
}
