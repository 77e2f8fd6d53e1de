import type { Side } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import { pathStacks, type Stack } from '../flames/stacks';
import { matchingOf } from './matching';

/** Both sides' stacks, as means over their runs, for the units that have timers on both. */
export async function differentialStacks(
  reader: SessionReader,
  units: number[],
  widthsOf: Side,
): Promise<Stack[]> {
  const { sides } = await matchingOf(reader);
  const timed = (side: Side): string =>
    `(SELECT pair FROM compare.members SEMI JOIN ${sides[side].schema}.call_paths USING (unit) WHERE side = '${side}' AND is_matched)`;
  const stacksOf = (side: Side): Promise<Stack[]> => {
    const { schema, runs } = sides[side];
    const paths = `
      SELECT pair AS unit, path, parent, name, category, count / ${runs} AS count, total_us / ${runs} AS total
      FROM ${schema}.call_paths JOIN compare.members USING (unit)
      WHERE side = '${side}' AND pair IN ${timed('base')} AND pair IN ${timed('new')}`;
    return pathStacks(reader, paths, { units, grouping: 'pass', weight: 'time' });
  };
  const [drawn, other] = await Promise.all([
    stacksOf(widthsOf),
    stacksOf(widthsOf === 'new' ? 'base' : 'new'),
  ]);
  return [
    ...drawn.map((stack) => ({ ...stack, otherSelf: 0 })),
    ...other.map(({ frames, self }) => ({ frames, self: 0, count: null, otherSelf: self })),
  ];
}
