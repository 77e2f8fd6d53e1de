import { basename, dirname, join } from 'node:path';
import type { CompileCommand } from './compile-command';
import type { Option } from './options';

const SYSTEM_HEADER =
  /^(assert|complex|ctype|endian|errno|fcntl|features|fenv|float|inttypes|limits|locale|malloc|math|memory|poll|pthread|sched|setjmp|signal|std(arg|bool|def|int|io|lib)|strings?|threads|time|unistd|wchar)\.h$/;

export function looseCommands(
  root: string,
  sources: readonly string[],
  headers: readonly string[],
): CompileCommand[] {
  const options = [['-O2'], ...includeOptions(headers)];
  return sources.map((file) => {
    const source = join(root, file);
    return { source, directory: root, driver: null, env: {}, options, output: `${source}.o` };
  });
}

/** Every folder that holds a header or leads to one, shallowest first, so that `lib/x.h` and `x.h` both resolve. */
function includeOptions(headers: readonly string[]): Option[] {
  const folders = new Set<string>();
  for (const header of headers) {
    for (let folder = dirname(header); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  // With -I, a project's own time.h would replace the one that the standard library includes.
  const shadowing = new Set(headers.filter((header) => SYSTEM_HEADER.test(basename(header))).map(dirname));
  const depth = (folder: string): number => (folder === '.' ? 0 : folder.split('/').length);
  return [...folders]
    .sort((a, b) => depth(a) - depth(b) || a.localeCompare(b))
    .map((folder) =>
      shadowing.has(folder) ? ['-iquote', folder] : [`-I${folder === '.' ? '.' : `./${folder}`}`],
    );
}
