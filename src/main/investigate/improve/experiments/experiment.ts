import { existsSync } from 'node:fs';
import { basename, join, parse } from 'node:path';
import { nameSome } from '../../../../shared/comparison';
import { groupBy } from '../../../../shared/grouping';
import type { ExperimentKind, Trade } from '../../../../shared/improvement';
import type { Declaration } from '../../../formats/scopes';
import type { Builder } from '../builders/builder';
import { type Changes, type Compile, leaveOut, type LeftOut } from '../changes';
import type { Recorded } from '../recorded';
import type { Sandbox } from '../sandbox';
import type { Survey } from '../survey';
import { duplicatesIn, isSymbolOf } from '../symbols';

export interface Project extends Recorded {
  builder: Builder;
  survey: Survey;
  sandbox: Sandbox;
  jobs: number;
  /** The build's command, as it is described. */
  build: string;
}

/** What was wrong with a trial's build. */
export interface Complaints {
  /** Of its errors and new warnings. */
  lines: readonly string[];
  /** Those whose export changed. */
  symbols: readonly string[];
}

type Grouping = Changes['pch' | 'unity'][number];

export interface Candidate {
  title: string;
  /** Null where nothing that was recorded tells. */
  estimatedUs: number | null;
  changes: Partial<Changes>;
  /** What it leaves alone, and why. */
  remark?: string;
  trade?: Trade;
  /** A smaller change that may do better. There are no complaints where this one only took longer. */
  retreat?(complaints: Complaints | null): Promise<Candidate | null>;
}

export interface Experiment {
  kind: ExperimentKind;
  title: string;
  /** The changes to try, or why there are none. */
  propose(project: Project): Promise<Candidate[] | string>;
}

export const cpuUsOf = (compiles: readonly Compile[]): number =>
  compiles.reduce((us, { cpuUs }) => us + cpuUs, 0);

export const asGroup = (compiles: readonly Compile[]): { units: number[]; us: number } => ({
  units: compiles.map(({ unit }) => unit),
  us: cpuUsOf(compiles),
});

export const flagsOf = ({ command, language }: Compile): string =>
  JSON.stringify([language, command.driver, command.options]);

/** The largest set of items that agree in something. */
export const majority = <T>(items: readonly T[], keyOf: (item: T) => string): T[] =>
  [...groupBy(items, keyOf).values()].reduce((most, own) => (own.length > most.length ? own : most), []);

const LEAST_FILES_APART = 3;

/** The files of each known target. Where the builder allows it, several with flags of their own are a group apart. */
export function groupsOf({ compiles, builder }: Project): Compile[][] {
  const targets = [...groupBy(compiles, ({ target }) => target)].filter(([target]) => builder.knows(target));
  return targets.flatMap(([, own]) => {
    const sets = builder.canSplit ? [...groupBy(own, flagsOf).values()] : [];
    const [, ...apart] = sets
      .filter(({ length }) => length >= LEAST_FILES_APART)
      .sort((a, b) => b.length - a.length);
    const gone = new Set(apart.flat());
    return [own.filter((one) => !gone.has(one)), ...apart];
  });
}

function definers(compiles: readonly Compile[], symbols: readonly string[], survey: Survey): Compile[] {
  const isExport = ({ name, isDefinition, signature, linkage }: Declaration): boolean =>
    linkage === 'external' &&
    (isDefinition || signature === null) &&
    symbols.some((symbol) => isSymbolOf(symbol, name));
  return compiles.filter((compile) => survey.units.get(compile)?.source.declarations.some(isExport));
}

/** The files that the complaints are about. A file that an error is in is to blame before one that merely includes its place. */
export function blamed(
  compiles: readonly Compile[],
  { lines, symbols }: Complaints,
  survey: Survey,
): LeftOut[] {
  const namedIn = (among: readonly string[], nameOf = (file: string) => `${basename(file)}:`): Compile[] =>
    compiles.filter(({ file }) =>
      among.some((line) => `/${line}`.replaceAll(' ', '/').includes(`/${nameOf(file)}`)),
    );
  const complaints = lines.filter((line) => /\b(error|warning)\b/.test(line));
  // With #line, a generated file passes for what it was made from, such as parser.y.
  const named = [namedIn(complaints), namedIn(lines), namedIn(complaints, (file) => `${parse(file).name}.`)];
  return [
    ...(named.find(({ length }) => length > 0) ?? []).map((compile) => ({
      compile,
      why: 'gives an error or a warning with the change',
    })),
    // Another file's declaration can give a symbol another visibility.
    ...definers(compiles, symbols, survey).map((compile) => ({
      compile,
      why: 'would export other symbols',
    })),
    // A link takes from an archive only the objects that it needs, and a batch is needed more often.
    ...definers(compiles, duplicatesIn(lines), survey).map((compile) => ({
      compile,
      why: 'would define a symbol twice in a link',
    })),
  ];
}

/** The changes without these files, or none if there is no file to leave out. */
export const without = <T extends Grouping>(changes: readonly T[], leftOut: readonly LeftOut[]): T[] =>
  leftOut.length > 0 ? changes.map((one) => leaveOut(one, leftOut)) : [];

export function describeLeftOut(changes: readonly Grouping[]): string {
  const leftOut = changes.flatMap((one) => one.leftOut).map(({ compile, why }) => `${compile.file} (${why})`);
  return leftOut.length > 0 ? `Left out: ${nameSome([...new Set(leftOut)], 4)}.` : '';
}

const VENDORED =
  /(^|\/)(third[-_]?party|3rd[-_]?party|vendor(ed)?|extern(als?)?|deps|subprojects|contrib)\//i;

export const NEEDS_COPY =
  'It changes sources, which needs a build to run on a copy. Give the build command after --.';

/** False for a file that is vendored, generated or not the project's. */
export const isEditable = (file: string, { sandbox }: Project): boolean =>
  !file.startsWith('/') && !VENDORED.test(file) && existsSync(join(sandbox.root, file));
