import { cpSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeSession, readManifest } from '../../support/cli';
import { newFolder, STORED_SESSION } from '../../support/folders';

const { rows } = describeSession(STORED_SESSION);

function copyOfSession() {
  const session = join(newFolder(), 'copy');
  cpSync(STORED_SESSION, session, { recursive: true });
  return session;
}

test.each(
  Object.entries({
    units:
      'unit key run project target file output host kind compiler command status lane start_us wall_us cpu_us peak_rss_bytes object_bytes instructions message',
    spans: 'unit thread depth category name function symbol detail start_us dur_us self_us memory_bytes',
    pass_totals: 'unit thread function symbol name count self_us total_us category phase',
    stats: 'unit function symbol name value origin',
    stat_totals: 'name value merge origin units_covered units_total',
    iterations: 'unit function symbol pass metric count origin',
    memory: 'unit at_us rss_bytes',
    compiler_functions: 'unit name self_cost total_cost cost_unit',
    definitions: 'unit symbol file line',
    steps: 'unit step outcome message',
    threads: 'unit thread name',
    memory_peaks: 'unit peak_rss_bytes untraced_peak_bytes at_us phase pass function symbol',
    pass_memory: 'unit name measure bytes',
  }),
)('the public view %s keeps its columns', async (view, columns) => {
  const names = (await rows(`DESCRIBE ${view}`)).map(({ column_name }) => column_name);
  expect(names.join(' ').slice(0, columns.length)).toBe(columns);
});

test.each([
  [{ formatVersion: 5 }, 'saved by a newer Passlight'],
  [{ formatVersion: 2 }, 'which no release wrote'],
  [{ state: 'odd' }, /damaged[^]*state/],
  [{ tables: { units: ['../elsewhere.parquet'] } }, /damaged[^]*tables/],
])('a manifest with %j is refused with the cause', async (change, cause) => {
  const session = copyOfSession();
  writeFileSync(join(session, 'session.json'), JSON.stringify({ ...readManifest(session), ...change }));
  await expect(describeSession(session).rows('FROM units')).rejects.toThrow(cause);
});

test('damage inside a table is told as that', async () => {
  const session = copyOfSession();
  const file = join(session, 'spans.parquet');
  writeFileSync(file, readFileSync(file).fill(255, 4, 200));
  await expect(describeSession(session).rows('FROM spans')).rejects.toThrow(/A table of .* is damaged/);
});

test('a damaged table is named', async () => {
  const session = copyOfSession();
  truncateSync(join(session, 'spans.parquet'), 100);
  await expect(describeSession(session).rows('FROM units')).rejects.toThrow(/table spans .* is damaged/);
});
