import { join } from 'node:path';
import type { Manifest } from '../../shared/manifest';
import { deadline } from '../platform/deadline';
import { displayPath } from '../platform/files';
import { gitUntil } from '../platform/git';
import { isHeader } from '../project/source-files';
import { type PackedTable, RowBatch } from '../session/row-batch';

const COMMITS_READ = 1000;
const LOG = [
  'log',
  `-${COMMITS_READ}`,
  '-z',
  '--format=',
  // The first commit of a shallow clone seems to add every file.
  '--min-parents=1',
  '--name-only',
  '--no-renames',
  '--no-show-signature',
  '--relative',
];
const LONGEST_WAIT_MS = 5000;

/** How often each header of a checkout has changed of late. A history that is slow to read is done without. */
export async function churnRows(projects: Manifest['projects']): Promise<PackedTable[]> {
  const batch = new RowBatch();
  for (const { name: project, root, sourceFolder = root } of projects.filter(({ gitCommit }) => gitCommit)) {
    const printed = await gitUntil(deadline(LONGEST_WAIT_MS), sourceFolder, ...LOG).catch(() => '');
    const counts = new Map<string, number>();
    for (const path of printed.split('\0').filter(isHeader)) counts.set(path, (counts.get(path) ?? 0) + 1);
    for (const [path, commits] of counts)
      batch.add('churn', { project, path: displayPath(root, join(sourceFolder, path)), commits });
  }
  return batch.pack();
}
