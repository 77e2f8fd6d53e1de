import { NUM, STR } from '../../../../shared/columns';
import { nameSome } from '../../../../shared/comparison';
import { groupBy } from '../../../../shared/grouping';
import { plural } from '../../../../shared/quantities';
import type { Declaration } from '../../../formats/scopes';
import type { Include } from '../../../formats/preprocessed';
import type { Compile, Edit } from '../changes';
import { isSystem, type Preprocessed, reachedBy, type Survey } from '../survey';
import {
  blamed,
  type Candidate,
  cpuUsOf,
  type Experiment,
  isEditable,
  NEEDS_COPY,
  type Project,
} from './experiment';

const LEAST_SHARE = 0.003;
const MOST_REMOVALS = 40;

interface Removal {
  include: Include;
  us: number;
  compiles: Compile[];
}

const placeOf = ({ includer, line }: Include): string => `${includer}:${line}`;

/** The files that a unit still reads without the includes at these places. */
const reached = (unit: Preprocessed, removed: ReadonlySet<string>): Set<string> =>
  reachedBy(unit, (include) => !removed.has(placeOf(include)));

/** Goes by the text as it is written, so that a use in a branch that is off counts too. */
function isUsed(
  unit: Preprocessed,
  gone: readonly string[],
  users: readonly string[],
  { wordsOf }: Survey,
): boolean {
  const usesNamespaces = users.some((path) => unit.files.get(path)!.usings.length > 0);
  const goneNames = new Set(
    gone.flatMap((path) => unit.files.get(path)!.declarations.map(({ name }) => name)),
  );
  // A variable may be there for what its constructor does. Without an operator for a type that stays, another may be chosen.
  const worksUnnamed = ({ name, signature, linkage }: Declaration): boolean =>
    signature === null
      ? linkage !== 'none'
      : /^operator(\W|new|delete)/.test(name) && !signature.split(/\W+/).some((type) => goneNames.has(type));
  return gone.some((path) => {
    const file = unit.files.get(path)!;
    const { declarations, macros } = file;
    if (!isSystem(file) && declarations.some(worksUnnamed)) return true;
    return users
      .map(wordsOf)
      .some(
        (words) =>
          [...macros.keys()].some((name) => words.all.has(name)) ||
          declarations.some(({ name, scope }) =>
            isSystem(file) && scope !== '' && !usesNamespaces
              ? words.qualified.has(name) || words.called.has(name)
              : words.free.has(name),
          ),
      );
  });
}

async function findRemovals(project: Project): Promise<Removal[]> {
  const { survey, reader, compiles } = project;
  const times = await reader.select(
    { path: STR, us: NUM },
    'SELECT path, avg(self_us) AS us FROM stored.unit_headers GROUP BY path',
  );
  const usOf = new Map(times.map(({ path, us }) => [path, us]));
  const uses = [...survey.units].flatMap(([compile, unit]) =>
    unit.includes
      .filter(
        ({ includer, line }) =>
          line !== null && isEditable(includer, project) && !survey.wordsOf(includer).hasConditions,
      )
      .map((include) => ({ compile, unit, include })),
  );
  const [removals, removed] = [new Array<Removal>(), new Set<string>()];
  for (const [place, own] of groupBy(uses, ({ include }) => placeOf(include))) {
    let us = 0;
    const isSafe = own.every(({ unit, include }) => {
      const [before, after] = [reached(unit, removed), reached(unit, new Set([...removed, place]))];
      const gone = [...before].filter((path) => !after.has(path));
      us += gone.reduce((sum, path) => sum + (usOf.get(path) ?? 0), 0);
      // The includer keeps what it uses itself, even where another file happens to bring that in.
      const users = [...after].filter((path) => !isSystem(unit.files.get(path)!));
      return (
        !isUsed(unit, [include.header], [include.includer], survey) && !isUsed(unit, gone, users, survey)
      );
    });
    await project.sandbox.checkpoint();
    if (!isSafe || us < cpuUsOf(compiles) * LEAST_SHARE) continue;
    removed.add(place);
    removals.push({ include: own[0]!.include, us, compiles: own.map(({ compile }) => compile) });
  }
  return removals.sort((a, b) => b.us - a.us).slice(0, MOST_REMOVALS);
}

const editOf = ({ include: { includer, spelling } }: Removal): Edit => ({
  file: includer,
  apply: (text) =>
    text.replace(/^[ \t]*#\s*include\s*(<[^>]*>|"[^"]*")[ \t]*\r?\n/gm, (line, name: string) =>
      name === spelling ? '' : line,
    ),
});

function candidateOf(removals: readonly Removal[], project: Project): Candidate | null {
  if (removals.length === 0) return null;
  return {
    title: `Remove ${plural(removals.length, 'unused include')}`,
    estimatedUs: removals.reduce((sum, { us }) => sum + us, 0),
    changes: { edits: removals.map(editOf) },
    remark: `${nameSome(
      removals.map(({ include }) => `${include.spelling} in ${include.includer}`),
      3,
    )}. Code outside the project may rely on them.`,
    retreat(complaints) {
      const rest = removals.filter(
        ({ compiles }) => complaints === null || blamed(compiles, complaints, project.survey).length === 0,
      );
      return Promise.resolve(rest.length < removals.length ? candidateOf(rest, project) : null);
    },
  };
}

export const includes: Experiment = {
  kind: 'includes',
  title: 'Remove unused includes',
  async propose(project) {
    if (!project.builder.canEditSources) return NEEDS_COPY;
    const candidate = candidateOf(await findRemovals(project), project);
    return candidate
      ? [candidate]
      : 'No include is both unused and slow. Vendored files, and files with an #if, are left alone.';
  },
};
