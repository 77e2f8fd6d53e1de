import { UserError } from '../../shared/errors';
import type { ImportStatus } from '../../shared/results';
import { importPaths, type ImportRequest } from '../import/import';
import { inWorkspace } from '../import/workspace';
import { defaultSettings } from './preferences';

export class ImportCancelled extends UserError {
  constructor() {
    super('The import was cancelled. Whatever it had stored is kept, as a cancelled session.');
  }
}

/** The imports that are under way, which are shown and cancelled as one. */
export class Imports {
  private readonly running = new Map<AbortController, ImportStatus>();

  async run(request: ImportRequest): Promise<string> {
    const cancellation = new AbortController();
    const status = { done: 0, total: 0 };
    this.running.set(cancellation, status);
    try {
      return await inWorkspace(cancellation.signal, (workspace) =>
        importPaths(request, defaultSettings(), workspace, status),
      );
    } catch (error) {
      throw cancellation.signal.aborted ? new ImportCancelled() : error;
    } finally {
      this.running.delete(cancellation);
    }
  }

  status(): ImportStatus {
    return [...this.running.values()].reduce(
      (all, { done, total }) => ({ done: all.done + done, total: all.total + total }),
      { done: 0, total: 0 },
    );
  }

  cancel(): void {
    for (const cancellation of this.running.keys()) cancellation.abort();
  }
}
