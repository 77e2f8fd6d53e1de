import { existsSync, readFileSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { presetIn } from './cmake-presets';

export interface ConfigureRequest {
  source: string;
  build: string;
  cDriver: string;
  cxxDriver: string;
  /** True where the user named the compiler. */
  isChosen: boolean;
  /** The user's. They come last, so they override the release default. */
  extraArgs: string[];
  /** Only Ninja can be asked for just the files that compiles need. */
  hasNinja?: boolean;
  hasModules?: boolean;
}

export interface BuildSystem {
  name: string;
  program: string;
  projectFile: string;
  /** The command that writes `compile_commands.json` into the build folder. */
  configure(request: ConfigureRequest): { command: string[]; env: Record<string, string> };
}

/** What makes a release build of all that the user's options and machine files leave open. `--buildtype` would override them. */
function mesonRelease({ source, extraArgs }: ConfigureRequest): string[] {
  const files = [...extraArgs.join('\0').matchAll(/--(?:cross|native)-file[\0=]([^\0]+)/g)]
    .map(([, file = '']) => resolve(source, file))
    .filter(existsSync);
  const given = [...extraArgs, ...files.map((file) => readFileSync(file, 'utf8'))].join('\n');
  const has = (option: string): boolean => new RegExp(`^(--|-D)?${option} *(=|$)`, 'm').test(given);
  if (has('buildtype')) return [];
  const open = ['optimization=3', 'debug=false'].filter((option) => !has(option.split('=')[0]!));
  return open.length === 2 ? ['--buildtype=release'] : open.map((option) => `-D${option}`);
}

export const BUILD_SYSTEMS: Record<'cmake' | 'meson', BuildSystem> = {
  cmake: {
    name: 'CMake',
    program: 'cmake',
    projectFile: 'CMakeLists.txt',
    configure({ source, build, cDriver, cxxDriver, isChosen, extraArgs, hasNinja, hasModules }) {
      // An option would override the value of a preset or of a script for the cache, which a variable does not.
      const hasSettings = presetIn(extraArgs) !== undefined || extraArgs.some((arg) => arg.startsWith('-C'));
      const compilers = [`-DCMAKE_C_COMPILER=${cDriver}`, `-DCMAKE_CXX_COMPILER=${cxxDriver}`];
      return {
        command: [
          ...['cmake', '-S', source, '-B', build, '-DCMAKE_EXPORT_COMPILE_COMMANDS=ON'],
          // A project may otherwise enter its build folder, which is soon gone, in the user's registry of packages.
          '-DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON',
          ...(hasSettings ? [] : ['-DCMAKE_BUILD_TYPE=Release']),
          ...(hasSettings && !isChosen ? [] : compilers),
          ...(hasNinja && !extraArgs.some((arg) => arg.startsWith('-G')) ? ['-GNinja'] : []),
          // Scanning would preprocess every C++20 file, and needs a tool that may be missing.
          ...(hasModules ? [] : ['-DCMAKE_CXX_SCAN_FOR_MODULES=OFF']),
          ...extraArgs,
        ],
        env: { ...(hasSettings && { CMAKE_BUILD_TYPE: 'Release', CC: cDriver, CXX: cxxDriver }) },
      };
    },
  },
  meson: {
    name: 'Meson',
    program: 'meson',
    projectFile: 'meson.build',
    configure: (request) => ({
      command: [
        'meson',
        'setup',
        request.build,
        request.source,
        ...mesonRelease(request),
        ...request.extraArgs,
      ],
      env: { CC: request.cDriver, CXX: request.cxxDriver },
    }),
  },
};

/** The build target that an object belongs to, from the folder in which CMake or Meson puts it. */
export function targetOf(output: string): string | null {
  const [, cmake, meson] = /CMakeFiles\/([^/]+)\.dir\/|([^/]+)\.p\//.exec(output) ?? [];
  return cmake ?? meson ?? null;
}

/** CMake names an object after its target and its source: `lib/CMakeFiles/core.dir/src/a.cc.o`. */
export function cmakeSource(name: string): { file: string; target: string } | null {
  const [, folder, target, source] = /^(.*?)CMakeFiles\/([^/]+)\.dir\/(.+?)(?:\.o|\.obj)?$/.exec(name) ?? [];
  return target ? { file: posix.join(folder!, source!.replace(/(?<=^|\/)__(?=\/)/g, '..')), target } : null;
}
