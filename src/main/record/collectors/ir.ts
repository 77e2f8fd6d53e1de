import { comparisonCompiles, IR_COUNTERS } from '../../toolchains/clang/ir-comparison';
import { whyNoMachineCode } from '../../toolchains/flag-effects';
import { type Collector, DEEPEN } from './collector';
import { compileAll } from './extra-compiles';

export const ir: Collector = {
  id: 'ir',
  level: 'deep',
  stage: 'counting',
  isEssential: true,
  appliesTo: ({ isLink, toolchain, flags }) =>
    !isLink && toolchain.can.printIr && whyNoMachineCode(flags) === null,
  run: async (context, unit, folder) =>
    context.runner.workers.run(
      'compareIr',
      await compileAll(context, unit, folder, comparisonCompiles(folder)),
    ),
  absence: {
    topic: 'counters',
    counters: IR_COUNTERS,
    what: 'Selects and removed checks',
    waiting: (coverage) => `Selects and removed checks were counted in ${coverage}. ${DEEPEN}`,
  },
};
