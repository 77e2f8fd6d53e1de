import type { Command } from 'commander';
import { UserError } from '../../shared/errors';
import { noteText } from '../../shared/manifest';
import { summarise } from '../analysis/summaries/overview';
import { STANDARD_INPUT } from '../import/inputs';
import { summaryFacts } from '../report/documents/session-document';
import { grid, printable } from '../report/text-grid';
import { ImportCancelled } from '../workbench/imports';
import type { Workbench } from '../workbench/workbench';
import { showImport } from './progress-display';
import { EXIT, onInterrupt, print, say } from './terminal';

interface ImportOptions {
  output?: string;
  force?: boolean;
}

async function importPaths(
  workbench: Workbench,
  typed: string[],
  { output, force }: ImportOptions,
): Promise<void> {
  if (typed.length === 0 && process.stdin.isTTY)
    throw new UserError('Give the files, folders or sessions to import, or pipe a log in.');
  if (force && output === undefined) throw new UserError('--force replaces the session that -o names.');
  const paths = typed.length > 0 ? typed : [STANDARD_INPUT];
  const destination = output === undefined ? undefined : { session: output, replace: force ?? false };
  onInterrupt(() => void workbench.imports.cancelInner());

  let session: string;
  try {
    session = await showImport(workbench.imports.start({ paths, destination }), () =>
      workbench.imports.steps(),
    );
  } catch (error) {
    if (!(error instanceof ImportCancelled)) throw error;
    say(error.message);
    process.exitCode = EXIT.interrupted;
    return;
  }

  const summary = await workbench.sessions.use(session, summarise);
  const { notes, state } = summary.manifest;
  say(grid(summaryFacts(summary)).trimEnd());
  for (const note of notes) if (note.topic !== 'import') say(printable(`Note: ${noteText(note)}`));
  for (const note of notes) if (note.topic === 'import') say(printable(noteText(note)));
  await print([`${session}\n`]);
  process.exitCode = state === 'complete' ? EXIT.done : EXIT.partial;
}

export function addImportCommand(program: Command, workbench: Workbench): void {
  program
    .command('import')
    .description('make one session of logs, traces, Ninja builds and other sessions')
    .argument('[path...]', 'files, folders, sessions or bundles; - or none for standard input')
    .option('-o, --output <session>', 'where to save it; the library by default')
    .option('--force', 'replace a session that is already there')
    .action((paths: string[], options: ImportOptions) => importPaths(workbench, paths, options));
}
