import { LLVM_PREFIX } from '../../shared/counters';
import { shorten } from '../../shared/quantities';
import type { UnitRows } from '../session/unit-rows';
import { plainSymbol } from '../toolchains/clang/event-names';
import { readStatistics, statisticsFlags } from '../toolchains/embedded/embedded';
import { runLlvm } from '../toolchains/embedded/llvm-runtime';
import { besideOutput } from '../toolchains/flag-effects';
import { LiveStatistic } from './live-statistic';

const METRIC = 'NumGVNMaxIterations';
const ANNOUNCEMENT = /^BISECT: running pass \(\d+\) (?:newgvn on (.*))?/s;

/** Makes clang write the IR that its optimiser would have been given. */
export const UNOPTIMISED_IR_FLAGS = ['-emit-llvm', '-Xclang', '-disable-llvm-passes'];

/** LLVM's pipelines at -O0, -O1 and -Og have no value numbering. */
export const numbersValues = (optimisationFlag: string): boolean => !/^-O[01g]?$/.test(optimisationFlag);

export interface Replay {
  unit: number;
  bitcode: string;
  target: string;
  optimisationFlag: string;
  /** Whether NewGVN's other statistics are stored too. */
  keepStatistics: boolean;
}

/**
 * Optimises the IR with NewGVN in place of GVN. LLVM keeps one running maximum for the file, so the
 * statistic is zeroed when NewGVN is announced for a function and read when the next pass is.
 */
export async function replayNewGvn(replay: Replay, rows: UnitRows): Promise<void> {
  const counts = new Map<string, number>();
  let statistic: LiveStatistic | undefined;
  let running: string | undefined;
  let fileMaximum = 0;
  let message = '';

  const onLine = (line: string, memory: WebAssembly.Memory): void => {
    const announcement = ANNOUNCEMENT.exec(line);
    if (!announcement) {
      message ||= /Assertion failed|error:|LLVM ERROR/.test(line) ? line : '';
      return;
    }
    statistic ??= LiveStatistic.find(memory, 'newgvn', METRIC);
    if (running !== undefined) {
      counts.set(running, Math.max(counts.get(running) ?? 0, statistic.value));
      statistic.value = fileMaximum = Math.max(fileMaximum, statistic.value);
    }
    running = announcement[1];
    if (running !== undefined) statistic.value = 0;
  };

  const output = besideOutput(replay.bitcode, '.optimised');
  const decoder = new TextDecoder();
  let unfinished = '';
  const { failure } = await runLlvm(
    [
      ...['clang', replay.optimisationFlag, '-c', '-emit-llvm', `--target=${replay.target}`, replay.bitcode],
      ...[
        '-o',
        output,
        '-mllvm',
        '-enable-newgvn',
        '-mllvm',
        '-opt-bisect-limit=-1',
        ...statisticsFlags(output),
      ],
    ],
    {
      onOutput(bytes, memory) {
        const lines = (unfinished + decoder.decode(bytes, { stream: true })).split('\n');
        unfinished = lines.pop() ?? '';
        for (const line of lines) onLine(line, memory);
      },
    },
  );
  if (failure !== null) throw new Error(shorten(message, 200) || failure);

  for (const [symbol, count] of counts) {
    rows.addIterations({
      symbol: plainSymbol(symbol),
      pass: 'NewGVN',
      metric: METRIC,
      count,
      origin: 'replayed',
    });
  }
  if (!replay.keepStatistics) return;
  // The other groups repeat what the real compile reported, but for another pipeline.
  const own = [...readStatistics(output)].filter(([name]) => name.startsWith(`${LLVM_PREFIX}newgvn.`));
  for (const [name, value] of new Map([[`${LLVM_PREFIX}newgvn.${METRIC}`, 0], ...own])) {
    rows.addCounter(name, null, value, 'replayed');
  }
}
