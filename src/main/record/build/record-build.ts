import { UserError } from '../../../shared/errors';
import { usesC } from '../../../shared/manifest';
import { inShell } from '../../platform/programs';
import { findCostTools } from '../../profilers/registry';
import { inTurn } from '../schedule';
import type { Run } from '../../compile/workspace';
import { closeSessions, type SideRequests } from '../sides';
import { type Build, BuildSide, runInProject } from './build-side';

/** Runs the user's build for each run of each side, and then does the untimed work. A build that fails is the last. */
export async function recordBuild(requests: SideRequests, build: Build, run: Run): Promise<void> {
  const { settings } = requests[0];
  const costTools = await findCostTools(settings, run.scratch, run.progress.warnings);
  const sides: BuildSide[] = [];
  for (const request of requests) sides.push(await BuildSide.create(build, request, costTools, run));
  const turns = Array.from({ length: settings.repeat }).flatMap((_, index) =>
    inTurn(sides, index).map((side) => ({ side, index })),
  );

  let isComplete = false;
  try {
    for (const turn of turns) {
      if (settings.prepare.trim() !== '') await prepare(build, turn.side, settings.prepare, run);
      const hasFailed = (await turn.side.time(turn.index)) !== 0;
      if (turn === turns[0] && !hasFailed) await checkChanges(sides, run);
      if (hasFailed || turn.index === settings.repeat - 1) await turn.side.followUp();
      isComplete = turn === turns.at(-1);
      if (hasFailed) break;
    }
  } finally {
    for (const { changedOutputs } of sides) await changedOutputs.markOutOfDate();
    const opened = await Promise.all(sides.map(async ({ opening }) => opening?.catch(() => undefined)));
    await closeSessions(
      opened.filter((context) => context !== undefined),
      isComplete,
    );
  }
}

const CHANGES_NOTHING =
  'Another compiler and further flags change only C and C++, and this build compiled only Rust. Set RUSTFLAGS or RUSTC for the build itself.';

/** Two sides that were built alike would prove that a change makes no difference. */
async function checkChanges(sides: readonly BuildSide[], run: Run): Promise<void> {
  const { writer } = await sides[0]!.opening!;
  if (usesC(writer) || !sides.some(({ variant }) => variant.replacement ?? variant.options.length > 0))
    return;
  if (sides.length === 1) return writer.note({ topic: 'project', text: CHANGES_NOTHING });
  run.progress.buildStatus = null;
  throw new UserError(`${CHANGES_NOTHING} Record it once for each side, and compare the two.`);
}

async function prepare(build: Build, { variant }: BuildSide, command: string, run: Run): Promise<void> {
  run.progress.stage = 'preparing';
  const status = await runInProject(build, inShell(command), run, variant);
  run.signal.throwIfAborted();
  if (status === 0) return;
  run.progress.buildStatus = null;
  throw new UserError(`The prepare command ended with status ${status}.`);
}
