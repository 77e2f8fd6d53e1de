import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { lstat, readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { withFile } from '../../platform/open-file';
import { isProbe } from '../../project/driver-call';

const OBJECT = /\.(o|obj|rlib|[gp]ch)$/;
const LINKED = /\.(a|so(\.\d+)*|exe|dll|dylib|wasm|elf)$/;
/** After the first two come rustc's cache, under Cargo's name for it or any other, its codegen units, and gcc's partitions of a link. */
const IGNORED = [
  '**/.git',
  '**/node_modules',
  '**/incremental',
  '**/s-*-*-*/*.o',
  '**/*.rcgu.o',
  '**/*.ltrans*.o',
];
const BUILD_FILES = ['Makefile', 'GNUmakefile', 'build.ninja', 'CACHEDIR.TAG'];
/** For these, a thread's turn would cost more than the reading. */
const SMALL_BYTES = 2 ** 20;

/** A file that a compiler, a linker or an archiver made. */
export interface Product {
  path: string;
  kind: 'object' | 'archive' | 'program';
  modifiedMs: number;
}

function kindOf(path: string, facts: Stats): Product['kind'] | null {
  if (OBJECT.test(path)) return 'object';
  if (LINKED.test(path)) return path.endsWith('.a') ? 'archive' : 'program';
  const isElf = (): boolean => withFile(path, (file) => file.part(0, 4).toString('latin1')) === '\x7fELF';
  return (facts.mode & 0o100) !== 0 && isElf() ? 'program' : null;
}

/** Spares the search of a tree such as `/usr`. */
const mayBeBuiltInto = (folder: string, sinceMs: number): boolean =>
  statSync(folder).mtimeMs >= sinceMs || BUILD_FILES.some((file) => existsSync(join(folder, file)));

/** The folders outside the project that a build's command names. */
const namedFolders = (root: string, command: readonly string[]): string[] =>
  command
    .flatMap((word) => word.split(/\s+/))
    .map((word) => resolve(root, word.replace(/^(-C|--\w[\w-]*=)/, '')))
    // A folder above the project, such as `/`, is an argument of some other kind.
    .filter((folder) => !`${root}/`.startsWith(folder.replace(/\/?$/, '/')) && !folder.startsWith(`${root}/`))
    .flatMap((folder) => (existsSync(folder) && statSync(folder).isDirectory() ? realpathSync(folder) : []));

async function productsIn(cwd: string): Promise<Product[]> {
  const products: Product[] = [];
  const options = { cwd, ignore: IGNORED, dot: true, absolute: true, followSymbolicLinks: false };
  for (const path of await glob('**', options)) {
    if (isProbe(path) || !(OBJECT.test(path) || LINKED.test(path) || !basename(path).includes('.'))) continue;
    const product = await lstat(path)
      .then((facts) => ({ path, kind: facts.isFile() && kindOf(path, facts), modifiedMs: facts.mtimeMs }))
      .catch(() => null);
    if (product?.kind) products.push({ ...product, kind: product.kind });
  }
  return products;
}

/**
 * Looks in the build's own folder, and in those that its command names. A named folder that has none of the build's known
 * `outputs` may be something else, as in `--prefix=/usr`, so there only what was written after `sinceMs` counts.
 */
export async function findProducts(
  root: string,
  command: readonly string[],
  outputs: readonly string[],
  sinceMs = Infinity,
): Promise<Product[]> {
  const products = new Map<string, Product>();
  for (const folder of new Set([root, ...namedFolders(root, command)])) {
    const isOwn =
      folder === root || outputs.length === 0 || outputs.some((output) => output.startsWith(`${folder}/`));
    if (!isOwn && !mayBeBuiltInto(folder, sinceMs)) continue;
    for (const product of await productsIn(folder))
      if (isOwn || product.modifiedMs >= sinceMs) products.set(product.path, product);
  }
  return [...products.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Null if the file cannot be read. */
export async function digestOfFile(path: string): Promise<string | null> {
  const hash = createHash('sha256');
  try {
    if (statSync(path).size <= SMALL_BYTES) hash.update(readFileSync(path));
    else for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
    return hash.digest('base64');
  } catch {
    return null;
  }
}

/** The products that no unit wrote. One with the content of a unit's output is that, copied or moved. */
export async function withoutRecorded(
  products: readonly Product[],
  recorded: ReadonlyMap<string, string | null>,
): Promise<Product[]> {
  const digests = new Set(recorded.values());
  const others: Product[] = [];
  for (const product of products)
    if (!recorded.has(product.path) && !digests.has((await digestOfFile(product.path)) ?? ''))
      others.push(product);
  return others;
}

const COMPILER_MARKS = ['GCC: (', 'clang version', 'rustc version', 'BC\xc0\xde', 'gpch', 'CPCH', '.rmeta'];

/** An assembler's or objcopy's object is no missing compile. */
export async function isCompiled({ path }: Product): Promise<boolean> {
  const content = await readFile(path).catch(() => null);
  return !content || COMPILER_MARKS.some((mark) => content.includes(mark, 0, 'latin1'));
}
