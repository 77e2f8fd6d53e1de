import { BOOL, NUM, STR } from '../../../shared/columns';
import { explainCounter } from '../../../shared/counter-help';
import { describeCounter } from '../../../shared/counters';
import { focusWord, matchesFocus } from '../../../shared/function-names';
import { describeMetric } from '../../../shared/iteration-metrics';
import type { FocusedFunction } from '../../../shared/results';
import type { SessionReader } from '../../session/session-reader';
import { FUNCTION_US, UNIT_NAMES } from './sql';
import type { DefineTable } from './table-definition';

/** The timed functions that a focus names, slowest first. */
export async function focusedFunctions(reader: SessionReader, focus: string): Promise<FocusedFunction[]> {
  const matching: FocusedFunction[] = [];
  const candidates = reader.stream(
    { unit: NUM, symbol: STR, function: STR, file: STR, totalUs: NUM },
    `SELECT unit, symbol, function, file, ${FUNCTION_US} AS totalUs
     FROM stored.functions JOIN ${UNIT_NAMES} USING (unit)
     WHERE totalUs IS NOT NULL AND (contains(function, $word) OR contains(symbol, $word)) ORDER BY totalUs DESC, unit, symbol`,
    { word: focusWord(focus) ?? '' },
  );
  for await (const one of candidates) if (matchesFocus(focus, one.symbol, one.function)) matching.push(one);
  return matching;
}

/** One function's counters and iteration counts. */
export const functionCounters: DefineTable = async (reader, { unit = -1, symbol = '' }) => {
  const parameters = { unit, symbol };
  const own = 'unit = $unit AND symbol = $symbol';
  const names = await reader.select(
    { name: STR, isMetric: BOOL },
    `SELECT name, false AS isMetric FROM stats WHERE ${own} UNION SELECT metric, true FROM iterations WHERE ${own}`,
    parameters,
  );
  const facts = names.map(({ name, isMetric }) => ({
    name,
    label: (isMetric ? describeMetric(name) : describeCounter(name)).label,
    description: (isMetric ? describeMetric(name) : explainCounter(reader.manifest, name)).description,
  }));
  return {
    columns: [
      { key: 'label', label: 'Counter', kind: 'code' },
      { key: 'value', label: 'Value', kind: 'count' },
      { key: 'origin', label: 'Origin', kind: 'word' },
    ],
    sql: `
      SELECT * FROM (
        SELECT name, value, origin, CASE WHEN regexp_matches(name, '^(gcc|llvm|subzero|dex2oat)\\.') THEN 2 ELSE 1 END AS place FROM stats WHERE ${own}
        UNION ALL SELECT metric, count, origin, 0 FROM iterations WHERE ${own})
      JOIN (SELECT unnest(from_json($facts, '[{"name":"VARCHAR","label":"VARCHAR","description":"VARCHAR"}]'), recursive := true)) USING (name)`,
    parameters: { ...parameters, facts: JSON.stringify(facts) },
    sort: { key: 'place', descending: false },
    identity: 'name',
    searched: ['label', 'name'],
  };
};
