import { CATEGORY, NUM, NUM_NULL, PHASE, type RowOf, STR, STR_NULL } from '../../../shared/columns';
import type { FlameOptions } from '../../../shared/flames';
import { fileKey, functionKey, passKey } from '../../../shared/selection';
import { plural, shorten } from '../../../shared/quantities';
import { type Category, type MemoryMeasure, PHASE_LABELS } from '../../../shared/vocabulary';
import type { SessionReader } from '../../session/session-reader';
import { amongUnits, UNIT_NAMES, threadWaitsIn } from '../tables/sql';
import { type CallPath, type Label, pathOf, type Stack } from './call-path';
import { LONGEST_NAME } from './viewport';

/** The rest merge into one frame that keeps their passes, so that no total changes. */
const MOST_FILES = 150;
const MOST_FUNCTIONS = 400;

export interface Stacks {
  stacks: Stack[];
  memoryMeasure: MemoryMeasure;
}

type Choice = Pick<FlameOptions, 'units' | 'grouping' | 'weight'>;

const passLabel = (name: string, category: Category): Label => ({ key: passKey(name), name, category });

/** From every event, and not only the stored spans. */
export async function readStacks(reader: SessionReader, choice: Choice): Promise<Stacks> {
  if (choice.grouping === 'function')
    return { stacks: await functionStacks(reader, choice), memoryMeasure: 'allocated' };
  const weight = choice.weight === 'time' ? 'total_us' : 'memory_bytes';
  const paths = `
    SELECT unit, path, parent, name, category, count, ${weight} AS total,
      CASE WHEN is_wait AND ${choice.weight === 'time'} THEN self_us END AS waited
    FROM stored.call_paths LEFT JOIN ${threadWaitsIn('stored')} USING (unit, name)`;
  const stacks = await pathStacks(reader, paths, choice);
  if (stacks.length > 0 || choice.weight === 'time') return { stacks, memoryMeasure: 'allocated' };
  return { stacks: await pathStacks(reader, HEAP_GROWTH, choice), memoryMeasure: 'net_heap' };
}

/** clang's figures have no stacks, and a pass that freed more than it took has no width. */
const HEAP_GROWTH = `
  SELECT unit, (hash(name) >> 16)::BIGINT AS path, NULL::BIGINT AS parent, name, coalesce(category, 'pass') AS category,
    NULL::BIGINT AS count, bytes AS total, 0 AS waited
  FROM stored.pass_memory
  LEFT JOIN (SELECT name, min(category) AS category FROM stored.unit_passes GROUP BY name) USING (name)
  WHERE measure = 'net_heap'`;

const PATH = {
  /** The unit, where it is shown apart. */
  owner: NUM_NULL,
  file: STR_NULL,
  others: NUM,
  path: NUM,
  parent: NUM_NULL,
  name: STR,
  category: CATEGORY,
  count: NUM_NULL,
  total: NUM,
  waited: NUM,
};

