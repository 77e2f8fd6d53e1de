import { type Resources, withResources } from '../jobs/resources';
import type { Tasks } from './readers/worker';

export type Workspace = Resources<Tasks>;

export const inWorkspace = <T>(signal: AbortSignal, work: (workspace: Workspace) => Promise<T>): Promise<T> =>
  withResources('import-worker.js', signal, work);
