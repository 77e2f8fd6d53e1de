import { UserError } from '../../../shared/errors';
import type { RecordSettings } from '../../../shared/settings';
import { runBuild } from '../../platform/build-process';
import { interceptCompilers } from '../../platform/interception';
import { displayPath, type ProjectIdentity } from '../../project/project';
import { identifyCompiler } from '../../toolchains/discovery';
import { UNCACHED_ENV } from '../../toolchains/probe';
import { hostCompilers, isNative } from '../compiler-choice';
import { newManifest } from '../new-manifest';
import { userOptions } from '../plan';
import type { Run } from '../recording';
import { closeSession, type Destination, openSession } from '../session-steps';
import { afterTiming } from '../stages';
import type { StepContext } from '../unit-steps';
import { BuildRecorder } from './build-recorder';
import { CallSorter } from './call-sorter';
import { findUnseenObjects } from './unseen';

export interface BuildRequest extends Destination {
  project: ProjectIdentity;
  settings: RecordSettings;
  command: string[];
  /** Otherwise the build's output goes into the recording's status. */
  hasTerminal: boolean;
}

const UNSEEN =
  'A compiler runs unseen if it is linked statically, if its environment is cleared, or if it runs in a container, a build server or on another machine. ' +
  'Let the build pass on LD_AUDIT and the PASSLIGHT_ variables, or have it write a compile_commands.json and record its folder.';

const UP_TO_DATE =
  'No compiler was seen to run, so there is no session. If the build was up to date, clean it first: make clean, ninja -t clean, cargo clean.';

/** Runs the user's build as it is, recording each compile and link, and then does the level's untimed work. */
export async function recordBuild(request: BuildRequest, run: Run): Promise<void> {
  const { project, settings, command } = request;
  const { progress, signal } = run;
  const replacement = settings.compiler === null ? null : await identifyCompiler(settings.compiler);
  if (replacement && !isNative(replacement))
    throw new UserError(
      'The embedded LLVM cannot stand in for the compiler of a build. Choose an installed one.',
    );
  const builders = hostCompilers(replacement ? [replacement] : []);
  const meter = await run.createMeter(builders);
  const manifest = await newManifest([project], [], settings, progress.epochUs);

  // A build that compiles nothing leaves no session, and replaces none.
  let opening: Promise<StepContext> | undefined;
  const context = (): Promise<StepContext> => (opening ??= openSession(request, manifest, meter, run));
  const sorter = new CallSorter({ replacement, options: userOptions(settings) });
  const recorder = new BuildRecorder(project, settings, sorter, run, context);
  const interception = await interceptCompilers(run.scratch, builders, (call) => recorder.answer(call));

  let isComplete = false;
  try {
    progress.stage = 'building';
    progress.lanes = 0;
    const startedMs = Date.now();
    try {
      const env = { ...interception.env, ...UNCACHED_ENV };
      const onOutput = request.hasTerminal ? undefined : (text: string): void => progress.addOutput(text);
      progress.buildStatus = await runBuild(command, { cwd: project.root, env, signal, onOutput });
    } finally {
      await interception.close(signal);
      progress.stage = 'reading';
      await recorder.finish();
    }
    signal.throwIfAborted();

    const isWhole = settings.only.length + settings.excluded.length === 0;
    const unseen = isWhole ? await findUnseenObjects(project.root, command, startedMs, recorder.outputs) : [];
    const unread = [...recorder.unread].map(
      (cause) => `A compiler's call could not be read, and ran unrecorded: ${cause}`,
    );
    if (!opening) throw new UserError(unread[0] ?? whyNothing(unseen.length, isWhole, progress.buildStatus));
    const { writer } = await opening;
    for (const text of unread) writer.note({ topic: 'project', text });
    const text = `Some objects were written by programs that were not recorded. ${UNSEEN}`;
    for (const file of unseen) writer.note({ topic: 'project', text }, displayPath(project.root, file));
    if (progress.buildStatus !== 0)
      writer.note({
        topic: 'project',
        text: `The build ended with status ${progress.buildStatus}, so this may be only a part of it.`,
      });
    if (settings.focus && recorder.timed.length === 0)
      writer.note({
        topic: 'project',
        text: `No file that the build compiled holds a function ${settings.focus}.`,
      });

    progress.lanes = settings.jobs;
    await afterTiming(recorder.timed, await opening);
    isComplete = true;
  } finally {
    const opened = await opening?.catch(() => undefined);
    if (opened) await closeSession(opened, isComplete);
  }
}

function whyNothing(unseenCount: number, isWhole: boolean, status: number): string {
  if (!isWhole) return 'The build compiled none of the chosen files, so there is no session.';
  if (unseenCount > 0)
    return `The build wrote objects, but no compiler was seen, so there is no session. ${UNSEEN}`;
  return status === 0
    ? `${UP_TO_DATE} ${UNSEEN}`
    : `The build ended with status ${status} before any compiler was seen, so there is no session.`;
}
