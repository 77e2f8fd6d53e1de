import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compare } from '../../src/main/analysis/compare/comparison';
import { tablePage } from '../../src/main/analysis/tables/tables';
import { RowBatch } from '../../src/main/session/row-batch';
import { SessionReader } from '../../src/main/session/session-reader';
import { SESSION_FORMAT_VERSION } from '../../src/shared/manifest';
import { readManifest } from './cli';
import { storeSession, unitRow } from './sessions';

/** `files` gives each file's fields, of which `walls` and `statuses` have one for each run, and `stats`, `passes`, `headers` and `steps` rows of their own. */
export async function sessionOf(files, { upToDate = [], ...manifest } = {}) {
  const runs = Math.max(...Object.values(files).map(({ walls = [1] }) => walls.length));
  const batch = new RowBatch();
  const units = [];
  for (let run = 0; run < runs; run++) {
    for (const [
      file,
      {
        walls = [1000],
        stats = {},
        passes = {},
        headers = {},
        steps = {},
        statuses = [],
        instructions,
        symbol = 'f',
        ...fields
      },
    ] of Object.entries(files)) {
      if (run >= walls.length) continue;
      const unit = units.length;
      units.push(
        unitRow(unit, {
          run,
          file,
          key: `${file} -> o`,
          project: 'p',
          compiler: 'clang 19',
          family: (fields.compiler ?? 'clang').split(' ')[0],
          granularity_us: 0,
          wall_us: walls[run],
          output: `${file}.o`,
          status: statuses[run] ?? 'ok',
          ...fields,
        }),
      );
      for (const [name, us] of Object.entries(passes)) {
        const timer = { unit, name, category: 'pass', count: 1, self_us: us[run], total_us: us[run] };
        batch.add('unit_passes', timer);
        batch.add('call_paths', { ...timer, path: name.charCodeAt(0) });
      }
      for (const [path, us] of Object.entries(headers)) {
        batch.add('unit_headers', { unit, path, count: 1, self_us: us, total_us: us });
        batch.add('unit_passes', { unit, name: 'Source', category: 'include', count: 1, self_us: us });
      }
      if (run > 0) continue;
      for (const [step, outcome] of Object.entries(steps)) batch.add('steps', { unit, step, outcome });
      if (instructions) batch.add('instruction_counts', { unit, instructions });
      for (const [name, value] of Object.entries(stats))
        batch.add('stats', {
          unit,
          function: 'f',
          symbol,
          name,
          value,
          origin: 'reported',
          merge: /arena/.test(name) ? 'max' : 'sum',
        });
    }
  }
  for (const output of upToDate) batch.add('up_to_date', { output });
  const session = await storeSession([[...units.flat(), ...batch.pack()]]);
  const stored = readManifest(session);
  writeFileSync(
    join(session, 'session.json'),
    JSON.stringify({
      ...stored,
      formatVersion: SESSION_FORMAT_VERSION,
      units: { ...stored.units, planned: Object.keys(files).length },
      ...manifest,
      options: { ...stored.options, repeat: runs, ...manifest.options },
    }),
  );
  return session;
}

export async function compared(base, own, work) {
  const reader = await SessionReader.open(await own, await base);
  const rows = async (query) =>
    (await tablePage(reader, { table: 'changes', offset: 0, limit: 100, ...query })).rows;
  return work({ reader, rows, comparison: await compare(reader) }).finally(() => reader.close());
}

export const totalOf = ({ totals }, metric) => totals.find((total) => total.metric === metric);
export const around = (us) => [1, 1.004, 0.997, 1.002, 0.997].map((factor) => Math.round(us * factor));
