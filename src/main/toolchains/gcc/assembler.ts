import { ASSEMBLER_EVENT } from '../../../shared/vocabulary';
import { EventList, NO_DETAIL, someEvents, type Trace } from '../../formats/trace';
import { assemblerRun } from '../../platform/linux/file-watch';

/** Extends the plugin's last event, which is the whole compile. With `-pipe` the assembler counts from the compiler's end. */
export function withAssembler(trace: Trace, readsFile: string): Trace {
  const run = assemblerRun(readsFile);
  if (!run || trace.beginningOfTimeUs === null) return trace;
  const root = trace.name.length - 1;
  const startUs = Math.max(run.startEpochUs - trace.beginningOfTimeUs, trace.durUs[root]!);
  const endUs = Math.max(run.endEpochUs - trace.beginningOfTimeUs, startUs);
  const all = new EventList(root + 2);
  all.addAll(someEvents(trace, 0, root));
  all.add({
    name: trace.strings.encode(ASSEMBLER_EVENT),
    detail: NO_DETAIL,
    threadId: trace.threadId[root]!,
    startUs,
    durUs: endUs - startUs,
    bytes: null,
  });
  all.addAll({ ...someEvents(trace, root), durUs: Float64Array.of(endUs) });
  return { ...trace, ...all.events() };
}
