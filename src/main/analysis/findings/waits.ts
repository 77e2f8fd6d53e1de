import { BOOL, NUM, STR, UNIT_KIND } from '../../../shared/columns';
import { hasChosenFiles, usesRustc } from '../../../shared/manifest';
import { formatDuration, plural } from '../../../shared/quantities';
import { baseName } from '../../../shared/unit-names';
import type { SessionReader } from '../../session/session-reader';
import { PCH } from '../../session/unit-conditions';
import { buildSteps, fromClean, notableIn, stepUs } from '../build/build-steps';
import { criticalPath, idleBeside, queuedUs, schedule } from '../build/schedule';
import { UNIT_NAMES } from '../tables/sql';
import type { Finder } from './finder';
import { linkAdvice } from './links';

const LEAST_US = 500_000;
const LEAST_SHARE = 0.1;
const STEPS_NAMED = 3;
const LEAST_SERIAL_SHARE = 0.75;
const LEAST_SERIAL_STEPS = 5;

/** By the kind of the step that jobs wait for most. */
const ADVICE = {
  compile:
    'More cores cannot shorten that chain. Split its longest step, or drop a dependency between its steps.',
  dependency:
    'More cores cannot shorten that chain. Turn off the features of these crates that you can do without: cargo tree -e features -i NAME shows who asks for each.',
  other: 'Make that step faster, or let fewer steps need what it makes.',
};

const IN_ONE_COMMAND =
  'One command compiles these files one after another. Compile each in a command of its own, and link the objects.';

const FOR_PRECOMPILED =
  'No file that uses this precompiled header can start before it is made. Keep in it only the headers that most of them include, and let targets share one.';

const BY_ORDER_ALONE =
  'Its script or its rules keep compiles in turn that need nothing of each other. Let them run side by side, as Make does without .NOTPARALLEL.';

/** The time of all compiles, of those on a path that follow another file of their command, and of those on it that read nothing of its other compiles. */
const compilesOn = (
  reader: SessionReader,
  path: readonly number[],
): Promise<Record<'allUs' | 'inCommandUs' | 'byOrderUs' | 'byOrderCount', number>> =>
  reader.selectOne(
    { allUs: NUM, inCommandUs: NUM, byOrderUs: NUM, byOrderCount: NUM },
    `WITH path AS (FROM stored.units WHERE unit IN (${path.join()})),
     needs AS (
       SELECT own.unit, bool_or(in_command IS NOT NULL AND needed.kind = 'compile' AND own.file <> needed.file) AS isInCommand,
         bool_or(edges.file IS NOT NULL AND needed.kind = 'compile') AS readsPath
       FROM path own LEFT JOIN stored.edges USING (unit) LEFT JOIN path needed ON needed.unit = needs GROUP BY own.unit)
     SELECT coalesce(sum(us), 0) AS allUs, coalesce(sum(us) FILTER (isInCommand), 0) AS inCommandUs,
       coalesce(sum(us) FILTER (NOT isInCommand AND NOT readsPath), 0) AS byOrderUs,
       count(*) FILTER (NOT isInCommand AND NOT readsPath) AS byOrderCount
     FROM (SELECT unit, ${stepUs(reader.manifest)} AS us FROM stored.units WHERE kind = 'compile') LEFT JOIN needs USING (unit)`,
  );

