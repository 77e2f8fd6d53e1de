import { type Command, InvalidArgumentError } from 'commander';
import { formatBytes } from '../../shared/quantities';
import { MOST_SIMULATED_JOBS } from '../../shared/simulation';
import { simulate } from '../analysis/build/simulate';
import { simulationJson, simulationText, STEPS_LISTED } from '../report/simulation';
import { sessionAt } from '../workbench/folders';
import { Workbench } from '../workbench/workbench';
import { collect, wholeNumber } from './options';
import { EXIT, print, say } from './terminal';

interface Options {
  jobs?: number;
  memory?: number;
  touch?: string[];
  json?: boolean;
}

function readSize(typed: string): number {
  const [, amount, prefix = ''] = /^\s*(\d+\.?\d*|\.\d+)\s*([kmgt]?)(?:i?b)?\s*$/i.exec(typed) ?? [];
  if (!Number(amount)) throw new InvalidArgumentError('Give a size such as 512M or 16G.');
  return Number(amount) * 1024 ** (prefix ? 'kmgt'.indexOf(prefix.toLowerCase()) + 1 : 0);
}

export function addSimulateCommand(program: Command, workbench: Workbench): void {
  program
    .command('simulate')
    .description('predict a recorded build with other jobs or memory, or after a change to a file')
    .argument('<session>')
    .option(
      '-j, --jobs <n>',
      'steps at a time; by default as many as the recording could run',
      wholeNumber(1, MOST_SIMULATED_JOBS),
    )
    .option('--memory <size>', 'use the most jobs that fit in this, such as 16G', readSize)
    .option('--touch <file>', 'build only what a change to this file makes stale; may be repeated', collect)
    .option('--json', 'print one object')
    .action(async (path: string, { jobs, memory, touch = [], json }: Options) => {
      const scenario = { jobs, memoryBytes: memory, touched: touch };
      const simulation = await workbench.sessions.use(await sessionAt(path), (reader) =>
        simulate(reader, scenario, json ? {} : { mostSteps: STEPS_LISTED }),
      );
      await print([json ? simulationJson(simulation) : simulationText(simulation, scenario)]);
      if (simulation.fits) return;
      say(
        `One step alone needs ${formatBytes(simulation.peakBytes!)}, so the build does not fit in ${formatBytes(memory!)}.`,
      );
      process.exitCode = EXIT.partial;
    });
}
