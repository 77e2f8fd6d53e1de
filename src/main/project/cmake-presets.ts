import { existsSync, readFileSync } from 'node:fs';
import { type } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { textOf } from '../platform/files';

const names = z.union([z.string().transform((one) => [one]), z.array(z.string())]);
const preset = z.object({
  name: z.string(),
  inherits: names.optional(),
  binaryDir: z.string().optional(),
  configurePreset: z.string().optional(),
  configuration: z.string().optional(),
  targets: names.optional(),
});
const presets = z.array(preset).default([]);
const presetFile = z.object({
  include: z.array(z.string()).default([]),
  configurePresets: presets,
  buildPresets: presets,
});

type Preset = z.infer<typeof preset>;

export const presetIn = (words: readonly string[]): string | undefined =>
  /(?:^| )--preset[ =](\S+)/.exec(words.join(' '))?.[1];

/** A file that cannot be read is left for CMake to report. */
function presetFilesOf(root: string): z.infer<typeof presetFile>[] {
  const paths = new Set(['CMakeUserPresets.json', 'CMakePresets.json'].map((name) => join(root, name)));
  const files = [];
  for (const path of paths) {
    try {
      const file = presetFile.parse(JSON.parse(textOf(readFileSync(path))));
      for (const included of file.include) paths.add(resolve(dirname(path), included));
      files.push(file);
    } catch {
      continue;
    }
  }
  return files;
}

/** A preset's own fields win, and then those of its first parent. */
function withInherited(all: readonly Preset[], name: string | undefined): Partial<Preset> {
  const own = all.find((one) => one.name === name);
  const others = all.filter((one) => one !== own);
  const parents = (own?.inherits ?? []).toReversed().map((parent) => withInherited(others, parent));
  return Object.assign({}, ...parents, own) as Partial<Preset>;
}

/** The words of `cmake --build` that mean the same as a build preset, if its folder is there. */
export function wordsOfBuildPreset(root: string, name: string): string[] {
  const files = presetFilesOf(root);
  const {
    configurePreset = '',
    configuration,
    targets,
  } = withInherited(
    files.flatMap(({ buildPresets }) => buildPresets),
    name,
  );
  const { binaryDir } = withInherited(
    files.flatMap(({ configurePresets }) => configurePresets),
    configurePreset,
  );
  const macros: Record<string, string> = {
    sourceDir: root,
    sourceParentDir: dirname(root),
    sourceDirName: basename(root),
    presetName: configurePreset,
    hostSystemName: type(),
  };
  const folder = binaryDir?.replace(
    /\$(p?env)?\{(\w+)\}/g,
    (_, ofEnv, macro: string) => (ofEnv ? process.env : macros)[macro] ?? '',
  );
  if (folder === undefined || !existsSync(resolve(root, folder))) return [];
  return [
    folder,
    ...(configuration ? ['--config', configuration] : []),
    ...(targets ? ['--target', ...targets] : []),
  ];
}
