import type { Trace } from '../../formats/trace';
import { type Nesting, sumOutermost } from '../../kernels/timelines';
import { memoise } from '../../platform/memoise';
import type { Label, Timeline } from '../../session/timeline';
import { categoryOf } from './event-names';

const UNTRACED_BACKEND: Label = {
  name: 'Back-end passes too short to trace',
  category: 'pass',
  phase: 'backend',
};

/** What is in LLVM's totals beyond the events of the trace. Like them, it counts outermost events only. */
export function findUntraced(trace: Trace, nesting: Nesting, labels: Label[]): Timeline['untraced'] {
  const traced = sumOutermost(trace, nesting);
  const rows = new Map<number, number>();
  traced.id.forEach((id, row) => rows.set(id, row));
  const known = new Map([['RunPass', UNTRACED_BACKEND]]);
  for (const label of labels) if (!known.has(label.name)) known.set(label.name, label);

  const untraced: Timeline['untraced'] = [];
  trace.totals.forEach((total, id) => {
    const row = rows.get(id);
    const count = total.count - (row === undefined ? 0 : traced.count[row]!);
    const totalUs = total.us - (row === undefined ? 0 : traced.us[row]!);
    const name = trace.strings.text(id);
    if (count > 0 && totalUs > 0 && name !== 'RunLoopPass')
      untraced.push({ label: known.get(name) ?? labelByNameAlone(name), count, totalUs });
  });
  return untraced;
}

/** With no event to show where it ran, a name is placed only if it is plainly an IR pass or analysis. */
const labelByNameAlone = memoise((name): Label => {
  const phase = /Pass$/.test(name) || categoryOf(name, 'optimizer') === 'analysis' ? 'optimizer' : null;
  return { name, category: categoryOf(name, phase), phase };
});
