import fc from 'fast-check';
import { readChromeTrace } from '../../src/main/formats/chrome-trace';
import { StringPool } from '../../src/main/kernels/string-pool';
import { unpack } from '../../src/main/session/row-batch';
import { addTimeline } from '../../src/main/session/timeline-rows';
import { UnitRows } from '../../src/main/session/unit-rows';
import { markProfilerStalls } from '../../src/main/toolchains/clang/profiler-stalls';
import { buildTimeline } from '../../src/main/toolchains/clang/timeline';

export const event = (name, ts, dur, detail) => ({
  pid: 1,
  tid: 1,
  ph: 'X',
  ts,
  dur,
  name,
  ...(detail === undefined ? {} : { args: { detail } }),
});

/** Each chunk overwrites the one before, as a file's may. */
export function* inChunks(text, size) {
  const [bytes, chunk] = [Buffer.from(text), Buffer.alloc(size)];
  for (let at = 0; at < bytes.length; at += size) yield chunk.subarray(0, bytes.copy(chunk, 0, at));
}

export const traceOf = (traceEvents, strings = new StringPool()) =>
  readChromeTrace([Buffer.from(JSON.stringify({ traceEvents }))], strings);

export function packTrace(events, { unit = 0, ...context } = {}, dialect = undefined) {
  const rows = new UnitRows(unit);
  const defaults = {
    directory: '/p/src',
    sourceRoot: '/p',
    buildRoot: null,
    recordingEpochUs: 0,
    startUs: 0,
    wallUs: 1e9,
    granularityUs: 0,
  };
  const trace = traceOf(events, rows.strings);
  if (!context.granularityUs) markProfilerStalls(trace);
  addTimeline(rows, buildTimeline(trace, { ...defaults, ...context }, dialect));
  return rows.pack(async (symbols) => symbols);
}

/** The rows that a trace gives, as a function of the table's name. */
export async function rowsOf(events, context, dialect) {
  const tables = await packTrace(events, context, dialect);
  return (table) => unpack(tables, table);
}

export const sum = (rows, key) => rows.reduce((total, row) => total + (row[key] ?? 0), 0);

const tree = fc.letrec((tie) => ({
  node: fc.record({
    name: fc.constantFrom('APass', 'BPass', 'CPass'),
    gap: fc.nat(80),
    tail: fc.integer({ min: 1, max: 80 }),
    children: fc.oneof({ maxDepth: 4 }, fc.constant([]), fc.array(tie('node'), { maxLength: 4 })),
  }),
})).node;

/** Well-nested events in the order in which LLVM writes them, each with its true depth and self time. */
export const nestedEvents = tree.map((root) => {
  const events = [];
  const place = ({ name, gap, tail, children }, from, depth) => {
    let now = from + gap;
    const start = now;
    let inChildren = 0;
    for (const child of children) {
      const placed = place(child, now, depth + 1);
      now = placed.ts + placed.dur;
      inChildren += placed.dur;
    }
    const dur = now + tail - start;
    events.push({ ...event(name, start, dur), depth, self: dur - inChildren });
    return events.at(-1);
  };
  place(root, 0, 0);
  return events;
});
