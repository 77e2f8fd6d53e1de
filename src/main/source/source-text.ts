import { readFile, realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { SourceFile } from '../../shared/results';
import { digestOf, pathWithin } from '../platform/files';
import { isHeader, isSource } from '../project/source-files';
import type { SessionReader } from '../session/session-reader';

const MAX_BYTES = 16 * 2 ** 20;

export type SourceText = Pick<SourceFile, 'state' | 'text'> & { path: string };

const isCode = (path: string): boolean =>
  isSource(path) || isHeader(path) || /\.(rs|def|s|cu|mm?)$/i.test(path);

/**
 * A session may come from a stranger and name any path. So a file is shown only if it is a source in the project,
 * or if the session holds its digest and so knew it already.
 */
export async function readSourceText(reader: SessionReader, unit: number, file: string): Promise<SourceText> {
  const [known] = await reader.all<{ project: string; digest: string | null; startUs: number }>(
    `SELECT project, digest, start_us AS startUs FROM units LEFT JOIN (FROM stored.inputs WHERE path = $file) USING (project) WHERE unit = $unit`,
    { unit, file },
  );
  const { projects, startedAt } = reader.manifest;
  const root = projects.find(({ name }) => name === known?.project)?.root ?? '/';
  const path = await realpath(resolve(root, file)).catch(() => null);
  const facts = path === null ? null : await stat(path);
  if (!known || path === null || !facts?.isFile())
    return { path: resolve(root, file), state: 'gone', text: null };
  if (facts.size > MAX_BYTES) return { path, state: 'large', text: null };

  const isOwn = isCode(path) && pathWithin(root, path) !== null;
  const content = isOwn || known.digest !== null ? await readFile(path, 'utf8') : null;
  const text = content?.replace(/^\uFEFF/, '') ?? null;
  if (content === null) return { path, state: 'withheld', text };
  if (known.digest === digestOf(content)) return { path, state: 'same', text };
  if (known.digest !== null) return { path, state: 'changed', text: isOwn ? text : null };
  return {
    path,
    state: facts.ctimeMs <= Date.parse(startedAt) + known.startUs / 1000 ? 'same' : 'unknown',
    text,
  };
}
