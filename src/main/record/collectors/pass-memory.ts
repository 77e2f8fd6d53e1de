import { memoryCompile } from '../../toolchains/clang/pass-memory';
import { type Collector, DEEPEN } from './collector';
import { compileAll, untracedPeak } from './extra-compiles';

export const passMemory: Collector = {
  id: 'memory',
  level: 'deep',
  stage: 'counting',
  isEssential: false,
  appliesTo: ({ isLink, toolchain }) => !isLink && toolchain.can.trackPassMemory,
  async run(context, unit, folder) {
    const finished = await compileAll(context, unit, folder, [memoryCompile(folder)]);
    const { tables, notes } = await context.runner.workers.run('readPassMemory', finished);
    return { tables: [...tables, ...untracedPeak(finished)], notes };
  },
  absence: {
    topic: 'memory',
    what: "Figures for each pass's memory",
    waiting: (coverage) => `clang's memory for each pass was measured in ${coverage}. ${DEEPEN}`,
  },
};
