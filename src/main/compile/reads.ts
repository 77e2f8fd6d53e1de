import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  asBytes,
  asOpenedNow,
  factsOf,
  type OpenedFile,
  openedFiles,
  rawPath,
} from '../platform/linux/file-watch';
import { memoise } from '../platform/memoise';
import { processScratch } from '../platform/scratch';
import { originalOf } from '../project/source-copy';
import { type PackedTable, RowBatch } from '../session/row-batch';
import { headerPath, sessionPath, type SourceTree } from '../toolchains/compiler-files';

/** A file that a compile read. The path has a character for each byte, and is the same in every scratch folder. */
export interface Read {
  path: string;
  fingerprint: string;
}

/** What a unit's timed run read, to which each later compile of it is held. */
export interface TimedReads {
  /** Empty where that run could not be watched, so that only the times of changes can tell. */
  reads: readonly Read[];
  startMs: number;
  /** In a repeated build, the paths that the build itself wrote. gcc's precompiled headers and LTO objects differ in each run. */
  remade?: ReadonlySet<string>;
}

/** Stands for the scratch folder in which a project was copied and configured. */
export const CONFIGURED = '(configured)';

/** Outside the project a larger file is a library or a tool, and is known by its size and date. */
export const LARGE_BYTES = 4 * 2 ** 20;
const DIGEST_LENGTH = 22;

export const readsFileOf = (folder: string): string => join(folder, 'reads');

const configuredIn = ({ buildRoot }: SourceTree): string | null =>
  buildRoot === null ? null : asBytes(dirname(buildRoot));

const onDisk = (tree: SourceTree, path: string): string =>
  path.startsWith(CONFIGURED) ? configuredIn(tree) + path.slice(CONFIGURED.length) : path;

/** The path of a read as a session shows it. */
export const shownPath = (tree: SourceTree, path: string): string =>
  sessionPath(tree, rawPath(onDisk(tree, path)).toString());

/** The same for the file that the path's links lead to. */
export const shownTarget = (tree: SourceTree, path: string): string =>
  headerPath(tree, '/', rawPath(onDisk(tree, path)).toString());

/** A version that has since been replaced is known by its stamp alone. */
async function fingerprint({ path, stamp }: OpenedFile, root: string, configured: string): Promise<string> {
  const { size, mtimeMs } = statSync(rawPath(path));
  const hash = createHash('sha256');
  // A build waits for this, and for small files a thread's turn would cost more than the reading.
  if (size <= LARGE_BYTES) {
    const content = readFileSync(rawPath(path), 'latin1');
    // A generated header may hold the scratch folder's name, which differs on every run.
    hash.update(configured ? content.replaceAll(configured, '') : content, 'latin1');
  } else if (!path.startsWith(`${root}/`)) hash.update(`${size} ${mtimeMs}`);
  else for await (const chunk of createReadStream(rawPath(path))) hash.update(chunk as Buffer);
  return asOpenedNow(path)?.stamp === stamp ? hash.digest('base64').slice(0, DIGEST_LENGTH) : stamp;
}

const described = memoise(async (key): Promise<Read> => {
  const [path = '', stamp = '', root = '', configured = ''] = key.split('\0');
  return {
    path: configured && path.startsWith(`${configured}/`) ? CONFIGURED + path.slice(configured.length) : path,
    fingerprint: await fingerprint({ path, stamp }, root, configured).catch(() => stamp),
  };
});

export async function describeFiles(tree: SourceTree, files: readonly OpenedFile[]): Promise<Read[]> {
  const place = `${asBytes(tree.sourceRoot)}\0${configuredIn(tree) ?? ''}`;
  const reads: Read[] = [];
  for (const { path, stamp } of files) reads.push(await described(`${path}\0${stamp}\0${place}`));
  return reads;
}

/** Leaves out Passlight's own files in scratch, such as a precompiled header. */
export function usersFiles(tree: SourceTree, files: readonly OpenedFile[], scratch: string): OpenedFile[] {
  const own = [scratch, processScratch()].map((folder) => `${asBytes(folder)}/`);
  const configured = `${configuredIn(tree)}/`;
  return files.filter(
    ({ path }) => path.startsWith(configured) || !own.some((folder) => path.startsWith(folder)),
  );
}

