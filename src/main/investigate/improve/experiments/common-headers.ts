import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy } from '../../../../shared/grouping';
import { leastUsesToPrecompile } from '../../../analysis/savings';
import type { Include } from '../../../formats/preprocessed';
import type { Compile } from '../changes';
import { isOutside, type Preprocessed, reachedBy } from '../survey';
import { majority, type Project } from './experiment';

/** It is read anew at each include, by design. */
const UNGUARDED = /^<c?assert/;

/** True if neither the header nor any of the project's that it includes declares anything. */
function onlyDefines(header: string, unit: Preprocessed): boolean {
  const source = unit.files.get(header);
  const paths = source ? [...reachedBy({ ...unit, source }, (one) => !isOutside(one.header))] : [];
  return paths.every((path) => !unit.files.get(path)?.declarations.length);
}

/** System headers by the names that the project uses, and those of its own that nearly every source includes. */
export function headersFor(
  members: readonly Compile[],
  { survey, sandbox }: Project,
  withOwn: boolean,
): Record<'system' | 'own', string[]> {
  const units = members.map((member) => survey.units.get(member)!);
  const isCandidate = ({ includer, header, spelling = '' }: Include, { source }: Preprocessed): boolean => {
    if (!isOutside(header)) return includer === source.path;
    // A header behind an #if may not exist on another system.
    const isPortable = !/\.h>$/.test(spelling) || !survey.wordsOf(includer).hasConditions;
    return !isOutside(includer) && spelling !== '' && isPortable;
  };
  const [first] = majority(
    units.map(
      ({ source, byIncluder }) => byIncluder.get(source.path)?.find(({ line }) => line !== null)?.header,
    ),
    String,
  );
  const spell = ({ includer, header, spelling = '' }: Include): string | null => {
    const uses = units.flatMap(({ files }) => files.get(header) ?? []);
    // A file in which one of the project's reads otherwise is left out, as a clash. One without a guard is read again there.
    const mustReadAlike = !isOutside(header) && survey.wordsOf(header).isGuarded;
    const alike = mustReadAlike ? majority(uses, ({ digest }) => digest) : uses;
    if (alike.length < leastUsesToPrecompile(units.length, isOutside(header))) return null;
    const searched = `<${spelling.slice(1, -1)}>`;
    if (isOutside(header)) return UNGUARDED.test(searched) ? null : searched;
    // The others may depend on a config.h. It comes first and only defines macros, so it needs no guard, and may be generated.
    const isConfiguration = header === first && units.every((unit) => onlyDefines(header, unit));
    if (existsSync(join(sandbox.root, header)))
      return isConfiguration || (withOwn && survey.wordsOf(header).isGuarded) ? header : null;
    return isConfiguration && spelling !== '' && dirname(includer) !== dirname(header) ? searched : null;
  };
  const named = groupBy(
    units.flatMap((unit) => unit.includes.filter((one) => isCandidate(one, unit))),
    ({ header }) => header,
  );
  const chosen = (ofSystem: boolean): string[] =>
    [...named]
      .sort(([a], [b]) => Number(b === first) - Number(a === first))
      .flatMap(([header, own]) => (isOutside(header) === ofSystem && spell(own.at(-1)!)) || []);
  return { system: [...new Set(chosen(true).sort())], own: chosen(false) };
}
