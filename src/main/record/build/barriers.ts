import { type Interval, uncovered } from './jobs';
import { extentOfScope, isTool, type Part, type Scope, type Sequence, unitsOf } from './scopes';

/** Anything shorter may be the time that it takes to start a command. */
const LEAST_US = 50_000;

const isNotable = ([fromUs, toUs]: Interval): boolean => toUs - fromUs >= LEAST_US;

const innerOf = ({ parts }: Scope): Scope[] => parts.flatMap(({ scopes }) => scopes);

const below = (scope: Scope): Scope[] => innerOf(scope).flatMap((inner) => [inner, ...below(inner)]);

/** When a job slot was free. A command holds one while it runs no command itself, as in make's jobserver. */
function freeTimes(commands: readonly Scope[]): Interval[] {
  const changes = commands
    .flatMap((scope) => uncovered(extentOfScope(scope), innerOf(scope).map(extentOfScope)))
    .flatMap(([fromUs, toUs]): Interval[] => [
      [fromUs, 1],
      [toUs, -1],
    ])
    .sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  /** At each index, the stretches in which more than that many were taken. */
  const taken: Interval[][] = [];
  let count = 0;
  for (const [atUs, change] of changes) {
    if (change > 0) (taken[count++] ??= []).push([atUs, atUs]);
    else taken[--count]!.at(-1)![1] = atUs;
  }
  const full = taken.findLast((stretches) => stretches.some(isNotable));
  return full ? uncovered([changes[0]![0], changes.at(-1)![0]], full).filter(isNotable) : [];
}

/** Commands that overlap each other. `last` ends last, and is alone from `aloneUs` on. */
interface Wave {
  scopes: Scope[];
  startUs: number;
  last: Scope;
  aloneUs: number;
  endUs: number;
}

function wavesOf({ scopes }: Part): Wave[] {
  const waves: Wave[] = [];
  const spans = scopes.map((scope) => [scope, ...extentOfScope(scope)] as const);
  for (const [scope, startUs, endUs] of spans.sort((a, b) => a[1] - b[1])) {
    const wave = waves.at(-1);
    if (!wave || startUs >= wave.endUs)
      waves.push({ scopes: [scope], startUs, last: scope, aloneUs: startUs, endUs });
    else {
      wave.scopes.push(scope);
      wave.aloneUs = Math.max(wave.aloneUs, Math.min(endUs, wave.endUs));
      if (endUs > wave.endUs) Object.assign(wave, { last: scope, endUs });
    }
  }
  return waves;
}

/**
 * The order that a build tool whose rules are unknown kept for a reason of its own, such as a prerequisite that is no file.
 * Where it ran one command alone although a job slot was free, all that it had yet to start was waiting for that one.
 */
export function* barriersIn(whole: Scope, withRules: ReadonlySet<Part> = new Set()): Generator<Sequence> {
  const commands = below(whole);
  // A compile that is left out has no known end, and so its slot would seem free.
  if (commands.some(({ command }) => command.compiles && command.cpuUs === null)) return;
  const free = freeTimes(commands);
  for (const part of free.length > 0 ? [whole, ...commands].flatMap(({ parts }) => parts) : []) {
    if (
      !isTool(part.parent) ||
      withRules.has(part) ||
      part.scopes.some(({ takesMoreSlots }) => takesMoreSlots)
    )
      continue;
    const waves = wavesOf(part);
    // A slot is also free while the tool works out what comes next.
    const pauseUs = waves.reduce(
      (most, { endUs }, at) => Math.max(most, (waves[at + 1]?.startUs ?? 0) - endUs),
      0,
    );
    const long = free.filter(([fromUs, toUs]) => isNotable([fromUs + 2 * pauseUs, toUs]));
    let later: number[] = [];
    for (const { scopes, last, aloneUs, endUs } of waves.reverse()) {
      const isAwaited = long.some(([fromUs, toUs]) =>
        isNotable([Math.max(fromUs, aloneUs) + 2 * pauseUs, Math.min(toUs, endUs)]),
      );
      const awaited = isAwaited ? unitsOf(last) : [];
      if (awaited.length > 0) {
        yield [awaited, later];
        later = [];
      }
      for (const unit of scopes.flatMap(unitsOf)) later.push(unit);
    }
  }
}
