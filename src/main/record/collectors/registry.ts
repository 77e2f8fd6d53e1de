import type { Step } from '../../../shared/vocabulary';
import { projectFlags } from '../../compile/compiler-choice';
import type { PlannedUnit } from '../../compile/plan';
import { isPrecompiledHeader } from '../../compile/precompiled-headers';
import { toolchainOf } from '../../toolchains/registry';
import type { Collector } from './collector';
import { counters } from './counters';
import { ir } from './ir';
import { passMemory } from './pass-memory';
import { iterations, statistics } from './replays';

/** Within a stage they run in this order. */
export const COLLECTORS: readonly Collector[] = [counters, ir, iterations, statistics, passMemory];

/** The untimed work that can be done on a unit, at the deepest level. */
export function stepsOf({ driver, command, kind, generatesCode }: PlannedUnit): Step[] {
  if ('problem' in driver || isPrecompiledHeader(command)) return [];
  const { compiler } = driver;
  const [toolchain, flags] = [toolchainOf(kind, compiler), projectFlags(driver, command.options)];
  const isLink = kind !== 'compile';
  if (isLink ? !generatesCode : toolchain.leavesNothingToCount?.(flags)) return [];
  return COLLECTORS.filter(({ appliesTo }) => appliesTo({ compiler, flags, toolchain, isLink })).map(
    ({ id }) => id,
  );
}
