import { plural } from '../../../../shared/quantities';
import { unitySavingUs } from '../../../analysis/savings';
import type { UnityChange } from '../changes';
import { batchesFor } from './batching';
import {
  asGroup,
  blamed,
  type Candidate,
  cpuUsOf,
  describeLeftOut,
  type Experiment,
  groupsOf,
  type Project,
  without,
} from './experiment';

const LEAST_TARGET_SHARE = 0.02;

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
        complaints === null
          ? all.map((one) => ({ ...one, batchSize: Math.floor(one.batchSize / 2) }))
          : without(all, blamed(members, complaints, project.survey)),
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
    const [changes, taken] = [new Array<UnityChange>(), new Map<string, string>()];
    for (const own of groups) changes.push(...(await batchesFor(own, project, taken)));
    const candidate = await candidateOf(changes, project);
    if (candidate) return [candidate];
    const limit = builder.canLeaveOut ? '' : " This build system batches all of a target's files or none.";
    return describeLeftOut(changes)
      ? `Too few files can share a batch. ${describeLeftOut(changes)}${limit}`
      : 'No target has several C or C++ files that are not in batches already.';
  },
};
