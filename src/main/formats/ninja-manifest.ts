import { posix } from 'node:path';
import { FormatError } from './limits';

const MOST_INCLUDED = 50;

/** A `build` statement. Its paths are as the file spells them, made plain. */
export interface NinjaEdge {
  rule: string;
  outputs: string[];
  /** Explicit and implicit ones, whose change runs it again. */
  inputs: string[];
  orderOnly: string[];
  pool?: Pool;
  /** The file in which the build lists more of its inputs and outputs, such as C++ modules. */
  dyndep?: string;
  /** True where Ninja looks whether its command changed its outputs. */
  restat?: boolean;
  /** The file in which its command lists what it read. Of the edge's own variables, only `$out` is known. */
  depfile?: string;
}

/** At most `depth` of its edges run at once. */
export interface Pool {
  name: string;
  depth: number;
}

/** An escape, a variable, a run of plain text, or a character that parts paths. */
const TOKEN = /\$[ $:]|\$\{([\w.-]+)\}|\$([\w-]+)|[^$ :|]+|\|[|@]?|[ :]/g;

/** A variable of the file, or one of a statement that matters here. */
const BINDING = /^([\w.-]+| +(?:pool|depth|dyndep|restat|depfile)) *= *(.*)/;

type Variables = Pick<ReadonlyMap<string, string>, 'get'>;

function* tokensOf(text: string, variables: Variables): Generator<[text: string, isMark: boolean]> {
  for (const [token, braced, bare] of text.matchAll(TOKEN)) {
    const name = braced ?? bare;
    if (name !== undefined) yield [variables.get(name) ?? '', false];
    else yield token[0] === '$' ? [token[1]!, false] : [token, /^[ :|]/.test(token)];
  }
}

const expand = (text: string, variables: Variables): string =>
  [...tokensOf(text, variables)].map(([piece]) => piece).join('');

export const plainPath = (path: string): string => posix.normalize(path.replaceAll('\\', '/'));

function edgeOf(statement: string, variables: Variables): NinjaEdge {
  const edge: NinjaEdge = { rule: '', outputs: [], inputs: [], orderOnly: [] };
  let [list, word] = [edge.outputs, ''];
  for (const [piece, isMark] of tokensOf(`${statement} `, variables)) {
    if (!isMark) {
      word += piece;
      continue;
    }
    if (word !== '' && list === edge.inputs && edge.rule === '') edge.rule = word;
    else if (word !== '') list.push(plainPath(word));
    word = '';
    // What follows `|@` only validates, and nothing waits for it.
    list = { ':': edge.inputs, '||': edge.orderOnly, '|@': [] }[piece] ?? list;
  }
  return edge;
}

