import { compareIr, comparisonCompiles, IR_COUNTERS } from '../../toolchains/clang/ir-comparison';
import { whyNoMachineCode } from '../../toolchains/flag-effects';
import { type Collector, DEEPEN } from './collector';
import { compileAndRead } from './extra-compiles';

export const ir: Collector = {
  id: 'ir',
  level: 'deep',
  stage: 'counting',
  cost: 1.3,
  isEssential: true,
  appliesTo: ({ hasCode, toolchain, flags }) =>
    hasCode && toolchain.can.printIr && whyNoMachineCode(flags) === null,
  run: (task) => compileAndRead(task, comparisonCompiles(task.folder)),
  read: compareIr,
  absence: {
    topic: 'counters',
    counters: IR_COUNTERS,
    failed: 'Selects and removed checks are missing',
    waiting: (coverage) => `Selects and removed checks were counted in ${coverage}. ${DEEPEN}`,
  },
};
