import type { Compiler } from '../../shared/manifest';
import { TOOLCHAINS } from '../toolchains/registry';
import { hostCompilers } from './compiler-choice';
import type { PlannedUnit } from './plan';

/** The same units, with each compiler tried out for what it can report. */
export async function withPreparedCompilers(
  units: readonly PlannedUnit[],
  installed: readonly Compiler[],
): Promise<PlannedUnit[]> {
  const ready = new Map<string, Compiler>();
  const prepared: PlannedUnit[] = [];
  for (const unit of units) {
    if ('problem' in unit.driver) {
      prepared.push(unit);
      continue;
    }
    const plain = unit.driver.compiler;
    const compiler =
      ready.get(plain.path) ?? (await TOOLCHAINS[plain.family].prepare(plain, hostCompilers(installed)));
    ready.set(plain.path, compiler);
    prepared.push({ ...unit, driver: { ...unit.driver, compiler } });
  }
  return prepared;
}
