import { posix } from 'node:path';
import { splitBlocks } from './lines';

/** One `#include`, whether or not a guard stopped it. The source itself is the file ''. */
export interface Include {
  includer: string;
  /** Null for one that the command line asks for. */
  line: number | null;
  header: string;
  /** As the directive has it, with its brackets or quotes. */
  spelling?: string;
  /** True where the header was read for the first time. */
  isFirst: boolean;
}

export interface IncludeGraph {
  includes: Include[];
  /** The text of each file, without what it includes. */
  bytes: Map<string, number>;
}

/** With -g3 gcc keeps the definitions of macros, which are no text that it parses. */
const DIRECTIVE =
  /^#(?: (\d+) "((?:[^"\\\n]|\\.)*)"( [12])?|(?:include(?:_next)?|import) ([<"])([^>"\n]+)|define |undef ).*\n?/gm;

/** Compilers write a path as a C string, and clang its other bytes in octal. */
export const unescaped = (path: string): string =>
  path.includes('\\')
    ? path.replace(
        /\\(\\|")|(\\[0-7]{3})+/g,
        (all, plain?: string) =>
          plain ??
          Buffer.from(
            all
              .split('\\')
              .slice(1)
              .map((octal) => Number.parseInt(octal, 8)),
          ).toString(),
      )
    : path;

function countLines(text: string, from: number, to: number): number {
  let lines = 0;
  for (let at = text.indexOf('\n', from); at >= 0 && at < to; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** Reads the output of `-E -dI`. `identify` gives every spelling of one file the same name. */
export function readIncludeGraph(
  chunks: Iterable<Uint8Array>,
  identify: (path: string) => string,
): IncludeGraph {
  const graph: IncludeGraph = { includes: [], bytes: new Map([['', 0]]) };
  const open = [{ name: '', path: '' }];
  /** A guard leaves no trace of the file that a name led to, so it is taken for the one that it led to before. */
  const found = new Map<string, string>();
  const read = new Map<string, string>();
  let pending: { keys: string[]; name: string; line: number; spelling: string } | null = null;
  let line = 1;

  const settle = (): void => {
    if (!pending) return;
    const { keys, name, spelling } = pending;
    const header =
      read.get(keys[0]!) ?? found.get(keys[1]!) ?? [...read].find(([path]) => path.endsWith(`/${name}`))?.[1];
    if (header !== undefined)
      graph.includes.push({
        includer: open.at(-1)!.name,
        line: pending.line,
        header,
        spelling,
        isFirst: false,
      });
    pending = null;
  };
  const enter = (path: string): void => {
    // clang enters <built-in> and <command line> as if they were files.
    if (path.startsWith('<')) return void open.push(open.at(-1)!);
    const header = identify(path);
    const isFirst = !graph.bytes.has(header);
    graph.includes.push({
      includer: open.at(-1)!.name,
      line: pending?.line ?? null,
      header,
      spelling: pending?.spelling,
      isFirst,
    });
    if (isFirst) graph.bytes.set(header, 0);
    if (pending && !found.has(pending.keys[1]!)) found.set(pending.keys[1]!, header);
    read.set(posix.normalize(path), header);
    open.push({ name: header, path });
    pending = null;
  };

  for (const block of splitBlocks(chunks)) {
    let from = 0;
    const takeText = (to: number): void => {
      const [{ name }, lines] = [open.at(-1)!, countLines(block, from, to)];
      graph.bytes.set(name, graph.bytes.get(name)! + to - from - lines);
      line += lines;
    };
    for (const { 0: all, 1: number, 2: path = '', 3: flag, 4: quote, 5: name, index } of block.matchAll(
      DIRECTIVE,
    )) {
      takeText(index);
      from = index + all.length;
      if (name !== undefined) {
        settle();
        const beside = quote === '"' ? posix.join(posix.dirname(open.at(-1)!.path), name) : '';
        pending = {
          keys: [beside, name],
          name,
          line: line++,
          spelling: quote === '<' ? `<${name}>` : `"${name}"`,
        };
        continue;
      }
      if (flag === ' 1') enter(unescaped(path));
      else if (flag === ' 2' && open.length > 1) {
        settle();
        open.pop();
      } else if (open.length === 1 && number !== undefined && !path.startsWith('<'))
        open[0]!.path = unescaped(path);
      line = number === undefined ? line + 1 : Number(number);
    }
    takeText(block.length);
  }
  settle();
  return graph;
}
