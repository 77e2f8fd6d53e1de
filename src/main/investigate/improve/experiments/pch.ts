import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { groupBy } from '../../../../shared/grouping';
import { plural } from '../../../../shared/quantities';
import { leastUsesToPrecompile, pchSaving } from '../../../analysis/savings';
import type { Include } from '../../../formats/preprocessed';
import { runOnLanes } from '../../../jobs/lanes';
import { asInclude, type Compile, leaveOut, type LeftOut, type PchChange } from '../changes';
import { clashBetween } from '../clashes';
import { configurationOf, configuresAlike } from '../configuration';
import { isOutside, type Preprocessed, reachedBy } from '../survey';
import {
  asGroup,
  blamed,
  type Candidate,
  cpuUsOf,
  describeLeftOut,
  type Experiment,
  flagsOf,
  groupsOf,
  majority,
  type Project,
  without,
} from './experiment';

const LEAST_FILES = 3;
const LEAST_GROUP_SHARE = 0.05;
/** Where more files complain, the project's own headers are taken out in place of those files. */
const MOST_BLAMED_SHARE = 0.2;
const PRECOMPILES = /-include.*pch|^-fpch-preprocess/;
/** It is read anew at each include, by design. */
const UNGUARDED = /^<c?assert/;

/** True if neither the header nor any of the project's that it includes declares anything. */
function onlyDefines(header: string, unit: Preprocessed): boolean {
  const source = unit.files.get(header);
  const paths = source ? [...reachedBy({ ...unit, source }, (one) => !isOutside(one.header))] : [];
  return paths.every((path) => !unit.files.get(path)?.declarations.length);
}

/** System headers by the names that the project uses, and those of its own that nearly every source includes. */
function headersFor(
  members: readonly Compile[],
  { survey, sandbox }: Project,
  withOwn: boolean,
): Record<'system' | 'own', string[]> {
  const units = members.map((member) => survey.units.get(member)!);
  const isCandidate = ({ includer, header, spelling = '' }: Include, { source }: Preprocessed): boolean => {
    if (!isOutside(header)) return includer === source.path;
    // A header behind an #if may not exist on another system.
    const isPortable = !/\.h>$/.test(spelling) || !survey.wordsOf(includer).hasConditions;
    return !isOutside(includer) && spelling !== '' && isPortable;
  };
  const [first] = majority(
    units.map(
      ({ source, byIncluder }) => byIncluder.get(source.path)?.find(({ line }) => line !== null)?.header,
    ),
    String,
  );
  const spell = ({ includer, header, spelling = '' }: Include): string | null => {
    const uses = units.flatMap(({ files }) => files.get(header) ?? []);
    // A file in which one of the project's reads otherwise is left out, as a clash.
    const alike = isOutside(header) ? uses : majority(uses, ({ digest }) => digest);
    if (alike.length < leastUsesToPrecompile(units.length, isOutside(header))) return null;
    const searched = `<${spelling.slice(1, -1)}>`;
    if (isOutside(header)) return UNGUARDED.test(searched) ? null : searched;
    // The others may depend on a config.h. It comes first and only defines macros, so it needs no guard, and may be generated.
    const isConfiguration = header === first && units.every((unit) => onlyDefines(header, unit));
    if (existsSync(join(sandbox.root, header)))
      return isConfiguration || (withOwn && survey.wordsOf(header).isGuarded) ? header : null;
    return isConfiguration && spelling !== '' && dirname(includer) !== dirname(header) ? searched : null;
  };
  const named = groupBy(
    units.flatMap((unit) => unit.includes.filter((one) => isCandidate(one, unit))),
    ({ header }) => header,
  );
  const chosen = (ofSystem: boolean): string[] =>
    [...named]
      .sort(([a], [b]) => Number(b === first) - Number(a === first))
      .flatMap(([header, own]) => (isOutside(header) === ofSystem && spell(own.at(-1)!)) || []);
  return { system: [...new Set(chosen(true).sort())], own: chosen(false) };
}

async function writeHeader(headers: readonly string[], { sandbox, root }: Project): Promise<string> {
  const file = join(sandbox.scratch, 'candidate.h');
  await writeFile(file, headers.map((header) => asInclude(header, (path) => join(root, path))).join(''));
  return file;
}

/** The files whose system headers would read otherwise after the headers. Only preprocessing tells, since it depends on the order. */
async function reconfigured({ members, headers }: PchChange, project: Project): Promise<LeftOut[]> {
  const { survey, sandbox, jobs } = project;
  const header = await writeHeader(headers, project);
  const changed = new Set<Compile>();
  await runOnLanes(members, jobs, sandbox.signal, async (compile) => {
    const after = await survey.preprocess(compile, compile.command.source, ['-include', header]);
    if (!after || !configuresAlike(after, survey.units.get(compile)!, survey)) changed.add(compile);
  });
  return leftOutBy(members, (compile) =>
    changed.has(compile) ? 'configures system headers in another way' : null,
  );
}

const leftOutBy = (compiles: readonly Compile[], reason: (compile: Compile) => string | null): LeftOut[] =>
  compiles.flatMap((compile) => [reason(compile) ?? []].flat().map((why) => ({ compile, why })));

/** The change with these headers, and without the files that clash with them. */
async function precompiling(
  change: PchChange,
  headers: string[],
  project: Project,
): Promise<PchChange | null> {
  const { survey } = project;
  const [like, file] = [change.members[0], await writeHeader(headers, project)];
  // A header may compile only after one that is not among them.
  const ahead =
    like && headers.length > 0 && (await survey.accepts(like, file)) && (await survey.preprocess(like, file));
  if (!ahead) return null;
  const clashes = leftOutBy(change.members, (compile) => {
    const over = clashBetween(ahead, survey.units.get(compile)!, survey);
    return over && `clashes with them over ${over}`;
  });
  return leaveOut({ ...change, headers, contents: [...ahead.files.keys()] }, clashes);
}

