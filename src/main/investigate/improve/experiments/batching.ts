import { basename } from 'node:path';
import { batchSize } from '../../../analysis/savings';
import { batchesIn, byLanguage, type Compile, leaveOut, type LeftOut, type UnityChange } from '../changes';
import { clashBetween } from '../clashes';
import { isOutside } from '../survey';
import { cpuUsOf, flagsOf, majority, type Project } from './experiment';

/** Files further apart in a target's order than this share no batch. */
const NEIGHBOURS = 200;
/** A patch that lists each batch's files is longer, so it must batch this much more of its target. */
const LEAST_SHARE_TO_GROUP = 0.2;
/** Each file adds about this part of the largest one's peak to its batch's. */
const MEMORY_GROWTH = 0.1;
const USABLE_MEMORY = 0.6;

/** What two files clash over, in either order. */
function clashOf(a: Compile, b: Compile, { survey }: Project): string | null {
  const [one, other] = [survey.units.get(a)!, survey.units.get(b)!];
  const shared = one.headerVariables.find((variable) => other.headerVariables.includes(variable));
  if (shared) return `the static state of ${shared}`;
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

/**
 * Puts each file in the first batch that has room and nothing that it clashes with. Those that stay alone are left out.
 * A file in `taken` must go into that group, so the result is null if it clashes there.
 */
async function packed(
  change: UnityChange,
  project: Project,
  taken: ReadonlyMap<string, string>,
): Promise<UnityChange[] | null> {
  const [batches, clashes] = [new Map<string, Compile[]>(), new Map<Compile, LeftOut>()];
  const fits = (compile: Compile, other: Compile): boolean => {
    if (compile.language !== other.language) return false;
    const over = clashOf(other, compile, project);
    if (over === null) return true;
    if (!clashes.has(compile)) clashes.set(compile, clashingWith(compile, other, over));
    if (!clashes.has(other)) clashes.set(other, clashingWith(other, compile, over));
    return false;
  };
  if (change.leftOut.some(({ compile }) => taken.has(compile.file))) return null;
  for (const compile of change.members) {
    await project.sandbox.checkpoint();
    const joins = (members: readonly Compile[]): boolean => members.every((other) => fits(compile, other));
    const fixed = taken.get(compile.file);
    if (fixed && !joins(batches.get(fixed) ?? [])) return null;
    const group =
      fixed ??
      [...batches].find(
        ([name, members]) => !taken.has(name) && members.length < change.batchSize && joins(members),
      )?.[0] ??
      // A target may compile one source twice.
      (batches.has(compile.file) ? `${compile.file} ${compile.unit}` : compile.file);
    batches.set(group, [...(batches.get(group) ?? []), compile]);
  }
  const alone = [...batches.values()].flatMap(([only, second]) => (!second && clashes.get(only!)) || []);
  return [
    ...[...batches].map(([group, members]) => ({
      ...change,
      group,
      members,
      batchSize: members.length,
      leftOut: [],
    })),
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

const batchedUs = (changes: readonly UnityChange[]): number =>
  cpuUsOf(
    batchesIn(changes)
      .filter(({ length }) => length > 1)
      .flat(),
  );

/** A target's batches. CMake keeps one group for a source, whichever target compiles it, and `taken` has those so far. */
export async function batchesFor(
  own: readonly Compile[],
  project: Project,
  taken: Map<string, string>,
): Promise<UnityChange[]> {
  const { canSplit, canGroup } = project.builder;
  const fit = sized(
    leaveOut<UnityChange>(
      { target: own[0]!.target, batchSize: 0, members: [...own], leftOut: [] },
      byLanguage(own).flatMap((same) => unfit(same, project)),
    ),
    project,
  );
  if (canSplit) return (await packed(fit, project, new Map()))!;
  const clashes = await Promise.all(byLanguage(fit.members).map((same) => clashing(same, project)));
  const plain = [sized(leaveOut(fit, clashes.flat()), project)];
  const groups = (canGroup && (await packed(fit, project, taken))) || [];
  if (batchedUs(groups) - batchedUs(plain) <= cpuUsOf(own) * LEAST_SHARE_TO_GROUP) return plain;
  for (const { group, members } of groups) for (const { file } of members) taken.set(file, group!);
  return groups;
}
