import { dirname, join } from 'node:path';
import { toolchainOf } from '../toolchains/registry';
import type { Headline } from '../toolchains/toolchain';
import type { CompileJob, CompileRunner } from './compile-runner';
import { type Driver, projectFlags } from './compiler-choice';
import { guardedPlaces } from './guarded-places';
import type { PlannedUnit } from './plan';
import type { Products } from './products';
import { CONFIGURED, type TimedReads } from './reads';

export interface CompileContext {
  runner: CompileRunner;
  products: Products;
}

export type RunnableUnit = PlannedUnit & { driver: Driver; timedReads?: TimedReads };

/** A unit whose timed compile succeeded. */
export type TimedUnit = RunnableUnit & Timing;

export interface Timing extends Headline {
  cpuUs: number | null;
  /** Null where the run gave no timers. */
  granularityUs: number | null;
}

export type UnitJob = CompileJob & { flags: string[]; output: string };

export function jobFor(
  { products, runner }: CompileContext,
  { command, driver, kind, project, run }: RunnableUnit,
  folder: string,
  output: string,
  ownFlags: readonly string[],
): UnitJob {
  const flags = projectFlags(driver, products.redirect(command));
  const toolchain = toolchainOf(kind, driver.compiler);
  const { flags: placing = [], diversion } =
    toolchain.placeSideFiles?.({
      ...command,
      compiler: driver.compiler,
      flags: [...flags, ...ownFlags],
      output,
    }) ?? {};
  const { directory, unset, source, sourceAsTyped = source } = command;
  // Each run starts with an empty cache, or it would do less than the first.
  const env = { ...command.env, ...toolchain.cacheEnv?.(flags, join(runner.scratch, `cache-${run}`)) };
  const allFlags = [
    ...flags,
    ...placing,
    ...(toolchain.spellOwnFlags?.(driver.program, flags, ownFlags) ?? ownFlags),
  ];
  const words = toolchain.commandLine(driver.program, allFlags, sourceAsTyped, output);
  const guarded = guardedPlaces(project.root, command);
  return { driver, command: words, directory, env, unset, folder, flags, output, guarded, diversion };
}

/** What it takes to run a unit again, as JSON that is the same in every scratch folder. */
export function storedCall({ command, driver, generatesCode, buildRoot }: RunnableUnit): string {
  const json = JSON.stringify({ generatesCode, command: { ...command, driver: driver.program } });
  return buildRoot === null
    ? json
    : json.replaceAll(JSON.stringify(dirname(buildRoot)).slice(1, -1), CONFIGURED);
}
