import { existsSync } from 'node:fs';
import { isAbsolute, posix, resolve } from 'node:path';
import { NUM, STR } from '../../../shared/columns';
import { nameSome } from '../../../shared/comparison';
import { UserError } from '../../../shared/errors';
import { displayPath, physical, realPathOf } from '../../platform/files';
import type { SessionReader } from '../../session/session-reader';
import { GCC_PCH } from '../../session/unit-conditions';
import { DEPENDENCIES, headerName, isSystems } from '../tables/sql';
import { FORM_READERS } from './autogen';
import { type BuildSteps, stepsAmong } from './build-steps';

/** Which unit reads which file, or has it in its rule. Only the Statistics level lists the system's headers, and an import names a unit by less than its path. */
const READERS = `(
  FROM stored.sources UNION ALL FROM stored.declared UNION ALL FROM ${FORM_READERS} UNION ALL FROM ${DEPENDENCIES}
  UNION ALL SELECT NULL, file FROM stored.unbuilt UNION ALL SELECT unit, file FROM stored.edges
  UNION ALL SELECT unit, file FROM stored.units ANTI JOIN stored.sources USING (unit) WHERE kind = 'compile')`;

/** The same rows, with the `name` that tells a file from another project's. */
const NAMED_READERS = `(
  SELECT *, ${headerName('file')} AS name FROM ${READERS} LEFT JOIN (SELECT unit, project FROM stored.units) USING (unit))`;

/** Some of the project's files whose path holds the text, those that most units read first. */
export const filesRead = (reader: SessionReader, typed: string): Promise<string[]> =>
  reader.list(
    STR,
    `SELECT name FROM ${NAMED_READERS} ANTI JOIN (SELECT output AS file FROM stored.units) USING (file)
     WHERE contains(lower(name), lower($typed)) GROUP BY name, file ORDER BY ${isSystems(reader.manifest, 'file')}, count(DISTINCT unit) DESC, name LIMIT 20`,
    { typed },
  );

/** The units that a change to a file runs again, and those whose rules omit it. */
interface Readers {
  file: string;
  units: number[];
  undeclared: number[];
}

/** A path may be given from the project's folder, from the working directory, or by an ending that only one file has. */
async function readersOf(reader: SessionReader, typed: string): Promise<Readers> {
  const [plain, full] = [posix.normalize(typed), physical(resolve(typed))];
  const projects = reader.manifest.projects.map(({ name, root }) => ({ name, root: realPathOf(root) }));
  const [roots, isSuite] = [projects.map(({ root }) => root), projects.length > 1];
  const sourceFolders = reader.manifest.projects.flatMap(({ sourceFolder }) => sourceFolder ?? []);
  const namesOf = (path: string): string[] =>
    projects.map(({ name, root }) => (isSuite ? `${name}: ` : '') + displayPath(root, path));
  // A change through a link is one to its target, which others may read by another name.
  const spellings = [
    ...(isSuite ? [] : roots.flatMap((root) => namesOf(realPathOf(resolve(root, typed))))),
    plain,
    ...sourceFolders.map((folder) => realPathOf(resolve(folder, typed))),
    ...[realPathOf(full), full].flatMap((path) => [...namesOf(path), path]),
  ];
  const found = await reader.select(
    { file: STR, units: NUM.array(), undeclared: NUM.array() },
    `SELECT name AS file, coalesce(list(DISTINCT unit) FILTER (unit IS NOT NULL AND is_omitted IS NULL), []) AS units, coalesce(list(DISTINCT unit) FILTER (is_omitted), []) AS undeclared
     FROM ${NAMED_READERS} LEFT JOIN (SELECT *, true AS is_omitted FROM stored.undeclared) USING (unit, file)
     WHERE list_contains(from_json($spellings, '["VARCHAR"]'), name) OR ends_with('/' || file, '/' || $ending) GROUP BY name ORDER BY name`,
    { spellings: JSON.stringify(spellings), ending: plain.replace(/^(\.\.\/)+/, '') },
  );
  const exact = spellings.flatMap((spelling) => found.filter(({ file }) => file === spelling))[0];
  if (!exact && found.length > 1)
    throw new UserError(
      `${typed} may be ${nameSome(
        found.map(({ file }) => file),
        5,
      )}. Give more of its path.`,
    );
  const known = exact ?? found[0];
  const exists =
    !isAbsolute(typed) && [...roots, ...sourceFolders].some((folder) => existsSync(resolve(folder, typed)));
  if (!known && !(exists && reader.manifest.tables.sources))
    throw new UserError(`The session knows of no step that reads ${typed}.`);
  return known ?? { file: typed, units: [], undeclared: [] };
}

