import type { Side } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import type { Stack } from '../flames/call-path';
import { pathStacks } from '../flames/stacks';
import { threadWaitsIn } from '../tables/sql';
import { coverageTables } from './coverage';
import { matchingOf } from './matching';
import { measureOf, timerShares } from './measures';
import { lastingPass } from './renamed';

/** Both sides' stacks, as means over their runs, for the units that the table of passes counts. */
export async function differentialStacks(
  reader: SessionReader,
  units: number[],
  widthsOf: Side,
): Promise<Stack[]> {
  const matching = await matchingOf(reader);
  const { sides } = matching;
  const manifests = [sides.base.manifest, sides.new.manifest];
  const passes = measureOf('pass', 'wall', manifests);
  const counted = `(WITH ${coverageTables(matching, passes)} SELECT pair FROM counted)`;
  const stacksOf = (side: Side): Promise<Stack[]> => {
    const { schema, runs } = sides[side];
    const drawnNames = `(
      SELECT name, drawn FROM (SELECT DISTINCT name FROM ${schema}.unit_passes EXCEPT SELECT name FROM ${sides[widthsOf].schema}.unit_passes)
      JOIN (SELECT min(name) AS drawn FROM (SELECT DISTINCT name FROM ${sides[widthsOf].schema}.unit_passes) GROUP BY ${lastingPass('name')})
        ON ${lastingPass('name')} = ${lastingPass('drawn')})`;
    const paths = `
      SELECT pair AS unit, path, parent, coalesce(drawn, name) AS name, category, count / ${runs} AS count, total_us * share / ${runs} AS total,
        CASE WHEN is_wait THEN self_us * share / ${runs} END AS waited
      FROM ${schema}.call_paths LEFT JOIN ${threadWaitsIn(schema)} USING (unit, name) JOIN ${timerShares(schema, manifests)} USING (unit) JOIN compare.members USING (unit)
      LEFT JOIN ${drawnNames} USING (name)
      WHERE side = '${side}' AND pair IN ${counted}`;
    return pathStacks(reader, paths, { units, grouping: 'pass', weight: 'time' });
  };
  const [drawn, other] = await Promise.all([
    stacksOf(widthsOf),
    stacksOf(widthsOf === 'new' ? 'base' : 'new'),
  ]);
  return [
    ...drawn.map((stack) => ({ ...stack, otherSelf: 0 })),
    ...other.map(({ path, self }) => ({ path, self: 0, count: null, otherSelf: self })),
  ];
}
