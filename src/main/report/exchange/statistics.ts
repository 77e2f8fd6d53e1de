import { LLVM_PREFIX } from '../../../shared/counter-catalogue';
import { UserError } from '../../../shared/errors';
import type { SessionReader } from '../../session/session-reader';

const SUBZERO_ROWS = {
  'code.instructions': 'Inst Count  ',
  'code.regs_saved': 'Regs Saved  ',
  'code.frame_bytes': 'Frame Bytes ',
  'code.spills': 'Spills      ',
  'code.fills': 'Fills       ',
};

const ART_PREFIX = 'art.';

/** The nearest of ART's counters to each common one. */
const ART_NAMES = {
  'opt.inlined': 'InlinedInvoke',
  'opt.devirtualized': 'InlinedInvokeVirtualOrInterface',
  'opt.simplified': 'InstructionSimplifications',
  'opt.checks_removed': 'RemovedCheckedCast',
  'opt.intrinsics': 'IntrinsicRecognized',
  'opt.invariants_moved': 'LoopInvariantMoved',
  'opt.selects': 'SelectGenerated',
};

interface Total {
  name: string;
  value: number;
  covered: number;
  units: number;
}

/** These formats have no room to say that a total is partial, so `warn` is told. */
export type Warn = (text: string) => void;

async function totalsOf(
  reader: SessionReader,
  isWanted: (name: string) => boolean,
  warn: Warn,
): Promise<Total[]> {
  const all = await reader.all<Total>(`
    SELECT name, CASE min(merge) WHEN 'max' THEN max(value) ELSE sum(value) END AS value,
      sum(units_covered) AS covered, min(units_total) AS units
    FROM stat_totals GROUP BY name ORDER BY name`);
  const totals = all.filter(({ name }) => isWanted(name));
  const [least] = totals.toSorted((a, b) => a.covered - b.covered);
  if (least && least.covered < least.units)
    warn(`Some totals are partial: ${least.name} covers ${least.covered} of ${least.units} files.`);
  return totals;
}

function subzeroRows(name: string, values: Record<string, number | null>): string {
  const [spills = null, fills = null] = [values['code.spills'], values['code.fills']];
  return [
    ...Object.entries(SUBZERO_ROWS).map(([counter, label]) => [label, values[counter] ?? null]),
    ['Spills+Fills', spills === null || fills === null ? null : spills + fills],
  ]
    .map(([label, value]) => (value === null ? '' : `|${name.replace(/\p{Cc}/gu, ' ')}|${label}|${value}\n`))
    .join('');
}

export async function* szstats(reader: SessionReader, warn: Warn): AsyncGenerator<string> {
  const totals = await totalsOf(reader, (name) => Object.hasOwn(SUBZERO_ROWS, name), warn);
  if (totals.length === 0)
    throw new UserError(
      'The session has no counters of code. Record at the stats level with an installed compiler.',
    );
  const counters = Object.keys(SUBZERO_ROWS);
  const functions = reader.each<Record<string, number | null> & { label: string }>(`
    SELECT coalesce(symbol, function) AS label, ${counters.map((name) => `sum(value) FILTER (name = '${name}') AS "${name}"`).join()}
    FROM stats WHERE function IS NOT NULL AND starts_with(name, 'code.') GROUP BY unit, label ORDER BY unit, label`);
  for await (const values of functions) yield subzeroRows(values.label, values);
  yield subzeroRows('_FINAL_', Object.fromEntries(totals.map(({ name, value }) => [name, value])));
}

export async function* llvmStats(reader: SessionReader, warn: Warn): AsyncGenerator<string> {
  const totals = await totalsOf(reader, (name) => name.startsWith(LLVM_PREFIX), warn);
  if (totals.length === 0)
    throw new UserError(
      "The session has none of LLVM's statistics. Record with clang at the deep level, or deepen it.",
    );
  const pairs = totals.map(({ name, value }) => [name.slice(LLVM_PREFIX.length), value]);
  yield `${JSON.stringify(Object.fromEntries(pairs), null, '\t')}\n`;
}

/** An imported ART log has its own counters, of which the common ones are only copies. */
export async function* artStats(reader: SessionReader, warn: Warn): AsyncGenerator<string> {
  const own = await totalsOf(reader, (name) => name.startsWith(ART_PREFIX), warn);
  const totals =
    own.length > 0 ? own : await totalsOf(reader, (name) => Object.hasOwn(ART_NAMES, name), warn);
  if (totals.length === 0)
    throw new UserError('The session has no counters of optimisations. Record at the stats level.');
  for (const { name, value } of totals) {
    const label = ART_NAMES[name as keyof typeof ART_NAMES] ?? name.slice(ART_PREFIX.length);
    yield `OptStat#${label.replace(/\p{Cc}/gu, ' ')}: ${value}\n`;
  }
}
