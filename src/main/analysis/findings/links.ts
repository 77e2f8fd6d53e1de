import { BOOL, NUM, STR } from '../../../shared/columns';
import { formatDuration, formatShare, plural } from '../../../shared/quantities';
import type { Finding } from '../../../shared/results';
import { holdsThreads } from '../../../shared/time-parts';
import { baseName } from '../../../shared/unit-names';
import type { SessionReader } from '../../session/session-reader';
import { ownUs, spentUs } from '../../session/unit-times';
import { UNIT_NAMES } from '../tables/sql';
import type { Finder } from './finder';

const LEAST_SHARE = 0.15;
const LEAST_US = 500_000;

/** The last such flag of a command decides. */
const lastFlag = (pattern: string): string =>
  `coalesce(regexp_extract_all(command, ' (${pattern})\\b', 1)[-1], '')`;
const LTO_FLAG = lastFlag('-flto(?:=\\w+)?|-fno-lto');

const FOR_LTO = 'With LTO a link optimises its whole program again, after any change. Keep LTO for releases';
const ON_ONE_CORE = ', or spread it over the cores with -flto=thin for clang or -flto=auto for gcc';
const FOR_FAST_LINKER =
  'Give the linker less to copy: keep debug information out with -gsplit-dwarf, or share a library that many programs link.';
const FOR_LINKER = 'Use a faster linker, such as mold or lld.';

/** A build may call the linker itself, or have `-B` or `mold -run` choose it. Only lld gives a link timers. */
const HAS_FAST_LINKER = String.raw`
  ${lastFlag('(?:-fuse-ld|--ld-path)=\\S+')} SIMILAR TO '.*(lld|mold|wild).*'
  OR coalesce(regexp_matches(command, '^\S*\b(lld|wasm-ld|mold|wild)[^/ ]* | -B ?\S*/mold\b'), false)
  OR unit IN (SELECT unit FROM stored.unit_phases WHERE phase = 'link')`;

/** What would make this link faster. */
export async function linkAdvice(
  reader: SessionReader,
  unit: number,
): Promise<Pick<Finding, 'advice' | 'experiment'>> {
  // A link optimises the objects that were compiled for LTO, with or without a flag of its own.
  const { lto, hasFastLinker } = await reader.selectOne(
    { lto: STR, hasFastLinker: BOOL },
    `SELECT coalesce(nullif(${LTO_FLAG}, ''), (SELECT mode(${LTO_FLAG}) FROM stored.units WHERE kind = 'compile'), '') AS lto,
       ${HAS_FAST_LINKER} AS hasFastLinker
     FROM stored.units WHERE unit = $unit`,
    { unit },
  );
  if (lto.startsWith('-flto'))
    return { advice: `${FOR_LTO}${/^-flto(=full|=1)?$/.test(lto) ? ON_ONE_CORE : ''}.` };
  const isFast = hasFastLinker || /\bmold --?run\b/.test(reader.manifest.options.buildCommand);
  return { advice: isFast ? FOR_FAST_LINKER : FOR_LINKER, experiment: 'link' };
}

export const slowLinks: Finder = async (reader, wholeUs) => {
  const [slowest] = await reader.select(
    { unit: NUM, file: STR, us: NUM, takesUs: NUM, allUs: NUM, links: NUM },
    `SELECT unit, file, ${spentUs(reader.manifest)} AS us, ${ownUs(reader.manifest)} AS takesUs, sum(us) OVER () AS allUs, count(*) OVER () AS links
     FROM ${UNIT_NAMES} WHERE unit_kind = 'link' AND status = 'ok' AND us IS NOT NULL ORDER BY us DESC, unit LIMIT 1`,
  );
  if (!slowest || slowest.allUs < Math.max(LEAST_US, wholeUs * LEAST_SHARE)) return null;
  const { unit, file, us, takesUs, allUs, links } = slowest;
  const time = holdsThreads(us, takesUs)
    ? `${formatDuration(takesUs)}, or ${formatDuration(us)} over all its threads`
    : formatDuration(us);
  const [name, share] = [baseName(file), formatShare(allUs / wholeUs)];
  return {
    kind: 'links',
    title: `${links === 1 ? `The link of ${name} takes` : `${plural(links, 'link')} take`} ${share} of the compile time`,
    evidence:
      links === 1
        ? `It takes ${time}.`
        : `They take ${formatDuration(allUs)}. The longest is of ${name}, at ${time}.`,
    ...(await linkAdvice(reader, unit)),
    weight: allUs / wholeUs,
    link: { view: 'time', tab: 'files', selected: { kind: 'file', unit } },
  };
};
