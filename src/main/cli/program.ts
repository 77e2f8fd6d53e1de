import { Command, InvalidArgumentError, Option } from 'commander';
import type { RuleChanges } from '../../shared/counters';
import { ITERATION_METRICS } from '../../shared/iteration-metrics';
import { LEVELS, MAX_JOBS, MAX_RUNS } from '../../shared/settings';
import { REPORT_FORMATS } from '../../shared/reports';
import { VERSION } from '../platform/installation';
import type { Workbench } from '../workbench/workbench';
import { clang } from './clang';
import { addCompareCommand } from './compare';
import { deepen, type DeepenCommandOptions } from './deepen';
import { doctor } from './doctor';
import { addImportCommand } from './import';
import { collectRule, merge } from './merge';
import { openWindow, serveUntilInterrupted } from './open';
import { query } from './query';
import { record, type RecordOptions } from './record';
import { report, type ReportOptions } from './report';
import { reproducer, type ReproducerOptions } from './reproducer';
import { trustOption } from './trust';

const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const jobs = (): Option =>
  new Option('-j, --jobs <n>', 'compiles at a time; one for each core by default').argParser(
    wholeNumber(1, MAX_JOBS),
  );

const replayLimit = (): Option =>
  new Option(
    '--replay-limit <seconds>',
    "for one file's replay; 120, or 20 times its compile if that is more",
  ).argParser(wholeNumber(1, 86_400));

export function createProgram(workbench: Workbench): Command {
  const program = new Command('passlight')
    .description('See where a compiler spends time and memory on your project.')
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride();

  program
    .command('open', { isDefault: true })
    .description('open the window, on a project folder, a session or a trace')
    .argument('[path]')
    .action((path?: string) => openWindow(workbench, path));

  program
    .command('serve')
    .description('serve the same workbench to a browser on this machine')
    .argument('[path]', 'a project folder, a session or a trace')
    .option('--port <n>', 'the port; a free one by default', wholeNumber(0, 65_535))
    .action((path: string | undefined, { port }: { port?: number }) =>
      serveUntilInterrupted(workbench, path, port),
    );

  program
    .command('record')
    .description("compile a project's files, or run its build command, and save a session")
    .usage('[options] [folder...] [-- build command...]')
    .argument('[folder...]', 'the current folder by default; several make one session')
    .option('-o, --output <session>', 'where to save it; the library by default')
    .option('--force', 'replace a session that is already there')
    .addOption(new Option('--resume', 'record what the session at -o still lacks').conflicts('force'))
    .option('--compiler <path>', "a clang or gcc to use instead of the project's, or embedded")
    .option('--flags <flags>', 'appended to each compile')
    .option('--configure-args <args>', 'appended to the CMake or Meson command')
    .addOption(new Option('--collect <level>', 'what to collect').choices(LEVELS).default('stats'))
    .option('--granularity <us>', "the shortest event in clang's trace", wholeNumber(0, 2 ** 31), 0)
    .addOption(jobs())
    .option('--only <glob>', 'record only the files that match; may be repeated', collect)
    .option(
      '--focus <function>',
      'record only the files that hold it, with every event; the folder may be a session',
    )
    .option('--repeat <n>', 'time each compile this many times', wholeNumber(1, MAX_RUNS), 1)
    .option('--prepare <command>', 'a shell command that cleans before each run of a build command')
    .option('--instructions', "count each compile's instructions, with perf or else valgrind")
    .option('--profile-compiler', "find the compiler's own hot functions; exact with --instructions")
    .option('--against-compiler <path>', 'record a second side with this compiler, and compare the two')
    .option(
      '--against-flags <flags>',
      'record a second side with these in place of --flags, and compare the two',
    )
    .option(
      '--compile-limit <seconds>',
      'fail a timed compile that takes longer; none by default',
      wholeNumber(1, 86_400),
    )
    .option('--merge <counter=rule>', 'merge a counter by sum, max or none; may be repeated', collectRule)
    .addOption(replayLimit())
    .addOption(trustOption())
    .action((folders: string[], options: RecordOptions) => record(workbench, folders, options));

  program
    .command('deepen')
    .description('add what the deep level collects to a session whose sources are unchanged')
    .argument('<session>')
    .option('--only <glob>', 'deepen only the files that match; may be repeated', collect)
    .addOption(jobs())
    .addOption(replayLimit())
    .addOption(trustOption())
    .action((session: string, options: DeepenCommandOptions) => deepen(workbench, session, options));

  addImportCommand(program, workbench);

  program
    .command('merge')
    .description("override how a session's counters merge, and list the overrides")
    .argument('<session>')
    .argument('[counter=rule...]', 'the rule is sum, max, none or default', collectRule, {})
    .action((session: string, changes: RuleChanges) => merge(workbench, session, changes));

  program
    .command('reproducer')
    .description("write a hotspot's input and exact command, for a compiler bug report")
    .argument('<session>')
    .argument('[function]', 'its name or symbol; the top hotspot by default')
    .requiredOption('-o, --output <folder>', 'a new folder to write')
    .addOption(new Option('--metric <metric>', 'which loop').choices(Object.keys(ITERATION_METRICS)))
    .option('--only <glob>', 'look only in the files that match; may be repeated', collect)
    .addOption(trustOption())
    .action((session: string, name: string | undefined, options: ReproducerOptions) =>
      reproducer(workbench, session, name, options),
    );

  program
    .command('clang')
    .description(
      "run the embedded clang, which counts statistics; --newgvn-rounds prints each function's count",
    )
    .argument('[args...]')
    .helpOption(false)
    .allowUnknownOption()
    .action(clang);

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

  addCompareCommand(program, workbench);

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
