import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { multiplyTraces } from './corpus.js';
import { bytesIn, firstRowOf, inTurns, measure, PASSLIGHT, report } from './measure.js';

export async function importing({ traces, analyzer, scratch, runs }) {
  const [few, many] = [200, 2000].map((count) => {
    const folder = join(scratch, `traces-${count}`);
    return {
      folder,
      session: `${folder}-session`,
      ...multiplyTraces(traces, folder, ({ files }) => files === count),
    };
  });
  const ours =
    ({ folder, session }) =>
    () =>
      measure([...PASSLIGHT, 'import', folder, '-o', session, '--force'], [...PASSLIGHT, 'report', session]);
  const capture = join(scratch, 'capture.bin');
  const { small, large, peer } = await inTurns(runs, {
    small: ours(few),
    large: ours(many),
    peer: () => measure([analyzer, '--all', many.folder, capture], [analyzer, '--analyze', capture]),
  });

  const sql = "SELECT count(*) AS spans FROM spans WHERE name <> 'Trace buffer growth'";
  const { spans } = firstRowOf(many.session, sql);
  if (spans !== many.spans) throw new Error(`The session has ${spans} spans of ${many.spans} events.`);
  report(`Import and report 2,000 traces with ${spans} events`, large.seconds, peer.seconds, 's');
  report("Peak memory, against the peer's", large.mebibytes, peer.mebibytes, 'MiB');
  report('Time of 2,000 traces, against 200', large.seconds, small.seconds, 's');
  report('Memory of 2,000 traces, against 200', large.mebibytes, small.mebibytes, 'MiB');
  report('The session, against the traces', bytesIn(many.session) / 1e6, bytesIn(many.folder) / 1e6, 'MB');
  for (const { folder } of [few, many]) rmSync(folder, { recursive: true });
}
