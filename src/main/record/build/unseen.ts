import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { isProbe } from '../../project/driver-call';

/**
 * The objects that appeared during the build and that no recorded unit wrote. They are looked for in the build's own
 * folder and in those that its command names. A copy of a recorded object has its size, and does not count.
 */
export async function findUnseenObjects(
  root: string,
  command: readonly string[],
  sinceMs: number,
  recorded: ReadonlyMap<string, number>,
): Promise<string[]> {
  const named = command
    .flatMap((word) => word.split(/\s+/))
    .map((word) => resolve(root, word.replace(/^(-C|--\w[\w-]*=)/, '')));
  const recordedSizes = new Set(recorded.values());
  const unseen = new Set<string>();
  for (const cwd of new Set([root, ...named])) {
    // A folder above the project, such as `/`, is an argument of some other kind.
    if (root.startsWith(cwd.replace(/\/?$/, '/')) || !(await stat(cwd).catch(() => null))?.isDirectory())
      continue;
    const ignore = ['**/.git', '**/node_modules', '**/incremental', '**/*.rcgu.o'];
    const options = { cwd, ignore, dot: true, absolute: true, followSymbolicLinks: false };
    for (const file of await glob('**/*.{o,obj,rlib}', options)) {
      const facts = await stat(file).catch(() => null);
      if (
        facts &&
        facts.mtimeMs >= sinceMs &&
        !recorded.has(file) &&
        !recordedSizes.has(facts.size) &&
        !isProbe(file)
      )
        unseen.add(file);
    }
  }
  return [...unseen].sort();
}
