import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readChromeTrace } from '../../formats/chrome-trace';
import { appendEvents, emptyTrace, EventList, type Events, NO_DETAIL, type Trace } from '../../formats/trace';
import { replaceIds, shiftTimes } from '../../kernels/event-columns';
import { readFleetingChunks } from '../../platform/open-file';
import { categoryOf, CLANG_DIALECT, type Dialect } from '../clang/event-names';
import { buildTimeline } from '../clang/timeline';
import { storeTimeline } from '../store-timeline';
import type { OwnLto, Reader } from '../toolchain';
import { pluginPackage } from './plugin';

/** lto1 runs once on the whole program and then for each partition, or without partitions only once. */
const OF_LTO1 = /\.(wpa|ltrans|lto)\.json$/;
const [LINK, WAIT, READING] = ['ExecuteLinker', 'LTO', 'LTO stream in'];

const DIALECT: Dialect = {
  phaseOf: (name, outer) =>
    name === LINK || name === READING ? 'link' : name === WAIT ? null : CLANG_DIALECT.phaseOf(name, outer),
  categoryOf: (name, phase) => categoryOf(name, phase === 'link' ? null : phase),
};

interface Process {
  file: string;
  trace: Trace;
  /** In Unix time. */
  fromUs: number;
  toUs: number;
}

/** Lays the processes on as few threads as ran side by side, after the linker's. There may be over a hundred. */
function onThreads(processes: readonly Process[], zeroUs: number): Events[] {
  const freeUs: number[] = [];
  return processes.map(({ file, trace, fromUs, toUs }) => {
    const { strings } = trace;
    const free = freeUs.findIndex((us) => us <= fromUs);
    const thread = free < 0 ? freeUs.length : free;
    freeUs[thread] = toUs;
    const names = { Frontend: READING, ExecuteCompiler: file.endsWith('.wpa.json') ? 'WPA' : 'LTRANS' };
    replaceIds(
      trace.name,
      new Map(Object.entries(names).map(([from, to]) => [strings.idOf(from), strings.idOf(to)])),
    );
    shiftTimes(trace.startUs, fromUs - zeroUs);
    trace.threadId.fill(thread + 1);
    return trace;
  });
}

const readTimers: Reader = (compile, rows) => {
  const { strings } = rows;
  const folder = dirname(compile.output);
  const all = readdirSync(folder)
    .filter((file) => file.endsWith('.json'))
    .map((file): Process => {
      const trace = readChromeTrace(readFleetingChunks(join(folder, file)), strings);
      return {
        file,
        trace,
        fromUs: trace.beginningOfTimeUs!,
        toUs: trace.beginningOfTimeUs! + trace.durUs.at(-1)!,
      };
    })
    .sort((a, b) => a.fromUs - b.fromUs);
  const own = all.filter(({ file }) => OF_LTO1.test(file));
  // No input may have had LTO code.
  if (own.length === 0) return [];
  // The sources that the call compiled first are units of their own.
  const zeroUs = all[all.indexOf(own[0]!) - 1]?.toUs ?? compile.recordingEpochUs + compile.startUs;
  const startUs = zeroUs - compile.recordingEpochUs;
  const lastUs = Math.max(...own.map(({ toUs }) => toUs));
  const wallUs = Math.max(compile.startUs + compile.wallUs - startUs, lastUs - zeroUs);

  const linker = new EventList();
  const event = { detail: NO_DETAIL, threadId: 0, bytes: 0 };
  linker.add({
    ...event,
    name: strings.idOf(WAIT),
    startUs: own[0]!.fromUs - zeroUs,
    durUs: lastUs - own[0]!.fromUs,
  });
  linker.add({ ...event, name: strings.idOf(LINK), startUs: 0, durUs: wallUs });
  const trace = emptyTrace(strings);
  appendEvents(trace, [linker.events(), ...onThreads(own, zeroUs)]);
  trace.threadNames = new Map([[0, 'ld'], ...own.map((_, at) => [at + 1, 'lto1'] as const)]);
  const link = { ...compile, startUs, wallUs, granularityUs: 0 };
  storeTimeline(rows, buildTimeline(trace, link, DIALECT), link);
  return [];
};

export const gccLto: OwnLto = {
  whyUntimed: (compiler) =>
    compiler.timelinePlugin
      ? null
      : `The passes of gcc's LTO link are timed by Passlight's gcc plugin, which needs g++ and the plugin headers: on Debian, apt install ${pluginPackage(compiler)}.`,
  // The code is the same with any number of jobs.
  timerFlags: ({ timelinePlugin }, cores) => ['-w', `-fplugin=${timelinePlugin}`, `-flto=${cores}`],
  readTimers,
};
