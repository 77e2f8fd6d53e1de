import { groupBy } from '../../shared/grouping';

/** A file or a phony target that GNU make brought up to date. Names are as the Makefile spells them. */
interface MakeTarget {
  /** Those whose change runs its recipe again. */
  prerequisites: string[];
  orderOnly: string[];
  /** The places in `prerequisites` at which a `.WAIT` stands, or the next rule of a double colon starts. */
  waits: number[];
  isPhony: boolean;
  /** make does not miss such a file once it is deleted. */
  isIntermediate: boolean;
  /** False for a source, of which no rule speaks. */
  hasRule: boolean;
  /** With its variables unexpanded. */
  recipe: string | null;
}

export interface MakeDatabase {
  targets: Map<string, MakeTarget>;
  isSerial: boolean;
}

/** A rule's line and the remarks below it, one of which every version prints. */
const ENTRY =
  /^(# Not a target:\n)?(?!# )(.+?)::?(?: (.*))?\n((?:# {2}.*\n){0,6}?# {2}Implicit rule search.*\n(?:# {2}(?!recipe).*\n)*)/gm;
const RECIPE = /^# {2}recipe to execute.*\n((?:.+\n)*)/m;

/** make prints a name's spaces as they are, so a run of words is one name if a target has that name. */
function namesIn(list: string, spaced: ReadonlyMap<string, string[]>): string[] {
  const [words, names] = [list.split(' ').filter(Boolean), new Array<string>()];
  for (let at = 0; at < words.length; at += names.at(-1)!.split(' ').length)
    names.push(
      spaced.get(words[at]!)?.find((name) => name.split(' ').every((word, by) => word === words[at + by])) ??
        words[at]!,
    );
  return names;
}

/** Reads the "Files" section of what `make -p` prints in the C locale. The rules of a double colon become one. */
export function readMakeDatabase(text: string): MakeDatabase {
  const entries = [...text.matchAll(ENTRY)];
  const withSpace = entries.flatMap(([, , name]) => (name!.includes(' ') ? name! : []));
  const spaced = groupBy(
    withSpace.sort((a, b) => b.length - a.length),
    (name) => name.split(' ')[0]!,
  );

  const targets = new Map<string, MakeTarget>();
  for (const [at, { 1: isSource, 2: name = '', 3: list = '', 4: remarks = '', index }] of entries.entries()) {
    if (!remarks.includes('File has been updated')) continue;
    const recipe = RECIPE.exec(text.slice(index, entries[at + 1]?.index))?.[1];
    const target = targets.get(name) ?? {
      prerequisites: [],
      orderOnly: [],
      waits: [],
      isPhony: remarks.includes('Phony target'),
      isIntermediate: remarks.includes('intermediate prerequisite'),
      hasRule: !isSource || recipe !== undefined,
      recipe: null,
    };
    if (targets.has(name)) target.waits.push(target.prerequisites.length);
    const [normal = '', orderOnly = ''] = list.split(/(?:^| )\| /);
    for (const one of namesIn(normal, spaced))
      if (one === '.WAIT') target.waits.push(target.prerequisites.length);
      else target.prerequisites.push(one);
    target.orderOnly = [...target.orderOnly, ...namesIn(orderOnly, spaced)].filter((one) => one !== '.WAIT');
    if (recipe !== undefined) target.recipe = (target.recipe ?? '') + recipe;
    targets.set(name, target);
  }
  return { targets, isSerial: /^\.NOTPARALLEL:$/m.test(text) };
}
