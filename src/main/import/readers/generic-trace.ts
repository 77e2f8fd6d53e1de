import { CATALOGUE } from '../../../shared/counter-catalogue';
import { type CounterEvent, NO_DETAIL, type TracedProcess } from '../../formats/trace';
import { addTimeline } from '../../session/timeline-rows';
import { genericTimeline, symbolOf } from './generic-timeline';
import { startAtZero, type Tracer } from './llvm-trace';
import { UnitDraft } from './unit-draft';

const ANY_COMPILER = { family: 'other', label: 'Chrome trace' } as const;

/** A process of a trace in the form that docs/importing.md gives to the authors of compilers. */
export function genericTraceUnit(trace: TracedProcess, tracer: Tracer | null): UnitDraft {
  const unit = new UnitDraft('chrome-trace', tracer?.compiler ?? ANY_COMPILER);
  Object.assign(unit.facts, { name: trace.processName, kind: tracer?.kind ?? 'compile' });
  if (trace.hasAsyncEvents) unit.note('timers', 'Async events are left out, since they need not nest.');
  const samples = addCounters(unit, trace);
  if (samples.length > 0) {
    unit.facts.peakBytes = samples.reduce((most, { bytes }) => Math.max(most, bytes), 0);
    unit.note('memory', "A trace's peak memory is its highest sample, so the true peak can be higher.");
  }
  if (trace.name.length === 0 && samples.length === 0) return unit;

  const { startUs, wallUs } = startAtZero(trace, samples[0]?.atUs, samples.at(-1)?.atUs);
  Object.assign(unit.facts, {
    wallUs,
    timeline: { startUs, epochUs: trace.beginningOfTimeUs, granularityUs: 0 },
  });
  unit.timers = (rows) => {
    addTimeline(rows, genericTimeline(trace, tracer?.dialect ?? null, unit.functionNames), {
      shortestSpanUs: 0,
    });
    for (const { atUs, bytes } of samples) rows.add('memory', { at_us: atUs - startUs, rss_bytes: bytes });
  };
  return unit;
}

/** Gives the samples of memory, in order. */
function addCounters(unit: UnitDraft, trace: TracedProcess): { atUs: number; bytes: number }[] {
  const text = (id: number): string => (id === NO_DETAIL ? '' : trace.strings.text(id));
  const samples: { atUs: number; bytes: number }[] = [];
  const iterations = new Map<
    string,
    { symbol: string | null; metric: string; pass: string; count: number }
  >();
  /** A plain counter event is a reading of a level or of a running total, and readings are never added. */
  const readings = new Map<string, { name: string; symbol: string | null; value: number }>();

  const take = (event: CounterEvent, key: string, value: number): void => {
    const own = text(event.name);
    const name = key === 'value' || key === own ? own : `${own}.${key}`;
    const symbol = symbolOf(trace, event, unit.functionNames);
    const kind = text(event.category).toLowerCase();
    const identity = `${name} ${symbol}`;
    if (name === 'memory.rss_bytes') samples.push({ atUs: event.atUs, bytes: value });
    else if (kind === 'sum' || kind === 'max')
      unit.count(name, symbol, value, Object.hasOwn(CATALOGUE, name) ? undefined : kind);
    else if (kind !== 'iterations')
      readings.set(identity, {
        name,
        symbol,
        value: Math.max(value, readings.get(identity)?.value ?? value),
      });
    else if (value > (iterations.get(identity)?.count ?? -1))
      iterations.set(identity, { symbol, metric: name, pass: text(event.pass) || own, count: value });
  };
  for (const event of trace.counters) for (const [key, value] of event.values) take(event, text(key), value);

  for (const { name, symbol, value } of readings.values())
    unit.count(name, symbol, value, Object.hasOwn(CATALOGUE, name) ? undefined : 'max');
  if (readings.size > 0)
    unit.note(
      'counters',
      'A counter event with no category of sum or max is taken for a reading, and its highest is kept.',
    );
  unit.otherRows.push((rows) => {
    for (const { symbol, ...rest } of iterations.values())
      rows.addIterations(symbol, { ...rest, origin: 'reported' });
  });
  return samples.sort((a, b) => a.atUs - b.atUs);
}
