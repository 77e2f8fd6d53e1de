import { NUM, NUM_NULL } from '../../../shared/columns';
import type { SessionReader } from '../../session/session-reader';
import { spentUs } from '../../session/unit-times';
import type { Threaded } from './extra-work';

/** gcc's partitions and ThinLTO's modules get a thread for each core, unless the command gives a number. */
const USES_ALL_CORES = String.raw`
  regexp_extract(command, '.* -flto(=\w+)?( |$)', 1) IN ('=auto', '=jobserver', '=thin')
  AND NOT regexp_matches(command, '(jobs|threads)[=,]\d')`;

/** The crates under Cargo, and the LTO links that have a timeline. A link takes at least the longest run of each of its threads' stages. */
export const threadedUnits = (reader: SessionReader): Promise<Threaded[]> =>
  reader.select(
    { unit: NUM, workUs: NUM, threadsUs: NUM, shortestUs: NUM, cores: NUM_NULL, bytesPerCore: NUM },
    `WITH links AS (
       SELECT unit, greatest(1, ceil(cpu_us / wall_us - 0.2)) AS cores FROM stored.units WHERE kind = 'link' AND wall_us > 0 AND ${USES_ALL_CORES}),
     stages AS (
       SELECT unit, cores, sum(dur_us) AS us, max(dur_us) AS longest_us FROM stored.spans JOIN links USING (unit)
       WHERE thread > 0 AND depth = 0 GROUP BY unit, cores, name)
     SELECT unit, ${spentUs(reader.manifest)} AS workUs, us AS threadsUs, shortest_us AS shortestUs, cores,
       coalesce((SELECT median(rss_bytes) FROM stored.memory WHERE memory.unit = units.unit AND family = 'gcc') / cores, 0)::BIGINT AS bytesPerCore
     FROM (SELECT unit, us, shortest_us, NULL AS cores FROM stored.codegen UNION ALL SELECT unit, sum(us), sum(longest_us), cores FROM stages GROUP BY unit, cores)
     JOIN stored.units USING (unit) WHERE status = 'ok'`,
  );
