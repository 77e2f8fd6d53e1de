import { type Manifest, wasBusy } from '../../shared/manifest';

/** How long a unit takes with the cores that it needs. */
export const ownUs = (manifest: Manifest): string =>
  wasBusy(manifest) ? 'least(wall_us, cpu_us)' : 'wall_us';

/** Timers add up a unit's threads, so their whole must too. */
export const WITH_THREADS_US = 'CASE WHEN cpu_us > wall_us THEN cpu_us ELSE wall_us END';

/** What a unit's time is in totals and shares. */
export const spentUs = (manifest: Manifest): string =>
  wasBusy(manifest) ? 'coalesce(cpu_us, wall_us)' : WITH_THREADS_US;

const PHASES_US =
  '(SELECT sum(dur_us) FROM (SELECT unit AS timed, dur_us FROM stored.unit_phases) WHERE timed = unit)';

/** The same, also for an imported unit that has threads and no CPU time. DuckDB lets no later column use its alias. */
export const wholeOfUnitUs = (manifest: Manifest): string =>
  manifest.imported
    ? `CASE WHEN wall_us IS NOT NULL THEN greatest(${spentUs(manifest)}, ${PHASES_US})::BIGINT END`
    : spentUs(manifest);

/** The part of a unit's wall time in which it ran. */
export const RUNNING_SHARE = 'least(1, cpu_us / nullif(wall_us, 0))';