/** Not in an argument: Automake finds a source with `test -f` in backquotes, and a program may be called `diff`. */
const COMMAND_START = String.raw`(^|[;&|{!\n]|(^|[^$])\(|\b(if|then|else|do)\s)\s*(\S*/)?`;

/** The usual ways to leave an output alone whose content is the same, or a stamp that is there, and the tools that do so by themselves. */
export const COMPARES = String.raw`${COMMAND_START}((cmp|diff) |test -[ef] \S+ \|\|)|if[-_](different|change)|config\.status|--internal (symbolextractor|exe .*--capture)|\bvalac\b`;

/** A generator that compares for itself needs a rule that touches another file, or it would run in every build. */
const COMPARING = `
  SELECT unit FROM stored.units WHERE kind = 'other' AND regexp_matches(command, '${COMPARES}')
  UNION SELECT needs FROM stored.edges JOIN stored.units stamp USING (unit) JOIN stored.units generator ON generator.unit = needs
  WHERE in_command = 1 AND generator.kind = 'other' AND starts_with(stamp.command, 'touch ') AND stamp.output <> generator.output`;

/** The compiles that use a precompiled header which their rules omit. */
const OMITTED_PCH = `
  SELECT unit, needs FROM stored.edges SEMI JOIN stored.undeclared USING (unit, file) WHERE regexp_matches(file, '${GCC_PCH.source}')`;

/** What a change to some files runs again. */
export interface Rebuild {
  /** With the steps that run in every build. */
  running: Set<number>;
  /** Those that run only because they always do. */
  always: number[];
  /** The steps that read one of the files. */
  direct: Set<number>;
  /** Those that read one, and that the build tool still takes to be up to date. */
  leftStale: number[];
  isUnread: boolean;
  /** Where some of the steps are a script's, what runs if it repeats all of its own. */
  withScript: Set<number> | null;
  /** What runs if the steps that replace a file only when it differs all find it the same. */
  unlessDifferent: Set<number>;
  /** The most targets that need one of the files and were up to date in the recording. */
  unbuilt?: { targets: number; example: string };
}

export async function afterTouching(
  reader: SessionReader,
  { units, readers, forced }: BuildSteps,
  files: readonly string[],
): Promise<Rebuild> {
  const found = await Promise.all(files.map((file) => readersOf(reader, file)));
  const stepsOf = (kind: 'units' | 'undeclared'): number[] =>
    stepsAmong(units, new Set(found.flatMap((one) => one[kind])));
  const direct = new Set(stepsOf('units'));
  const stepsIn = async (sql: string): Promise<number[]> =>
    stepsAmong(units, new Set(await reader.list(NUM, sql)));
  const reached = (from: Iterable<number>, ends: ReadonlySet<number> = new Set()): Set<number> => {
    const steps = new Set(from);
    for (const step of steps) if (!ends.has(step)) readers.each(step, (next) => steps.add(next));
    return steps;
  };
  const changed = reached(direct);
  const always = stepsAmong(units, forced).filter((step) => !changed.has(step));
  const running = new Set([...changed, ...always]);
  const omitted = stepsOf('undeclared');
  const pchUses = await reader.select({ unit: NUM, needs: NUM }, OMITTED_PCH);
  const remade = new Set([...direct].map((step) => units[step]));
  const throughPch = stepsAmong(
    units,
    new Set(pchUses.filter(({ needs }) => remade.has(needs)).map(({ unit }) => unit)),
  );
  const leftStale = [...new Set([...omitted, ...throughPch])].filter((step) => !running.has(step));
  const [unbuilt] = await reader.select(
    { targets: NUM, example: STR },
    `SELECT targets, example FROM stored.unbuilt WHERE list_contains(from_json($files, '["VARCHAR"]'), file) ORDER BY targets DESC LIMIT 1`,
    { files: JSON.stringify(found.map(({ file }) => file)) },
  );
  const scripted = await stepsIn('SELECT unit FROM stored.scripted');
  const comparing = await stepsIn(COMPARING);
  return {
    withScript: scripted.some((step) => running.has(step))
      ? new Set([...running, ...reached(scripted)])
      : null,
    unlessDifferent: new Set([...reached(direct, new Set(comparing)), ...always]),
    running,
    always,
    direct,
    leftStale,
    unbuilt,
    isUnread: direct.size + omitted.length === 0,
  };
}
