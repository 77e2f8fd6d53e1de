import { basename } from 'node:path';
import { groupBy } from '../../../../shared/grouping';
import { plural } from '../../../../shared/quantities';
import { batchSize, unitySavingUs } from '../../../analysis/savings';
import { type Compile, leaveOut, type LeftOut, type UnityChange } from '../changes';
import { clashBetween, configurationOf } from '../clashes';
import { isOutside } from '../survey';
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

/** Files further apart in a target's order than this share no batch. */
const NEIGHBOURS = 200;
const LEAST_TARGET_SHARE = 0.02;
/** Each file adds about this part of the largest one's peak to its batch's. */
const MEMORY_GROWTH = 0.1;
const USABLE_MEMORY = 0.6;

/** Leaves out the file with most clashes until none is left, whichever batch the build system puts each in. */
async function clashing(members: readonly Compile[], { survey, sandbox }: Project): Promise<LeftOut[]> {
  // For each file, what it clashes over with each other one.
  const clashes = new Map(members.map((member) => [member, new Map<Compile, string>()]));
  for (const [at, a] of members.entries()) {
    await sandbox.checkpoint();
    for (const b of members.slice(at + 1, at + NEIGHBOURS)) {
      const [one, other] = [survey.units.get(a)!, survey.units.get(b)!];
      const over = clashBetween(one, other, survey) ?? clashBetween(other, one, survey);
      if (over === null) continue;
      clashes.get(a)!.set(b, over);
      clashes.get(b)!.set(a, over);
    }
  }
  const leftOut: LeftOut[] = [];
  while (clashes.size > 0) {
    const [compile, others] = [...clashes].reduce((most, next) =>
      next[1].size > most[1].size ? next : most,
    );
    const [first] = others;
    if (!first) break;
    leftOut.push({ compile, why: `clashes with ${basename(first[0].file)} over ${first[1]}` });
    for (const other of others.keys()) clashes.get(other)!.delete(compile);
    clashes.delete(compile);
  }
  return leftOut;
}

async function unfit(own: readonly Compile[], project: Project): Promise<LeftOut[]> {
  const { survey } = project;
  const leftOut: LeftOut[] = [];
  const keeping = (
    members: readonly Compile[],
    kept: readonly Compile[],
    why: string,
  ): readonly Compile[] => {
    leftOut.push(...members.filter((one) => !kept.includes(one)).map((compile) => ({ compile, why })));
    return kept;
  };
  // A patch could not name such a file.
  let members = keeping(
    own,
    own.filter(({ file }) => !isOutside(file)),
    "lies outside the project's folder",
  );
  members = keeping(members, majority(members, flagsOf), 'has flags of its own');
  members = keeping(
    members,
    members.filter((one) => survey.units.get(one)?.source.hasPragma === false),
    'has a pragma that would outlast it',
  );
  members = keeping(
    members,
    majority(members, (one) => configurationOf(survey.units.get(one)!, survey).join()),
    'configures system headers in another way',
  );
  return [...leftOut, ...(await clashing(members, project))];
}

async function changeFor(own: readonly Compile[], project: Project): Promise<UnityChange> {
  const { compiles, jobs, reader } = project;
  const languages = [...groupBy(own, ({ language }) => language).values()];
  const leftOut = (await Promise.all(languages.map((same) => unfit(same, project)))).flat();
  const change = leaveOut({ target: own[0]!.target, batchSize: 0, members: [...own], leftOut: [] }, leftOut);
  const peakBytes = Math.max(...own.map((one) => one.peakBytes));
  const fitting = Math.floor(
    ((reader.manifest.host!.memoryBytes * USABLE_MEMORY) / jobs / peakBytes - 1) / MEMORY_GROWTH,
  );
  return {
    ...change,
    batchSize: Math.min(
      fitting,
      batchSize(change.members.length, cpuUsOf(change.members) / cpuUsOf(compiles), jobs),
    ),
  };
}

async function candidateOf(all: readonly UnityChange[], project: Project): Promise<Candidate | null> {
  const unity = all.filter(
    (one) =>
      one.members.length > 1 &&
      one.batchSize > 1 &&
      (project.builder.canLeaveOut || one.leftOut.length === 0),
  );
  if (unity.length === 0) return null;
  const members = unity.flatMap((one) => one.members);
  const groups = unity.map((one) => ({
    ...asGroup(one.members),
    batches: Math.ceil(one.members.length / one.batchSize),
  }));
  return {
    title: `Compile ${plural(members.length, 'file')} in ${plural(
      groups.reduce((sum, { batches }) => sum + batches, 0),
      'batch',
      'batches',
    )}`,
    estimatedUs: await unitySavingUs(project.reader, groups),
    changes: { unity },
    remark: describeLeftOut(all),
    retreat: (complaints) =>
      candidateOf(
        complaints.length === 0
          ? all.map((one) => ({ ...one, batchSize: Math.floor(one.batchSize / 2) }))
          : without(all, blamed(members, complaints), 'gives an error or a warning in a batch'),
        project,
      ),
  };
}

export const unity: Experiment = {
  kind: 'unity',
  title: 'Compile files in batches',
  async propose(project) {
    const { compiles, builder } = project;
    const groups = groupsOf(project)
      .filter((own) => own.length > 1 && cpuUsOf(own) >= cpuUsOf(compiles) * LEAST_TARGET_SHARE)
      .filter((own) => !own.some(({ file }) => /\/Unity\/unity_|-unity\d+\./.test(file)))
      .map((own) => own.toSorted((a, b) => a.file.localeCompare(b.file)));
    const changes = await Promise.all(groups.map((own) => changeFor(own, project)));
    const candidate = await candidateOf(changes, project);
    if (candidate) return [candidate];
    const limit = builder.canLeaveOut ? '' : " This build system batches all of a target's files or none.";
    return describeLeftOut(changes)
      ? `Too few files can share a batch. ${describeLeftOut(changes)}${limit}`
      : 'No target has several C or C++ files that are not in batches already.';
  },
};
