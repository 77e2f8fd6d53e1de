import { readChromeTrace } from '../../formats/chrome-trace';
import { readChunks } from '../../platform/files';
import { addTimeline } from '../../session/timeline-rows';
import type { UnitRows } from '../../session/unit-rows';
import { markProfilerStalls } from './profiler-stalls';
import { buildTimeline } from './timeline';

export interface TraceFacts {
  lengthUs: number;
  /** The shortest event, if shorter ones were left out, and else 0. */
  granularityUs: number;
}

/** Stores a trace that clang wrote without Passlight, so with a granularity and a folder that are not known. */
export function readForeignTrace(file: string, rows: UnitRows): TraceFacts {
  const trace = readChromeTrace(readChunks(file));
  if (!trace.name.some((name) => trace.strings.text(name) === 'ExecuteCompiler'))
    throw new Error('it has no ExecuteCompiler event');
  const lengthUs = trace.startUs.reduce((end, start, event) => Math.max(end, start + trace.durUs[event]!), 0);
  const context = {
    directory: null,
    sourceRoot: '',
    buildRoot: null,
    recordingEpochUs: 0,
    startUs: 0,
    wallUs: lengthUs,
  };
  const coarse = buildTimeline(trace, { ...context, granularityUs: 1 });
  if (coarse.untraced.length > 0) {
    addTimeline(rows, coarse);
    return {
      lengthUs,
      granularityUs: Math.max(
        1,
        trace.durUs.reduce((least, us) => Math.min(least, us)),
      ),
    };
  }
  markProfilerStalls(trace);
  addTimeline(rows, buildTimeline(trace, { ...context, granularityUs: 0 }));
  return { lengthUs, granularityUs: 0 };
}
