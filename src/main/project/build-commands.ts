import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The files that show how a folder is built, and for each a command that builds it from where it stands. */
const BUILDS: [files: string[], command: (jobs: number) => string][] = [
  [['Cargo.toml'], () => 'cargo build --release'],
  [['GNUmakefile', 'makefile', 'Makefile'], (jobs) => `make -j${jobs}`],
  [['build.ninja'], () => 'ninja'],
  [['build/CMakeCache.txt'], (jobs) => `cmake --build build -j${jobs}`],
  [['build/meson-private'], () => 'meson compile -C build'],
  [['builddir/meson-private'], () => 'meson compile -C builddir'],
];

export const suggestBuilds = (root: string, jobs: number): string[] =>
  BUILDS.filter(([files]) => files.some((file) => existsSync(join(root, file)))).map(([, command]) =>
    command(jobs),
  );
