import { join } from 'node:path';
import { readHeaderSizes } from '../../toolchains/header-sizes';
import type { Collector } from './collector';
import { compileAndRead } from './extra-compiles';

export const includes: Collector = {
  id: 'includes',
  level: 'stats',
  stage: 'counting',
  cost: 0.1,
  isEssential: false,
  appliesTo: ({ hasCode, isLink, toolchain }) => hasCode && !isLink && toolchain.can.preprocess,
  run: (task) => compileAndRead(task, [{ output: join(task.folder, 'unit.i'), flags: ['-w', '-E', '-dI'] }]),
  read: readHeaderSizes,
  absence: {
    topic: 'headers',
    failed: "The headers' sizes are missing",
    waiting: (coverage) =>
      `Headers' sizes were measured in ${coverage}. Record at the stats level, or deepen this session.`,
  },
};
