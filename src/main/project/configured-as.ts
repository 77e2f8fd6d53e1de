import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import * as z from 'zod';
import { displayPath } from '../platform/files';
import type { ConfigureRequest } from './build-systems';
import { presetIn, wordsOfBuildPreset } from './cmake-presets';
import { findDatabases } from './compile-database';
import { buildTypeIn, defaultBuildType } from './multi-config';
import { ninjaArguments } from './ninja-folder';
import { configuredFrom } from './source-folder';
import { splitWords } from './words';

const BUILDS_FOLDER = /^(cmake --build|ninja|meson compile|g?make)\b[^&|;]*$/;
const NOT_CARRIED =
  /_LAUNCHER$|^CMAKE_(MAKE_PROGRAM|EXPORT_COMPILE_COMMANDS|DEFAULT_BUILD_TYPE|(DEFAULT|CROSS)_CONFIGS)$/;
/** Meson takes these from the environment or its defaults, and so they may be missing from its command line. */
const IMPLICIT = /^(buildtype|(c|cpp)(_link)?_args)$/;

const mesonOptions = z.array(z.object({ name: z.string(), value: z.unknown() }));
const mesonTargets = z.array(
  z.object({
    target_sources: z.array(
      z.object({ language: z.string().optional(), compiler: z.array(z.string()).optional() }),
    ),
  }),
);

type Setting = [name: string, value: string];
type Drivers = Partial<Pick<ConfigureRequest, 'cDriver' | 'cxxDriver'>>;

/** What configures a copy of a project as one of its build folders is. */
export interface Configuration {
  folder: string;
  system: 'cmake' | 'meson';
  /** These may name the project's own files, such as a toolchain file. */
  args: string[];
  drivers: Drivers;
  /** Those that the command builds. With none, it builds the default ones. */
  targets: string[];
  /** The one that it builds, where the folder has several. */
  buildType?: string;
}

const settingsIn = (text: string, entry: RegExp): Setting[] =>
  [...text.matchAll(entry)].map(([, name = '', value = '']) => [name, value]);

function readCmake(cache: string): [Setting[], Drivers] {
  const settings = new Map(
    settingsIn(cache, /^([\w.+-]+):(?:BOOL|STRING|FILEPATH|PATH|UNINITIALIZED)=(.*)/gm),
  );
  const drivers = {
    cDriver: settings.get('CMAKE_C_COMPILER'),
    cxxDriver: settings.get('CMAKE_CXX_COMPILER'),
  };
  return [[...settings].filter(([name]) => !/^CMAKE_(C|CXX)_COMPILER$/.test(name)), drivers];
}

function readMeson(commandLine: string, folder: string): [Setting[], Drivers] {
  const info = (name: string): unknown =>
    JSON.parse(readFileSync(join(folder, `meson-info/intro-${name}.json`), 'utf8'));
  const implicit = mesonOptions
    .parse(info('buildoptions'))
    .filter(({ name }) => IMPLICIT.test(name))
    .map(({ name, value }): Setting => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
  const given = settingsIn(commandLine.split('[properties]')[0]!, /^([\w.:-]+) = (.*)/gm);
  const sources = mesonTargets.parse(info('targets')).flatMap(({ target_sources }) => target_sources);
  const driverOf = (wanted: string): string | undefined =>
    sources.find(({ language }) => language === wanted)?.compiler?.findLast((word) => !word.startsWith('-'));
  return [[...new Map([...implicit, ...given])], { cDriver: driverOf('c'), cxxDriver: driverOf('cpp') }];
}

/** A trial must not install, and its tests are for `--check`. */
const NO_BUILD = /^(all|clean|test|(meson-)?install.*|package.*|dist)$/;

function targetsIn([program = '', ...args]: readonly string[]): string[] {
  const named =
    program === 'cmake'
      ? listedAfterTarget(args)
      : program === 'meson'
        ? []
        : ninjaArguments(args).positionals;
  // make also takes variables, and `.` stands for the folder.
  return named.some((name) => NO_BUILD.test(name)) ? [] : named.filter((name) => !/=|^\.$/.test(name));
}

const listedAfterTarget = (args: readonly string[]): string[] =>
  args.filter(
    (arg, at) =>
      !arg.startsWith('-') &&
      /^(--target|-t)$/.test(args.slice(0, at).findLast((one) => one.startsWith('-')) ?? ''),
  );

function configurationIn(root: string, folder: string, words: readonly string[]): Configuration | null {
  const [cache, commandLine] = [join(folder, 'CMakeCache.txt'), join(folder, 'meson-private/cmd_line.txt')];
  const file = [cache, commandLine].find((one) => existsSync(one));
  if (!file) return null;
  const [settings, drivers] = (file === cache ? readCmake : readMeson)(readFileSync(file, 'utf8'), folder);
  const usual = defaultBuildType(folder);
  const buildType = usual && (buildTypeIn(words) ?? usual);
  // A copy is configured for one build type.
  if (buildType) settings.push(['CMAKE_BUILD_TYPE', buildType]);
  const args = settings
    .filter(([name, value]) => !NOT_CARRIED.test(name) && !`${value}/`.includes(`${folder}/`))
    .map(([name, value]) => `-D${name}=${value}`);
  return {
    folder: displayPath(root, folder) || '.',
    system: file === cache ? 'cmake' : 'meson',
    args,
    drivers,
    targets: targetsIn(words),
    buildType,
  };
}

/** The folders that were configured from this project and not from one inside it, the newest first. */
async function buildFoldersOf(root: string): Promise<string[]> {
  const files = await glob('{*,*/*,out/build/*}/{CMakeCache.txt,meson-info/meson-info.json}', {
    cwd: root,
    absolute: true,
    dot: true,
    ignore: ['.git', 'node_modules'],
  });
  return files
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)
    .map((file) => dirname(file).replace(/\/meson-info$/, ''))
    .filter((folder) => configuredFrom(folder) === root);
}

/**
 * That of the folder which the command builds, if it does nothing else. With no command, that of the project's database,
 * or else of its newest build folder.
 */
export async function configuredAs(root: string, command: string): Promise<Configuration | null> {
  const typed = BUILDS_FOLDER.test(command.trim()) ? splitWords(command, 'the build command') : [];
  const preset = presetIn(typed);
  const words = preset
    ? [...typed.slice(0, 2), ...wordsOfBuildPreset(root, preset), ...typed.slice(2)]
    : typed;
  const folders = command
    ? words.map((word) => resolve(root, word.replace(/^-C/, '')))
    : [
        ...(await findDatabases(root)).slice(0, 1).map((file) => dirname(realpathSync(join(root, file)))),
        ...(await buildFoldersOf(root)),
      ];
  return folders.map((folder) => configurationIn(root, folder, words)).find(Boolean) ?? null;
}
