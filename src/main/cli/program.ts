import { Command, Option } from 'commander';
import type { RuleChanges } from '../../shared/counters';
import { ITERATION_METRICS } from '../../shared/iteration-metrics';
import { redactText } from '../../shared/redaction/secrets';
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
import { collect, jobsOption, replayLimitOption, wholeNumber, trustOption } from './options';
import { query } from './query';
import { addRecordCommand } from './record';
import { report, type ReportOptions } from './report';
import { reproducer, type ReproducerOptions } from './reproducer';

export function createProgram(workbench: Workbench): Command {
  const program = new Command('passlight')
    .description('See where a compiler spends time and memory on your project.')
    .version(VERSION)
    .enablePositionalOptions()
    .configureOutput({ outputError: (text, write) => write(redactText(text)) })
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

  addRecordCommand(program, workbench);

  program
    .command('deepen')
    .description('add what the deep level collects to a session whose sources are unchanged')
    .argument('<session>')
    .option('--only <glob>', 'deepen only the files that match; may be repeated', collect)
    .addOption(jobsOption())
    .addOption(replayLimitOption())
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
