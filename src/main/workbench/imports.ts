import { UserError } from '../../shared/errors';
import { importPaths, type ImportRequest } from '../import/import';
import { inWorkspace } from '../import/workspace';
import { Job } from '../jobs/job';
import { defaultSettings } from './preferences';

export class ImportCancelled extends UserError {
  constructor() {
    super('The import was cancelled. Whatever it had stored is kept, as a cancelled session.');
  }
}

/** The imports that are under way, which are shown and cancelled as one. */
export class Imports extends Job {
  start(request: ImportRequest): Promise<string> {
    const steps = { done: 0, total: 0 };
    const job = new Job(this, steps);
    return job
      .run(({ signal }) =>
        inWorkspace(signal, (workspace) => importPaths(request, defaultSettings(), workspace, steps)),
      )
      .catch((error: unknown) => {
        throw job.signal.aborted ? new ImportCancelled() : error;
      });
  }
}
