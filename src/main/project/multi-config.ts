import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../shared/grouping';
import type { CompileCommand } from './compile-command';

/** CMake's generator Ninja Multi-Config writes such a manifest for each build type. */
export const buildTypeOfManifest = (name: string): string | undefined =>
  /^build-(.+)\.ninja$/.exec(name)?.[1];

/** What `cmake --build` builds without `--config`, if the folder has several build types. */
export function defaultBuildType(folder: string): string | undefined {
  const file = join(folder, 'CMakeCache.txt');
  const cache = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const first = (name: string): string | undefined =>
    new RegExp(`^CMAKE_${name}:\\w+=([^;\r\n]+)`, 'm').exec(cache)?.[1];
  return first('GENERATOR') === 'Ninja Multi-Config'
    ? (first('DEFAULT_BUILD_TYPE') ?? first('CONFIGURATION_TYPES'))
    : undefined;
}

/** The build type that a command of `cmake --build` or Ninja asks for. */
export const buildTypeIn = (words: readonly string[]): string | undefined =>
  /(?:^| )(?:--config[ =](\S+)|-f ?build-(\S+)\.ninja)/.exec(words.join(' '))?.slice(1).find(Boolean);

const buildTypeOf = ({ options }: CompileCommand): string | undefined =>
  options.map((option) => /^-DCMAKE_INTDIR="(.+)"$/.exec(option.join(''))?.[1]).find(Boolean);

/** Such a folder's database lists every file once for each build type, and a build makes only one. */
export function ofOneBuildType(
  commands: CompileCommand[],
  folder: string,
): { commands: CompileCommand[]; notes: string[] } {
  const types = [...groupBy(commands, buildTypeOf).keys()].filter((type) => type !== undefined);
  if (types.length < 2) return { commands, notes: [] };
  const chosen = types.find((type) => type === defaultBuildType(folder)) ?? types[0]!;
  const others = types.filter((type) => type !== chosen);
  return {
    commands: commands.filter((command) => (buildTypeOf(command) ?? chosen) === chosen),
    notes: [
      `This is the build type ${chosen}. For ${others.join(' or ')}, record the command cmake --build with --config.`,
    ],
  };
}
