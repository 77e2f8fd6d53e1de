import { FormatError } from './limits';
import type { OnDamage } from './log-reader';

/** One command, which may have several outputs. Its times count from the start of its own run of Ninja. */
export interface NinjaStep {
  outputs: string[];
  startMs: number;
  endMs: number;
  /** From version 6 the command's start, and before that the output's time. Null where it is 0. */
  mtimeMs: number | null;
  /** The Unix time at which it began, to a few milliseconds. Null where the log's clock is coarser, or not Unix's. */
  startEpochMs: number | null;
  /** When its run of Ninja began, on the clock of the files. */
  runMs: number | null;
}

export interface NinjaLog {
  /** The steps that compaction left, of any builds and in no order. */
  compacted: NinjaStep[];
  /** Oldest first. */
  builds: NinjaStep[][];
}

export const NINJA_HEADING = /^\s*#\s*ninja\s+log\s+v(\d+)$/i;
const VERSIONS = { oldest: 5, newest: 7 };

const TIMES = /^ *(\d{1,10}) *\t *(\d{1,10}) *\t *(\d{1,20}) *\t/;
const TIMES_WITHOUT_TABS = /^ *(\d{1,10}) +(\d{1,10}) +(\d{1,20}) +/;
const FIELDS = 5;
const HASH = /\s([\da-f]{1,16})$/i;

/** Covers the coarsest file times, and the work that Ninja does around its commands. */
const SLACK_MS = 2000;

const NANOSECONDS_FROM = 1e17;
const WINDOWS_TICKS_FROM = 1e11;

function stepOf(version: number, startMs: number, endMs: number, mtime: number, output: string): NinjaStep {
  const perMs = mtime >= NANOSECONDS_FROM ? 1e6 : mtime >= WINDOWS_TICKS_FROM ? 1e4 : 1e-3;
  const mtimeMs = mtime === 0 ? null : mtime / perMs;
  const startEpochMs = mtime < NANOSECONDS_FROM ? null : mtime / perMs - (version < 6 ? endMs - startMs : 0);
  return {
    outputs: [output],
    startMs,
    endMs,
    mtimeMs,
    startEpochMs,
    runMs: mtimeMs && mtimeMs - (version < 6 ? endMs : startMs),
  };
}

export function readNinjaLog(lines: Iterable<string>, onDamage: OnDamage): NinjaLog {
  const steps: NinjaStep[] = [];
  /** Compaction parts the rows of a step that has several outputs. */
  const byCommand = new Map<string, NinjaStep>();
  let version: number | null = null;
  let lineNumber = 0;
  for (const raw of lines) {
    const line = raw.trimEnd();
    lineNumber++;
    const heading = NINJA_HEADING.exec(line);
    if (heading) version = Number(heading[1]);
    if (version !== null && (version < VERSIONS.oldest || version > VERSIONS.newest))
      throw new FormatError(`it is a Ninja log of version ${version}, and only 5 to 7 are known`);
    if (heading || version === null || line === '') continue;

    const times = (line.includes('\t') ? TIMES : TIMES_WITHOUT_TABS).exec(line);
    const hash = HASH.exec(line.slice(-17));
    const output = times && hash ? line.slice(times[0].length, -hash[0].length).trim() : '';
    if (!times || !hash || output === '' || Number(times[2]) < Number(times[1])) {
      if (/^\s*\d/.test(line) || line.split('\t').length >= FIELDS)
        onDamage(lineNumber, 'a row of the Ninja log cannot be read, and is left out');
      continue;
    }
    const command = `${times[1]} ${times[2]} ${hash[1]}`;
    const known = byCommand.get(command);
    if (known && !known.outputs.includes(output)) known.outputs.push(output);
    else {
      const step = stepOf(version, Number(times[1]), Number(times[2]), Number(times[3]), output);
      byCommand.set(command, step);
      steps.push(step);
    }
  }
  return setCompactedApart(splitBuilds(steps));
}

interface Stretch {
  steps: NinjaStep[];
  outputs: Set<string>;
  /** Its run of Ninja began between these, since an mtime lies within its step. Both are -Infinity without one. */
  earliestMs: number;
  latestMs: number;
}

/** A tool that logs from several threads, as siso does, may list a step a little after one that ended later. */
const LATE_MS = { withFileTimes: 1000, without: 20 };

/** Whether a step that ended before the last one is of its build all the same. A later build would have begun after that. */
function isListedLate(step: NinjaStep, last: NinjaStep): boolean {
  const lateMs = last.endMs - step.endMs;
  if (lateMs <= LATE_MS.without && lateMs * 10 < last.endMs) return true;
  const apartMs = step.runMs === null || last.runMs === null ? Infinity : Math.abs(step.runMs - last.runMs);
  return lateMs <= LATE_MS.withFileTimes && apartMs < Math.min(last.endMs / 2, SLACK_MS);
}

/** CMake's and Meson's steps that clean, and the one after which Ninja starts again with a new manifest. */
export const PREPARES =
  /^((meson-internal__|meson-)?clean(:\w+)?|CMakeFiles\/clean\.additional(:\w+)?|build(-\w+)?\.ninja)$/;

const prepares = ({ outputs }: NinjaStep): boolean => outputs.some((output) => PREPARES.test(output));

/** A build lists its steps as they end, makes each output once, and has one start on the clock of the files. */
function splitBuilds(steps: readonly NinjaStep[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const step of steps) {
    const { outputs, startMs, endMs } = step;
    const mtimeMs = step.mtimeMs ?? -Infinity;
    let open = stretches.at(-1);
    if (
      !open ||
      // Such a step is over before the next run's first one, so the times do not part them.
      (prepares(open.steps.at(-1)!) && !prepares(step)) ||
      (endMs < open.steps.at(-1)!.endMs && !isListedLate(step, open.steps.at(-1)!)) ||
      outputs.some((output) => open!.outputs.has(output)) ||
      (open.latestMs > -Infinity && mtimeMs - endMs > open.latestMs + SLACK_MS)
    )
      stretches.push((open = { steps: [], outputs: new Set(), earliestMs: -Infinity, latestMs: -Infinity }));
    open.steps.push(step);
    for (const output of outputs) open.outputs.add(output);
    open.earliestMs = Math.max(open.earliestMs, mtimeMs - endMs);
    open.latestMs = Math.max(open.latestMs, mtimeMs - startMs);
  }
  return stretches;
}

/** Compacted rows come first and name no output twice. They show as a "build" that began before an earlier one ended. */
function setCompactedApart(stretches: readonly Stretch[]): NinjaLog {
  const seen = new Set<string>();
  let endedMs = -Infinity;
  let firstBuild = 0;
  for (const [index, { steps, outputs, earliestMs, latestMs }] of stretches.entries()) {
    if ([...outputs].some((output) => seen.has(output))) break;
    for (const output of outputs) seen.add(output);
    if (latestMs > -Infinity && latestMs < endedMs) firstBuild = index + 1;
    endedMs = Math.max(endedMs, earliestMs + steps.at(-1)!.endMs);
  }
  return {
    compacted: stretches.slice(0, firstBuild).flatMap(({ steps }) => steps),
    builds: stretches.slice(firstBuild).map(({ steps }) => steps),
  };
}
