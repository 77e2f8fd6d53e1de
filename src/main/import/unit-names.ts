import type { ReadUnit } from './readers/read-files';
import { LINK_TRACE_ENDING, stemOf } from './inputs';
import type { Job } from './plan';

export interface UnitName {
  key: string;
  file: string;
}

/**
 * Most reports do not say what was compiled, so their units are named after their file, and numbered if it has
 * several. Where one file is all the input, its name stays out of the keys, so that `old.log` compares with `new.log`.
 */
export function namesOf({ files }: Job, units: readonly ReadUnit[], isAllInput: boolean): UnitName[] {
  const counts = files.map(
    (_, file) => units.filter((unit) => unit.file === file && !unit.facts.name).length,
  );
  const numbers = files.map(() => 0);
  let unnamed = 0;
  return units.map(({ file: index, facts }) => {
    if (facts.name) return { key: facts.name, file: facts.name };
    const { name } = files[index]!;
    const shown = units.length === 1 ? stemOf(name).replace(LINK_TRACE_ENDING, '') : name;
    const file = counts[index]! > 1 ? `${shown} #${++numbers[index]!}` : shown;
    return { key: isAllInput ? `#${++unnamed}` : file, file };
  });
}
