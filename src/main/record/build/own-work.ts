import type { Execution } from '../../platform/execution';
import { type CallJob, extentOf, lengthOf, spanOf, uncovered } from './jobs';
import { callsIn, type Part, type Scope } from './scopes';

/** A command with units inside it is one itself only for work of its own beyond this, such as libtool's or configure's. */
const IN_COMMAND = { wallUs: 500_000, cpuUs: 100_000, shortestUs: 25_000 };
/** make, Ninja and Cargo take a moment to start. Other tools, such as SCons, also configure the project. */
const IN_BUILD = { wallUs: 1_000_000, cpuUs: Infinity, shortestUs: 100_000 };

/** Less counts only if one program has much of it in all. A shell or gcc's driver stays below this. */
export const MINOR_WORK = { wallUs: 500_000, cpuUs: 15_000, shortestUs: 10_000 };

export const isUnit = ({ compiles, units }: CallJob): boolean => compiles || units.length > 0;

/** The CPU time of the units in a part. A command's own includes that of all inside it. */
const unitsCpuUs = ({ calls, scopes }: Part): number =>
  calls.reduce((sum, { cpuUs }) => sum + (cpuUs ?? 0), 0) +
  scopes.reduce(
    (sum, { command, parts }) =>
      sum +
      ((isUnit(command) ? command.cpuUs : null) ??
        parts.reduce((inner, part) => inner + unitsCpuUs(part), 0)),
    0,
  );

export const holdsUnits = ({ parts }: Scope): boolean => parts.flatMap(callsIn).some(isUnit);

/**
 * The stretches of a command in which it worked itself, outside the units that it started. A command that `isNeeded`
 * has one however little it does, since others wait for its end.
 */
export function ownWork(
  execution: Execution,
  scope: Scope,
  isNeeded: boolean,
  least = scope.id === 0 && !scope.isProgram ? IN_BUILD : IN_COMMAND,
): Execution[] {
  const span = spanOf(execution);
  const calls = scope.parts.map(callsIn);
  // Between a build tool's commands, a pause is in no order with them.
  const covered = calls.flatMap((own) =>
    own.some(isUnit) ? [extentOf(own.filter(isUnit).map((one) => one.span))] : [],
  );
  const waits = calls.flat().flatMap((one) => one.waits);
  if (covered.length === 0) {
    // A wrapper works for most of the time that its call waits.
    const cpuUs = execution.cpuUs && Math.max(0, execution.cpuUs - lengthOf(waits));
    return [{ ...execution, cpuUs }];
  }

  const gaps = uncovered(span, covered).filter(
    ([from, to], at, all) => to - from >= least.shortestUs || (isNeeded && at === all.length - 1),
  );
  const ownUs = lengthOf(uncovered(span, [...uncovered(span, gaps), ...waits]));
  const restUs = Math.max(
    0,
    (execution.cpuUs ?? 0) - scope.parts.reduce((sum, part) => sum + unitsCpuUs(part), 0),
  );
  // A build tool's own CPU time, and the wrappers', is spent mostly between its commands.
  const serialUs = Math.min(restUs, ownUs);
  // A call's wait holds the first load of its compiler, which takes long while that is not cached.
  const cpuUs = scope.holdsCommands ? serialUs : Math.max(serialUs, restUs - lengthOf(waits));
  if (!isNeeded && ownUs < least.wallUs && (scope.holdsCommands || cpuUs < least.cpuUs)) return [];
  const allUs = lengthOf(gaps);
  const stretches = gaps.map(([from, to]) => ({
    ...execution,
    // What a command did before it started other steps had not failed.
    failure: to === span[1] ? execution.failure : null,
    startEpochUs: from,
    wallUs: to - from,
    cpuUs: execution.cpuUs === null ? null : Math.round((cpuUs * (to - from)) / allUs),
    peakBytes: null,
    samples: execution.samples
      .map(([afterUs, bytes]): [number, number] => [execution.startEpochUs + afterUs - from, bytes])
      .filter(([afterUs]) => afterUs >= 0 && afterUs < to - from),
  }));
  return withPeak(stretches, execution.peakBytes, calls.flat());
}

/** The kernel's peak is of the largest process. Unless that is one of the calls, it ran in the stretch with the largest sample. */
function withPeak(stretches: Execution[], peakBytes: number | null, calls: readonly CallJob[]): Execution[] {
  const mayHaveIt = (call: CallJob): boolean =>
    call.peakBytes === null ? isUnit(call) : call.peakBytes >= peakBytes!;
  if (peakBytes === null || calls.some(mayHaveIt)) return stretches;
  const sampled = stretches.map(({ samples }) =>
    samples.reduce((most, [, bytes]) => Math.max(most, bytes), 0),
  );
  const largest = sampled.indexOf(Math.max(...sampled));
  return stretches.map((stretch, at) => (at === largest ? { ...stretch, peakBytes } : stretch));
}
