import { type Include, type IncludeGraph, readIncludeGraph } from '../formats/preprocessed';
import { memoise } from '../platform/memoise';
import { readChunks } from '../platform/open-file';
import { headerPath, isOwnPath } from './compiler-files';
import type { Reader } from './toolchain';

interface Sizes {
  /** By header, its text with that of all which it was the first to include. */
  total: Map<string, number>;
  /** By header, the text that can be reached only through it. */
  removable: Map<string, number>;
  /** What the unit would lose without one include. */
  lostWithout: (include: Include) => number;
}

/** Each header's nearest dominator: the last file that every chain of includes to it passes through. */
function dominators({ includes, bytes }: IncludeGraph): Map<string, string> {
  const nearest = new Map(includes.filter(({ isFirst }) => isFirst).map((one) => [one.header, one.includer]));
  // A file's dominators were all read before it.
  const order = new Map([...bytes.keys()].map((file, at) => [file, at]));
  const common = (a: string, b: string): string => {
    while (a !== b) {
      if (order.get(a)! > order.get(b)!) a = nearest.get(a)!;
      else b = nearest.get(b)!;
    }
    return a;
  };
  for (let hasChanged = true; hasChanged;) {
    hasChanged = false;
    for (const { includer, header } of includes) {
      const before = nearest.get(header)!;
      nearest.set(header, common(before, includer));
      hasChanged ||= nearest.get(header) !== before;
    }
  }
  return nearest;
}

export function measureHeaders(graph: IncludeGraph): Sizes {
  const sumUp = (outerOf: ReadonlyMap<string, string>): Map<string, number> => {
    const sums = new Map(graph.bytes);
    for (const file of [...graph.bytes.keys()].slice(1).reverse())
      sums.set(outerOf.get(file)!, sums.get(outerOf.get(file)!)! + sums.get(file)!);
    return sums;
  };
  const nearest = dominators(graph);
  const removable = sumUp(nearest);
  const isBelow = (file: string, header: string): boolean =>
    file === header || (file !== '' && isBelow(nearest.get(file)!, header));
  const entrances = new Map<string, Include[]>();
  for (const one of graph.includes)
    if (!isBelow(one.includer, one.header))
      entrances.set(one.header, [...(entrances.get(one.header) ?? []), one]);
  return {
    total: sumUp(
      new Map(graph.includes.filter(({ isFirst }) => isFirst).map((one) => [one.header, one.includer])),
    ),
    removable,
    lostWithout: (include) =>
      entrances.get(include.header)!.every((one) => one === include) ? removable.get(include.header)! : 0,
  };
}

export const readHeaderSizes: Reader = (compile, rows) => {
  const graph = readIncludeGraph(
    readChunks(compile.output),
    memoise((path) => headerPath(compile, compile.directory, path)),
  );
  const { total, removable, lostWithout } = measureHeaders(graph);
  for (const [path, self_bytes] of [...graph.bytes].slice(1))
    rows.add('header_sizes', {
      path,
      self_bytes,
      total_bytes: total.get(path),
      removable_bytes: removable.get(path),
    });
  for (const include of graph.includes) {
    const { includer, line, header: path, isFirst } = include;
    if (isFirst || isOwnPath(includer, compile.sourceFolder))
      rows.add('includes', { includer: includer || null, line, path, removable_bytes: lostWithout(include) });
  }
  return [];
};
