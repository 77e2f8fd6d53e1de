import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { groupBy } from '../../../../shared/grouping';
import { plural } from '../../../../shared/quantities';
import { pchSaving } from '../../../analysis/savings';
import { runOnLanes } from '../../../jobs/lanes';
import { asInclude, type Compile, leaveOut, type LeftOut, type PchChange } from '../changes';
import { clashBetween } from '../clashes';
import { configurationOf, configuresAlike } from '../configuration';
import { isOutside, type Preprocessed, reachedBy } from '../survey';
import { headersFor } from './common-headers';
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

const savingUs = async (changes: readonly PchChange[], { reader }: Project): Promise<number> =>
  (
    await pchSaving(
      reader,
      changes.map((one) => ({ ...asGroup(one.members), precompiled: one.contents })),
    )
  ).us;

/** Where no header has a time, each counts the same. */
async function worthOf(change: PchChange | null, project: Project): Promise<number> {
  if (!change) return -1;
  const { builder, reader } = project;
  if (!builder.canLeaveOut && change.leftOut.length > 0) return -1;
  return reader.manifest.tables.unit_headers
    ? savingUs([change], project)
    : change.members.length * change.contents.length;
}

const keepsMost = (change: PchChange | null, files: number, { builder }: Project): boolean =>
  change !== null && change.members.length >= files * (builder.canLeaveOut ? 1 - MOST_BLAMED_SHARE : 1);

/** Leaves out the files that clash with the headers, which `ahead` has preprocessed. */
function fitted(change: PchChange, headers: string[], ahead: Preprocessed, { survey }: Project): PchChange {
  const clashes = leftOutBy(change.members, (compile) => {
    const over = clashBetween(ahead, survey.units.get(compile)!, survey);
    return over && `clashes with them over ${over}`;
  });
  return leaveOut({ ...change, headers, contents: [...ahead.files.keys()] }, clashes);
}

/** The change with these headers. One of the system's is dropped if the files that clash with it are worth more. */
async function precompiling(
  change: PchChange,
  wanted: string[],
  project: Project,
): Promise<PchChange | null> {
  const { survey, sandbox } = project;
  const [like, file] = [change.members[0], await writeHeader(wanted, project)];
  // A header may compile only after one that is not among them.
  const ahead =
    like && wanted.length > 0 && (await survey.accepts(like, file)) && (await survey.preprocess(like, file));
  if (!ahead) return null;
  // The list is easier to review without the project's headers that an earlier one includes.
  const nested = ahead.includes.filter(({ includer, isFirst }) => isFirst && includer !== ahead.source.path);
  const headers = wanted.filter((name) => !nested.some(({ header }) => header === name));
  const whole = fitted(change, headers, ahead, project);
  if (keepsMost(whole, change.members.length, project)) return whole;
  let [best, most] = [whole, await worthOf(whole, project)];
  for (const dropped of ahead.byIncluder.get(ahead.source.path) ?? []) {
    if (!isOutside(dropped.header) || !headers.includes(dropped.spelling ?? '')) continue;
    await sandbox.checkpoint();
    const rest = reachedBy(ahead, (include) => include !== dropped);
    const files = new Map([...ahead.files].filter(([path]) => rest.has(path)));
    const fewer = fitted(
      change,
      headers.filter((one) => one !== dropped.spelling),
      { ...ahead, files },
      project,
    );
    const worth = fewer.members.length > whole.members.length ? await worthOf(fewer, project) : -1;
    if (worth > most) [best, most] = [fewer, worth];
  }
  return best === whole ? whole : precompiling(change, best.headers, project);
}

/** Where the project's headers do not compile, or many files clash with them, it may pay to give up some of those headers and keep the files. */
async function bestOf(
  own: readonly string[],
  files: number,
  project: Project,
  changeWith: (headers: readonly string[]) => Promise<PchChange | null>,
): Promise<PchChange | null> {
  const all = await changeWith(own);
  if (keepsMost(all, files, project) || own.length === 0) return all;
  let [kept, best] = [new Array<string>(), await changeWith([])];
  let most = await worthOf(best, project);
  for (const header of own) {
    const more = await changeWith([...kept, header]);
    const worth = await worthOf(more, project);
    if (worth >= Math.max(0, most)) [kept, best, most] = [[...kept, header], more, worth];
  }
  return (await worthOf(all, project)) > most ? all : (best ?? all);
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
      if (complaints === null) return null;
      const atFault = blamed(members, complaints, project.survey);
      const areFew = atFault.length > 0 && atFault.length <= members.length * MOST_BLAMED_SHARE;
      if (!areFew && withOwn && headers.some((header) => !header.startsWith('<')))
        return candidateOf(await changesFor(project, false), project, false);
      return candidateOf(without(pch, atFault), project, withOwn);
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
