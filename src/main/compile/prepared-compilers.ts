import type { Compiler } from '../../shared/manifest';
import { TOOLCHAINS } from '../toolchains/registry';
import { type ChosenDriver, hostCompilers } from './compiler-choice';
import type { Plan, PlannedUnit } from './plan';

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

export function preparedUnits({ units, installed }: Plan): Promise<PlannedUnit[]> {
  const prepare = driverPreparer(installed);
  return Promise.all(units.map(async (unit) => ({ ...unit, driver: await prepare(unit.driver) })));
}
