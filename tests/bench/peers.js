// Measures Passlight beside its peers, at the size of a large build. docs/speed.md says how to make the inputs.
//   npm run bench -- --traces FOLDER [--analyzer PROGRAM] [--database FOLDER] [--project FOLDER]... [--runs N] [cost|import|record|open|frames|tables]...
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { cost } from './peers/cost.js';
import { importing } from './peers/importing.js';
import { recording } from './peers/recording.js';
import { frames, opening, tables } from './peers/viewing.js';

const text = { type: 'string' };
const { values, positionals } = parseArgs({
  options: {
    traces: text,
    analyzer: text,
    database: text,
    project: { ...text, multiple: true },
    runs: { ...text, default: '3' },
  },
  allowPositionals: true,
});

const BENCHMARKS = {
  cost: [cost, 'project'],
  import: [importing, 'traces', 'analyzer'],
  record: [recording, 'database'],
  open: [opening, 'traces'],
  frames: [frames, 'traces'],
  tables: [tables, 'traces'],
};

const scratch = mkdtempSync(join(tmpdir(), 'passlight-bench-'));
process.env.PASSLIGHT_HOME = join(scratch, 'home');
try {
  for (const [name, [run, ...needs]] of Object.entries(BENCHMARKS)) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    const missing = needs.find((option) => !values[option]);
    if (missing) console.log(`${name}: not run, since it needs --${missing}`);
    else await run({ ...values, runs: Number(values.runs), scratch });
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
