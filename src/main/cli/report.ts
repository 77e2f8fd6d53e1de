import { extname } from 'node:path';
import { type Command, Option } from 'commander';
import { UserError } from '../../shared/errors';
import { FORMATS, REPORT_FORMATS, type ReportFormat } from '../../shared/reports';
import { printable } from '../report/text-grid';
import { type Deliver, saveExport } from '../workbench/exports';
import { sessionAt } from '../workbench/folders';
import type { Workbench } from '../workbench/workbench';
import { print, say } from './terminal';

export interface ReportOptions {
  format?: ReportFormat;
  output?: string;
}

export function chosenFormat({ format, output }: ReportOptions): ReportFormat {
  const extension = extname(output ?? '').toLowerCase();
  if (!format && extension === '.pdf')
    throw new UserError('Only the window makes a PDF. Write HTML here, and print that from a browser.');
  return format ?? REPORT_FORMATS.find((one) => `.${FORMATS[one].extension}` === extension) ?? 'text';
}

export const deliverTo =
  (output?: string): Deliver<void> =>
  ({ content, warnings }) => {
    for (const warning of warnings) say(printable(`Note: ${warning}`));
    return output ? saveExport(output, content) : print(content);
  };

export const formatOption = (formats: readonly string[]): Option =>
  new Option('--format <format>', "by default that of the output file's extension, or text").choices(formats);

export function addReportCommand(program: Command, workbench: Workbench): void {
  program
    .command('report')
    .description('write a report of a session')
    .argument('<session>')
    .addOption(formatOption(REPORT_FORMATS))
    .option('-o, --output <file>', 'stdout by default')
    .action(async (session: string, options: ReportOptions) => {
      const format = chosenFormat(options);
      if (!options.output && process.stdout.isTTY && (format === 'xlsx' || format === 'bundle'))
        throw new UserError(`The format ${format} is not text. Name a file with -o.`);
      await workbench.exportReport({ session: await sessionAt(session), format }, deliverTo(options.output));
    });
}

export function addQueryCommand(program: Command, workbench: Workbench): void {
  program
    .command('query')
    .description("run one SELECT over a session's views")
    .argument('<session>')
    .argument('<sql>')
    .option('--json', 'print an array of objects')
    .action(async (path: string, sql: string, { json }: { json?: boolean }) => {
      const session = await sessionAt(path);
      await workbench.exportReport({ session, sql, format: json ? 'json' : 'text' }, deliverTo());
    });
}
