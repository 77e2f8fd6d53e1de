import { posix } from 'node:path';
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

export const BUILD_SYSTEMS: Record<'cmake' | 'meson', BuildSystem> = {
  cmake: {
    name: 'CMake',
    program: 'cmake',
    projectFile: 'CMakeLists.txt',
    configure({ source, build, cDriver, cxxDriver, isChosen, extraArgs, hasNinja, hasModules }) {
      // An option would override a preset's own value, which a variable does not.
      const hasPreset = presetIn(extraArgs) !== undefined;
      const compilers = [`-DCMAKE_C_COMPILER=${cDriver}`, `-DCMAKE_CXX_COMPILER=${cxxDriver}`];
      return {
        command: [
          ...['cmake', '-S', source, '-B', build, '-DCMAKE_EXPORT_COMPILE_COMMANDS=ON'],
          // A project may otherwise enter its build folder, which is soon gone, in the user's registry of packages.
          '-DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON',
          ...(hasPreset ? [] : ['-DCMAKE_BUILD_TYPE=Release']),
          ...(hasPreset && !isChosen ? [] : compilers),
          ...(hasNinja && !extraArgs.some((arg) => arg.startsWith('-G')) ? ['-GNinja'] : []),
          // Scanning would preprocess every C++20 file, and needs a tool that may be missing.
          ...(hasModules ? [] : ['-DCMAKE_CXX_SCAN_FOR_MODULES=OFF']),
          ...extraArgs,
        ],
        env: { ...(hasPreset && { CMAKE_BUILD_TYPE: 'Release', CC: cDriver, CXX: cxxDriver }) },
      };
    },
  },
  meson: {
    name: 'Meson',
    program: 'meson',
    projectFile: 'meson.build',
    configure: ({ source, build, cDriver, cxxDriver, extraArgs }) => {
      // Meson refuses a build type that is given twice in different spellings.
      const release = extraArgs.some((arg) => /^(--|-D)buildtype\b/.test(arg)) ? [] : ['--buildtype=release'];
      return {
        command: ['meson', 'setup', build, source, ...release, ...extraArgs],
        env: { CC: cDriver, CXX: cxxDriver },
      };
    },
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
