import type { Progress } from '../jobs/progress';
import { type Resources, withResources } from '../jobs/resources';
import { createProcessMeter, type ProcessMeter } from '../platform/linux/process-meter';
import type { Tasks } from './tasks';

/** What work that runs compilers is lent. */
export interface Workspace extends Resources<Tasks> {
  /** Gives a meter that is closed with the workspace. */
  createMeter(hostCompilers: readonly string[]): Promise<ProcessMeter>;
}

export type Run = Workspace & { progress: Progress };

export const inWorkspace = <T>(signal: AbortSignal, work: (workspace: Workspace) => Promise<T>): Promise<T> =>
  withResources<Tasks, T>('worker.js', signal, async (resources) => {
    const meters: ProcessMeter[] = [];
    const createMeter = async (hostCompilers: readonly string[]): Promise<ProcessMeter> => {
      const meter = await createProcessMeter(hostCompilers);
      meters.push(meter);
      return meter;
    };
    try {
      return await work({ ...resources, createMeter });
    } finally {
      for (const meter of meters) meter.close();
    }
  });
