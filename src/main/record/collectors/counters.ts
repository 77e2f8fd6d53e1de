import { dependencyFlags } from '../../compile/compile-again';
import { projectFlags } from '../../compile/compiler-choice';
import { mayMention } from '../../compile/reads';
import { toolchainOf } from '../../toolchains/registry';
import type { Collector } from './collector';
import { compileAll, untracedPeak } from './extra-compiles';

export const counters: Collector = {
  id: 'counters',
  level: 'stats',
  stage: 'counting',
  isEssential: true,
  appliesTo: () => true,
  async run(context, unit, folder) {
    const { compiler } = unit.driver;
    const setup = {
      compiler,
      flags: projectFlags(unit.driver, unit.command.options),
      mayMention: (text: string) => mayMention(unit, unit.timedReads, text),
    };
    const compiles = toolchainOf(unit.kind, compiler).counterCompiles(setup, folder);
    compiles.at(-1)?.flags.push(...dependencyFlags(unit, folder, false));
    const finished = await compileAll(context, unit, folder, compiles);
    const { tables, notes } = await context.runner.workers.run('readCounters', finished);
    if (unit.kind === 'link') return { tables, notes };
    return {
      tables: [...tables, ...untracedPeak(finished), ...(await context.inputs.remember(unit, folder))],
      notes,
    };
  },
  absence: {
    topic: 'counters',
    what: 'Counters',
    waiting: (coverage) =>
      `Counters and iteration counts were collected for ${coverage}. Record at the stats level, or deepen this session.`,
  },
};
