import { groupBy } from '../../../shared/grouping';
import type { Call } from '../../platform/linux/interception';
import { byStart, type CallJob, extentOf, type Interval, runInTurn } from './jobs';

/** Tells the programs below a build tool's command which one they belong to. */
export const SCOPE_VARIABLE = 'PASSLIGHT_STEP';
/** Tells a driver's child which call it belongs to. */
export const DRIVER_VARIABLE = 'PASSLIGHT_DRIVER';

/** What one process started. A build tool may run its commands side by side, and a shell runs one after another. */
export interface Part {
  /** Null for a stretch of the command's own work. */
  parent: Call['parent'] | null;
  /** The compiler driver's call that it is below, if any. */
  driver?: string;
  startUs: number;
  scopes: Scope[];
  /** The calls that are no commands. */
  calls: CallJob[];
  units: number[];
}

/** One command of a build tool, with all that it starts, or else the whole build. */
export class Scope {
  parts: Part[] = [];
  /** The lane that it holds, until a build tool inside it starts commands of its own. */
  lane: number | null = null;

  constructor(
    readonly id: number,
    readonly command: CallJob,
    /** True where its threads take job slots too, as rustc's do under Cargo. */
    readonly takesMoreSlots = false,
  ) {}

  get holdsCommands(): boolean {
    return this.parts.some(({ scopes }) => scopes.length > 0);
  }

  /** Whether it is a build tool such as SCons. That keeps what it has found out, so its own work in a rebuild is unknown. */
  get isProgram(): boolean {
    return this.parts.some(({ parent, scopes }) => scopes.length > 0 && parent?.role === 'program');
  }

  partFor(parent: Part['parent'], startUs: number): Part {
    const last = this.parts.at(-1);
    // A program may start its commands from many processes.
    if (parent?.role === 'program' && last?.parent?.role === 'program') return last;
    // A shell that becomes the tool, as bash does with its last command, has had the same process.
    const known =
      parent?.role === 'tool' &&
      this.parts.findLast((part) => part.parent?.pid === parent.pid && part.parent.role === 'tool');
    return known || this.parts[this.parts.push({ parent, startUs, scopes: [], calls: [], units: [] }) - 1]!;
  }
}

/** What the programs below a command inherit. In one of make, Ninja or Cargo, no script is taken for a build tool. */
export const variablesOf = ({ id }: Scope, { parent }: Call): Record<string, string> => ({
  [SCOPE_VARIABLE]: String(id),
  ...(parent.role === 'tool' && { PASSLIGHT_IN_TOOL: '1' }),
});

/** Whether it may run its commands side by side. */
export const isTool = (parent: Part['parent']): boolean =>
  parent?.role === 'tool' || parent?.role === 'program';

/** At any depth. */
export const callsIn = ({ calls, scopes }: Part): CallJob[] => [
  ...calls,
  ...scopes.flatMap(({ command, parts }) => [command, ...parts.flatMap(callsIn)]),
];

const unitsIn = ({ units, scopes }: Part): number[] => [...units, ...scopes.flatMap(unitsOf)];

export const unitsOf = ({ parts }: Scope): number[] => parts.flatMap(unitsIn);

/** From the command's start to the end of the last call inside it. */
export const extentOfScope = ({ command, parts }: Scope): Interval =>
  extentOf([command, ...parts.flatMap(callsIn)].map(({ span }) => span));

/** Not counting the commands of a build tool inside it. */
export const compilesIn = ({ command, parts }: Scope): boolean =>
  [command, ...parts.flatMap(({ calls }) => calls)].some(({ compiles }) => compiles);

/** Whether its units run together or not at all. A program that is no shell and starts several units may be a build tool. */
export const runsAsOne = ({ id, parts, holdsCommands }: Scope): boolean =>
  id !== 0 &&
  !holdsCommands &&
  parts.filter(({ parent, driver, units }) => parent?.role === '' && !driver && units.length > 0).length < 2;

/** Cargo is no such tool here, since it lists its sources for the outer one. */
export const runsInnerBuild = ({ parts, holdsCommands }: Scope): boolean =>
  holdsCommands && !parts.some(({ scopes }) => scopes.some(({ takesMoreSlots }) => takesMoreSlots));

/** Units that start only once others have ended. */
export type Sequence = [earlier: number[], later: number[]];

/** A program that is neither a shell nor a known build tool may have run its commands in any order. */
function followsByScript({ parent: earlier }: Part, { parent: later }: Part): boolean {
  if (!earlier || !later) return (earlier ?? later)?.role !== '';
  return isTool(earlier) || isTool(later) || (earlier.role !== '' && earlier.pid === later.pid);
}

/** A script that never had two commands running is taken to have no way to, whatever the count of jobs. */
function commandsInTurn({ parent, scopes }: Part): number[][] {
  if (!parent?.isScript) return [];
  const commands = scopes
    .map((scope) => ({ span: extentOfScope(scope), units: unitsOf(scope) }))
    .sort(byStart);
  return runInTurn(commands) ? commands.map(({ units }) => units) : [];
}

export const inTurn = (groups: readonly number[][]): Sequence[] =>
  groups
    .filter((units) => units.length > 0)
    .flatMap((later, at, all): Sequence[] => (at > 0 ? [[all[at - 1]!, later]] : []));

/** Pairs of the units that a script ran one after the other, such as those of two recursive makes. Inner ones come first. */
export function* sequencesIn(scope: Scope): Generator<Sequence> {
  for (const inner of scope.parts.flatMap(({ scopes }) => scopes)) yield* sequencesIn(inner);
  for (const part of scope.parts) yield* inTurn(commandsInTurn(part));
  const parts = scope.parts
    .map((part) => ({ part, units: unitsIn(part) }))
    .filter(({ units }) => units.length > 0)
    .sort((a, b) => a.part.startUs - b.part.startUs);
  const [first, ...rest] = parts;
  for (const [at, { part, units }] of rest.entries())
    if (followsByScript(parts[at]!.part, part)) yield [parts[at]!.units, units];
  // What any program does before it starts anything comes first.
  if (first && !first.part.parent) yield [first.units, rest.flatMap(({ units }) => units)];
}

/** The units that run together or not at all: those of one command, and else those of one driver's call. */
export function* commandsIn(scope: Scope): Generator<number[]> {
  const { parts } = scope;
  for (const inner of parts.flatMap(({ scopes }) => scopes)) yield* commandsIn(inner);
  const groups = runsAsOne(scope)
    ? [parts]
    : groupBy(
        parts.filter(({ driver }) => driver),
        ({ driver }) => driver,
      ).values();
  for (const group of groups) yield group.flatMap(({ units }) => units);
}
