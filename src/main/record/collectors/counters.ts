import { dependencyFlags } from '../../compile/compile-again';
import { projectFlags } from '../../compile/compiler-choice';
import { mayMention } from '../../compile/reads';
import { toolchainOf } from '../../toolchains/registry';
import type { Collector } from './collector';
import { compileAndRead } from './extra-compiles';

export const counters: Collector = {
  id: 'counters',
  level: 'stats',
  stage: 'counting',
  cost: 1.3,
  isEssential: true,
  appliesTo: ({ hasCode }) => hasCode,
  async run(task) {
    const { unit, folder, inputs } = task;
    const { compiler } = unit.driver;
    const setup = {
      compiler,
      flags: projectFlags(unit.driver, unit.command.options),
      mayMention: (text: string) => mayMention(unit, unit.timedReads, text),
    };
    const compiles = toolchainOf(unit.kind, compiler).counterCompiles(setup, folder);
    compiles.at(-1)?.flags.push(...dependencyFlags(unit, folder, false));
    if (unit.kind === 'link') return compileAndRead(task, compiles);
    // The code is the same with a cache and without, but the memory is not.
    const hasSameMemory = !unit.command.reusedCache;
    const { tables, notes } = await compileAndRead(task, compiles, { keepsPeak: hasSameMemory });
    const kept = tables.filter(({ table }) => hasSameMemory || table !== 'pass_memory');
    return { tables: [...kept, ...(await inputs.remember(unit, folder))], notes };
  },
  read: (compile, rows) => toolchainOf(compile.kind, compile.compiler).readCounters(compile, rows),
  absence: {
    topic: 'counters',
    failed: 'Counters are missing',
    waiting: (coverage) =>
      `Counters and iteration counts were collected for ${coverage}. Record at the stats level, or deepen this session.`,
  },
};
