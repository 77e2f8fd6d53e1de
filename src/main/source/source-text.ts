import { readFile, realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { NUM, STR } from '../../shared/columns';
import { UserError } from '../../shared/errors';
import type { SourceFile } from '../../shared/results';
import { digestOf, pathWithin } from '../platform/files';
import { isHeader, isSource } from '../project/source-files';
import { isOwnSession } from '../session/seal';
import type { SessionReader } from '../session/session-reader';

const MAX_BYTES = 16 * 2 ** 20;

export type SourceText = Pick<SourceFile, 'state' | 'text'> & { path: string };

const isCode = (path: string): boolean =>
  isSource(path) || isHeader(path) || /\.(rs|def|s|cu|mm?)$/i.test(path);

interface Recorded {
  root: string;
  sourceFolder?: string;
  isOwnSession: boolean;
  /** When the unit began. */
  sinceMs: number;
  digest: string | undefined;
}

/** Gives a function that reads the files of a unit's project, by their paths in the session. */
export async function openSources(
  reader: SessionReader,
  unit: number,
): Promise<(file: string) => Promise<SourceText>> {
  const [[own], inputs] = await Promise.all([
    reader.select(
      { project: STR, startUs: NUM },
      `SELECT project, start_us + coalesce(delay_us, 0) AS startUs
       FROM ${reader.runs}.units LEFT JOIN ${reader.runs}.delays USING (unit) WHERE unit = ${unit}`,
    ),
    reader.select(
      { path: STR, digest: STR },
      `SELECT path, digest FROM stored.inputs JOIN units USING (project) WHERE unit = ${unit}`,
    ),
  ]);
  const { projects, startedAt } = reader.manifest;
  const { root, sourceFolder } = projects.find(({ name }) => name === own?.project) ?? {};
  if (!own || root === undefined)
    throw new UserError('The session does not say which project this file is in.');
  const digests = new Map(inputs.map(({ path, digest }) => [path, digest]));
  const sinceMs = Date.parse(startedAt) + own.startUs / 1000;
  const isOwn = await isOwnSession(reader);
  return (file) =>
    readSource(file, { root, sourceFolder, isOwnSession: isOwn, sinceMs, digest: digests.get(file) });
}

/**
 * A session may come from a stranger and name any path or root. So a file is shown only if the session holds its digest
 * and so knew it already, or if it is a source in a project that was recorded here.
 */
async function readSource(file: string, recorded: Recorded): Promise<SourceText> {
  const { root, sourceFolder = root, sinceMs, digest } = recorded;
  const path = await realpath(resolve(root, file)).catch(() => null);
  const facts = path === null ? null : await stat(path);
  if (path === null || !facts?.isFile()) return { path: resolve(root, file), state: 'gone', text: null };
  if (facts.size > MAX_BYTES) return { path, state: 'large', text: null };
  const isOwn =
    recorded.isOwnSession &&
    isCode(path) &&
    [root, sourceFolder].some((folder) => pathWithin(folder, path) !== null);
  if (!isOwn && digest === undefined) return { path, state: 'withheld', text: null };

  const bytes = await readFile(path);
  const text = new TextDecoder().decode(bytes);
  if (digest === undefined) return { path, state: facts.ctimeMs <= sinceMs ? 'same' : 'unknown', text };
  return digest === digestOf(bytes.toString())
    ? { path, state: 'same', text }
    : { path, state: 'changed', text: isOwn ? text : null };
}
