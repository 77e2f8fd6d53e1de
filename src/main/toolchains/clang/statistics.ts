import { LLVM_PREFIX } from '../../../shared/counter-catalogue';
import { describeCounter, mergeValues } from '../../../shared/counters';
import { readLlvmStatistics } from '../../formats/llvm-stats-json';
import { readChunks } from '../../platform/open-file';
import { besideOutput } from '../compiler-files';

/** InstCombine's statistics that add up to `opt.simplified`. */
export const SIMPLIFICATIONS = ['NumCombined', 'NumConstProp', 'NumDeadInst'];

export const NEWGVN_MAXIMUM = `${LLVM_PREFIX}newgvn.NumGVNMaxIterations`;

export const statisticsFlags = (output: string): string[] => [
  '-Xclang',
  `-stats-file=${besideOutput(output, '.stats')}`,
];

/** The statistics beside `output`, under their public names, with those that share a name merged. */
export function readStatistics(output: string): Map<string, number> {
  const merged = new Map<string, number>();
  for (const [statistic, value] of readLlvmStatistics(readChunks(besideOutput(output, '.stats')))) {
    const name = LLVM_PREFIX + statistic;
    merged.set(name, mergeValues(describeCounter(name).merge, merged.get(name) ?? 0, value));
  }
  return merged;
}