/** Reads a manifest and the files that it includes, as Ninja's manual describes them. `read` gives a file's text. Ninja keeps its logs in `buildDir`. */
export function readNinjaManifest(
  read: (file: string) => string,
  first = 'build.ninja',
): { edges: NinjaEdge[]; buildDir: string } {
  const edges: NinjaEdge[] = [];
  const pools = new Map([['console', { name: 'console', depth: 1 }]]);
  const rules = new Map<string, Map<string, string>>();
  const bind = (edge: NinjaEdge, name: string, value: string): void => {
    if (name === 'pool') edge.pool = pools.get(value);
    if (name === 'restat') edge.restat = value !== '';
    if (name === 'dyndep' || name === 'depfile') edge[name] = value || undefined;
  };
  const visit = (file: string, variables: Map<string, string>, depth: number): void => {
    if (depth > MOST_INCLUDED) throw new FormatError(`${file} includes itself`);
    const text = read(file).replace(/^ *#.*|\$\$|\$\r?\n */gm, (match) => (match === '$$' ? match : ''));
    /** The statement to which an indented line belongs. */
    let [keyword, rest] = ['', ''];
    for (const line of text.split(/\r?\n/)) {
      const [, name, value = ''] = BINDING.exec(line) ?? [];
      const statement = name ? null : /^(build|include|subninja|rule|pool) +(.*)/.exec(line);
      if (name?.startsWith(' ')) {
        const [subject, own] = [rest.trim(), expand(value, variables).trim()];
        // A depth of 0 is no limit.
        if (keyword === 'pool' && Number(own) > 0) pools.set(subject, { name: subject, depth: Number(own) });
        // A rule's values are expanded for each of its edges.
        if (keyword === 'rule') rules.get(subject)!.set(name.trim(), value);
        if (keyword === 'build') bind(edges.at(-1)!, name.trim(), own);
      } else if (name) variables.set(name, expand(value, variables));
      if (!statement) continue;
      [, keyword = '', rest = ''] = statement;
      if (keyword === 'rule') rules.set(rest.trim(), new Map());
      else if (keyword === 'build') {
        const edge = edgeOf(rest, variables);
        const scope = {
          get: (one: string): string | undefined => (one === 'out' ? edge.outputs[0] : variables.get(one)),
        };
        for (const [one, raw] of rules.get(edge.rule) ?? []) bind(edge, one, expand(raw, scope).trim());
        edges.push(edge);
      } else if (keyword === 'include' || keyword === 'subninja')
        visit(
          expand(rest.trim(), variables),
          keyword === 'include' ? variables : new Map(variables),
          depth + 1,
        );
    }
  };
  const variables = new Map<string, string>();
  visit(first, variables, 0);
  return { edges, buildDir: variables.get('builddir') ?? '' };
}

/** CMake collates the scans of a target's modules in such an edge. Its outputs stay as they are unless an import changes. */
export const isCollation = (edge: NinjaEdge | undefined): boolean => /^\w+_DYNDEP__/.test(edge?.rule ?? '');

/** Such a target stands for the file of its name, as CMake's do for what it configures from. Without the file it is always out of date. */
export const isEmptyPhony = (edge: NinjaEdge | undefined): boolean =>
  edge?.rule === 'phony' && edge.inputs.length + edge.orderOnly.length === 0;

/** What an edge waits for, seen through phony targets. Each path says whether it only fixes the order. */
export function realInputs(
  edge: NinjaEdge,
  makers: ReadonlyMap<string, NinjaEdge>,
  isFile: (path: string) => boolean = () => false,
): Map<string, boolean> {
  const [found, seen] = [new Map<string, boolean>(), new Map<string, boolean>()];
  const visit = (path: string, isOrderOnly: boolean): void => {
    if (seen.get(path) === false || seen.get(path) === isOrderOnly) return;
    seen.set(path, isOrderOnly);
    const maker = makers.get(path);
    if (maker?.rule === 'phony' && !(isEmptyPhony(maker) && isFile(path))) visitAll(maker, isOrderOnly);
    else found.set(path, isOrderOnly || isCollation(maker));
  };
  const visitAll = ({ inputs, orderOnly }: NinjaEdge, isOrderOnly: boolean): void => {
    for (const path of inputs) visit(path, isOrderOnly);
    for (const path of orderOnly) visit(path, true);
  };
  visitAll(edge, false);
  return found;
}

export const makersOf = (edges: readonly NinjaEdge[]): Map<string, NinjaEdge> =>
  new Map(edges.flatMap((edge) => edge.outputs.map((output) => [output, edge] as const)));

const DEPS_MAGIC = '# ninjadeps\n';

/** Reads .ninja_deps, in version 3 or 4: by output, the headers that its last compile read. A damaged end is left out, as Ninja does. */
export function readNinjaDeps(file: Buffer): Map<string, string[]> {
  const version =
    file.length >= 16 && file.toString('latin1', 0, 12) === DEPS_MAGIC ? file.readUInt32LE(12) : 0;
  if (version !== 3 && version !== 4) throw new FormatError('it is not a deps log of version 3 or 4');
  const [paths, deps] = [new Array<string>(), new Map<string, string[]>()];
  for (let at = 16; at + 4 <= file.length;) {
    const heading = file.readUInt32LE(at);
    const [start, end] = [at + 4, at + 4 + (heading & 0x7fffffff)];
    if (end > file.length || end < start + 4 || (end - start) % 4 !== 0) break;
    if (heading < 0x80000000)
      paths.push(plainPath(file.toString('utf8', start, end - 4).replace(/\0+$/, '')));
    else {
      const inputs: string[] = [];
      for (let id = start + (version === 3 ? 8 : 12); id < end; id += 4)
        inputs.push(paths[file.readUInt32LE(id)] ?? '');
      deps.set(paths[file.readUInt32LE(start)] ?? '', inputs.filter(Boolean));
    }
    at = end;
  }
  return deps;
}
