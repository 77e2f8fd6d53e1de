import type { Execution } from '../../platform/execution';
import type { Call } from '../../platform/linux/interception';

/** Tells the programs below a build tool's command which one they belong to. */
export const SCOPE_VARIABLE = 'PASSLIGHT_STEP';

export type Interval = [fromUs: number, toUs: number];

/** Something that holds one of the build's job slots, in Unix time. */
export interface Job {
  span: Interval;
  /** When it waited for Passlight. */
  waits: Interval[];
  units: { unit: number; span: Interval }[];
}

export const spanOf = ({ startEpochUs, wallUs }: Execution): Interval => [
  startEpochUs,
  startEpochUs + wallUs,
];

/** The call has waited since it was last heard of. */
export function endWaiting(job: Job, atUs: number): void {
  if (atUs <= job.span[1]) return;
  job.waits.push([job.span[1], atUs]);
  job.span[1] = atUs;
}

export function noteRun(job: Job, execution: Execution): void {
  endWaiting(job, execution.startEpochUs);
  job.span[1] = spanOf(execution)[1];
}

/** What one process started. A build tool may run its commands side by side, and a shell runs one after another. */
export interface Part {
  parent: Call['parent'];
  scopes: Scope[];
  units: number[];
}

/** One command of a build tool, with all that it starts, or else the whole build. */
export class Scope {
  /** In the order in which they began. */
  readonly parts: Part[] = [];
  /** Those of its calls that are compiles and links, or that lead to them. */
  readonly compilers: Job[] = [];
  /** The lane that it holds, until a build tool inside it starts commands of its own. */
  lane: number | null = null;
  holdsTool = false;
  /** The calls inside it that are no commands themselves. */
  readonly calls: Job[] = [];

  constructor(
    readonly id: number,
    readonly command?: Job,
  ) {}

  partFor({ parent }: Call): Part {
    const known =
      parent.role === 'tool' ? this.parts.findLast((part) => part.parent.pid === parent.pid) : undefined;
    return known ?? this.parts[this.parts.push({ parent, scopes: [], units: [] }) - 1]!;
  }
}

/** The stretches of an interval that none of the others cover. */
export function uncovered([fromUs, toUs]: Interval, covered: readonly Interval[]): Interval[] {
  const gaps: Interval[] = [];
  for (const [startUs, endUs] of [...covered.toSorted((a, b) => a[0] - b[0]), [toUs, toUs] as const]) {
    if (Math.min(startUs, toUs) > fromUs) gaps.push([fromUs, Math.min(startUs, toUs)]);
    fromUs = Math.max(fromUs, endUs);
  }
  return gaps;
}

const unitsIn = ({ units, scopes }: Part): number[] => [
  ...units,
  ...scopes.flatMap(({ parts }) => parts.flatMap(unitsIn)),
];

/** A program that is neither a shell nor a known build tool may have run its commands in any order. */
const followsByScript = ({ parent: earlier }: Part, { parent: later }: Part): boolean =>
  earlier.role === 'tool' || later.role === 'tool' || (earlier.role !== '' && earlier.pid === later.pid);

/** Pairs of the units that a script ran one after the other, such as those of two recursive makes. Inner ones come first. */
export function* sequencesIn(scope: Scope): Generator<[earlier: number[], later: number[]]> {
  let last: { part: Part; units: number[] } | undefined;
  for (const part of scope.parts) {
    for (const inner of part.scopes) yield* sequencesIn(inner);
    const units = unitsIn(part);
    if (units.length === 0) continue;
    if (last && followsByScript(last.part, part)) yield [last.units, units];
    last = { part, units };
  }
}
