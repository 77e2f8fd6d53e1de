import type { Workbench } from '../workbench/workbench';
import { followToEnd } from './follow';
import { say } from './terminal';

export interface DeepenCommandOptions {
  only?: string[];
  jobs?: number;
  replayLimit?: number;
  trust?: boolean;
}

export async function deepen(
  workbench: Workbench,
  session: string,
  { only = [], jobs, replayLimit, trust }: DeepenCommandOptions,
): Promise<void> {
  const options = { only: only.filter(Boolean), replayLimitUs: replayLimit && replayLimit * 1e6, trust };
  const { stepsTotal } = await followToEnd(workbench, await workbench.deepen(session, options, jobs));
  if (stepsTotal === 0) say('These files already have all that the deep level collects.');
}
