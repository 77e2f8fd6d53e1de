import FlatQueue from 'flatqueue';
import type { Edge } from './file-flow';
import { byStart, extentOf, type Interval, type Job, runInTurn, uncovered } from './jobs';
import type { Scope } from './scopes';

/** Where a unit stands once Passlight's waits are taken out, in Unix time. */
export interface Placement {
  lane: number;
  startUs: number;
  wallUs: number;
  /** How much later it really started. */
  delayUs: number;
}

type Need = Pick<Edge, 'unit' | 'needs' | 'afterUs'>;

/** A command whose calls follow one another is one job. Of any other, each part is one. */
export function jobsIn(scope: Scope): Job[] {
  const { id, command, parts } = scope;
  const inner = parts.flatMap(({ calls, scopes }) => [...calls, ...scopes.flatMap(jobsIn)]);
  if (id !== 0 && !scope.holdsCommands && runInTurn(inner)) {
    const all = [command, ...inner];
    const span = extentOf(all.map((one) => one.span));
    return [{ span, waits: all.flatMap(({ waits }) => waits), units: all.flatMap(({ units }) => units) }];
  }
  const stretches = command.units.map((unit): Job => ({ span: unit.span, waits: [], units: [unit] }));
  const jobs: Job[] = [...stretches, ...command.waits.map((span) => ({ span, waits: [span], units: [] }))];
  for (const job of inner) {
    const [fromUs, toUs] = job.span;
    const around =
      job.units.length === 0 && stretches.find(({ span }) => span[0] <= fromUs && toUs <= span[1]);
    if (around) around.waits.push(...job.waits);
    else jobs.push(job);
  }
  return jobs;
}

/** For the job's end, and each start and end of its units, how long it had worked by then. */
function workedUntil({ span, waits, units }: Job): Map<number, number> {
  const stretches = uncovered(span, waits).reverse();
  const worked = new Map<number, number>();
  let doneUs = 0;
  for (const atUs of [span[1], ...units.flatMap((unit) => unit.span)].sort((a, b) => a - b)) {
    for (let next; (next = stretches.at(-1)) && next[1] <= atUs; stretches.pop()) doneUs += next[1] - next[0];
    worked.set(atUs, doneUs + Math.max(0, atUs - (stretches.at(-1)?.[0] ?? atUs)));
  }
  return worked;
}

/** Each job's units get the lowest lane that is free. */
function giveLanes(jobs: readonly Placement[][]): void {
  const spans = jobs.map((units) => {
    const [fromUs, toUs] = extentOf(units.map(({ startUs, wallUs }) => [startUs, startUs + wallUs]));
    return { units, fromUs, toUs };
  });
  const busyUntil: number[] = [];
  for (const { units, fromUs, toUs } of spans.sort((a, b) => a.fromUs - b.fromUs)) {
    const free = busyUntil.findIndex((untilUs) => untilUs <= fromUs);
    const lane = free < 0 ? busyUntil.length : free;
    busyUntil[lane] = toUs;
    for (const unit of units) unit.lane = lane;
  }
}

/** With more jobs than cores, the others worked through a job's wait. So the units keep as much of their delays as the cores need. */
function lastAtLeast(units: readonly Placement[], leastUs: number): void {
  const [fromUs, toUs] = extentOf(units.map(({ startUs, wallUs }) => [startUs, startUs + wallUs]));
  const untilUs = fromUs + leastUs;
  if (!(toUs < untilUs)) return;
  const kept = units.reduce(
    (least, { startUs, wallUs, delayUs }) => Math.min(least, (untilUs - startUs - wallUs) / delayUs),
    1,
  );
  for (const unit of units) {
    const us = Math.floor(unit.delayUs * kept);
    Object.assign(unit, { startUs: unit.startUs + us, delayUs: unit.delayUs - us });
  }
}

/**
 * Lays a build's jobs out again without their waits for Passlight. A job starts once its needs are met and as many jobs
 * have ended as really had, with the build tool's own pause after that. So no more run side by side than really did.
 * `leastUs` is the time that the cores need for the units' work.
 */
export function placeWithoutWaits(
  jobs: readonly Job[],
  edges: readonly Need[],
  leastUs = 0,
): Map<number, Placement> {
  const needs = new Map<number, Need[]>(edges.map(({ unit }) => [unit, []]));
  for (const edge of edges) needs.get(edge.unit)!.push(edge);
  const [realEnds, ends] = [new FlatQueue<number>(), new FlatQueue<number>()];
  const placed = new Map<number, Placement>();

  let savedUs = 0;
  for (const job of jobs.toSorted(byStart)) {
    const [[fromUs, toUs], worked] = [job.span, workedUntil(job)];
    while ((realEnds.peek() ?? Infinity) <= fromUs) savedUs = realEnds.pop()! - ends.pop()!;
    let jobUs = fromUs - savedUs;
    for (const { unit, span } of job.units)
      for (const edge of needs.get(unit) ?? []) {
        const need = placed.get(edge.needs);
        if (need)
          jobUs = Math.max(jobUs, need.startUs + (edge.afterUs ?? need.wallUs) - worked.get(span[0])!);
      }
    jobUs = Math.min(jobUs, fromUs);
    const endUs = jobUs + worked.get(toUs)!;
    realEnds.push(toUs, toUs);
    ends.push(endUs, endUs);
    for (const { unit, span } of job.units) {
      const [startUs, stopUs] = span.map((atUs) => jobUs + worked.get(atUs)!) as Interval;
      placed.set(unit, { lane: 0, startUs, wallUs: stopUs - startUs, delayUs: span[0] - startUs });
    }
  }
  if (placed.size > 0) lastAtLeast([...placed.values()], leastUs);
  giveLanes(
    jobs.flatMap(({ units }) => (units.length > 0 ? [units.map(({ unit }) => placed.get(unit)!)] : [])),
  );
  return placed;
}
