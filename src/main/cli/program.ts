import { Command, InvalidArgumentError, Option } from 'commander';
import { LEVELS, MAX_JOBS } from '../../shared/settings';
import { REPORT_FORMATS } from '../../shared/vocabulary';
import { VERSION } from '../platform/installation';
import type { Workbench } from '../workbench/workbench';
import { doctor } from './doctor';
import { openWindow, serveUntilInterrupted } from './open';
import { query } from './query';
import { record, type RecordOptions } from './record';
import { report, type ReportOptions } from './report';

const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function createProgram(workbench: Workbench): Command {
  const program = new Command('passlight')
    .description('See where a compiler spends time and memory on your project.')
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride();

  program
    .command('open', { isDefault: true })
    .description('open the window, on a project folder or a session')
    .argument('[path]')
    .action((path?: string) => openWindow(workbench, path));

  program
    .command('serve')
    .description('serve the same workbench to a browser on this machine')
    .argument('[path]', 'a project folder or a session')
    .option('--port <n>', 'the port; a free one by default', wholeNumber(0, 65_535))
    .action((path: string | undefined, { port }: { port?: number }) =>
      serveUntilInterrupted(workbench, path, port),
    );

  program
    .command('record')
    .description("compile a project's files and save a session; prints the session's path")
    .argument('[folder...]', 'the current folder by default; several make one session')
    .option('-o, --output <session>', 'where to save it; the library by default')
    .option('--force', 'replace a session that is already there')
    .option('--compiler <path>', "a clang or gcc to use instead of the project's, or embedded")
    .option('--flags <flags>', 'appended to each compile')
    .option('--configure-args <args>', 'appended to the CMake or Meson command')
    .addOption(new Option('--collect <level>', 'what to collect').choices(LEVELS).default('stats'))
    .option('--granularity <us>', "the shortest event in clang's trace", wholeNumber(0, 2 ** 31), 0)
    .option('-j, --jobs <n>', 'compiles at a time; one for each core by default', wholeNumber(1, MAX_JOBS))
    .option('--only <glob>', 'record only the files that match; may be repeated', collect)
    .action((folders: string[], options: RecordOptions) => record(workbench, folders, options));

  program
    .command('report')
    .description('write a report of a session')
    .argument('<session>')
    .addOption(
      new Option('--format <format>', "by default that of the output file's extension, or text").choices(
        REPORT_FORMATS,
      ),
    )
    .option('-o, --output <file>', 'stdout by default')
    .action((session: string, options: ReportOptions) => report(workbench, session, options));

  program
    .command('query')
    .description("run one SELECT over a session's views")
    .argument('<session>')
    .argument('<sql>')
    .option('--json', 'print an array of objects')
    .action((session: string, sql: string, { json }: { json?: boolean }) =>
      query(workbench, session, sql, json ?? false),
    );

  program
    .command('doctor')
    .description('list the compilers found, what each can report, and how to get the rest')
    .action(() => doctor(workbench));

  return program;
}
