import { basename } from 'node:path';
import type { Outline } from '../../formats/outline';
import type { Declaration } from '../../formats/scopes';
import type { SourceWords } from '../../formats/source-words';
import { reconfiguredBy } from './configuration';
import { has, isSystem, type Preprocessed, reachedBy, type Survey } from './survey';

interface Declared {
  file: Outline;
  declaration: Declaration;
}

const ownFiles = ({ files }: Preprocessed): Outline[] =>
  [...files.values()].filter((file) => !isSystem(file));
const keyOf = ({ declaration: { scope, signature } }: Declared): string => `${scope}(${signature})`;

function leaksMacro(name: string, first: Preprocessed, next: Preprocessed, { macros }: Survey): boolean {
  const files = macros.get(name) ?? [];
  const textsIn = (unit: Preprocessed): unknown[] =>
    files.filter((file) => has(unit, file)).map((file) => file.macros.get(name));
  const leaked = files.filter((file) => has(first, file) && !next.files.has(file.path));
  return leaked.some((file) => {
    const [text, own] = [file.macros.get(name), textsIn(next)];
    // System headers define some macros in several ways, to the same effect.
    if (isSystem(file) && files.some((other) => isSystem(other) && has(next, other))) return false;
    return text === null
      ? own.some((one) => one !== null) && !isSystem(file) && textsIn(first).length > 1
      : !own.includes(text);
  });
}

function changesMeaning(
  name: string,
  words: SourceWords,
  first: Preprocessed,
  next: Preprocessed,
  survey: Survey,
): boolean {
  const [all, isCalled] = [survey.declarations.get(name) ?? [], words.called.has(name)];
  const earlier = all.filter(({ file }) => has(first, file));
  const own = earlier.length > 0 ? all.filter(({ file }) => has(next, file)) : [];
  if (own.length === 0) return false;
  const usings = [...first.usings, ...next.usings];
  const isPrivate = (one: Declared, unit: Preprocessed, rest: readonly Declared[]): boolean => {
    const { linkage } = one.declaration;
    if (isSystem(one.file)) return false;
    if (linkage === 'static' || name === 'main') return true;
    return (
      linkage === 'none' &&
      one.file === unit.source &&
      !rest.some((other) => other.file !== one.file && keyOf(other) === keyOf(one))
    );
  };
  /** Whether a use of `b` could find `a` in its place. */
  const areRelated = ({ declaration: a }: Declared, { declaration: b }: Declared): boolean => {
    if (a.scope === b.scope || usings.some((used) => [a, b].some(({ scope }) => scope.endsWith(used))))
      return true;
    // An inner name hides an outer one, but only from code in its namespace. A call also looks in those of its arguments.
    const isInside = a.scope.startsWith(b.scope) && words.all.has(a.scope.split('::').at(-2)!);
    return isInside || (isCalled && a.signature !== null && b.signature !== null);
  };

  return earlier.some((one) => {
    const { file, declaration } = one;
    const isUsed = (list: string[]): boolean => list.some((used) => declaration.scope.endsWith(used));
    const isBroughtIn = isUsed(first.usings) && !isUsed(next.usings);
    if (next.files.has(file.path) && !isBroughtIn) return false;
    if (isSystem(file) && declaration.scope !== '' && !isUsed(usings)) return false;
    return own.some((other) => {
      if (other.file.path === file.path && other.declaration.scope === declaration.scope) return false;
      // In C++, <math.h> and <stdlib.h> add overloads to the global ones of C.
      if (isSystem(file) && isSystem(other.file))
        return next.isCxx && isCalled && (basename(file.path) === 'math.h' || /^(abs|div)$/.test(name));
      if (isSystem(other.file) && !isCalled && other.declaration.scope !== '') return false;
      if (!areRelated(one, other)) return false;
      if (isPrivate(one, first, earlier) || isPrivate(other, next, own)) return true;
      return (
        next.isCxx &&
        (isBroughtIn ? keyOf(other) !== keyOf(one) : !own.some((known) => keyOf(known) === keyOf(one)))
      );
    });
  });
}

/** What the file would define a second time. In C++ another file's namesake may be a specialisation, so there only its own count. */
const definedAgain = (file: Outline, first: Preprocessed, { declarations }: Survey): string | undefined =>
  file.declarations.find(
    (declaration) =>
      declaration.isDefinition &&
      declarations
        .get(declaration.name)!
        .some(
          (other) =>
            other.declaration.isDefinition &&
            has(first, other.file) &&
            (!first.isCxx || other.file.path === file.path) &&
            keyOf(other) === keyOf({ file, declaration }),
        ),
  )?.name;

/** The files of `next` that are still read after `first`. A guarded header of both is skipped, with all that it includes. */
const readAfter = (first: Preprocessed, next: Preprocessed, { wordsOf }: Survey): Set<string> =>
  reachedBy(next, ({ header }) => {
    const earlier = first.files.get(header);
    return !earlier || !(isSystem(earlier) || wordsOf(header).isGuarded);
  });

/**
 * What would mean something else in `next` if `first` came before it in the same unit, or null. A clash can compile,
 * and call another overload, so errors alone would not tell.
 */
export function clashBetween(first: Preprocessed, next: Preprocessed, survey: Survey): string | null {
  const macro = reconfiguredBy(first, next, survey);
  if (macro) return `${macro} in system headers`;
  const read = readAfter(first, next, survey);
  for (const file of ownFiles(next)) {
    const earlier = first.files.get(file.path);
    if (earlier && !read.has(file.path)) {
      // A list of macro calls differs where `first` reads it once more, in a way of its own.
      if (earlier.digest !== file.digest && !readAfter(next, first, survey).has(file.path))
        return `how ${basename(file.path)} is configured`;
      continue;
    }
    const words = survey.wordsOf(file.path);
    const { macros, names } = survey.contestedIn(file);
    for (const name of macros) if (leaksMacro(name, first, next, survey)) return `the macro ${name}`;
    for (const name of names)
      if (!name.startsWith('operator') && changesMeaning(name, words, first, next, survey)) return name;
    const again = definedAgain(file, first, survey);
    if (again) return again;
    const operator = first.source.declarations.find(
      ({ name, linkage }) =>
        /^operator\W/.test(name) &&
        linkage !== 'external' &&
        file.declarations.some((own) => own.name === name),
    );
    if (operator) return operator.name;
  }
  return null;
}
