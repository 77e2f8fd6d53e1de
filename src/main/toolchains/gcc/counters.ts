import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Note } from '../../../shared/manifest';
import { readFrameSizes } from '../../formats/gcc-callgraph';
import { type HistogramEntry, readPassHistograms } from '../../formats/gcc-pass-dump';
import { splitLines } from '../../formats/lines';
import { readChunks } from '../../platform/files';
import { besideOutput, optimisationFlag, whyNoMachineCode } from '../flag-effects';
import type { Reader } from '../toolchain';

const VISITS = 'RPO block visited times';

const NOT_REPORTED: Note = {
  topic: 'counters',
  text: 'gcc does not report instructions, spills or fills. Record with clang for those.',
  counters: ['code.instructions', 'code.spills', 'code.fills'],
};

export const readCounters: Reader = (compile, rows) => [
  NOT_REPORTED,
  ...readFrames(compile, rows),
  ...readIterations(compile, rows),
];

const readFrames: Reader = ({ flags, output }, rows) => {
  const noCode = whyNoMachineCode(flags);
  if (noCode) return [{ topic: 'counters', text: noCode, counters: ['code.frame_bytes'] }];
  const sizes = [...readFrameSizes(splitLines(readChunks(besideOutput(output, '.ci'))))];
  rows.addFunctionCounters(
    'code.frame_bytes',
    new Map(sizes.map((size) => [size.symbol, size.frameBytes])),
    'reported',
  );
  return [];
};

const readIterations: Reader = ({ flags, output }, rows) => {
  if (optimisationFlag(flags) === '-O0') {
    return [
      {
        topic: 'iterations',
        text: 'At -O0 gcc runs no value numbering. Record at -O2 for iteration counts.',
      },
    ];
  }
  const folder = dirname(output);
  // Dump names hold the pass's number, so on a tie the earliest pass is the one named.
  const dumps = readdirSync(folder).filter((name) => /\.\d+t\.(fre\d*|pre)$/.test(name));
  const most = new Map<string, HistogramEntry>();
  for (const dump of dumps.sort()) {
    for (const entry of readPassHistograms(splitLines(readChunks(join(folder, dump))))) {
      if (entry.counter === VISITS && entry.value > (most.get(entry.symbol)?.value ?? 0))
        most.set(entry.symbol, entry);
    }
  }
  for (const { symbol, pass, value } of most.values()) {
    rows.addIterations({ symbol, pass, metric: VISITS, count: value, origin: 'reported' });
  }
  return [];
};
