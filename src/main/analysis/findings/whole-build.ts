import { BOOL, NUM, NUM_NULL, STR } from '../../../shared/columns';
import { gapNotes, hasChosenFiles, hasOwnOrder, isImported } from '../../../shared/manifest';
import { formatBytes, formatDuration, formatShare, plural } from '../../../shared/quantities';
import type { Finding } from '../../../shared/results';
import { holdsThreads } from '../../../shared/time-parts';
import { baseName } from '../../../shared/unit-names';
import type { SessionReader } from '../../session/session-reader';
import { IS_CRATE } from '../../session/unit-conditions';
import { ownUs, spentUs, wholeOfUnitUs, WITH_THREADS_US } from '../../session/unit-times';
import { stretchesOnSlots, usableSlots } from '../build/concurrency';
import { marginsUs, SOURCE_COMPILES, UNIT_NAMES } from '../tables/sql';
import { type Finder, LEAST_US } from './finder';

const LEAST_TAIL_SHARE = 0.25;
const LEAST_TAIL_US = 500_000;
/** Many short units that happen not to overlap are no tail. */
const LEAST_PART_OF_TAIL = 0.4;
/** A job slot that runs another unit's threads is not idle. */
const MOST_TAKEN_BY_THREADS = 0.2;
const LEAST_FILE_SHARE = 0.25;
const LEAST_TIMES_OTHERS = 4;
const LEAST_REPEATS_SHARE = 0.1;
const LEAST_MEMORY_SHARE = 0.5;

/** A folder's compiles run in Passlight's own order, so only the tail that every order would have is the project's. */
async function unavoidableTail(reader: SessionReader): Promise<Finding | null> {
  const sql = `
    SELECT unit, file, ${ownUs(reader.manifest)} AS takesUs, sum(takesUs) OVER () AS allUs, ${usableSlots(reader.manifest, 'max(lane) OVER () + 1')} AS lanes
    FROM ${UNIT_NAMES} WHERE status = 'ok' ORDER BY takesUs DESC, unit LIMIT 1`;
  const [longest] = await reader.select({ unit: NUM, file: STR, takesUs: NUM, allUs: NUM, lanes: NUM }, sql);
  if (!longest || longest.lanes < 2) return null;
  const { unit, file, takesUs, allUs, lanes } = longest;
  const us = takesUs - (allUs - takesUs) / (lanes - 1);
  if (us < Math.max(LEAST_TAIL_US, takesUs * LEAST_TAIL_SHARE)) return null;
  return {
    kind: 'tail',
    title: `The build ends in a long tail, waiting for ${baseName(file)}`,
    evidence: `It takes ${formatDuration(takesUs)}. Even if it starts first, ${lanes - 1} of ${plural(lanes, 'job slot')} sit idle for ${formatDuration(us)} on average.`,
    advice: 'Split it, so that its parts compile side by side.',
    weight: (us / takesUs) * (1 - 1 / lanes),
    link: { view: 'flame', tab: 'timeline', selected: { kind: 'file', unit } },
  };
}

/** The tail begins when more than half of the lanes were last busy. */
export const longTail: Finder = async (reader) => {
  if (hasChosenFiles(reader.manifest)) return null;
  if (!hasOwnOrder(reader.manifest)) return unavoidableTail(reader);
  // After an error, a build tool starts nothing and waits for the steps that run.
  if (gapNotes(reader.manifest).length > 0) return null;
  const [tail] = await reader.select(
    { unit: NUM, file: STR, us: NUM, inTailUs: NUM, elapsedUs: NUM, lanes: NUM, busy: NUM, threadsUs: NUM },
    `WITH stretches AS ${stretchesOnSlots(reader.manifest)},
     tail AS (
       SELECT max(at_us + dur_us) FILTER (2 * busy > lanes) AS from_us, max(at_us) - from_us AS us,
         max(at_us) - min(at_us) + ${marginsUs()} AS elapsedUs, max(lanes) AS lanes FROM stretches)
     SELECT unit, file, us, elapsedUs, lanes, start_us + wall_us - greatest(start_us, from_us) AS inTailUs,
       (SELECT max(busy) FROM stretches WHERE at_us >= from_us) AS busy,
       sum(${WITH_THREADS_US} - wall_us) OVER () AS threadsUs
     FROM tail, ${UNIT_NAMES} WHERE from_us IS NOT NULL AND inTailUs > 0 ORDER BY inTailUs DESC, unit LIMIT 1`,
  );
  if (!tail || tail.us < Math.max(LEAST_TAIL_US, tail.elapsedUs * LEAST_TAIL_SHARE)) return null;
  const { unit, file, us, inTailUs, elapsedUs, lanes, busy, threadsUs } = tail;
  if (inTailUs < us * LEAST_PART_OF_TAIL || threadsUs > us * (lanes - busy) * MOST_TAKEN_BY_THREADS)
    return null;
  return {
    kind: 'tail',
    title: `The build ends in a long tail, waiting for ${baseName(file)}`,
    evidence: `For the last ${formatDuration(us)} of ${formatDuration(elapsedUs)}, ${lanes - busy} or more of ${plural(lanes, 'job slot')} sat idle. ${baseName(file)} ran for ${formatDuration(inTailUs)} of that.`,
    advice: 'Start it earlier, or split it so that its parts compile side by side.',
    // Were the tail's work spread over all lanes, at least this much of it would go.
    weight: (us / elapsedUs) * (1 - busy / lanes),
    link: { view: 'flame', tab: 'timeline', selected: { kind: 'file', unit } },
  };
};

