import { NUM, STR } from '../../../shared/columns';
import type { Difference } from '../../../shared/comparison';
import type { Manifest } from '../../../shared/manifest';
import { formatBytes, plural } from '../../../shared/quantities';
import type { SessionReader } from '../../session/session-reader';
import { bothSides, type Matching } from './matching';

const MOST_OPTION_DIFFERENCES = 3;
const NONE = '(none)';

const UNKNOWN = 'unknown';

/** What would change a time or a count, if it were not the same. */
const CONDITIONS: Record<string, (manifest: Manifest) => string> = {
  Host: ({ host }) =>
    host
      ? `${host.name} (${host.cpu}, ${plural(host.cores, 'core')}, ${formatBytes(host.memoryBytes)}, ${host.system})`
      : UNKNOWN,
  Compiler: ({ compilers }) =>
    compilers
      .map(({ label, target }) => (target ? `${label} for ${target}` : label))
      .sort()
      .join(', '),
  Level: ({ options }) => options.level,
  Flags: ({ options }) => options.flags.trim(),
  'Configure arguments': ({ options }) => options.configureArgs.trim(),
  'Build command': ({ options }) => options.buildCommand.trim(),
  Jobs: ({ options, imported }) => (imported ? UNKNOWN : String(options.jobs)),
  Granularity: ({ options }) =>
    `${options.granularityUs} µs${options.tracesAgain ? ', with a second trace for shorter events' : ''}`,
  "gcc's timers": ({ compilers }) =>
    compilers.some(({ family, timelinePlugin }) => family === 'gcc' && !timelinePlugin) ? 'time report' : '',
};

/** The command with each option and its value as one word, which Cargo gives as two. */
const JOINED = String.raw`regexp_replace(regexp_replace(command, ' (-[CDUZ]) ', ' \1', 'g'), ' (--cfg|--param) ', ' \1=', 'g')`;

/** Paths differ between checkouts, lists of dependencies between build tools and Passlight's flags between compilers. None changes the code. */
const OPTIONS = `list_distinct(list_filter(string_split(${JOINED}, ' '),
  lambda word: starts_with(word, '-') AND NOT regexp_matches(word, '/|^-(M\\w*$|Qunused-arguments)|^-f(time-|plugin)|^-C(metadata|extra-filename)')))`;

async function optionDifferences(reader: SessionReader, matching: Matching): Promise<Difference[]> {
  const only = (own: string, other: string): string =>
    `array_to_string(list_sort(list_filter(${own}, lambda word: NOT list_contains(${other}, word))), ' ')`;
  const sql = `
    SELECT ${only('olds', 'news')} AS base, ${only('news', 'olds')} AS new, count(*) AS units FROM (
      SELECT any_value(options) FILTER (side = 'base') AS olds, any_value(options) FILTER (side = 'new') AS news
      FROM ${bothSides(matching, ({ schema }) => `SELECT unit, ${OPTIONS} AS options FROM ${schema}.units WHERE run = 0 AND kind <> 'other'`)}
      JOIN compare.members USING (side, unit) WHERE is_matched GROUP BY pair HAVING count(*) = 2)
    GROUP BY 1, 2 HAVING base <> '' OR new <> '' ORDER BY units DESC, base, new LIMIT ${MOST_OPTION_DIFFERENCES}`;
  const rows = await reader.select({ base: STR, new: STR, units: NUM }, sql);
  return rows.map(({ units, ...options }) => ({ what: `Options of ${plural(units, 'unit')}`, ...options }));
}

export async function differencesOf(reader: SessionReader, matching: Matching): Promise<Difference[]> {
  const { base, new: own } = matching.sides;
  const conditions = Object.entries(CONDITIONS)
    .map(([what, describe]) => ({ what, base: describe(base.manifest), new: describe(own.manifest) }))
    .filter((condition) => condition.base !== condition.new);
  const flags = conditions.find(({ what }) => what === 'Flags');
  const isInFlags = (difference: Difference): boolean =>
    (['base', 'new'] as const).every((side) =>
      difference[side].split(' ').every((word) => word === '' || flags?.[side].split(/\s+/).includes(word)),
    );
  const options = (await optionDifferences(reader, matching)).filter((one) => !isInFlags(one));
  return [...conditions, ...options].map((one) => ({ ...one, base: one.base || NONE, new: one.new || NONE }));
}