export const inputsOpened = (tree: SourceTree, folder: string, scratch: string): OpenedFile[] =>
  usersFiles(tree, openedFiles(readsFileOf(folder)), scratch);

export function readRows(unit: number, reads: readonly Read[]): PackedTable[] {
  const batch = new RowBatch(unit);
  for (const read of reads) batch.add('reads', read);
  return batch.pack();
}

const holdsText = memoise((key) => {
  const [path = '', , text = ''] = key.split('\0');
  const facts = factsOf(path);
  return facts?.isFile() === true && facts.size <= LARGE_BYTES && readFileSync(rawPath(path)).includes(text);
});

/** False only if none of the sources that the timed run read has the text. */
export const mayMention = (tree: SourceTree, timed: TimedReads | undefined, text: string): boolean =>
  !timed?.reads.length ||
  timed.reads.some(({ path, fingerprint: version }) =>
    holdsText(`${onDisk(tree, path)}\0${version}\0${text}`),
  );

function isNewerThan(tree: SourceTree, path: string, sinceMs: number): boolean {
  // A copy is new at each configuring, and what counts is the file that it was made from.
  const file = path.startsWith(CONFIGURED) ? originalOf(path.slice(CONFIGURED.length)) : path;
  return file !== null && [statSync, lstatSync].some((read) => (factsOf(file, read)?.ctimeMs ?? 0) > sinceMs);
}

export const writtenSince = (tree: SourceTree, reads: readonly Read[], sinceMs: number): Set<string> =>
  new Set(reads.map(({ path }) => path).filter((path) => isNewerThan(tree, path, sinceMs)));

/** Takes the remade files as a later run read them, since only those are left. Gives the ones that differ. */
export function renewReads(held: TimedReads, later: TimedReads): Read[] {
  if (!held.remade) return [];
  const now = new Map(later.reads.map((read) => [read.path, read]));
  const before = held.reads;
  held.reads = before.map((read) => (held.remade?.has(read.path) && now.get(read.path)) || read);
  held.startMs = later.startMs;
  return held.reads.filter(({ fingerprint: own }, at) => own !== before[at]!.fingerprint);
}

/** rustc may find a crate's library where it had found only its metadata, and checks itself that they agree. */
const isCrate = (path: string): boolean => /\.(rlib|rmeta)$/.test(path);

/**
 * Says how the inputs differ from the timed run's, or gives null. `now` is what a later compile read, which has other
 * flags and may run other programs, and so need not be the same list. With none, this only looks at the disk.
 */
export async function describeChange(
  tree: SourceTree,
  timed: TimedReads,
  now: readonly Read[] = [],
): Promise<string | null> {
  const say = (path: string, what: string): string => `${shownPath(tree, path)} ${what} since the recording.`;
  const extra = new Map(now.map(({ path, fingerprint: own }) => [path, own]));
  const [unread, unreadStamps] = [new Set<string>(), new Set<string | undefined>()];
  for (const { path, fingerprint: earlier } of timed.reads) {
    let current = extra.get(path);
    if (!extra.delete(path)) {
      const file = asOpenedNow(onDisk(tree, path));
      if (!file) return say(path, 'has been removed');
      current = (await describeFiles(tree, [file]))[0]!.fingerprint;
      unread.add(basename(path));
      unreadStamps.add(file.stamp);
    }
    if (current !== earlier) return say(path, 'has changed');
  }
  for (const path of extra.keys()) {
    // clang checks the headers of a precompiled one under other paths than those by which it would include them.
    if (unreadStamps.has(asOpenedNow(onDisk(tree, path))?.stamp)) continue;
    if (unread.has(basename(path))) return say(path, 'has taken the place of another file');
    if (isNewerThan(tree, path, timed.startMs) && !(isCrate(path) && timed.reads.length > 0))
      return say(path, 'has changed');
  }
  return null;
}
