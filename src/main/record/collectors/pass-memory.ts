import { memoryCompile, readPassMemory } from '../../toolchains/clang/pass-memory';
import { type Collector, DEEPEN } from './collector';
import { compileAndRead } from './extra-compiles';

export const passMemory: Collector = {
  id: 'memory',
  level: 'deep',
  stage: 'counting',
  cost: 1,
  isEssential: false,
  appliesTo: ({ hasCode, toolchain }) => hasCode && toolchain.can.trackPassMemory,
  run: (task) => compileAndRead(task, [memoryCompile(task.folder)], { keepsPeak: true }),
  read: readPassMemory,
  absence: {
    topic: 'memory',
    failed: "Figures for each pass's memory are missing",
    waiting: (coverage) => `clang's memory for each pass was measured in ${coverage}. ${DEEPEN}`,
  },
};
