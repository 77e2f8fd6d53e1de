import { BOOL, NUM, STR } from '../../../shared/columns';
import { usesRustc } from '../../../shared/manifest';
import { formatBytes, formatDuration, formatShare, plural, shorten } from '../../../shared/quantities';
import { IS_CRATE } from '../../session/unit-conditions';
import { spentUs } from '../../session/unit-times';
import { OWNED_GENERICS } from '../tables/crate-tables';
import { UNIT_NAMES } from '../tables/sql';
import { type Finder, LEAST_US } from './finder';

const LEAST_SHARE = 0.02;
const LEAST_GENERICS_SHARE = 0.05;
const LEAST_LTO_SHARE = 0.1;
const LEAST_COPIES = 5;

const matters = (us: number, wholeUs: number): boolean => us >= Math.max(LEAST_US, wholeUs * LEAST_SHARE);

const FAT_LTO = "(SELECT unit, total_us FROM stored.unit_passes WHERE name = 'LLVM_fatlto')";
const THIN_LTO = "(SELECT unit FROM stored.units WHERE regexp_matches(command, ' -C ?lto=thin'))";

/**
 * LLVM's time in a crate is taken to follow the size of the code that it is given, unless LTO gives it every crate's.
 * A dependency's copies are not the user's to change.
 */
export const heavyGeneric: Finder = async (reader, wholeUs) => {
  if (!reader.manifest.tables.generics) return null;
  const sql = `
    WITH own AS (
      SELECT unit, ${spentUs(reader.manifest)} AS spent_us FROM stored.units WHERE ${IS_CRATE} AND scope IS DISTINCT FROM 'dependency'),
    llvm AS (
      SELECT unit, spent_us * sum(dur_us) FILTER (phase IN ('optimizer', 'backend')) / sum(dur_us) AS llvm_us
      FROM stored.unit_phases JOIN own USING (unit) ANTI JOIN ${FAT_LTO} USING (unit) ANTI JOIN ${THIN_LTO} USING (unit)
      GROUP BY unit, spent_us)
    SELECT name, sum(count) AS copies, sum(own_us) * (1 - 1 / copies) AS us, sum(us) OVER () AS allUs,
      owner IS NOT NULL AS isOwn, (SELECT sum(spent_us) FROM own) AS workspaceUs
    FROM (SELECT *, llvm_us * size / sum(size) OVER (PARTITION BY unit) AS own_us FROM ${OWNED_GENERICS} JOIN llvm USING (unit))
    GROUP BY name, owner HAVING copies >= ${LEAST_COPIES} AND us > 0 ORDER BY us DESC, name LIMIT 1`;
  const [worst] = await reader.select(
    { name: STR, copies: NUM, us: NUM, allUs: NUM, isOwn: BOOL, workspaceUs: NUM },
    sql,
  );
  if (!worst || worst.allUs < Math.max(LEAST_US, worst.workspaceUs * LEAST_GENERICS_SHARE)) return null;
  return {
    kind: 'generic',
    title: `The workspace compiles ${shorten(worst.name, 100)} ${plural(worst.copies, 'time')}`,
    evidence: `By their size, its repeats take an estimated ${formatDuration(worst.us)}. Those of all generic functions take ${formatDuration(worst.allUs)}, ${formatShare(worst.allUs / worst.workspaceUs)} of the workspace's compile time.`,
    advice: worst.isOwn
      ? 'Move the part that does not depend on its types into a plain function, or call it with fewer types. If it is #[inline], each codegen unit has its own copies.'
      : 'Each type that your code uses it with makes a copy. Use fewer types with it, or a trait object.',
    weight: worst.allUs / wholeUs,
    link: { view: 'time', tab: 'generics', selected: null },
  };
};

export const heavyMacro: Finder = async (reader, wholeUs) => {
  if (!reader.manifest.tables.macros) return null;
  const sql = `
    SELECT name, sum(total_us) AS us, coalesce(sum(uses), 0) AS uses, coalesce(sum(bytes), 0) AS bytes
    FROM stored.macros GROUP BY name HAVING us > 0 ORDER BY us DESC, name LIMIT 1`;
  const [worst] = await reader.select({ name: STR, us: NUM, uses: NUM, bytes: NUM }, sql);
  if (!worst || !matters(worst.us, wholeUs)) return null;
  const size =
    worst.uses > 0 ? `, and its ${plural(worst.uses, 'use')} write ${formatBytes(worst.bytes)} of code` : '';
  return {
    kind: 'macro',
    title: `Expanding ${worst.name} takes ${formatShare(worst.us / wholeUs)} of the compile time`,
    evidence: `It runs for ${formatDuration(worst.us)}${size}.`,
    advice: 'Use it on fewer items, or optimise macros with opt-level in the profile build-override.',
    experiment: 'cargo',
    weight: worst.us / wholeUs,
    link: { view: 'time', tab: 'macros', selected: null },
  };
};

export const fatLto: Finder = async (reader, wholeUs) => {
  if (!usesRustc(reader.manifest)) return null;
  const sql = `SELECT sum(total_us) AS us, count(*) AS programs, arg_max(unit, total_us) AS unit FROM ${FAT_LTO} HAVING us > 0`;
  const [all] = await reader.select({ us: NUM, programs: NUM, unit: NUM }, sql);
  if (!all || all.us < Math.max(LEAST_US, wholeUs * LEAST_LTO_SHARE)) return null;
  return {
    kind: 'lto',
    title: `Fat LTO takes ${formatShare(all.us / wholeUs)} of the compile time`,
    evidence: `It optimises the code of every crate again, on one core, for ${formatDuration(all.us)} in ${plural(all.programs, 'program')}.`,
    advice: 'Set lto = "thin" in the profile, or keep fat LTO for a profile that only releases use.',
    weight: all.us / wholeUs,
    link: { view: 'time', tab: 'files', selected: { kind: 'file', unit: all.unit } },
  };
};

/** The slowest version would still be built. */
export const repeatedCrate: Finder = async (reader, wholeUs) => {
  if (!usesRustc(reader.manifest)) return null;
  const sql = `
    SELECT name, string_agg(version, ' and ' ORDER BY version) AS versions, sum(us) - max(us) AS us, arg_min(unit, us) AS unit
    FROM (
      SELECT name, version, sum(${spentUs(reader.manifest)}) AS us, min(unit) AS unit
      FROM crates JOIN ${UNIT_NAMES} USING (unit) WHERE status = 'ok' GROUP BY name, version)
    GROUP BY name HAVING count(*) > 1 ORDER BY us DESC, name LIMIT 1`;
  const [worst] = await reader.select({ name: STR, versions: STR, us: NUM, unit: NUM }, sql);
  if (!worst || !matters(worst.us, wholeUs)) return null;
  return {
    kind: 'versions',
    title: `${worst.name} is built in versions ${worst.versions}`,
    evidence: `With one version, ${formatDuration(worst.us)} or more would go, ${formatShare(worst.us / wholeUs)} of the compile time.`,
    advice: 'cargo tree --duplicates shows who asks for each. Update those that ask for the older one.',
    weight: worst.us / wholeUs,
    link: { view: 'time', tab: 'files', selected: { kind: 'file', unit: worst.unit } },
  };
};
