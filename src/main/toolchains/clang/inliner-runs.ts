import { NO_FUNCTION, type Timeline } from '../../session/timeline';

const REPEATER = 'DevirtSCCRepeatedPass';

/**
 * The most runs in a row of the inliner's pipeline on each function. The repeater is one event however often it
 * repeats, so a run is an inliner with the function passes that follow it. An older clang has two inliners in a run.
 */
export function countInlinerRuns(timeline: Timeline): Map<string, number> {
  const { strings, labels, symbols, label, depth, functionId } = timeline;
  const most = new Map<number, number>();
  const countWithin = (repeater: number): void => {
    const runs = new Map<number, number>();
    const inThisRun = new Set<number>();
    // Nodes come latest first, so a run's function passes come before its inliner.
    for (let node = repeater + 1; depth[node]! > depth[repeater]!; node++) {
      const { name, category } = labels[label[node]!]!;
      if (name === 'InlinerPass') {
        for (const id of inThisRun) runs.set(id, (runs.get(id) ?? 0) + 1);
        inThisRun.clear();
      } else if (category === 'pass' && functionId[node] !== NO_FUNCTION) inThisRun.add(functionId[node]!);
    }
    for (const [id, count] of runs) most.set(id, Math.max(count, most.get(id) ?? 0));
  };
  label.forEach((own, node) => labels[own]!.name === REPEATER && countWithin(node));
  return new Map([...most].map(([id, count]) => [strings.decode(symbols[id]!), count]));
}