export const slowFile: Finder = async (reader, wholeUs) => {
  const sql = `
    SELECT unit, file, us, wall_us AS wallUs, sum(us) OVER () AS allUs, count(*) OVER () - 1 AS others,
      unit IN (SELECT unit FROM stored.units WHERE ${IS_CRATE}) AS isCrate
    FROM (SELECT *, ${wholeOfUnitUs(reader.manifest)} AS us FROM ${UNIT_NAMES}) WHERE status = 'ok' AND us IS NOT NULL AND unit_kind = 'compile' ORDER BY us DESC, unit LIMIT 1`;
  const [worst] = await reader.select(
    { unit: NUM, file: STR, us: NUM, wallUs: NUM_NULL, allUs: NUM, others: NUM, isCrate: BOOL },
    sql,
  );
  if (!worst || worst.others === 0) return null;
  const { unit, file, us, wallUs, allUs, others, isCrate } = worst;
  const meanUs = (allUs - us) / others;
  if (us < Math.max(LEAST_US, wholeUs * LEAST_FILE_SHARE, meanUs * LEAST_TIMES_OTHERS)) return null;
  return {
    kind: 'file',
    title: `${baseName(file)} takes ${formatShare(us / wholeUs)} of the compile time`,
    evidence: `${formatDuration(us)}${holdsThreads(us, wallUs) ? ' over all its threads' : ''}, against a mean of ${formatDuration(meanUs)} for the rest.`,
    advice: `Open it to see which of its ${isCrate ? 'phases, generics' : 'headers, templates'} and functions take the time.`,
    weight: (us - meanUs) / wholeUs,
    link: { view: 'time', tab: 'files', selected: { kind: 'file', unit } },
  };
};

/** An import may hold several builds, or different files of one name. */
export const repeatedSources: Finder = async (reader, wholeUs) => {
  if (isImported(reader.manifest)) return null;
  const sql = `
    SELECT file, arg_min(unit, turn) AS unit, count(*) AS times, sum(${spentUs(reader.manifest)}) FILTER (turn > 1) AS us,
      count(*) OVER () AS sources, sum(us) OVER () AS allUs
    FROM ${SOURCE_COMPILES} GROUP BY project, file HAVING us > 0 ORDER BY us DESC, file LIMIT 1`;
  const [worst] = await reader.select({ file: STR, unit: NUM, times: NUM, sources: NUM, allUs: NUM }, sql);
  if (!worst || worst.allUs < Math.max(LEAST_US, wholeUs * LEAST_REPEATS_SHARE)) return null;
  const { file, unit, times, sources, allUs } = worst;
  return {
    kind: 'sources',
    title: `${plural(sources, 'source is', 'sources are')} compiled more than once`,
    evidence: `The repeats take ${formatDuration(allUs)}, ${formatShare(allUs / wholeUs)} of the compile time. ${baseName(file)}${sources > 1 ? ' has most, and' : ''} is compiled ${plural(times, 'time')}.`,
    advice:
      'Where the flags allow, compile each once and share its object. Build a library as static or as shared, and not as both.',
    weight: allUs / wholeUs,
    link: { view: 'time', tab: 'files', selected: { kind: 'file', unit } },
  };
};

export const nearMemoryLimit: Finder = async (reader) => {
  if (!reader.manifest.host) return null;
  const { memoryBytes } = reader.manifest.host;
  const sql = `
    SELECT unit, file, peaks.peak_rss_bytes AS bytes, untraced_peak_bytes AS untraced
    FROM memory_peaks peaks JOIN ${UNIT_NAMES} USING (unit) ORDER BY bytes DESC, unit LIMIT 1`;
  const [worst] = await reader.select({ unit: NUM, file: STR, bytes: NUM, untraced: NUM_NULL }, sql);
  if (!worst || worst.bytes < memoryBytes * LEAST_MEMORY_SHARE) return null;
  const { unit, file, bytes, untraced } = worst;
  return {
    kind: 'memory',
    title: `${baseName(file)} needs ${formatShare(bytes / memoryBytes)} of the machine's memory`,
    evidence: `It peaked at ${formatBytes(bytes)} of ${formatBytes(memoryBytes)}${untraced === null || reader.manifest.options.tracesAgain ? '' : `, and at ${formatBytes(untraced)} untraced`}. Other jobs beside it may not fit.`,
    advice: 'Split it, or build with fewer jobs.',
    weight: bytes / memoryBytes,
    link: { view: 'memory', tab: '', selected: { kind: 'file', unit } },
  };
};
