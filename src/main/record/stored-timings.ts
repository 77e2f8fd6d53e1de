import { NUM, NUM_NULL, PHASE, STR, STR_NULL } from '../../shared/columns';
import type { TimedUnit, Timing } from '../compile/unit-job';
import type { SessionReader } from '../session/session-reader';
import { NEAR_PEAK } from './collectors/finished-compile';

const UNIT = {
  unit: NUM,
  run: NUM,
  name: STR,
  startUs: NUM,
  wallUs: NUM,
  cpuUs: NUM_NULL,
  granularityUs: NUM_NULL,
};
const PEAK = { atUs: NUM_NULL, phase: STR_NULL, pass: STR_NULL, symbol: STR_NULL };

/** Gives the units of run 0 their stored timings, and adds their later runs. */
export async function withTimings(
  reader: SessionReader,
  units: readonly Omit<TimedUnit, keyof Timing>[],
): Promise<TimedUnit[]> {
  const { runs, viewsOfRuns } = reader;
  const phases = new Map<number, Timing['phases']>();
  const sums = await reader.select({ unit: NUM, phase: PHASE, dur_us: NUM }, `FROM ${runs}.unit_phases`);
  for (const { unit, phase, dur_us } of sums) phases.set(unit, { ...phases.get(unit), [phase]: dur_us });
  const sql = `
    SELECT unit, run, project || '/' || key AS name, start_us AS startUs, wall_us AS wallUs, cpu_us AS cpuUs, granularity_us AS granularityUs, atUs, phase, pass, symbol
    FROM ${runs}.units LEFT JOIN (SELECT unit, phase, pass, symbol FROM ${viewsOfRuns}.memory_peaks) USING (unit)
    LEFT JOIN (
      SELECT unit, min(at_us) AS atUs
      FROM (FROM ${runs}.memory QUALIFY rss_bytes >= ${NEAR_PEAK} * max(rss_bytes) OVER (PARTITION BY unit)) GROUP BY unit) USING (unit)
    WHERE status = 'ok' ORDER BY run, unit`;
  const byName = new Map(units.map((unit) => [`${unit.project.name}/${unit.key}`, unit]));
  return (await reader.select({ ...UNIT, ...PEAK }, sql)).flatMap(
    ({ name, atUs, phase, pass, symbol, ...own }) => {
      const [first, peak] = [byName.get(name), atUs === null ? null : { atUs, phase, pass, symbol }];
      return first ? { ...first, ...own, phases: phases.get(own.unit) ?? {}, peak } : [];
    },
  );
}
