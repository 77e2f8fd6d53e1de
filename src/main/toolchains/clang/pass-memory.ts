import { join } from 'node:path';
import { readLlvmTimerTables } from '../../formats/llvm-time-report';
import { linesOf } from '../compiler-files';
import type { ExtraCompile, Reader } from '../toolchain';
import { categoryOf } from './event-names';

/** The other tables break a pass down further, or add passes up. */
const PASS_TABLE = /^(Pass|Analysis) execution timing report$/;

/** Asking malloc around every pass doubles a compile's time, so this is a compile of its own. */
export const memoryCompile = (folder: string): ExtraCompile => ({
  output: join(folder, 'unit.o'),
  flags: ['-w', '-ftime-report', '-mllvm', '-track-memory'],
});

export const readPassMemory: Reader = ({ logFile }, rows) => {
  const netBytes = new Map<string, number>();
  const tables = readLlvmTimerTables(linesOf(logFile)).filter(({ title }) => PASS_TABLE.test(title));
  for (const timer of tables.flatMap(({ timers }) => timers)) {
    // A pass that is in the pipeline twice is listed again with `#2`.
    const name = timer.name.replace(/ #\d+$/, '');
    // clang 14 counts what a wrapper runs as the wrapper's too.
    if (timer.netBytes === null || categoryOf(name, 'optimizer') === 'group') continue;
    netBytes.set(name, (netBytes.get(name) ?? 0) + timer.netBytes);
  }
  for (const [name, bytes] of netBytes) rows.add('pass_memory', { name, measure: 'net_heap', bytes });
  return netBytes.size > 0
    ? []
    : [
        {
          topic: 'memory',
          text: 'This clang reports no memory for its passes, as when it has an allocator of its own.',
        },
      ];
};
