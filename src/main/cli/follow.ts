import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { UserError } from '../../shared/errors';
import { noteText, ownNotes } from '../../shared/manifest';
import type { RecordingStatus } from '../../shared/recording-status';
import { summarise } from '../analysis/summaries/overview';
import type { Recording } from '../jobs/recording';
import { focusBlocks, summaryFacts } from '../report/documents/session-document';
import { asText } from '../report/documents/text';
import { printable } from '../report/text-grid';
import type { Workbench } from '../workbench/workbench';
import { showProgress } from './progress-display';
import { deliverTo } from './report';
import { EXIT, onInterrupt, print, say } from './terminal';

const overviewIn =
  (workbench: Workbench) =>
  async (session: string): Promise<string> => {
    const facts = summaryFacts(await workbench.sessions.use(session, summarise));
    return `${asText([{ kind: 'facts', facts }])}${printable(`These figures are final, and ${session} can be opened while the rest is collected.`)}`;
  };

/** The build has stdout and the exit status to itself, so the session's path goes to stderr. */
export async function followBuild(workbench: Workbench, recording: Recording): Promise<void> {
  onInterrupt(() => void recording.cancel(), { isBuild: true });
  const { outcome, error, session, base, buildStatus } = await showProgress(recording, {
    isBuild: true,
    overviewOf: overviewIn(workbench),
  });
  if (error !== null) say(printable(`passlight: ${error}`));
  if (session !== null && base !== null)
    await workbench.exportReport({ session, base, format: 'text' }, async ({ content }) =>
      say(await text(Readable.from(content))),
    );
  else if (session !== null) await describeSession(workbench, session);
  for (const saved of [base, session]) if (saved !== null) say(printable(`Saved ${saved}`));
  const own = outcome === 'cancelled' ? EXIT.interrupted : EXIT.unusable;
  process.exitCode = buildStatus === 0 && outcome === 'cancelled' ? own : (buildStatus ?? own);
}

async function describeSession(workbench: Workbench, session: string): Promise<void> {
  const summary = await workbench.sessions.use(session, summarise);
  const focused = await workbench.sessions.use(session, focusBlocks);
  say(asText([{ kind: 'facts', facts: summaryFacts(summary) }, ...focused]).trimEnd());
  for (const note of ownNotes(summary.manifest)) say(printable(`Note: ${noteText(note)}`));
}

/** Shows a recording's progress and then its summary, and sets the exit status. */
export async function followToEnd(workbench: Workbench, recording: Recording): Promise<RecordingStatus> {
  onInterrupt(() => void recording.cancel());
  const status = await showProgress(recording, { overviewOf: overviewIn(workbench) });
  const { kind, outcome, error, session, base, isPartial } = status;
  if (error !== null)
    throw new UserError(
      session && kind === 'recording'
        ? `${error}\nWhat had finished is kept in ${session}, and --resume records the rest.`
        : error,
    );
  if (session !== null && base !== null) {
    await workbench.exportReport({ session, base, format: 'text' }, deliverTo());
    say(printable(`Saved ${base}\nSaved ${session}`));
  } else if (session !== null) {
    await describeSession(workbench, session);
    await print([`${session}\n`]);
  }
  process.exitCode = outcome === 'cancelled' ? EXIT.interrupted : isPartial ? EXIT.partial : EXIT.done;
  return status;
}
