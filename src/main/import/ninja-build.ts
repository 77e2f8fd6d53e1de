import { posix } from 'node:path';
import type { Note } from '../../shared/manifest';
import { formatCount, plural } from '../../shared/quantities';
import type { UnitKind } from '../../shared/vocabulary';
import { type NinjaLog, type NinjaStep, PREPARES } from '../formats/ninja-log';
import type { Pool } from '../formats/ninja-manifest';
import type { StoredRow } from '../session/schema';
import type { Lanes, Place } from './lanes';
import type { UnitFacts } from './readers/unit-draft';

export interface BuildStep {
  /** As the log spells it, with forward slashes. */
  output: string;
  /** The same within the whole import. */
  name: string;
  kind: UnitKind;
  wallUs: number;
  startEpochUs: number | null;
  /** Null for a step of another build than the one on the timeline. */
  place: Place | null;
  /** With the file that it reads of each, or null where only their order is fixed. */
  needs: Map<BuildStep, string | null>;
  sources: string[];
  /** True for one that runs in every build. */
  isForced?: boolean;
  pool?: Pool;
  /** What its build tool says of it beyond that. */
  row?: Omit<StoredRow<'units'>, 'unit' | 'key' | 'project'>;
}

const OBJECT = /\.(o|obj|lo|bc|[gp]ch|pcm)$/i;
const LINKED = /\.(so(\.\d+)*|dylib|dll|exe|elf|wasm)$/i;

const kindOf = (output: string): UnitKind =>
  OBJECT.test(output) ? 'compile' : LINKED.test(output) ? 'link' : 'other';

const mainOutput = ({ outputs }: NinjaStep): string =>
  (outputs.find((output) => kindOf(output) !== 'other') ?? outputs[0]!).replaceAll('\\', '/');

/**
 * Each output's latest step, so that no file counts twice. Only the steps of one build can share a timeline,
 * and that is the build which made most of them.
 */
export function stepsOf(
  { compacted, builds }: NinjaLog,
  logName: string,
  lanes: Lanes,
): { steps: BuildStep[]; notes: Note[] } {
  const latest = new Map<string, NinjaStep>();
  for (const step of [compacted, ...builds].flat())
    for (const output of step.outputs) latest.set(output, step);
  const kept = new Set(latest.values());
  const drawn = builds
    .map((build) => build.filter((step) => kept.has(step)))
    .reduce((most, build) => (build.length >= most.length ? build : most), []);
  const isDrawn = new Set(drawn);

  const clock = Symbol(logName);
  const steps = [...kept]
    .sort((a, b) => a.startMs - b.startMs || a.endMs - b.endMs)
    .map((step): BuildStep => {
      const output = mainOutput(step);
      const kind = kindOf(output);
      const wallUs = (step.endMs - step.startMs) * 1000;
      // An earlier `ninja clean`, or a run of the generator, takes nothing from the build that is drawn.
      if (!isDrawn.has(step) && !PREPARES.test(output) && !/^CMakeFiles\/[^/]+$/.test(output))
        lanes.leaveOut();
      return {
        output,
        name: posix.isAbsolute(output) ? output : posix.join(posix.dirname(logName), output),
        kind,
        wallUs,
        needs: new Map(),
        sources: [],
        startEpochUs: step.startEpochMs && step.startEpochMs * 1000,
        place: isDrawn.has(step) ? lanes.place(clock, step.startMs * 1000, wallUs) : null,
      };
    });

  const notes: Note[] = [];
  if (drawn.length < kept.size || builds.length > 1) {
    const sizes =
      builds.length <= 5 ? ` (of ${builds.map(({ length }) => formatCount(length)).join(', ')} steps)` : '';
    const parts = [
      ...(compacted.length > 0
        ? [`${plural(compacted.length, 'step')} that Ninja has compacted out of order`]
        : []),
      ...(builds.length > 0 ? [plural(builds.length, 'build') + sizes] : []),
    ];
    notes.push({
      topic: 'timers',
      text:
        `${logName} holds ${parts.join(' and ')}. Each output has its latest time, and ${formatCount(drawn.length)} of ` +
        `${plural(kept.size, 'step')} have a place in time. Delete the log before a full build for one timeline.`,
    });
  }
  return { steps, notes };
}

/** Ninja rounds to milliseconds. */
const ROUNDING_US = 2000;
/** File times are coarse, and a step's mtime can be its output's. */
const CLOCK_SLACK_US = 2_000_000;

/** How far into the step its trace begins, or null if that trace is left over from another compile. */
export function traceOffset(step: BuildStep, { timeline, wallUs }: UnitFacts): number | null {
  if (!timeline) return 0;
  const { epochUs, startUs } = timeline;
  const roomUs = step.wallUs - wallUs!;
  const statedUs = epochUs === null || step.startEpochUs === null ? 0 : epochUs + startUs - step.startEpochUs;
  if (roomUs < -ROUNDING_US || Math.abs(statedUs) > step.wallUs + CLOCK_SLACK_US) return null;
  return Math.round(Math.max(0, Math.min(statedUs, roomUs)));
}
