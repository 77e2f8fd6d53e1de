import type { Compiler } from '../../shared/manifest';
import { TOOLCHAINS } from '../toolchains/registry';
import { type ChosenDriver, hostCompilers } from './compiler-choice';
import type { PlannedUnit } from './plan';

/** Tries each compiler out, once, for what it can report. */
export function driverPreparer(
  installed: readonly Compiler[],
): (driver: ChosenDriver) => Promise<ChosenDriver> {
  const prepared = new Map<string, Promise<Compiler>>();
  return async (driver) => {
    if ('problem' in driver) return driver;
    const { family, path } = driver.compiler;
    const ready = prepared.get(path) ?? TOOLCHAINS[family].prepare(driver.compiler, hostCompilers(installed));
    prepared.set(path, ready);
    return { ...driver, compiler: await ready };
  };
}

export async function withPreparedCompilers(
  units: readonly PlannedUnit[],
  installed: readonly Compiler[],
): Promise<PlannedUnit[]> {
  const prepare = driverPreparer(installed);
  const prepared: PlannedUnit[] = [];
  for (const unit of units) prepared.push({ ...unit, driver: await prepare(unit.driver) });
  return prepared;
}
