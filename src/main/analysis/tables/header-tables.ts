import { BOOL } from '../../../shared/columns';
import { type Manifest, usesGcc, wasBusy } from '../../../shared/manifest';
import type { Column } from '../../../shared/tables';
import type { SessionReader } from '../../session/session-reader';
import { hasRows } from '../../session/stored-session';
import { IS_CRATE, PCH } from '../../session/unit-conditions';
import { ownUs, RUNNING_SHARE } from '../../session/unit-times';
import { laterRebuilds } from '../build/step-tables';
import { DEPENDENCIES, headerName, isOutermost, isSystems, UNIT_NAMES, WHOLE_US } from './sql';
import {
  column,
  countColumn,
  FILE_COLUMN,
  NEEDS_EVERY_EVENT,
  ofFrontEnd,
  shareColumn,
  timeColumn,
} from './table-columns';
import { type DefineTable, descending, filesBy, subjectOf } from './table-definition';

const NOT_PARSED = 'A precompiled header is not parsed, and gcc times includes only with its plugin headers.';
const NO_DEPENDENCIES =
  'Dependency files come with the counters. Record at the Statistics level, or deepen this session.';

const named = (rows: string): string =>
  `(SELECT *, ${headerName('path')} AS header FROM ${rows} JOIN (SELECT unit, project FROM units) USING (unit))`;

/** Each parse of a header. One inside another parse of the same header adds nothing to its total. */
const PARSES = named(`(
  SELECT unit, detail AS path, depth, start_us, start_us + dur_us AS end_us, self_us,
    CASE WHEN ${isOutermost('unit, detail')} THEN dur_us ELSE 0 END AS total_us
  FROM stored.spans WHERE category = 'include')`);

/** An import names a unit after its object, and a link gives a source a second name. A precompiled header's source is a header. */
const IS_OWN_SOURCE = `((d.file = u.file AND NOT regexp_matches(coalesce(u.output, ''), '${PCH.source}')) OR
  (regexp_matches(d.file, '(?i)\\.(c|cc|cpp|cxx|c\\+\\+|mm?|cu|s)$') AND contains(parse_filename(coalesce(u.output, u.file)), parse_filename(d.file, true))))`;

/** CMake precompiles a header through an empty source, which clang lists for each user. */
const IS_STUB = String.raw`regexp_matches(d.file, 'cmake_pch\.\w+\.\w+$')`;

/** A crate's sources are no headers. A unit without a list of dependencies has the project's files that it read. */
const DEPENDENTS = `(
  SELECT unit, project, d.file AS path, ${headerName('d.file')} AS header, wall_us, cpu_us
  FROM (FROM ${DEPENDENCIES} UNION ALL SELECT DISTINCT * FROM stored.sources ANTI JOIN ${DEPENDENCIES} USING (unit)) d
  JOIN stored.units u USING (unit) WHERE NOT regexp_matches(d.file, '\\.([gp]cm|[gp]ch|modmap)$') AND NOT ${IS_OWN_SOURCE} AND NOT ${IS_STUB} AND kind = 'compile' AND NOT ${IS_CRATE})`;

/** One row for each header of each unit. */
export const USES = `(
  FROM ${named('stored.unit_headers')} FULL JOIN ${DEPENDENTS} USING (unit, project, path, header))`;

const TOTAL = timeColumn(
  'total_us',
  'Total time',
  'Parsing it and the headers that it was the first to include.',
  NOT_PARSED,
);
const SELF = timeColumn('self_us', 'Self time', 'Parsing it, less the headers that it includes.', NOT_PARSED);
const PARSED = countColumn(
  'count',
  'Parses',
  'An include that a guard stops is not a parse.',
  `${NOT_PARSED} ${NEEDS_EVERY_EVENT}`,
);

/** Sampling cannot count parses. */
const parsesColumn = ({ compilers }: Manifest): Column[] =>
  compilers.every(({ family }) => family === 'gcc') ? [] : [PARSED];

const CHURN = [
  countColumn(
    'commits',
    'Changes',
    "How many of the checkout's last 1,000 commits changed it.",
    'It is not in the checkout.',
  ),
  column('churn_us', 'Rebuild × changes', 'us', 'derived', {
    description: 'What those changes cost someone who built each.',
  }),
];

const NO_SIZES = 'Sizes come with the Statistics level, from clang and gcc.';
const SIZE = column('size_bytes', 'Size', 'bytes', 'derived', {
  description:
    'Its preprocessed text with the headers that it was the first to include, in the file where that is most.',
  absence: NO_SIZES,
});
const REMOVABLE = column('removable_bytes', 'Would vanish', 'bytes', 'derived', {
  description: 'The preprocessed text that nothing else brings in, added up over the files.',
  absence: NO_SIZES,
});

