import { groupBy } from '../../../shared/grouping';
import { codegenWorkers } from '../../platform/linux/file-watch';
import { extentOf } from './jobs';

/** The part of a crate's compile that rustc spreads over the job slots that Cargo has free. */
export interface CodegenWork {
  us: number;
  /** What it takes with a job slot for each codegen unit. */
  shortestUs: number;
  /** How many job slots it had at least. */
  jobs: number;
}

export function codegenWorkIn(readsFile: string): CodegenWork | undefined {
  const workers = codegenWorkers(readsFile);
  if (workers.length < 2) return undefined;
  const waves = [...groupBy(workers, ({ wave }) => wave).values()];
  const us = workers.reduce((sum, { cpuUs }) => sum + cpuUs, 0);
  const shortestUs = waves.reduce((sum, own) => sum + Math.max(...own.map(({ cpuUs }) => cpuUs)), 0);
  const [fromUs, toUs] = extentOf(workers.map(({ span }) => span));
  // A thread hands on its job slot a moment before it ends.
  return { us, shortestUs, jobs: Math.max(1, Math.ceil(us / (toUs - fromUs + 1) - 0.1)) };
}
