import { setMaxListeners } from 'node:events';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../shared/errors';
import type { Compiler } from '../../shared/manifest';
import type { RecordingStatus } from '../../shared/results';
import type { RecordSettings } from '../../shared/settings';
import { builtPath } from '../platform/installation';
import { createProcessMeter } from '../platform/process-meter';
import { WorkerPool } from '../platform/worker-pool';
import type { Project } from '../project/project';
import { SessionWriter } from '../session/session-writer';
import { TOOLCHAINS } from '../toolchains/registry';
import { CompileRunner } from './compile-runner';
import { type Driver, isNative } from './compiler-choice';
import { newManifest } from './new-manifest';
import { planRecording } from './plan';
import { PrecompiledHeaders } from './precompiled-headers';
import { Progress } from './progress';
import { runStages } from './stages';
import type { Tasks } from './tasks';

export interface RecordingRequest {
  projects: [Project, ...Project[]];
  settings: RecordSettings;
  installed: Compiler[];
  session: string;
  replace: boolean;
}

const NO_METER =
  'CPU time and memory are missing: measuring them needs Linux and a C compiler that builds for this machine.';
const ENDED_EARLY = 'The recording ended early, so some files have no';

/** One recording, which starts as it is made. */
export class Recording {
  /** Settles when every child has ended and the session is saved. It never rejects: see the status. */
  readonly ended: Promise<RecordingStatus>;
  private readonly progress: Progress;
  private readonly cancellation = new AbortController();
  private readonly workers = new WorkerPool<Tasks>(builtPath('main', 'worker.js'));

  constructor(private readonly request: RecordingRequest) {
    // Every lane listens.
    setMaxListeners(0, this.cancellation.signal);
    this.progress = new Progress(request.projects[0].root, request.settings.jobs);
    this.ended = this.inScratch().then(
      () => this.end('complete', null),
      (error: unknown) =>
        error === this.cancellation.signal.reason
          ? this.end('cancelled', null)
          : this.end('error', messageOf(error)),
    );
  }

  status(): RecordingStatus {
    return this.progress.status();
  }

  cancel(): Promise<RecordingStatus> {
    this.cancellation.abort();
    return this.ended;
  }

  private end(outcome: RecordingStatus['outcome'], error: string | null): RecordingStatus {
    this.progress.end(outcome, error);
    return this.status();
  }

  private async inScratch(): Promise<void> {
    const scratch = await realpath(await mkdtemp(join(tmpdir(), 'passlight-')));
    try {
      await this.record(scratch);
    } catch (error) {
      this.cancellation.signal.throwIfAborted();
      throw error;
    } finally {
      await this.workers.close();
      await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  private async record(scratch: string): Promise<void> {
    const { projects, settings, installed, session, replace } = this.request;
    const { progress } = this;
    const { signal } = this.cancellation;
    const { units, notes } = await planRecording(projects, settings, installed, scratch, signal);
    progress.lanes = Math.min(settings.jobs, units.length);

    const manifest = await newManifest(projects, units, settings, progress.epochUs);
    const native = manifest.compilers.filter(isNative);
    const hostCompilers = native.length > 0 ? [...installed.filter(isNative), ...native] : [];
    const meter = await createProcessMeter(hostCompilers.map(({ path }) => path));
    const runner = new CompileRunner(meter, this.workers, scratch, signal);
    const drivers = units.map(({ driver }) => driver);
    const embedded = drivers.find(
      (driver): driver is Driver => 'compiler' in driver && !isNative(driver.compiler),
    );
    if (embedded) {
      progress.stage = 'warming';
      await runner.warmUp(embedded, progress.lanes);
    }

    // A session that is to be replaced survives everything that can go wrong above.
    signal.throwIfAborted();
    const writer = await SessionWriter.create(session, manifest, replace);
    progress.session = session;
    for (const text of notes) writer.note({ topic: 'project', text });
    for (const { family } of manifest.compilers)
      for (const note of TOOLCHAINS[family].caveats) writer.note(note);
    if (native.length > 0 && !meter.measuresResources) writer.note({ topic: 'memory', text: NO_METER });

    try {
      await runStages(units, {
        settings,
        runner,
        headers: new PrecompiledHeaders(scratch),
        writer,
        progress,
      });
    } catch (error) {
      if (settings.level === 'stats') {
        if (progress.stage !== 'replaying')
          writer.note({ topic: 'counters', text: `${ENDED_EARLY} counters.` });
        writer.note({ topic: 'iterations', text: `${ENDED_EARLY} iteration counts.` });
      }
      progress.stage = 'saving';
      await writer.finish(signal.aborted ? 'cancelled' : 'interrupted');
      throw error;
    }
    progress.stage = 'saving';
    await writer.finish('complete');
  }
}
