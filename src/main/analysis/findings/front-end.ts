import { NUM, NUM_NULL, STR } from '../../../shared/columns';
import { formatDuration, formatShare, plural, shorten } from '../../../shared/quantities';
import { UNIDENTIFIED_HEADER } from '../../../shared/tables';
import { baseName } from '../../../shared/unit-names';
import { batchSize, groupsOf, pchSaving, unitySavingUs } from '../savings';
import { USES } from '../tables/header-tables';
import { topRow } from '../tables/tables';
import { type Finder, LEAST_US } from './finder';

const LEAST_FILES = 3;
const LEAST_HEADER_SHARE = 0.05;
const HEAVY_HEADER = { share: 0.25, us: 500_000 };
const LEAST_UNITY_SHARE = 0.15;
const LEAST_TEMPLATE_SHARE = 0.1;

const estimate = (us: number, wholeUs: number): string =>
  `an estimated ${formatDuration(us)}, ${formatShare(us / wholeUs)} of the compile time`;

const briefHeader = (header: string): string =>
  header.startsWith('/') && !baseName(header).includes('.') ? `<${baseName(header)}>` : baseName(header);

const repeatedHeaders: Finder = async (reader, wholeUs) => {
  const { us, costliest } = await pchSaving(reader, await groupsOf(reader, 'flags'));
  if (!costliest || us < Math.max(LEAST_US, wholeUs * LEAST_HEADER_SHARE)) return null;
  const sql = `SELECT header, count(*) AS files FROM ${USES} WHERE path = $costliest GROUP BY header ORDER BY files DESC LIMIT 1`;
  const { header, files } = await reader.selectOne({ header: STR, files: NUM }, sql, { costliest });
  return {
    kind: 'header',
    title: `${briefHeader(header)} is parsed again in each of ${plural(files, 'file')}`,
    evidence: `Precompiling it, with the other headers that many files include, saves ${estimate(us, wholeUs)}, if none clash.`,
    advice: 'Precompile them once for the files that have the same flags.',
    experiment: 'pch',
    weight: us / wholeUs,
    link: { view: 'time', tab: 'headers', selected: { kind: 'header', header } },
  };
};

const heavyHeader: Finder = async (reader, wholeUs) => {
  const leastUs = Math.max(HEAVY_HEADER.us, wholeUs * HEAVY_HEADER.share);
  // The table works out every header's rebuild, so it is asked only if some header is heavy.
  const sql = 'SELECT sum(total_us) AS us FROM stored.unit_headers GROUP BY path ORDER BY us DESC LIMIT 1';
  if (((await reader.list(NUM_NULL, sql))[0] ?? 0) < leastUs) return null;
  const worst = await topRow(reader, { table: 'headers' });
  const [header, us, files] = [String(worst?.header), Number(worst?.total_us ?? 0), Number(worst?.users)];
  // What one file alone includes may be a source of a unity build, or precompiled already.
  if (files < 2 || us < leastUs || header.includes(UNIDENTIFIED_HEADER)) return null;
  return {
    kind: 'header',
    title: `${briefHeader(header)} takes ${formatShare(us / wholeUs)} of the compile time`,
    evidence: `${formatDuration(us)} in ${plural(files, 'file')}, with all that it includes.`,
    advice: 'Include only the parts of it that each file uses, or include it in fewer files.',
    experiment: 'includes',
    weight: us / wholeUs,
    link: { view: 'time', tab: 'headers', selected: { kind: 'header', header } },
  };
};

/** Few files do not repay a precompiled header, least of all with gcc. */
export const costlyHeader: Finder = async (reader, wholeUs) =>
  (await repeatedHeaders(reader, wholeUs)) ?? heavyHeader(reader, wholeUs);

export const repeatedWork: Finder = async (reader, wholeUs) => {
  const { jobs } = reader.manifest.options;
  const groups = (await groupsOf(reader, 'target'))
    .filter(({ units }) => units.length >= LEAST_FILES)
    .map((group) => ({
      ...group,
      batches: Math.ceil(group.units.length / batchSize(group.units.length, group.us / wholeUs, jobs)),
    }));
  const us = await unitySavingUs(reader, groups);
  if (us < Math.max(LEAST_US, wholeUs * LEAST_UNITY_SHARE)) return null;
  const sum = (count: (group: (typeof groups)[number]) => number): number =>
    groups.reduce((all, group) => all + count(group), 0);
  return {
    kind: 'unity',
    title: `${plural(
      sum(({ units }) => units.length),
      'file',
    )} repeat much of each other's work`,
    evidence: `They parse and compile the same code. Compiling them in ${plural(
      sum(({ batches }) => batches),
      'batch',
      'batches',
    )} saves ${estimate(us, wholeUs)}, if none clash.`,
    advice: 'Use a unity build.',
    experiment: 'unity',
    weight: us / wholeUs,
    link: { view: 'time', tab: 'headers', selected: null },
  };
};

export const costlyTemplate: Finder = async (reader, wholeUs) => {
  const worst = await topRow(reader, { table: 'templateFamilies' });
  const us = Number(worst?.total_us ?? 0);
  if (!worst || us < Math.max(LEAST_US, wholeUs * LEAST_TEMPLATE_SHARE)) return null;
  const template = String(worst.template);
  return {
    kind: 'template',
    title: `Instantiating ${shorten(template, 70)} takes ${formatShare(us / wholeUs)} of the compile time`,
    evidence: `${worst.count === null ? 'Its longer instantiations' : plural(Number(worst.count), 'instantiation')} in ${plural(Number(worst.files), 'file')}: ${formatDuration(us)}, with all that they instantiate.`,
    advice: 'Instantiate its common uses once, with extern template, or use it with fewer types.',
    experiment: 'extern-templates',
    weight: us / wholeUs,
    link: { view: 'time', tab: 'templateFamilies', selected: { kind: 'template', template } },
  };
};
