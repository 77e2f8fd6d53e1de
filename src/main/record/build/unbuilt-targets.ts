import { groupBy } from '../../../shared/grouping';
import { memoise } from '../../platform/memoise';
import type { Unbuilt } from './rules';

/** For a target that was up to date, the files whose change is sure to make it anew, also through other such targets. All are real paths. */
export function filesBehind(
  unbuilt: readonly Unbuilt[],
  realPathOf: (path: string) => string,
): (target: string) => string[] {
  const rules = groupBy(
    unbuilt.filter(({ mayKeep }) => !mayKeep),
    ({ target }) => realPathOf(target),
  );
  return memoise((target) => {
    const reached = new Set([target]);
    for (const file of reached)
      for (const { paths } of rules.get(file) ?? []) for (const path of paths) reached.add(realPathOf(path));
    return [...reached].slice(1);
  });
}
