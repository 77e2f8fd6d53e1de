import { basename } from 'node:path';
import { groupBy } from '../../../../shared/grouping';
import { plural } from '../../../../shared/quantities';
import { batchSize, unitySavingUs } from '../../../analysis/savings';
import { type Compile, leaveOut, type LeftOut, type UnityChange } from '../changes';
import { clashBetween } from '../clashes';
import { reconfiguredBy } from '../configuration';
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

/** What two files clash over, in either order. */
function clashOf(a: Compile, b: Compile, { survey }: Project): string | null {
  const [one, other] = [survey.units.get(a)!, survey.units.get(b)!];
  const macro = reconfiguredBy(one, other, survey) ?? reconfiguredBy(other, one, survey);
  if (macro) return `${macro} in system headers`;
  return clashBetween(one, other, survey) ?? clashBetween(other, one, survey);
}

const clashingWith = (compile: Compile, other: Compile, over: string): LeftOut => ({
  compile,
  why: `clashes with ${basename(other.file)} over ${over}`,
});

/** Leaves out the file with most clashes until none is left, whichever batch the build system puts each in. */
async function clashing(members: readonly Compile[], project: Project): Promise<LeftOut[]> {
  // For each file, what it clashes over with each other one.
  const clashes = new Map(members.map((member) => [member, new Map<Compile, string>()]));
  for (const [at, a] of members.entries()) {
    await project.sandbox.checkpoint();
    for (const b of members.slice(at + 1, at + NEIGHBOURS)) {
      const over = clashOf(a, b, project);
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
    leftOut.push(clashingWith(compile, ...first));
    for (const other of others.keys()) clashes.get(other)!.delete(compile);
    clashes.delete(compile);
  }
  return leftOut;
}

/** Puts each file in the first batch that has room and nothing that it clashes with. Those that stay alone are left out. */
async function packed(change: UnityChange, project: Project): Promise<UnityChange[]> {
  const [batches, clashes] = [new Array<Compile[]>(), new Map<Compile, LeftOut>()];
  const fits = (compile: Compile, other: Compile): boolean => {
    if (compile.language !== other.language) return false;
    const over = clashOf(other, compile, project);
    if (over === null) return true;
    clashes.set(compile, clashingWith(compile, other, over)).set(other, clashingWith(other, compile, over));
    return false;
  };
  for (const compile of change.members) {
    await project.sandbox.checkpoint();
    const batch = batches.find(
      (members) => members.length < change.batchSize && members.every((other) => fits(compile, other)),
    );
    if (batch) batch.push(compile);
    else batches.push([compile]);
  }
  const alone = batches.flatMap(([only, second]) => (!second && clashes.get(only!)) || []);
  return [
    ...batches.map((members) => ({ ...change, members, leftOut: [] })),
    { ...change, members: [], leftOut: [...change.leftOut, ...alone] },
  ];
}

/** The files of one language that could be in no batch. */
function unfit(own: readonly Compile[], { survey }: Project): LeftOut[] {
  const leftOut: LeftOut[] = [];
  let members = own;
  const keep = (kept: readonly Compile[], why: string): void => {
    leftOut.push(...members.filter((one) => !kept.includes(one)).map((compile) => ({ compile, why })));
    members = kept;
  };
  // A patch could not name such a file.
  keep(
    members.filter(({ file }) => !isOutside(file)),
    "lies outside the project's folder",
  );
  keep(majority(members, flagsOf), 'has flags of its own');
  keep(
    members.filter((one) => survey.units.get(one)?.source.hasPragma === false),
    'has a pragma that would outlast it',
  );
  return leftOut;
}

const byLanguage = (compiles: readonly Compile[]): Compile[][] => [
  ...groupBy(compiles, ({ language }) => language).values(),
];

function sized(change: UnityChange, { compiles, jobs, reader }: Project): UnityChange {
  const { members } = change;
  const peakBytes = Math.max(...members.map((one) => one.peakBytes));
  const fitting = Math.floor(
    ((reader.manifest.host!.memoryBytes * USABLE_MEMORY) / jobs / peakBytes - 1) / MEMORY_GROWTH,
  );
  return {
    ...change,
    batchSize: Math.min(fitting, batchSize(members.length, cpuUsOf(members) / cpuUsOf(compiles), jobs)),
  };
}

async function changesFor(own: readonly Compile[], project: Project): Promise<UnityChange[]> {
  const fit = leaveOut<UnityChange>(
    { target: own[0]!.target, batchSize: 0, members: [...own], leftOut: [] },
    byLanguage(own).flatMap((same) => unfit(same, project)),
  );
  if (project.builder.canSplit) return packed(sized(fit, project), project);
  const clashes = await Promise.all(byLanguage(fit.members).map((same) => clashing(same, project)));
  return [sized(leaveOut(fit, clashes.flat()), project)];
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
    const changes = (await Promise.all(groups.map((own) => changesFor(own, project)))).flat();
    const candidate = await candidateOf(changes, project);
    if (candidate) return [candidate];
    const limit = builder.canLeaveOut ? '' : " This build system batches all of a target's files or none.";
    return describeLeftOut(changes)
      ? `Too few files can share a batch. ${describeLeftOut(changes)}${limit}`
      : 'No target has several C or C++ files that are not in batches already.';
  },
};
