import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join, parse, resolve } from 'node:path';
import { readPrerequisites } from '../../formats/make-rule';
import { asBytes, factsOf, openedFiles, withoutDots, writtenInodes } from '../../platform/linux/file-watch';
import { cratesNamedIn } from '../../project/rustc-call';
import type { UnitCall } from './call-sorter';
import { type FlowUnit, type UsedFile, usedFiles } from './file-flow';

export interface UnitFiles extends Pick<FlowUnit, 'read' | 'written'> {
  /** The absolute paths in its dependency file, if it wrote one, with a character for each byte. */
  listed?: string[];
}

const valuesOf = (flags: readonly string[], flag: string): string[] =>
  flags.flatMap((word, at) =>
    word === flag ? (flags[at + 1] ?? []) : word.startsWith(flag) ? word.slice(flag.length) : [],
  );

/** A driver's `-MD` takes no value, and that of gcc's cc1 takes the file. clang's has a flag of its own. */
function dependencyFileOf(call: UnitCall): string | undefined {
  const flags = call.flags.map((flag) => flag.replace(/^[-/]clang:/, ''));
  if (call.isFrontEnd)
    return ['-dependency-file', '-MF', '-MMD', '-MD'].flatMap((flag) => valuesOf(flags, flag))[0];
  const listing = flags.findLast((flag) => /^(-MM?D$|-Wp,-MM?D,|--write-(user-)?dependencies$)/.test(flag));
  const { dir, name } = parse(call.output);
  return listing && (valuesOf(flags, '-MF').at(-1) ?? listing.split(',')[2] ?? join(dir, `${name}.d`));
}

/** The list must be read now, since Ninja removes it and Automake renames it. One that is not found is taken to be whole. */
function listedBy(call: UnitCall, read: readonly UsedFile[]): string[] | undefined {
  const [name, { directory }] = [call.kind !== 'link' && dependencyFileOf(call), call.command];
  if (!name) return undefined;
  const file = resolve(directory, name);
  if (/^\/(dev\/(std|fd)|proc\/)/.test(file) || !factsOf(asBytes(file))?.isFile())
    return read.map(({ path }) => path);
  return readPrerequisites(readFileSync(file, 'latin1')).map((path) =>
    withoutDots(isAbsolute(path) ? path : `${asBytes(directory)}/${path}`),
  );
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
    listed: listedBy(call, opened),
  };
}
