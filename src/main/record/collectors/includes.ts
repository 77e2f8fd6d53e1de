import { join } from 'node:path';
import { dependencyFlags } from '../../compile/compile-again';
import { makesCode } from '../../compile/products';
import { isModuleFile } from '../../project/source-files';
import { readHeaderSizes } from '../../toolchains/header-sizes';
import type { Collector } from './collector';
import { compileAndRead } from './extra-compiles';

const FLAGS = ['-w', '-E', '-dI'];

export const includes: Collector = {
  id: 'includes',
  level: 'stats',
  stage: 'counting',
  cost: 0.1,
  isEssential: false,
  // With that flag clang writes a precompiled header, whatever else it is asked for.
  appliesTo: ({ isLink, source, toolchain, flags }) =>
    !isLink && !isModuleFile(source) && toolchain.can.preprocess && !flags.includes('-emit-pch'),
  async run(task) {
    const { unit, folder, inputs } = task;
    const output = join(folder, 'unit.i');
    // gcc is to use a precompiled header as the compile did. With qmake, no header has its name.
    if (makesCode(unit.command))
      return compileAndRead(task, [{ output, flags: [...FLAGS, '-fpch-preprocess'] }]);
    // A precompiled header has no counters to bring its dependencies.
    const flags = [...FLAGS, ...dependencyFlags(unit, folder, false)];
    const { tables, notes } = await compileAndRead(task, [{ output, flags }]);
    return { tables: [...tables, ...(await inputs.remember(unit, folder))], notes };
  },
  read: readHeaderSizes,
  absence: {
    topic: 'headers',
    failed: "The headers' sizes are missing",
    waiting: (coverage) =>
      `Headers' sizes were measured in ${coverage}. Record at the stats level, or deepen this session.`,
  },
};
