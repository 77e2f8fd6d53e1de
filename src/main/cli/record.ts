import { UserError } from '../../shared/errors';
import { noteText } from '../../shared/manifest';
import type { Level } from '../../shared/settings';
import { summarise } from '../analysis/overview';
import { summaryText } from '../report/text';
import { printable } from '../report/text-grid';
import { defaultSettings } from '../workbench/preferences';
import type { Workbench } from '../workbench/workbench';
import { showProgress } from './progress-display';
import { EXIT, onInterrupt, print, say } from './terminal';

export interface RecordOptions {
  output?: string;
  force?: boolean;
  compiler?: string;
  flags?: string;
  configureArgs?: string;
  collect: Level;
  granularity: number;
  jobs?: number;
  only?: string[];
}

export async function record(
  workbench: Workbench,
  [first = '.', ...others]: string[],
  options: RecordOptions,
): Promise<void> {
  if (process.argv.includes('--')) {
    throw new UserError(
      'Recording a build command is not supported. Have the build write a compile_commands.json, and record its folder.',
    );
  }
  const defaults = defaultSettings();
  const settings = {
    ...defaults,
    compiler: options.compiler || null,
    flags: options.flags ?? '',
    configureArgs: options.configureArgs ?? '',
    level: options.collect,
    granularityUs: options.granularity,
    jobs: options.jobs ?? defaults.jobs,
    only: options.only?.filter(Boolean) ?? [],
  };
  const destination = options.output
    ? { session: options.output, replace: options.force ?? false }
    : undefined;
  const recording = await workbench.record([first, ...others], settings, destination);
  onInterrupt(() => void recording.cancel());

  const { outcome, error, session, isPartial } = await showProgress(recording);
  if (error !== null)
    throw new UserError(session ? `${error}\nWhat had finished is kept in ${session}.` : error);
  if (session !== null) {
    const summary = await workbench.sessions.use(session, summarise);
    say(summaryText(summary).trimEnd());
    for (const note of summary.manifest.notes) say(printable(`Note: ${noteText(note)}`));
    await print([`${session}\n`]);
  }
  process.exitCode = outcome === 'cancelled' ? EXIT.interrupted : isPartial ? EXIT.partial : EXIT.done;
}
