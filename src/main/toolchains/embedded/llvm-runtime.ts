import { messageOf } from '../../../shared/errors';
import { describeExit, epochUs, type Execution, SAMPLE_INTERVAL_US } from '../../platform/execution';
import { threadCpuUs } from '../../platform/linux/process-meter';
import { llvmModule } from './package-files';
import { type Streams, WasiHost } from './wasi-host';

/**
 * Runs one LLVM tool, such as `clang` or `c++filt`, to its end on this thread.
 * The package's own runner is not used: its files live in memory, ignore `..` in paths,
 * and are copied whole on every write, which a trace of many megabytes cannot afford.
 */
export async function runLlvm(args: readonly string[], streams: Streams): Promise<Execution> {
  const module = await llvmModule();
  const samples: Execution['samples'] = [];
  const started = performance.now();
  const elapsedUs = (): number => Math.round((performance.now() - started) * 1000);
  const startEpochUs = epochUs();
  const cpuBeforeUs = threadCpuUs();

  // No timer can fire while WebAssembly runs, so memory is sampled when LLVM reads its clock.
  let nextSampleUs = 0;
  const host = await WasiHost.create(module, ['llvm', ...args], streams, () => {
    const nowUs = elapsedUs();
    if (nowUs < nextSampleUs) return;
    samples.push([nowUs, host.memory.buffer.byteLength]);
    nextSampleUs = nowUs + SAMPLE_INTERVAL_US;
  });

  let failure: string | null;
  try {
    failure = describeExit(host.start(), null);
  } catch (error) {
    failure = `The embedded LLVM aborted: ${messageOf(error)}.`;
  }
  const cpuAfterUs = threadCpuUs();
  return {
    failure,
    startEpochUs,
    wallUs: elapsedUs(),
    cpuUs: cpuBeforeUs === null || cpuAfterUs === null ? null : cpuAfterUs - cpuBeforeUs,
    peakBytes: host.memory.buffer.byteLength,
    samples,
  };
}
