import { readdir } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Bisection } from '../../shared/bisection';
import { UserError } from '../../shared/errors';
import type { Improvement, ImproveOptions } from '../../shared/improvement';
import type { InvestigationStatus } from '../../shared/investigation';
import type { Compiler } from '../../shared/manifest';
import type { Reduction } from '../../shared/reduction';
import type { RecordSettings } from '../../shared/settings';
import type { Limit } from '../analysis/compare/limits';
import { inWorkspace } from '../compile/workspace';
import { bisect, type BisectRequest, newBisection } from '../investigate/bisect/bisect';
import { improve, newImprovement } from '../investigate/improve/improve';
import { fromSources } from '../investigate/from-sources';
import { improvementFolder, RESULT_FILE } from '../investigate/improve/results';
import { newReduction, reduce, type ReduceRequest } from '../investigate/reduce/reduce';
import { type Inquiry, Investigation } from '../jobs/investigation';
import type { Job } from '../jobs/job';
import { dataFolder } from '../platform/user-folders';
import { resolveFolder } from '../project/project';
import { newLibraryPath } from '../session/library';
import { readSettledManifest } from '../session/manifest-file';
import { refuseSessionFile } from '../session/own-files';
import { OpenSessions } from './open-sessions';
import { refuseRedacted } from './sides';

interface Engine {
  sessions: OpenSessions;
  compilers(): Promise<Compiler[]>;
  refuseWhileMeasuring(): void;
}

/** A folder that is not empty is written to only if it holds an earlier result, which `mark` shows. */
async function outputFolder(typed: string, mark?: string): Promise<string> {
  await refuseSessionFile(resolve(typed));
  const entries = await readdir(typed).catch(({ code }: NodeJS.ErrnoException) =>
    code === 'ENOENT' ? [] : null,
  );
  if (entries?.length === 0 || entries?.some((entry) => entry === mark)) return resolve(typed);
  throw new UserError(`${typed} already exists, so it is left alone. Choose another name.`);
}

/** Starts the long jobs that are made of builds and recordings. */
export class Investigations {
  /** It stays here after it ends, so that its result can be asked for. */
  latest: Investigation<Improvement> | Investigation<Bisection> | Investigation<Reduction> | null = null;

  constructor(
    private readonly jobs: Job,
    private readonly engine: Engine,
  ) {}

  async improve(
    folder: string,
    given: RecordSettings,
    options: ImproveOptions,
    output?: string,
  ): Promise<Investigation<Improvement>> {
    refuseRedacted(given);
    const { root, settings, check } = await fromSources({
      root: await resolveFolder(folder),
      settings: given,
      check: options.check,
    });
    const installed = await this.engine.compilers();
    const state = newImprovement(
      root,
      output ? await outputFolder(output, RESULT_FILE) : improvementFolder(root),
    );
    return (this.latest = this.start(state, (inquiry) =>
      improve({ ...options, check, settings, installed }, inquiry),
    ));
  }

  async bisect(folder: string, limit: Limit, request: BisectRequest): Promise<Investigation<Bisection>> {
    refuseRedacted(request.settings);
    const [root, installed] = [await resolveFolder(folder), await this.engine.compilers()];
    return (this.latest = this.start(newBisection(root, limit), (inquiry) =>
      bisect(request, installed, inquiry),
    ));
  }

  async reduce(session: string, request: ReduceRequest, output?: string): Promise<Investigation<Reduction>> {
    const { root = '', name = '' } = (await readSettledManifest(session)).projects[0] ?? {};
    const folder = output
      ? await outputFolder(output)
      : join(dataFolder(), 'reductions', basename(newLibraryPath(name)));
    const work = (inquiry: Inquiry<Reduction>): Promise<void> =>
      this.engine.sessions.use(
        session,
        (reader) =>
          inWorkspace(new AbortController().signal, (workspace) =>
            reduce(reader, request, workspace, inquiry),
          ),
        { repeatable: false },
      );
    return (this.latest = this.start(newReduction(root, folder), work));
  }

  private start<State extends InvestigationStatus>(
    state: State,
    work: (inquiry: Inquiry<State>) => Promise<void>,
  ): Investigation<State> {
    this.engine.refuseWhileMeasuring();
    return new Investigation(this.jobs, state, work);
  }
}
