import type { Command } from 'commander';
import type { Workbench } from '../workbench/workbench';
import { print } from './terminal';

export function addImportCommand(program: Command, workbench: Workbench): void {
  program
    .command('import')
    .description('make a session of a trace of clang -ftime-trace')
    .argument('<path>')
    .action(async (path: string) => print([`${await workbench.importTrace(path)}\n`]));
}