const savingUs = async (changes: readonly PchChange[], { reader }: Project): Promise<number> =>
  (
    await pchSaving(
      reader,
      changes.map((one) => ({ ...asGroup(one.members), precompiled: one.contents })),
    )
  ).us;

/** Where the project's headers do not compile, or many files clash with them, it may pay to give up some of those headers and keep the files. */
async function bestOf(
  own: readonly string[],
  files: number,
  project: Project,
  changeWith: (headers: readonly string[]) => Promise<PchChange | null>,
): Promise<PchChange | null> {
  const { canLeaveOut } = project.builder;
  const suits = (one: PchChange | null): boolean =>
    one !== null && one.members.length >= files * (canLeaveOut ? 1 - MOST_BLAMED_SHARE : 1);
  const all = await changeWith(own);
  if (suits(all) || own.length === 0) return all;
  const kept: string[] = [];
  for (const header of own) if (suits(await changeWith([...kept, header]))) kept.push(header);
  const some = await changeWith(kept);
  if (!all || !some) return all ?? some;
  return canLeaveOut && (await savingUs([all], project)) > (await savingUs([some], project)) ? all : some;
}

async function changeFor(
  all: readonly Compile[],
  project: Project,
  withOwn: boolean,
): Promise<PchChange | null> {
  const { survey } = project;
  const sameFlags = majority(all, flagsOf);
  const alike = sameFlags.filter((compile) => survey.units.has(compile));
  const macros = new Map(
    alike.map((compile) => [compile, configurationOf(survey.units.get(compile)!, survey)]),
  );
  // Where most files set such macros, the project's headers come first, since one of them may do that.
  const isConfigured = alike.filter((compile) => macros.get(compile)!.length > 0).length > alike.length / 2;
  const whyNot = (compile: Compile): string | null => {
    if (!macros.has(compile)) return 'has flags of its own';
    const [macro] = isConfigured ? [] : macros.get(compile)!;
    return macro ? `sets ${macro} for system headers` : null;
  };
  const targets = [...new Set(all.map(({ target }) => target))];
  const change = leaveOut<PchChange>(
    { targets, language: sameFlags[0]!.language, headers: [], contents: [], members: [...all], leftOut: [] },
    leftOutBy(all, whyNot),
  );
  const { system, own } = headersFor(change.members, project, withOwn);
  const fitting = await bestOf(own, change.members.length, project, (chosen) =>
    precompiling(change, isConfigured ? [...chosen, ...system] : [...system, ...chosen], project),
  );
  return fitting && isConfigured ? leaveOut(fitting, await reconfigured(fitting, project)) : fitting;
}

/** Targets whose flags are the same share one header. */
async function changesFor(project: Project, withOwn: boolean): Promise<PchChange[]> {
  const { compiles, builder } = project;
  const targets = groupsOf(project)
    .filter(
      (own) =>
        !own.some(({ command }) => command.options.some((option) => PRECOMPILES.test(option.join(' ')))),
    )
    .map((own) => majority(own, ({ language }) => language));
  const sharing = groupBy(targets, (own) =>
    builder.canLeaveOut ? flagsOf(majority(own, flagsOf)[0]!) : own,
  );
  const changes: PchChange[] = [];
  for (const group of [...sharing.values()].map((own) => own.flat())) {
    const change =
      group.length >= LEAST_FILES &&
      cpuUsOf(group) >= cpuUsOf(compiles) * LEAST_GROUP_SHARE &&
      (await changeFor(group, project, withOwn));
    if (change) changes.push(change);
  }
  return changes;
}

async function candidateOf(
  all: readonly PchChange[],
  project: Project,
  withOwn: boolean,
): Promise<Candidate | null> {
  const pch = all.filter(
    ({ members, leftOut }) =>
      members.length >= LEAST_FILES && (project.builder.canLeaveOut || leftOut.length === 0),
  );
  if (pch.length === 0) return null;
  const [members, headers] = [
    pch.flatMap((one) => one.members),
    [...new Set(pch.flatMap((one) => one.headers))],
  ];
  return {
    title: `Precompile ${plural(headers.length, 'header')} for ${plural(members.length, 'file')}`,
    // Without its plugin headers, gcc gives no header a time.
    estimatedUs: project.reader.manifest.tables.unit_headers ? await savingUs(pch, project) : null,
    changes: { pch },
    remark: describeLeftOut(pch),
    async retreat(complaints) {
      if (complaints.length === 0) return null;
      const atFault = blamed(members, complaints);
      const areFew = atFault.length > 0 && atFault.length <= members.length * MOST_BLAMED_SHARE;
      if (!areFew && withOwn && headers.some((header) => !header.startsWith('<')))
        return candidateOf(await changesFor(project, false), project, false);
      return candidateOf(without(pch, atFault, 'gives an error or a warning with them'), project, withOwn);
    },
  };
}

export const pch: Experiment = {
  kind: 'pch',
  title: 'Precompile common headers',
  async propose(project) {
    const withOwn = await changesFor(project, true);
    const candidate =
      (await candidateOf(withOwn, project, true)) ??
      (await candidateOf(await changesFor(project, false), project, false));
    return candidate
      ? [candidate]
      : `No header can be precompiled for ${LEAST_FILES} or more files that have the same flags, configure system headers alike and have no precompiled header yet. ${describeLeftOut(withOwn)}`.trim();
  },
};
