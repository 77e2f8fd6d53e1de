import { STR_NULL } from '../../../shared/columns';
import { type HistoryPoint, isTime, isUnitMetric, nameSome } from '../../../shared/comparison';
import { INSTRUCTION_SOURCE_LABELS } from '../../../shared/compiler-cost';
import { wasBusy } from '../../../shared/manifest';
import { DEFAULT_TRACING } from '../../../shared/settings';
import type { SessionReader } from '../../session/session-reader';

/** How a total was measured. Each session has the same `whereDiffering` in the same places. */
interface Conditions {
  always: string[];
  whereDiffering: string[];
}

export type MeasuredPoint = Omit<HistoryPoint, 'series'> & { conditions: Conditions };

/** The number of jobs changes no total, unless the machine is busy. */
const JOBS = /\s(-j|--jobs|--parallel)[ =]?(\d+|\$\(nproc\))?(?=[\s']|$)/g;

/** It tells a debug build from a release build, however they were chosen. A command's last level counts. Cargo gives build scripts and macros a level of their own. */
const USUAL_LEVEL = String.raw`
  SELECT mode(level ORDER BY level) AS level FROM (
    SELECT replace(regexp_extract(command, '.*(?: |-C)(-O\w*|opt-level=\w+)', 1), 'opt-level=', '-O') AS level
    FROM stored.units WHERE kind = 'compile' AND command IS NOT NULL
      AND scope IS DISTINCT FROM 'dependency' AND target IS DISTINCT FROM 'build_script_build')`;

/** The part of a version that changes with each release. rustc's all start with 1. */
const releaseOf = (version: string): string => /^(1\.)?[^.]*/.exec(version)![0];

export async function conditionsOf(
  reader: SessionReader,
  metric: string,
  origin: string,
): Promise<Conditions> {
  const { manifest } = reader;
  const { compilers, options, instructionSource, host, projects, imported } = manifest;
  const { level } = await reader.selectOne({ level: STR_NULL }, USUAL_LEVEL);
  const isTraced = !imported && options.granularityUs !== DEFAULT_TRACING.granularityUs;
  const always = [
    [...new Set(compilers.map(({ family, version }) => `${family} ${releaseOf(version)}`.trim()))]
      .sort()
      .join(' and '),
    options.flags,
    options.only.join(' '),
    options.excluded.length > 0 && `without ${nameSome(options.excluded.toSorted())}`,
    metric === 'instructions' && instructionSource && INSTRUCTION_SOURCE_LABELS[instructionSource],
    !isUnitMetric(metric) && origin,
  ];
  const whereDiffering = [
    level,
    options.configureArgs.trim(),
    options.buildCommand.replace(JOBS, '').trim(),
    (isTime(metric) || metric === 'peak_rss') && isTraced && `granularity ${options.granularityUs} µs`,
    isTime(metric) && host && `on ${host.cpu}`,
    metric === 'wall' && wasBusy(manifest) && 'busy',
    // Two projects may share a name.
    projects[0] && `in ${projects[0].root}`,
  ];
  const asText = (condition: string | false | null | undefined): string => condition || '';
  return { always: always.map(asText), whereDiffering: whereDiffering.map(asText) };
}

/** Points that were measured alike get the same series. */
export function inSeries(points: readonly MeasuredPoint[]): HistoryPoint[] {
  return points.map(({ conditions: { always, whereDiffering }, ...point }) => {
    const differing = whereDiffering.filter((own, at) =>
      points.some(({ conditions }) => conditions.whereDiffering[at] !== own),
    );
    return { ...point, series: [...always, ...differing].filter(Boolean).join(', ') };
  });
}
