import type { Command } from 'commander';
import type { Workbench } from '../workbench/workbench';
import { followToEnd } from './follow';
import { collect, jobsOption, replayLimitOption, trustOption } from './options';
import { say } from './terminal';

interface Options {
  only?: string[];
  jobs?: number;
  replayLimit?: number;
  trust?: boolean;
}

export function addDeepenCommand(program: Command, workbench: Workbench): void {
  program
    .command('deepen')
    .description('add what the deep level collects to a session whose sources are unchanged')
    .argument('<session>')
    .option('--only <glob>', 'deepen only the files that match; may be repeated', collect)
    .addOption(jobsOption())
    .addOption(replayLimitOption())
    .addOption(trustOption())
    .action(async (session: string, { only = [], jobs, replayLimit, trust }: Options) => {
      const options = { only: only.filter(Boolean), replayLimitUs: replayLimit && replayLimit * 1e6, trust };
      const { stepsTotal } = await followToEnd(workbench, await workbench.deepen(session, options, jobs));
      if (stepsTotal === 0) say('These files already have all that the deep level collects.');
    });
}
