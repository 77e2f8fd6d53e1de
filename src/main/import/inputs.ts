import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { mkdtemp, readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf, UserError } from '../../shared/errors';
import { displayPath, pathWithin } from '../platform/files';
import { fileTooLarge, MAX_FILE_BYTES } from '../platform/open-file';
import { extractBundle, isBundle } from '../session/bundle';
import { isSession } from '../session/own-files';
import type { Account } from './account';
import { innerBuildsOf, isOfConfiguring, RUN_BY_A_STEP } from './inner-builds';

export const STANDARD_INPUT = '-';

export interface InputFile {
  path: string;
  /** Relative to the folder that holds all the input, so that it is the same in another checkout. */
  name: string;
  /** True if the user named it, and so expects it to be read. */
  isNamed: boolean;
}

export type InputSession = Pick<InputFile, 'path' | 'name'>;

export interface Inputs {
  title: string;
  root: string;
  files: InputFile[];
  sessions: InputSession[];
}

const NEVER_LOGS = new Set(['.git', 'node_modules']);

/** gcc puts the source's own ending before that of its statistics. */
const SIDE_FILE_ENDING =
  /(?<=[^/])(\.opt\.yaml|\.llvm_timings\.json|\.json|\.su|\.stats|(\.\w+)?\.\d+t\.statistics)$/;
export const LINK_TRACE_ENDING = '.time-trace';

const unzipped = (path: string): string => path.replace(/\.gz$/i, '');

/** What the files of one compile have in common. A link's trace keeps its ending, since `a.o` is often linked to `a`. */
export function stemOf(path: string): string {
  const plain = unzipped(path);
  return plain.replace(SIDE_FILE_ENDING.test(plain) ? SIDE_FILE_ENDING : /(?<=[^/])\.[a-z]+$/i, '');
}

/** True for the names that compilers give to what they write beside an output. */
export const isSideFile = (path: string): boolean =>
  SIDE_FILE_ENDING.test(unzipped(path)) || unzipped(path).endsWith(LINK_TRACE_ENDING);

/** A pipe can be read only once, and an import looks at each file before it reads it. */
async function copyOf(
  source: NodeJS.ReadableStream,
  name: string,
  copy: string,
  signal: AbortSignal,
): Promise<InputFile> {
  async function* withinLimit(chunks: AsyncIterable<string | Buffer>): AsyncGenerator<string | Buffer> {
    let bytes = 0;
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > MAX_FILE_BYTES) throw fileTooLarge(name);
      yield chunk;
    }
  }
  await pipeline(source, withinLimit, createWriteStream(copy), { signal });
  return { path: copy, name, isNamed: true };
}

function commonFolder([first = resolve(), ...others]: string[]): string {
  let folder = first;
  while (folder !== dirname(folder) && others.some((other) => pathWithin(folder, other) === null))
    folder = dirname(folder);
  return folder;
}

/** In a folder only the ending tells a bundle, which saves a look into every file. */
async function openBundles(
  files: InputFile[],
  scratch: string,
  account: Account,
): Promise<{ others: InputFile[]; bundles: InputSession[] }> {
  const others: InputFile[] = [];
  const bundles: InputSession[] = [];
  for (const file of files) {
    if (!((file.isNamed || file.path.endsWith('.passlight')) && (await isBundle(file.path)))) {
      others.push(file);
      continue;
    }
    const path = await mkdtemp(join(scratch, 'bundle-'));
    await extractBundle(file.path, path).then(
      () => bundles.push({ path, name: file.name }),
      (error: unknown) => account.damaged(file.name, messageOf(error)),
    );
  }
  return { others, bundles };
}

/** Each file and session under the paths, once. `output` is left out, in case it lies among them. */
export async function findInputs(
  paths: readonly string[],
  {
    scratch,
    signal,
    output,
    account,
  }: { scratch: string; signal: AbortSignal; output: string | null; account: Account },
): Promise<Inputs> {
  const files = new Map<string, boolean>();
  const sessions = new Set<string>();
  const piped: InputFile[] = [];
  const folders: string[] = [];
  const innerBuilds: string[] = [];
  const realOutput = output && (await realpath(output).catch(() => null));

  async function walk(folder: string, isInner?: (folder: string) => boolean): Promise<void> {
    signal.throwIfAborted();
    if (folder === realOutput) return;
    if (await isSession(folder)) return void sessions.add(folder);
    if (isInner?.(folder)) return void innerBuilds.push(folder);
    const isBelow = innerBuildsOf(folder) ?? isInner;
    const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
      account.damaged(folder, messageOf(error));
      return [];
    });
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !NEVER_LOGS.has(entry.name) && !isOfConfiguring(path))
        await walk(path, isBelow);
      // A link to a folder could lead round in a circle.
      const isLinked = entry.isSymbolicLink() && (await stat(path).catch(() => null))?.isFile();
      const real = isLinked ? await realpath(path) : path;
      if ((entry.isFile() || isLinked) && !files.has(real)) files.set(real, false);
    }
  }

  for (const typed of new Set(paths)) {
    const status =
      typed === STANDARD_INPUT
        ? null
        : await stat(typed).catch((error: unknown) => {
            throw new UserError(
              `Cannot import ${typed}: ${messageOf(error).replace(/^\w+: |, stat .*/gs, '')}.`,
            );
          });
    if (!status?.isFile() && !status?.isDirectory()) {
      const [source, name] = status ? [createReadStream(typed), basename(typed)] : [process.stdin, 'stdin'];
      piped.push(await copyOf(source, name, join(scratch, `pipe-${piped.length}`), signal));
      continue;
    }
    let path = await realpath(typed);
    // A dialog may not show the log, whose name is hidden.
    if (basename(path) === 'build.ninja' && existsSync(join(dirname(path), '.ninja_log')))
      path = join(dirname(path), '.ninja_log');
    if (basename(path) === 'session.json' && (await isSession(dirname(path)))) path = dirname(path);
    else if (status.isFile()) files.set(path, true);
    folders.push(files.has(path) ? dirname(path) : path);
    if (path === realOutput && (await isSession(path)))
      throw new UserError(`${typed} cannot be both an input and the output. Choose another name.`);
    if (!files.has(path)) await walk(path);
  }

  const root = commonFolder(folders);
  for (const folder of innerBuilds)
    if (!folders.includes(folder)) account.skipped(displayPath(root, folder), RUN_BY_A_STEP);
  const found = [...files].map(([path, isNamed]) => ({ path, name: displayPath(root, path), isNamed }));
  const all = [...found.sort((a, b) => (a.name < b.name ? -1 : 1)), ...piped];
  const { others, bundles } = await openBundles(all, scratch, account);
  const lone = paths.length === 1 && all[0]?.isNamed && !all[0].name.startsWith('.') ? all[0] : null;
  return {
    title: lone ? stemOf(lone.name) : (folders.length > 0 && basename(root)) || 'import',
    root,
    files: others,
    sessions: [
      ...[...sessions].sort().map((path) => ({ path, name: displayPath(root, path) || path })),
      ...bundles,
    ],
  };
}
