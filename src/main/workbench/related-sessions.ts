import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { HistoryPoint, RelatedSession } from '../../shared/comparison';
import type { Manifest } from '../../shared/manifest';
import { SIDES } from '../../shared/vocabulary';
import { historyPoint } from '../analysis/compare/history';
import { inSeries, type MeasuredPoint } from '../analysis/compare/history-series';
import { git } from '../platform/git';
import { listLibrary } from '../session/library';
import { readManifest } from '../session/manifest-file';
import { isOwnSession } from '../session/seal';
import { SessionReader } from '../session/session-reader';

const MOST_NEIGHBOURS = 2000;
const LONGEST_HISTORY = 60;

const projectsOf = ({ projects }: Manifest): string =>
  JSON.stringify(projects.map(({ name }) => name).sort());

/** Many projects have a folder that is called `build` or `src`. */
function isSameProject(...both: [Manifest, Manifest]): boolean {
  const [one, other] = both.map(({ projects }) => basename(projects[0]?.sourceFolder ?? ''));
  return projectsOf(both[0]) === projectsOf(both[1]) && (!one || !other || one === other);
}

const folderOf = ({ projects }: Manifest): string => projects[0]?.root ?? '';

/** The sessions in the library and in the folder that holds this one, itself among them, newest first. */
async function sessionsAround(session: string): Promise<RelatedSession[]> {
  const [own, folder] = [await readManifest(session), dirname(await realpath(session))];
  const neighbours = (await readdir(folder, { withFileTypes: true }).catch(() => []))
    .filter((entry) => entry.isDirectory())
    .slice(0, MOST_NEIGHBOURS)
    .map(({ name }) => join(folder, name));
  const library = await Promise.all((await listLibrary()).map(({ path }) => realpath(path)));
  const found = await Promise.all(
    [...new Set([await realpath(session), ...neighbours, ...library])].map((path) =>
      readManifest(path).then(
        (manifest) => ({ path, manifest, isSameProject: isSameProject(manifest, own) }),
        () => [],
      ),
    ),
  );
  const order = ({ manifest }: RelatedSession): string =>
    manifest.startedAt + SIDES.indexOf(manifest.side ?? 'new');
  return found.flat().sort((a, b) => order(b).localeCompare(order(a)));
}

export async function relatedSessions(session: string): Promise<RelatedSession[]> {
  const own = await realpath(session);
  return (await sessionsAround(session)).filter(({ path }) => path !== own);
}

/** A bisection records its commits in no order. Where git cannot place every one, the order of recording stays. */
async function inCommitOrder(points: HistoryPoint[], root: string): Promise<HistoryPoint[]> {
  const commits = new Set(points.map(({ gitCommit }) => gitCommit ?? ''));
  if (commits.size < 2 || ![...commits].every((commit) => /^[0-9a-f]{40,64}$/.test(commit))) return points;
  const listed = await git(root, 'merge-base', '--octopus', ...commits)
    .then((base) => git(root, 'rev-list', '--topo-order', '--reverse', ...commits, `^${base}`, '--'))
    .catch(() => '');
  const place = ({ gitCommit }: HistoryPoint): number => listed.indexOf(gitCommit!);
  return points.toSorted((a, b) => place(a) - place(b));
}

/** The project's latest whole sessions, oldest commit first. A damaged one is left out. */
export async function projectHistory(session: string, metric: string): Promise<HistoryPoint[]> {
  const whole = (await sessionsAround(session)).filter(
    ({ isSameProject, manifest }) =>
      isSameProject && manifest.state === 'complete' && !manifest.options.focus,
  );
  const measured: MeasuredPoint[] = [];
  for (const { path } of whole.slice(0, LONGEST_HISTORY)) {
    // Read apart from the open sessions, which so many would push out.
    const reader = await SessionReader.open(path).catch(() => null);
    const point = await (reader && historyPoint(reader, metric).finally(() => reader.close()));
    if (point) measured.unshift(point);
  }
  const points = inSeries(measured);
  // git obeys a repository's own settings, so it is not run where a session from elsewhere points.
  if (!(await isOwnSession({ folder: session }))) return points;
  const { root = '', sourceFolder } = (await readManifest(session)).projects[0] ?? {};
  const inRoot = new Set(whole.filter(({ manifest }) => folderOf(manifest) === root).map(({ path }) => path));
  const isPlaced = ({ path, gitCommit }: HistoryPoint): boolean => inRoot.has(path) && Boolean(gitCommit);
  const ordered = await inCommitOrder(
    points.filter(isPlaced),
    sourceFolder && existsSync(sourceFolder) ? sourceFolder : root,
  );
  return points.map((point) => (isPlaced(point) ? ordered.shift()! : point));
}
