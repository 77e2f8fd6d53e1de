import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Compiler } from '../../../shared/manifest';
import { resourcePath } from '../../platform/installation';
import { runProgram } from '../../platform/programs';
import { cachedFolder } from '../../platform/user-folders';
import { probe } from '../probe';

const LIBRARY = 'passlight.so';

/** Debian's name for the package, whose cross builds end in their target. */
export function pluginPackage({ version, target, path }: Compiler): string {
  const isCross =
    basename(path).startsWith(`${target}-`) &&
    !target.startsWith(process.arch === 'x64' ? 'x86_64' : 'aarch64');
  return `gcc-${Number.parseInt(version)}-plugin-dev${isCross ? `-${target}` : ''}`;
}

/**
 * Builds the timeline plugin for this gcc on first use, or gives null where that cannot be done.
 * A cross compiler's plugin runs on this machine, so the `builders` are tried in turn.
 */
export async function buildPlugin(gcc: Compiler, builders: readonly string[]): Promise<string | null> {
  const headers = join((await probe(gcc.path, ['-print-file-name=plugin']))?.stdout.trim() ?? '', 'include');
  const versionHeader = join(headers, 'plugin-version.h');
  // A gcc without the folder prints the bare name, which must not be looked up in the working directory.
  if (!isAbsolute(headers) || !existsSync(versionHeader)) return null;
  const source = resourcePath('gcc-plugin', 'timeline.cc');
  const texts = (await readdir(dirname(source))).map((file) => readFile(join(dirname(source), file)));
  const identity = [await Promise.all(texts), headers, (await stat(versionHeader)).mtimeMs].join();
  const name = `gcc-timeline-${createHash('sha256').update(identity).digest('hex').slice(0, 12)}`;

  for (const builder of builders) {
    const folder = await cachedFolder(name, async (draft) => {
      const plugin = join(draft, LIBRARY);
      const options = [
        '-O1',
        '-w',
        '-shared',
        '-fPIC',
        '-fno-rtti',
        '-fno-exceptions',
        `-I${headers}`,
        `-idirafter${dirname(source)}`,
      ];
      await runProgram([builder, ...options, '-x', 'c++', source, '-lrt', '-o', plugin]);
      // A plugin that does not fit its compiler fails every compile, so it is tried on an empty file.
      await writeFile(join(draft, 'empty.c'), '');
      const trial = await runProgram([gcc.path, `-fplugin=${plugin}`, '-x', 'c', '-S', 'empty.c'], {
        cwd: draft,
      });
      if (trial.exitCode !== 0) throw new Error(trial.stderr);
    }).catch(() => null);
    if (folder !== null) return join(folder, LIBRARY);
  }
  return null;
}
