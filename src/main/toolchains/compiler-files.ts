import { format, parse, resolve } from 'node:path';
import { splitLines } from '../formats/lines';
import { displayPath, normalised, pathWithin, realPathOf } from '../platform/files';
import { readChunks } from '../platform/open-file';

/** Compilers name their side files after the output. */
export const besideOutput = (output: string, ext: string): string =>
  format({ ...parse(output), base: '', ext });

export const linesOf = (file: string): Iterable<string> => splitLines(readChunks(file));

export interface SourceTree {
  /** Where the compiled sources are: the project itself, or its copy in scratch. */
  sourceRoot: string;
  /** The build tree in scratch, if there is one. */
  buildRoot: string | null;
}

export const BUILD_TREE = '(build)/';

/** A path as a session holds it. Scratch paths differ on every run, and these must not. */
export function sessionPath({ sourceRoot, buildRoot }: SourceTree, ...parts: string[]): string {
  const path = parts.length === 1 ? normalised(parts[0]!) : resolve(...parts);
  const built = buildRoot === null ? null : pathWithin(buildRoot, path);
  return built === null ? displayPath(sourceRoot, path) : BUILD_TREE + built;
}

/** Whether a path, as a session holds it, is the project's. */
export const isOwnPath = (path: string, sourceFolder: string | undefined): boolean =>
  !path.startsWith('/') || (sourceFolder !== undefined && pathWithin(sourceFolder, path) !== null);

/** Every spelling of one header becomes the same path. `..` after a link needs the file system. */
export const headerPath = (tree: SourceTree, directory: string, path: string): string =>
  sessionPath(tree, realPathOf(path.startsWith('/') ? path : `${directory}/${path}`));