/** The critical path, if jobs stand idle while it runs. With few jobs they may wait for another step, which started late. */
export const criticalChain: Finder = async (reader) => {
  if (!reader.manifest.tables.edges || hasChosenFiles(reader.manifest)) return null;
  const steps = await buildSteps(reader);
  const { units, marginsUs } = steps;
  const jobs = Math.max(steps.recordedJobs, reader.manifest.host?.cores ?? 1, 2);
  const clean = fromClean(steps);
  // A link's threads leave no core idle, though they take no job.
  const extra = [...(clean.extra ?? [])].map(
    ([step, work]) => [step, { ...work, unasked: undefined }] as const,
  );
  const graph = { ...clean, extra: new Map(extra) };
  const [scheduled, path] = [schedule(graph, jobs), criticalPath(graph)];
  const [{ wallUs }, beside] = [scheduled, idleBeside(scheduled, jobs)];
  const idleUs = path.steps.reduce((sum, step) => sum + beside[step]!, 0);
  if (idleUs < Math.max(LEAST_US, wallUs * LEAST_SHARE) || path.steps.length < 2) return null;
  // Jobs that stand idle for a pool do not wait for the chain.
  if (graph.pools?.length && wallUs > schedule({ ...graph, pools: [] }, jobs).wallUs * (1 + LEAST_SHARE))
    return null;

  const awaited = path.steps.toSorted((a, b) => beside[b]! - beside[a]!).slice(0, STEPS_NAMED);
  const onPath = path.steps.map((step) => units[step]!);
  // A script that runs a compile has a unit for each stretch of its own work, and those count as one step.
  const named = await reader.select(
    { unit: NUM, file: STR, kind: UNIT_KIND, us: NUM, output: STR, isDependency: BOOL },
    `SELECT unit, CASE WHEN stretches > 1 THEN regexp_replace(file, ' #\\d+$', '') ELSE file END AS file, kind, us,
       coalesce(output, '') AS output, scope IS NOT DISTINCT FROM 'dependency' AS isDependency
     FROM ${UNIT_NAMES} JOIN (
       SELECT unit, kind, output, sum(${stepUs(reader.manifest)}) OVER step AS us, count(*) OVER step AS stretches
       FROM stored.units WHERE unit IN (${onPath.join()})
       WINDOW step AS (PARTITION BY file, command, CASE WHEN kind <> 'other' THEN unit END)) USING (unit)
     WHERE unit IN (${awaited.map((step) => units[step]).join()}) ORDER BY start_us`,
  );
  const worst = named.find(({ unit }) => unit === units[awaited[0]!])!;
  const verb = worst.kind === 'link' ? 'links' : 'makes';
  const step = worst.output ? `the step that ${verb} ${baseName(worst.file)}` : worst.file;
  const chain = [...new Set(named.filter(({ us }) => us * 10 >= worst.us).map(({ file }) => baseName(file)))];
  const { allUs, inCommandUs, byOrderUs, byOrderCount } = await compilesOn(reader, onPath);
  // A few long compiles of targets that follow each other are no such case.
  const isSerial = byOrderUs > allUs * LEAST_SERIAL_SHARE && byOrderCount >= LEAST_SERIAL_STEPS;
  // Cargo chooses its own order.
  const lateUs = usesRustc(reader.manifest) ? 0 : queuedUs(graph, scheduled, awaited[0]!);
  const advice = async (): Promise<string> => {
    if (isSerial) return BY_ORDER_ALONE;
    if (inCommandUs > path.lengthUs / 2) return IN_ONE_COMMAND;
    if (lateUs > idleUs)
      return `${baseName(worst.file)} could start ${formatDuration(lateUs)} sooner. List it or its target first, so that the other steps run beside it.`;
    if (worst.kind === 'link') return (await linkAdvice(reader, worst.unit)).advice;
    if (PCH.test(worst.output)) return FOR_PRECOMPILED;
    return ADVICE[worst.isDependency && worst.kind === 'compile' ? 'dependency' : worst.kind];
  };
  const awaitedName =
    worst.kind === 'compile' ? `for ${chain.join(', then ')}` : `${formatDuration(worst.us)} for ${step}`;
  return {
    kind: 'chain',
    title: isSerial ? 'The build compiles one file after another' : `The build waits ${awaitedName}`,
    evidence: `Its critical path of ${plural(notableIn(steps, path).length, 'step')} takes ${formatDuration(marginsUs + path.lengthUs)}. With ${plural(jobs, 'job')} the build takes a predicted ${formatDuration(marginsUs + wallUs)}, in which the average job waits ${formatDuration(idleUs)} for that path.`,
    advice: await advice(),
    weight: idleUs / (marginsUs + wallUs),
    link: { view: 'build', tab: '', selected: { kind: 'file', unit: worst.unit } },
  };
};
