import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { shorten } from '../../shared/quantities';
import { makersOf, realInputs } from '../formats/ninja-manifest';
import { readNinjaBuild } from './ninja-folder';

const LONGEST_CAUSE = 500;

/** The rules by which CMake and Meson compile. */
const COMPILES = /^(C|CXX)_COMPILER|^(c|cpp)_(COMPILER|PCH)/;

/** What the compiles of a Ninja build folder need that no compile makes: generated headers and sources, and module maps. */
export function generatedInputs(build: string): string[] {
  const { edges } = readNinjaBuild(build);
  const makers = makersOf(edges);
  const inputs = edges
    .filter(({ rule }) => COMPILES.test(rule))
    .flatMap((edge) => [...realInputs(edge, makers).keys()]);
  return [...new Set(inputs)].filter((path) => makers.has(path) && !COMPILES.test(makers.get(path)!.rule));
}

/** gcc reads and writes a module's interface where its map says, so the objects that provide one are built there first. */
export const gccModuleProviders = (build: string, generated: readonly string[]): string[] =>
  generated.flatMap((path) => {
    const [object, map] = [path.replace(/\.modmap$/, ''), resolve(build, path)];
    const isGccs = object !== path && existsSync(map) && readFileSync(map, 'utf8').startsWith('$root');
    return isGccs && /"provides"\s*:\s*\[\s*\{/.test(readFileSync(resolve(build, `${object}.ddi`), 'utf8'))
      ? object
      : [];
  });

/** From Ninja's log, in which a step that failed has its outputs, its command and then its messages. */
export function whyNotGenerated(log: string): string {
  const [, output, message = ''] =
    /^FAILED: (?:\[code=\d+\] )?(\S+).*\n.*\n([^]*?)^(?:\[\d|ninja: )/m.exec(log) ?? [];
  const cause = output === undefined ? log.trim().split('\n').at(-1)! : `${output} failed: ${message.trim()}`;
  return `Some generated files could not be made, so the compiles that need them fail. ${shorten(cause, LONGEST_CAUSE)}`;
}

export async function usesModules(root: string): Promise<boolean> {
  const files = await glob('**/CMakeLists.txt', { cwd: root, absolute: true });
  return files.some((file) => readFileSync(file, 'utf8').includes('CXX_MODULES'));
}
