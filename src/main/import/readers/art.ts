import { ART_PREFIX } from '../../../shared/counter-catalogue';
import { DEX2OAT_PREFIX } from '../../../shared/imported-counters';
import { type ArenaReport, ArtLogReader, type ArtRun, WHOLE_COMPILE } from '../../formats/art-log';
import { addArtTimers } from './art-timers';
import { type LogSource, withMeaning } from './log-source';
import { UnitDraft } from './unit-draft';

const ARENA = 'arena alloc';

/** A running app logs timers of its garbage collector, and slow verifications, in the same words. */
function isCompilation(run: ArtRun): boolean {
  const { tag, closing, attempts, counters, arenas, timings, slowMethods } = run;
  return (
    Boolean(closing ?? attempts) ||
    counters.size + arenas.length > 0 ||
    timings.some(({ name, isMethod }) => isMethod || name === WHOLE_COMPILE) ||
    slowMethods.some(({ work }) => work === 'Compilation' || (tag ?? 'dex2oat').includes('dex2oat'))
  );
}

export const artSource: LogSource = (complaints) =>
  withMeaning(new ArtLogReader(complaints.onDamage), (runs) => {
    if (runs.some((run) => !isCompilation(run) && run.timings.length + run.slowMethods.length > 0))
      complaints.onSkip("timings of a running app's garbage collector or verifier, which are no compilation");
    return runs.filter(isCompilation).map(unitOf);
  });

function unitOf(run: ArtRun): UnitDraft {
  const { line, input, closing, attempts, counters, slowMethods, arenas } = run;
  const unit = new UnitDraft('art', { family: 'art', label: 'dex2oat' }, line);
  const count = (name: string, method: string | null, value: number): void =>
    unit.count(DEX2OAT_PREFIX + name, method, value);
  Object.assign(unit.facts, { name: input, wallUs: closing?.wallUs ?? null, cpuUs: closing?.cpuUs ?? null });

  for (const [name, value] of counters) {
    unit.count(ART_PREFIX + name, null, value);
    unit.countAsCommon('art', name, null, value);
  }
  if (attempts) {
    count('methods_attempted', null, attempts.attempted);
    count('methods_compiled', null, attempts.compiled);
  }
  if (closing) count('threads', null, closing.threads);
  else unit.note('project', 'A run without its line "dex2oat took" has no wall time, and may be incomplete.');
  for (const [name, bytes] of closing?.bytes ?? []) {
    if (name === ARENA) unit.count('memory.arena_bytes', null, bytes);
    else count(`bytes.${name}`, null, bytes);
  }
  for (const { work, method, us } of slowMethods) count(`slow_${work.toLowerCase()}_us`, method, us);

  for (const arena of arenas) {
    const usedBytes = countArena(arena, count);
    if (usedBytes !== null && !closing?.bytes.has(ARENA)) unit.count('memory.arena_bytes', null, usedBytes);
  }
  addArtTimers(unit, run);
  return unit;
}

/** Gives all that the method used, if both parts of the report are there. */
function countArena(
  { method, usedBytes, allocator, stack }: ArenaReport,
  count: (name: string, method: string | null, value: number) => void,
): number | null {
  for (const [part, figures] of [['arena', allocator] as const, ['arena_stack', stack] as const]) {
    if (!figures) continue;
    const totals = { used: figures.usedBytes, allocated: figures.allocatedBytes, lost: figures.lostBytes };
    for (const [name, bytes] of [...Object.entries(totals), ...figures.byKind])
      count(`${part}.${name}`, method, bytes);
  }
  const wholeBytes = usedBytes ?? (allocator && stack && allocator.usedBytes + stack.usedBytes);
  if (wholeBytes !== null) count('method_arena_bytes', method, wholeBytes);
  return wholeBytes;
}