/** Who includes whom. A unit that was not preprocessed has only the nesting of its timeline to tell. */
const INCLUDED = `(
  WITH parses AS (
    SELECT unit, detail, depth, start_us FROM stored.spans
    WHERE category = 'include' AND unit NOT IN (SELECT unit FROM stored.includes))
  SELECT DISTINCT includer, path FROM stored.includes UNION
  SELECT around.detail, own.detail FROM parses own
  ASOF LEFT JOIN parses around ON around.unit = own.unit AND around.depth = own.depth - 1 AND own.start_us >= around.start_us)`;

const REBUILD: Column = column('rebuild_us', 'Rebuild', 'us', 'derived', {
  description:
    'What touching it costs: the time of the steps that read it or whose rules name it, and of all that follow those.',
  absence: NO_DEPENDENCIES,
  coverageKey: 'covered',
});

/** With `of`, the headers that one includes. A search looks among the internals too. */
export const headers: DefineTable = async (reader, { unit, of, withInternals, filter }) => {
  const { manifest } = reader;
  const timed = "SELECT EXISTS (FROM stored.unit_passes WHERE category = 'include') AS isTimed";
  const { isTimed } = await reader.selectOne({ isTimed: BOOL }, timed);
  const hasSizes = hasRows(manifest, 'header_sizes');
  const ofProject =
    unit === undefined
      ? [
          countColumn('users', 'Files', 'The files that include it.'),
          REBUILD,
          ...(manifest.tables.churn ? CHURN : []),
        ]
      : [];
  const includer = of?.kind === 'header' ? of.header.replace(/^.*: /, '') : '';
  const rank = isTimed
    ? 'total_us'
    : hasSizes
      ? 'removable_bytes'
      : unit === undefined
        ? 'rebuild_us'
        : 'total_us';
  return {
    columns: ofFrontEnd(manifest, [
      { key: 'header', label: 'Header', kind: 'code' },
      TOTAL,
      shareColumn(
        'Its total time as a part of the compile time. Headers nest, so shares do not add up.',
        NOT_PARSED,
      ),
      SELF,
      ...parsesColumn(manifest),
      SIZE,
      REMOVABLE,
      ...ofProject,
    ]),
    sql: `
      WITH included AS MATERIALIZED ${INCLUDED}, internals AS (
        SELECT path FROM included WHERE ${isSystems(manifest, 'path')}
        GROUP BY path HAVING bool_and(coalesce(${isSystems(manifest, 'includer')}, false)))
      SELECT header, sum(total_us) AS total_us, sum(self_us) AS self_us, CASE WHEN count(count) = count(total_us) THEN sum(count) END AS count, count(*) AS users,
        sum(${ownUs(manifest)}) ${manifest.tables.edges ? '+ coalesce(any_value(later_us), 0)' : ''} AS rebuild_us,
        any_value(commits) AS commits, rebuild_us * any_value(commits) AS churn_us, sum(total_us) / ${WHOLE_US} AS share,
        max(total_bytes) AS size_bytes, sum(removable_bytes) AS removable_bytes,
        (min(path) IN (FROM internals))::INTEGER AS is_internal,
        CASE WHEN rebuild_us IS NOT NULL THEN (SELECT count(*) FROM units WHERE kind = 'compile' AND
          (unit IN (SELECT unit FROM stored.dependencies) OR unit IN (SELECT unit FROM stored.sources))) END AS covered,
        (SELECT count(*) FROM steps JOIN units USING (unit) WHERE step = 'counters' AND kind = 'compile') AS files
      FROM ${USES} LEFT JOIN stored.header_sizes USING (unit, path) LEFT JOIN stored.churn USING (project, path)
      ${manifest.tables.edges ? `LEFT JOIN ${laterRebuilds(DEPENDENTS, manifest)} USING (header)` : ''}
      WHERE ($unit < 0 OR unit = $unit) AND ($includer = '' OR path IN (SELECT path FROM included WHERE includer = $includer))
      GROUP BY header`,
    parameters: { unit: unit ?? -1, includer },
    narrowedTo: { is_internal: withInternals || includer || filter?.trim() ? undefined : 0 },
    sort: descending(rank),
    identity: "starts_with(header, '/'), header",
    searched: ['header'],
    summed: withInternals ? 'self_us' : undefined,
  };
};