/** `paths` selects rows like those of `call_paths`, with their weight as `total`, and the part of their own that is left out as `waited`. */
export async function pathStacks(
  reader: SessionReader,
  paths: string,
  { units, grouping }: Choice,
): Promise<Stack[]> {
  const sql = `
    WITH paths AS (FROM (${paths}) WHERE ${amongUnits(units)}),
    owners AS (
      SELECT unit, CASE WHEN row_number() OVER (ORDER BY sum(total) DESC, unit) <= ${grouping === 'file' ? MOST_FILES : 0} THEN unit END AS owner
      FROM paths WHERE parent IS NULL GROUP BY unit)
    SELECT merged.*, file, (SELECT count(*) FROM owners WHERE owner IS NULL) AS others
    FROM (
      SELECT owner, path, parent, name, min(category) AS category, sum(count) AS count, sum(total) AS total,
        coalesce(sum(waited), 0) AS waited
      FROM paths JOIN owners USING (unit) GROUP BY owner, path, parent, name) merged
    LEFT JOIN ${UNIT_NAMES} names ON names.unit = owner WHERE total > 0`;
  const rows = await reader.select(PATH, sql);

  const children = new Map<string, typeof rows>();
  for (const row of rows) {
    const key = row.parent === null ? '' : `${row.owner} ${row.parent}`;
    if (!children.get(key)?.push(row)) children.set(key, [row]);
  }
  const rootOf = ({ owner, file, others }: RowOf<typeof PATH>): CallPath | null => {
    if (grouping !== 'file') return null;
    return pathOf([
      owner === null
        ? { key: 'other files', name: plural(others, 'other file'), category: 'file' }
        : { key: fileKey(owner), name: file ?? '', category: 'file', unit: owner },
    ]);
  };
  const stacks: Stack[] = [];
  const queue = (children.get('') ?? []).map((row) => ({ row, outer: rootOf(row) }));
  for (const { row, outer } of queue) {
    const path = { label: passLabel(row.name, row.category), outer };
    const inner = children.get(`${row.owner} ${row.path}`) ?? [];
    children.delete(`${row.owner} ${row.path}`);
    const self = inner.reduce((rest, child) => rest - child.total, row.total - row.waited);
    stacks.push({ path, self: Math.max(0, self), count: row.count });
    for (const child of inner) queue.push({ row: child, outer: path });
  }
  return stacks;
}

/** A function's passes are summed without their nesting, so its stacks are its phases and then its passes. */
async function functionStacks(reader: SessionReader, { units, weight }: Choice): Promise<Stack[]> {
  const ranked = `
    WITH totals AS (
      SELECT *, ${weight === 'time' ? 'self_us' : 'memory_bytes'} AS own FROM stored.pass_totals
      ANTI JOIN ${threadWaitsIn('stored')} USING (unit, name) WHERE ${amongUnits(units)} AND own IS NOT NULL),
    ranked AS (
      SELECT unit, function_id, least(row_number() OVER (ORDER BY sum(own) DESC, unit, function_id), ${MOST_FUNCTIONS + 1}) AS place
      FROM totals WHERE function_id IS NOT NULL GROUP BY unit, function_id)`;
  const [functions, rows] = await Promise.all([
    reader.select(
      { unit: NUM, symbol: STR, function: STR, file: STR, all: NUM },
      `${ranked}
      SELECT unit, symbol, function, file, (SELECT count(*) FROM ranked) AS "all"
      FROM ranked JOIN stored.functions USING (unit, function_id) JOIN ${UNIT_NAMES} USING (unit)
      WHERE place <= ${MOST_FUNCTIONS} ORDER BY place`,
    ),
    reader.select(
      { place: NUM_NULL, phase: PHASE.nullable(), name: STR, category: CATEGORY, count: NUM_NULL, self: NUM },
      `${ranked}
      SELECT place, phase, name, category, sum(count) AS count, sum(own) AS self
      FROM totals LEFT JOIN ranked USING (unit, function_id) GROUP BY ALL`,
    ),
  ]);
  const labels = functions.map(({ unit, symbol, function: name, file }): Label => ({
    key: functionKey(unit, symbol),
    name: shorten(name, LONGEST_NAME),
    category: 'function',
    unit,
    symbol,
    detail: file,
  }));
  const others = plural((functions[0]?.all ?? 0) - labels.length, 'other function');
  labels.push({ key: 'other functions', name: others, category: 'function' });
  const nobody: Label = { key: 'no function', name: 'Outside any one function', category: 'other' };
  return rows.map(({ place, phase, name, category, count, self }) => ({
    path: pathOf([
      place === null ? nobody : labels[place - 1]!,
      ...(phase === null ? [] : [{ key: phase, name: PHASE_LABELS[phase], category: 'group' as const }]),
      passLabel(name, category),
    ]),
    self,
    count,
  }));
}
