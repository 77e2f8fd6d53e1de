import { NUM } from '../../../shared/columns';
import {
  knowsEdges,
  gapNotes,
  hasChosenFiles,
  hasOwnOrder,
  isWrappedBuild,
  type Manifest,
} from '../../../shared/manifest';
import { formatDuration, plural } from '../../../shared/quantities';
import type { Simulation } from '../../../shared/simulation';
import type { SessionReader } from '../../session/session-reader';
import type { BuildSteps } from './build-steps';
import type { Rebuild } from './touching';

const LEAST_DOUBT_US = 500_000;
const NOTABLY_LESS = 0.9;

function lacksSteps(manifest: Manifest): boolean {
  if (manifest.state !== 'complete' || hasChosenFiles(manifest)) return true;
  // A build that succeeded meant its compiles to fail, as when a Makefile tries a library.
  return isWrappedBuild(manifest) ? gapNotes(manifest).length > 0 : manifest.units.failed > 0;
}

function sessionCaveat(manifest: Manifest): string | null {
  if (hasChosenFiles(manifest)) return 'The session has only the files that were chosen.';
  if (lacksSteps(manifest)) return 'The session lacks some steps of its build.';
  if (!hasOwnOrder(manifest))
    return 'A recording of a folder has only its compiles. Record the build itself for its links and generators.';
  if (manifest.notes.some(({ saysResumed }) => saysResumed))
    return 'The recording was resumed, so it may lack some steps, and some of what they need. Record the build from clean.';
  return knowsEdges(manifest)
    ? null
    : 'The session does not say which step needs which, so all are taken to be independent.';
}

/** How many objects the recorded build found up to date, and so has no step for. */
async function objectsLeft(reader: SessionReader): Promise<number> {
  if (!reader.manifest.tables.up_to_date) return 0;
  const sql =
    "SELECT count(*) AS objects FROM stored.up_to_date WHERE regexp_matches(output, '\\.(o|obj|rlib)$')";
  return (await reader.selectOne({ objects: NUM }, sql)).objects;
}

async function incrementalCaveat(
  reader: SessionReader,
  { units }: BuildSteps,
  { running }: Rebuild,
): Promise<string | null> {
  const sql = "SELECT unit FROM stored.units WHERE regexp_matches(command, '-C ?incremental=')";
  const incremental = new Set(await reader.list(NUM, sql));
  return [...running].some((step) => incremental.has(units[step]!))
    ? 'These times are of compiles from clean. rustc builds these crates incrementally, and so can take much less.'
    : null;
}

/** The elapsed time of a rebuild of these steps. */
type Predict = (steps: ReadonlySet<number>) => number;

function unlessDifferentCaveat({ running, unlessDifferent }: Rebuild, predict: Predict): string | false {
  if (unlessDifferent.size === running.size) return false;
  const leastUs = predict(unlessDifferent);
  return (
    leastUs < predict(running) * NOTABLY_LESS &&
    `The build may keep generated files that come out the same. If all do, the rebuild takes ${formatDuration(leastUs)}.`
  );
}

function rebuildCaveats(
  { units, durUs, messages }: BuildSteps,
  rebuild: Rebuild,
  predict: Predict,
): (string | false | null)[] {
  const { running, always, leftStale, unbuilt, isUnread, withScript } = rebuild;
  const timeOf = (steps: readonly number[]): number => steps.reduce((sum, step) => sum + durUs[step]!, 0);
  const alwaysUs = timeOf(always.filter((step) => !messages.has(units[step]!)));
  const more = unbuilt && unbuilt.targets > 1 ? ` and ${plural(unbuilt.targets - 1, 'other target')}` : '';
  return [
    unbuilt
      ? `This leaves out ${unbuilt.example}${more}, which the recording found up to date and which would be made again.`
      : isUnread && 'No recorded step read that. One that was up to date in the recording may.',
    withScript &&
      `A script ran these compiles, and may run more than need to. If it repeats all, the rebuild takes ${formatDuration(predict(withScript))}.`,
    unlessDifferentCaveat(rebuild, predict),
    alwaysUs > Math.max(LEAST_DOUBT_US, timeOf([...running]) / 5) &&
      `Steps that run in every build have their recorded ${formatDuration(alwaysUs)}, and may need less a second time.`,
    leftStale.length > 0 &&
      `The build's rules omit the file for ${plural(leftStale.length, 'step')} (${formatDuration(timeOf(leftStale))}) that read it, so some output would stay out of date.`,
  ];
}

/** What a prediction leaves out or doubts. */
export async function caveatsOf(
  reader: SessionReader,
  steps: BuildSteps,
  rebuild: Rebuild | null,
  predict: Predict,
): Promise<Pick<Simulation, 'caveat' | 'isLowerBound'>> {
  const { manifest } = reader;
  // The rules of make and Ninja tell which of those a change would reach.
  const left = rebuild && manifest.tables.unbuilt ? 0 : await objectsLeft(reader);
  const caveats = [
    sessionCaveat(manifest),
    left > 0 &&
      `This leaves out ${plural(left, 'object')} that the recording found up to date. Record the build from clean.`,
    ...(rebuild
      ? [...rebuildCaveats(steps, rebuild, predict), await incrementalCaveat(reader, steps, rebuild)]
      : []),
  ];
  return {
    caveat: caveats.filter(Boolean).join(' ') || null,
    isLowerBound:
      lacksSteps(manifest) ||
      (hasOwnOrder(manifest) && !knowsEdges(manifest)) ||
      left > 0 ||
      Boolean(rebuild && (rebuild.unbuilt ?? (rebuild.isUnread || rebuild.withScript))),
  };
}