export const headerFiles: DefineTable = ({ manifest }, options) => ({
  columns: [
    FILE_COLUMN,
    TOTAL,
    ...parsesColumn(manifest),
    column('wall_us', 'Wall time', 'us', 'sampled', { description: "The file's whole compile." }),
  ],
  sql: `SELECT unit, file, total_us, count, names.wall_us FROM ${USES} JOIN ${UNIT_NAMES} names USING (unit) WHERE header = $header`,
  parameters: { header: subjectOf(options, 'header').header },
  ...filesBy('wall_us'),
});

/** clang's own limit. Only an imported trace nests deeper, and whole chains would grow with the square of that. */
const LONGEST_CHAIN = 200;

/** Each parse of `$header`, with the headers that led to it, outermost first. */
const chainsOf = ({ manifest }: SessionReader): string => `(
  WITH parses AS (FROM ${PARSES})
  SELECT own.unit,
    ${wasBusy(manifest) ? `round(own.total_us * (SELECT ${RUNNING_SHARE} FROM units WHERE unit = own.unit))` : 'own.total_us'} AS total_us, list(CASE WHEN own.depth - around.depth > ${LONGEST_CHAIN} THEN '…' ELSE around.header END ORDER BY around.depth)
    FILTER (around.header IS NOT NULL) AS chain
  FROM (SELECT *, row_number() OVER () AS parse FROM parses WHERE header = $header) own
  LEFT JOIN parses around ON around.unit = own.unit AND around.depth < own.depth AND around.depth >= own.depth - ${LONGEST_CHAIN + 1}
    AND around.start_us <= own.start_us AND around.end_us >= own.end_us
  GROUP BY parse, own.unit, own.total_us)`;

const FIRST_ONLY =
  'A guarded header is parsed once in a file, so only the first include of it there is seen.';

/** A stretch of samples is no parse. */
const parsesIn = ({ manifest }: SessionReader): string => (usesGcc(manifest) ? 'NULL::BIGINT' : 'count(*)');

export const includers: DefineTable = (reader, options) => ({
  columns: ofFrontEnd(reader.manifest, [
    { key: 'includer', label: 'Included by', kind: 'code' },
    { key: 'line', label: 'Line', kind: 'count', absence: NO_SIZES },
    { ...TOTAL, absence: FIRST_ONLY },
    ...parsesColumn(reader.manifest),
    { ...REMOVABLE, description: 'The preprocessed text that would go with this one include.' },
  ]),
  sql: `
    WITH timed AS (
      SELECT chain[-1] AS header, CASE WHEN chain IS NULL THEN unit END AS unit, coalesce(chain[-1], file) AS includer,
        sum(total_us) AS total_us, ${parsesIn(reader)} AS count
      FROM ${chainsOf(reader)} JOIN ${UNIT_NAMES} USING (unit) GROUP BY 1, 2, 3),
    listed AS (
      SELECT ${headerName('includes.includer')} AS own, CASE WHEN includes.includer IS NULL THEN unit END AS own_unit,
        coalesce(${headerName('includes.includer')}, file) AS name, min(line) AS line, sum(removable_bytes) AS removable_bytes
      FROM ${named('stored.includes')} includes JOIN ${UNIT_NAMES} USING (unit) WHERE header = $header GROUP BY 1, 2, 3)
    SELECT coalesce(header, own) AS header, coalesce(unit, own_unit) AS unit, coalesce(includer, name) AS includer,
      total_us, count, line, removable_bytes
    FROM timed FULL JOIN listed ON includer = name`,
  parameters: { header: subjectOf(options, 'header').header },
  sort: descending('total_us'),
  identity: 'removable_bytes DESC, includer',
  searched: ['includer'],
  summed: 'total_us',
});

export const includeChains: DefineTable = (reader, options) => ({
  columns: [
    { key: 'chain', label: 'Chain', kind: 'code', description: FIRST_ONLY },
    TOTAL,
    ...parsesColumn(reader.manifest),
  ],
  sql: `
    SELECT array_to_string([parse_filename(split_part(arg_max(file, total_us), ' -> ', 1)) ||
          CASE WHEN count(DISTINCT unit) > 1 THEN ' and ' || (count(DISTINCT unit) - 1) || ' more' ELSE '' END]
        || list_transform(coalesce(chain, []) || [$header], lambda path: parse_filename(path)), ' → ') AS chain,
      chain[1] AS header, sum(total_us) AS total_us, ${parsesIn(reader)} AS count
    FROM ${chainsOf(reader)} chains JOIN ${UNIT_NAMES} USING (unit) GROUP BY chains.chain`,
  parameters: { header: subjectOf(options, 'header').header },
  sort: descending('total_us'),
  identity: 'chain, header',
  searched: ['chain'],
  summed: 'total_us',
});
