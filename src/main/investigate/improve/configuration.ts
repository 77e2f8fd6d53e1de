import type { Outline } from '../../formats/outline';
import { has, isSystem, ownFiles, type Preprocessed, type Survey } from './survey';

interface Configuration {
  /** Each macro of the unit's own files, with its texts. */
  macros: Map<string, Set<string>>;
  /** Each name that a system header of the unit tests, with those headers. */
  testers: Map<string, Outline[]>;
}

const known = new WeakMap<Preprocessed, Configuration>();

function configuration(unit: Preprocessed, { wordsOf }: Survey): Configuration {
  if (known.has(unit)) return known.get(unit)!;
  const own: Configuration = { macros: new Map(), testers: new Map() };
  for (const file of ownFiles(unit))
    for (const [name, text] of file.macros)
      own.macros.set(name, (own.macros.get(name) ?? new Set<string>()).add(text ?? 'undefined'));
  for (const file of [...unit.files.values()].filter(isSystem))
    for (const name of wordsOf(file.path).tested)
      own.testers.set(name, [...(own.testers.get(name) ?? []), file]);
  known.set(unit, own);
  return own;
}

/** The macros by which a unit's own files configure system headers, such as `_GNU_SOURCE`. They work only before the first. */
export function configurationOf(unit: Preprocessed, survey: Survey): string[] {
  const { macros, testers } = configuration(unit, survey);
  return [...testers.keys()].filter((name) => macros.has(name)).sort();
}

/** True if each system header of both reads the same in them, wherever it tests a macro that either sets. */
export function configuresAlike(a: Preprocessed, b: Preprocessed, survey: Survey): boolean {
  const { testers } = configuration(a, survey);
  return [a, b]
    .flatMap((unit) => configurationOf(unit, survey))
    .every((name) => (testers.get(name) ?? []).every((file) => !b.files.has(file.path) || has(b, file)));
}

const textsOf = (name: string, { macros }: Configuration): string | undefined =>
  macros.has(name) ? [...macros.get(name)!].sort().join('\n') : undefined;

/** A macro for which a system header of `next` would read otherwise after `first`, or null. */
export function reconfiguredBy(first: Preprocessed, next: Preprocessed, survey: Survey): string | null {
  const [before, own] = [configuration(first, survey), configuration(next, survey)];
  for (const [name, files] of own.testers) {
    if (!before.macros.has(name) && !own.macros.has(name)) continue;
    const isAlike = textsOf(name, before) === textsOf(name, own);
    // A feature macro that comes after the first system header does nothing, so the same text may not mean the same.
    if (isAlike && !name.startsWith('_')) continue;
    const readsOtherwise = (file: Outline): boolean =>
      first.files.has(file.path) && (isAlike || survey.wordsOf(file.path).isGuarded)
        ? !has(first, file)
        : !isAlike && before.macros.has(name);
    if (files.some(readsOtherwise)) return name;
  }
  return null;
}
