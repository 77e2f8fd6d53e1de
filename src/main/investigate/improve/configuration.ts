import { isDeepStrictEqual } from 'node:util';
import type { Outline } from '../../formats/outline';
import { has, isSystem, type Preprocessed, type Survey } from './survey';

const known = new WeakMap<Preprocessed, Map<string, Outline[]>>();

/** The unit's system headers that test a macro, for each macro that the project sets anywhere. */
function testersIn(unit: Preprocessed, { wordsOf, macros }: Survey): Map<string, Outline[]> {
  if (known.has(unit)) return known.get(unit)!;
  const testers = new Map<string, Outline[]>();
  for (const file of [...unit.files.values()].filter(isSystem))
    for (const name of wordsOf(file.path).tested)
      if (macros.get(name)?.some((one) => !isSystem(one)))
        testers.set(name, [...(testers.get(name) ?? []), file]);
  known.set(unit, testers);
  return testers;
}

/** How the unit's own files set a macro, or null if none does. */
function settingOf(name: string, unit: Preprocessed, { macros }: Survey): string | null {
  const files = (macros.get(name) ?? []).filter((file) => has(unit, file) && !isSystem(file));
  const texts = new Set(files.map((file) => file.macros.get(name) ?? 'undefined'));
  return texts.size > 0 ? [...texts].sort().join('\n') : null;
}

/** The macros by which a unit's own files configure system headers, such as `_GNU_SOURCE`. They work only before the first. */
export function configurationOf(unit: Preprocessed, survey: Survey): string[] {
  return [...testersIn(unit, survey).keys()].filter((name) => settingOf(name, unit, survey) !== null).sort();
}

/** A header without a guard has more text in a unit that includes it more often, so the macros that it leaves tell. */
const readsAlike = (unit: Preprocessed, file: Outline, { wordsOf }: Survey): boolean =>
  has(unit, file) ||
  (!wordsOf(file.path).isGuarded && isDeepStrictEqual(unit.files.get(file.path)?.macros, file.macros));

/** True if each system header of both reads the same in them, wherever it tests a macro that either sets. */
export function configuresAlike(a: Preprocessed, b: Preprocessed, survey: Survey): boolean {
  const testers = testersIn(a, survey);
  return [a, b]
    .flatMap((unit) => configurationOf(unit, survey))
    .every((name) =>
      (testers.get(name) ?? []).every((file) => !b.files.has(file.path) || readsAlike(b, file, survey)),
    );
}

/** A macro for which a system header of `next` would read otherwise after `first`, or null. */
export function reconfiguredBy(first: Preprocessed, next: Preprocessed, survey: Survey): string | null {
  for (const [name, files] of testersIn(next, survey)) {
    const [before, own] = [settingOf(name, first, survey), settingOf(name, next, survey)];
    if (before === null && own === null) continue;
    const isAlike = before === own;
    // A feature macro that comes after the first system header does nothing, so the same text may not mean the same.
    if (isAlike && !name.startsWith('_')) continue;
    const readsOtherwise = (file: Outline): boolean =>
      first.files.has(file.path) && (isAlike || survey.wordsOf(file.path).isGuarded)
        ? !readsAlike(first, file, survey)
        : !isAlike && before !== null;
    if (files.some(readsOtherwise)) return name;
  }
  return null;
}
