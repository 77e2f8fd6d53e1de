import { UserError } from '../../../shared/errors';
import { quantityOfFlame } from '../../../shared/flames';
import { CATEGORY_LABELS } from '../../../shared/vocabulary';
import { type DefineTable, descending, labelled } from '../table-definition';
import { simplifiedStacks } from './merged';
import type { Label, Stack } from './stacks';

type FrameSums = Label & { self: number; total: number; count: number | null };

/** A frame that recurs in a stack has that stack in its total once. */
export function sumByFrame(stacks: readonly Stack[]): FrameSums[] {
  const sums = new Map<string, FrameSums & { last?: Stack }>();
  for (const stack of stacks) {
    stack.frames.forEach((label, depth) => {
      let sum = sums.get(label.key);
      if (!sum) sums.set(label.key, (sum = { ...label, self: 0, total: 0, count: null }));
      if (sum.last !== stack) sum.total += stack.self;
      sum.last = stack;
      if (depth < stack.frames.length - 1) return;
      sum.self += stack.self;
      if (stack.count !== null) sum.count = (sum.count ?? 0) + stack.count;
    });
  }
  return [...sums.values()].map((sum) => ({ ...sum, last: undefined }));
}

const FIELDS = {
  key: 'VARCHAR',
  name: 'VARCHAR',
  category: 'VARCHAR',
  unit: 'INTEGER',
  symbol: 'VARCHAR',
  self: 'DOUBLE',
  total: 'DOUBLE',
  count: 'DOUBLE',
};

/** The table of a sandwich: every frame of the merged stacks. */
export const frames: DefineTable = async (reader, { flame }) => {
  if (!flame) throw new UserError('This table needs a flame.');
  const kind = quantityOfFlame(flame);
  const { stacks } = await simplifiedStacks(reader, flame);
  return {
    columns: [
      { key: 'name', label: 'Frame', kind: 'code' },
      { key: 'self', label: 'Self', kind, description: 'In it, less the frames inside it.' },
      {
        key: 'total',
        label: 'Total',
        kind,
        description: 'In it and all that it ran. Recursion counts once.',
      },
      { key: 'share', label: 'Share', kind: 'share', description: 'Its total as a part of the whole flame.' },
    ],
    sql: `
      SELECT *, ${labelled('category', CATEGORY_LABELS)} AS kind, total / sum(self) OVER () AS share
      FROM (SELECT unnest(from_json($frames, '${JSON.stringify([FIELDS])}'), recursive := true)) WHERE total > 0`,
    parameters: { frames: JSON.stringify(sumByFrame(stacks)) },
    sort: descending(flame.grouping === 'pass' ? 'self' : 'total'),
    identity: 'key',
    searched: ['name', 'symbol'],
    summed: 'self',
  };
};
