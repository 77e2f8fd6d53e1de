import { dirname, isAbsolute, relative } from 'node:path/posix';
import picomatch from 'picomatch';
import { glob } from 'tinyglobby';
import type { RecordSettings } from '../../shared/settings';

export const isSource = (path: string): boolean => /\.(c|cp|ixx|(cc|cpp|cxx|c\+\+)m?)$/i.test(path);
export const isHeader = (path: string): boolean => /\.(h|hh|hpp|hxx|h\+\+|inc|inl|ipp|tcc)$/i.test(path);
/** clang can make a module's code from its precompiled interface, in a second compile. */
export const isModuleFile = (path: string): boolean => path.endsWith('.pcm');

/** The compilers' own rule: only a lower-case `.c` is C. */
export const languageOf = (path: string): 'c' | 'c++' => (/\.[ch]$/.test(path) ? 'c' : 'c++');

export const BUILD_TREE_MARKERS = ['CMakeCache.txt', 'meson-private'];

/** The project's own sources and headers, relative and sorted. Hidden folders and build trees are left out. */
export async function scanFiles(root: string): Promise<{ sources: string[]; headers: string[] }> {
  const paths = await glob(
    ['**/*.{c,cc,cp,cpp,cxx,c++,h,hh,hpp,hxx,h++,inc,inl,ipp,tcc}', `**/{${BUILD_TREE_MARKERS.join()}}`],
    {
      cwd: root,
      ignore: ['**/node_modules', '**/CMakeFiles'],
      caseSensitiveMatch: false,
      onlyFiles: false,
      expandDirectories: false,
    },
  );
  const buildTrees = paths
    .filter((path) => !isSource(path) && !isHeader(path) && dirname(path) !== '.')
    .map((marker) => `${dirname(marker)}/`);
  const own = paths.filter((path) => !buildTrees.some((tree) => path.startsWith(tree))).sort();
  return { sources: own.filter(isSource), headers: own.filter(isHeader) };
}

interface Folders {
  root: string;
  sourceFolder?: string;
}

/**
 * A glob with no slash matches a file's name in any folder; a folder's path matches all below it. A file outside
 * the root also matches by its path from there, or from the sources of a build folder.
 */
export function matchesGlobs(globs: readonly string[], place?: Folders): (file: string) => boolean {
  if (globs.length === 0) return () => true;
  const folders = [place?.root ?? [], place?.sourceFolder ?? []].flat();
  const matchers = globs.map((typed) => {
    const pattern = typed.replace(/^\.\/|\/$/g, '');
    const matches = picomatch(pattern, { dot: true, basename: !pattern.includes('/') });
    return (file: string): boolean => file === pattern || file.startsWith(`${pattern}/`) || matches(file);
  });
  return (file) =>
    [file, ...(isAbsolute(file) ? folders.map((folder) => relative(folder, file)) : [])].some((path) =>
      matchers.some((matches) => matches(path)),
    );
}

export function isSelected({ only, excluded }: RecordSettings, place: Folders): (file: string) => boolean {
  const matches = matchesGlobs(only, place);
  const left = new Set(excluded);
  return (file) => matches(file) && !left.has(file);
}
