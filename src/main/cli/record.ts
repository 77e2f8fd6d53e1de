import { changeRules, type RuleChanges } from '../../shared/counters';
import { UserError } from '../../shared/errors';
import { noteText } from '../../shared/manifest';
import type { RecordingStatus } from '../../shared/results';
import type { Level } from '../../shared/settings';
import { summarise } from '../analysis/overview';
import type { Recording } from '../record/recording';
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
  merge?: RuleChanges;
  replayLimit?: number;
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
  const mergeRules = changeRules({}, options.merge ?? {});
  const replayLimitUs = options.replayLimit && options.replayLimit * 1e6;
  await followToEnd(
    workbench,
    await workbench.record([first, ...others], settings, { destination, mergeRules, replayLimitUs }),
  );
}

/** Shows a recording's progress and then its summary, and sets the exit status. */
export async function followToEnd(workbench: Workbench, recording: Recording): Promise<RecordingStatus> {
  onInterrupt(() => void recording.cancel());
  const status = await showProgress(recording);
  const { kind, outcome, error, session, isPartial } = status;
  if (error !== null)
    throw new UserError(
      session && kind === 'recording' ? `${error}\nWhat had finished is kept in ${session}.` : error,
    );
  if (session !== null) {
    const summary = await workbench.sessions.use(session, summarise);
    say(summaryText(summary).trimEnd());
    for (const note of summary.manifest.notes) say(printable(`Note: ${noteText(note)}`));
    await print([`${session}\n`]);
  }
  process.exitCode = outcome === 'cancelled' ? EXIT.interrupted : isPartial ? EXIT.partial : EXIT.done;
  return status;
}
