import { basename } from 'node:path';
import { NUM, STR } from '../../../../shared/columns';
import { nameSome } from '../../../../shared/comparison';
import { plural } from '../../../../shared/quantities';
import { TIMED } from '../../../analysis/tables/sql';
import type { Edit } from '../changes';
import { appended } from '../patch';
import { type Candidate, cpuUsOf, type Experiment, isEditable, NEEDS_COPY, type Project } from './experiment';

const LEAST_FILES = 3;
const LEAST_SHARE = 0.005;
const MOST_CLASSES = 10;

/** The class of a member whose template arguments are built-in types and numbers, which any header can spell. */
const CLASS = String.raw`((?:\w+::)*\w+<(?:(?:bool|char|short|int|long|float|double|signed|unsigned|true|false|\d+)[ ,*]*)+>)::`;

interface Instantiation {
  name: string;
  us: number;
  header: string;
  source: string;
}

async function repeatedClasses(project: Project): Promise<Instantiation[]> {
  const { reader, survey, compiles } = project;
  const classes = await reader.select(
    { name: STR, us: NUM, units: NUM.array() },
    `SELECT name, sum(own_us) - max(own_us) AS us, list(unit ORDER BY unit) AS units FROM (
       SELECT unit, regexp_extract(member, $pattern, 1) AS name, sum(us) AS own_us
       FROM (SELECT unit, name AS member, self_us AS us FROM stored.templates
         UNION ALL SELECT unit, function, total_us FROM ${TIMED}) GROUP BY ALL)
     WHERE name <> '' GROUP BY name HAVING count(*) >= ${LEAST_FILES} AND us >= $leastUs ORDER BY us DESC`,
    { pattern: `^${CLASS}`, leastUs: cpuUsOf(compiles) * LEAST_SHARE },
  );
  return classes.flatMap(({ name, us, units }) => {
    const [, scope = '', own = ''] = /^(.*::)?(\w+)</.exec(name) ?? [];
    const users = compiles.filter(({ unit }) => units.includes(unit));
    const header = survey.declarations.get(own)?.find(({ declaration }) => declaration.scope === scope)
      ?.file.path;
    // The first to be built is in a library, if any is.
    const source = users.find(({ file }) => isEditable(file, project))?.file;
    return header && source && isEditable(header, project) ? { name, us, header, source } : [];
  });
}

function editsOf({ name, header, source }: Instantiation): Edit[] {
  const declaration = `// Many files use it, so ${basename(source)} instantiates it for all of them.\nextern template class ${name};\n`;
  const beforeGuardsEnd = (text: string): string => {
    const end = /#\s*pragma\s+once/.test(text) ? -1 : text.search(/^#\s*endif(?![^]*^#\s*endif)/m);
    return end < 0
      ? appended(text, declaration)
      : `${appended(text.slice(0, end), declaration)}\n${text.slice(end)}`;
  };
  return [
    { file: header, apply: beforeGuardsEnd },
    { file: source, apply: (text) => appended(text, `template class ${name};\n`) },
  ];
}

const candidateOf = (classes: readonly Instantiation[]): Candidate => ({
  title: `Instantiate ${plural(classes.length, 'class template')} once`,
  estimatedUs: classes.reduce((sum, { us }) => sum + us, 0),
  changes: { edits: classes.flatMap(editsOf) },
  remark: `${nameSome(
    classes.map(({ name }) => name),
    3,
  )}.`,
  retreat(complaints) {
    const rest = classes.filter(
      ({ name }) => !complaints?.lines.some((line) => line.includes(name.replace(/<.*/, '<'))),
    );
    return Promise.resolve(rest.length > 0 && rest.length < classes.length ? candidateOf(rest) : null);
  },
});

export const externTemplates: Experiment = {
  kind: 'extern-templates',
  title: 'Instantiate repeated templates once',
  async propose(project) {
    if (!project.builder.canEditSources) return NEEDS_COPY;
    const classes = (await repeatedClasses(project)).slice(0, MOST_CLASSES);
    return classes.length > 0
      ? [candidateOf(classes)]
      : "None of the project's class templates is slow and repeated with built-in types as its arguments.";
  },
};
