import { basename } from 'node:path';
import { groupBy } from '../../../../shared/grouping';
import { plural } from '../../../../shared/quantities';
import { batchSize, unitySavingUs } from '../../../analysis/savings';
import { type Compile, leaveOut, type LeftOut, type UnityChange } from '../changes';
import { clashBetween, configurationOf } from '../clashes';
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
function clashing(members: readonly Compile[], { survey }: Project): LeftOut[] {
  let clashes = members.flatMap((a, at) =>
    members.slice(at + 1, at + NEIGHBOURS).flatMap((b) => {
      const [one, other] = [survey.units.get(a)!, survey.units.get(b)!];
      const over = clashBetween(one, other, survey) ?? clashBetween(other, one, survey);
      return over ? { pair: [a, b], over } : [];
    }),
  );
  const leftOut: LeftOut[] = [];
  while (clashes.length > 0) {
    const ends = clashes.flatMap(({ pair }) => pair).sort((a, b) => a.file.localeCompare(b.file));
    const compile = majority(ends, ({ unit }) => String(unit))[0]!;
    const { pair, over } = clashes.find((clash) => clash.pair.includes(compile))!;
    leftOut.push({
      compile,
      why: `clashes with ${basename(pair.find((one) => one !== compile)!.file)} over ${over}`,
    });
    clashes = clashes.filter((clash) => !clash.pair.includes(compile));
  }
  return leftOut;
}

function unfit(own: readonly Compile[], project: Project): LeftOut[] {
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
  let members = keeping(own, majority(own, flagsOf), 'has flags of its own');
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
  return [...leftOut, ...clashing(members, project)];
}

function changeFor(own: readonly Compile[], project: Project): UnityChange {
  const { compiles, jobs, reader } = project;
  const leftOut = [...groupBy(own, ({ language }) => language).values()].flatMap((same) =>
    unfit(same, project),
  );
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
    const changes = groupsOf(project)
      .filter((own) => own.length > 1 && cpuUsOf(own) >= cpuUsOf(compiles) * LEAST_TARGET_SHARE)
      .filter((own) => !own.some(({ file }) => /\/Unity\/unity_|-unity\d+\./.test(file)))
      .map((own) =>
        changeFor(
          own.toSorted((a, b) => a.file.localeCompare(b.file)),
          project,
        ),
      );
    const candidate = await candidateOf(changes, project);
    if (candidate) return [candidate];
    const limit = builder.canLeaveOut ? '' : " This build system batches all of a target's files or none.";
    return describeLeftOut(changes)
      ? `Too few files can share a batch. ${describeLeftOut(changes)}${limit}`
      : 'No target has several C or C++ files that are not in batches already.';
  },
};
