import { existsSync } from 'node:fs';
import { rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { UserError } from '../../../../shared/errors';
import type { Compiler } from '../../../../shared/manifest';
import type { RecordSettings } from '../../../../shared/settings';
import { CompilerChoice, identified } from '../../../compile/compiler-choice';
import { findProgram, inShell } from '../../../platform/programs';
import { suggestBuilds } from '../../../project/build-commands';
import { BUILD_SYSTEMS } from '../../../project/build-systems';
import { presetIn } from '../../../project/cmake-presets';
import { findDatabases } from '../../../project/compile-database';
import { configuredAs } from '../../../project/configured-as';
import { usesModules } from '../../../project/generated-files';
import type { Edit } from '../changes';
import { editedFiles, writeFiles } from '../patch';
import type { Ran, Sandbox } from '../sandbox';
import { artefactsIn } from '../symbols';
import type { Built } from './builder';

const BUILD_FOLDER = 'build';
const TRIAL = 'trial';

/** How a fresh copy of the project is built. Only `command` is measured. */
export interface Recipe {
  description: string;
  command: string[];
  env(copy: string): Record<string, string>;
  setUp(copy: string, sandbox: Sandbox): Promise<Ran | null>;
  /** True if `setUp` can run again on a copy, and then skips its checks of the system. */
  remembersChecks?: boolean;
}

/** The one that CMake and Meson take by themselves, and so the one for which a gain must hold. */
const usualCompiler = (installed: readonly Compiler[]): Promise<Compiler | null> =>
  identified(process.env.CXX || process.env.CC || 'cc', installed).catch(() => null);

const optionName = (arg: string): string => arg.replace(/^(--|-D)|=.*/gs, '').replaceAll('-', '_');

/** Null for a folder that has only sources, or a database of their commands. */
export async function recipeFor(
  root: string,
  settings: RecordSettings,
  installed: readonly Compiler[],
): Promise<Recipe | null> {
  const { buildCommand, prepare, jobs, compiler, configureArgs } = settings;
  const chosen = compiler === null ? null : await identified(compiler, installed);
  const request = await new CompilerChoice(
    chosen ?? (await usualCompiler(installed)),
    installed,
  ).configureRequest(settings);
  const has = (file: string): boolean => existsSync(join(root, file));
  // The user's build folder names their own sources, so a copy needs one of its own.
  const like = prepare ? null : await configuredAs(root, buildCommand);
  // Meson refuses an option that is given twice in different spellings.
  const given = new Set(request.extraArgs.map(optionName));
  if (like) request.extraArgs.unshift(...like.args.filter((arg) => !given.has(optionName(arg))));
  if (like && !chosen) {
    request.cDriver = like.drivers.cDriver ?? request.cDriver;
    request.cxxDriver = like.drivers.cxxDriver ?? request.cxxDriver;
  }
  const system = like
    ? BUILD_SYSTEMS[like.system]
    : buildCommand
      ? undefined
      : Object.values(BUILD_SYSTEMS).find(({ projectFile }) => has(projectFile));
  if (system) {
    if (!(await findProgram(system.program)))
      throw new UserError(`${system.name} is not installed, and the project needs it.`);
    const tools = { hasNinja: (await findProgram('ninja')) !== null, hasModules: await usesModules(root) };
    // One build then names every file that a change breaks.
    const keepsGoing = tools.hasNinja && !configureArgs.includes('-G') ? ['--', '-k', '0'] : [];
    const targets = like?.targets ?? [];
    return {
      description: [
        system.name,
        like ? `configured as ${like.folder} is` : !configureArgs && 'a release build',
        targets.length > 0 && `building ${targets.join(' and ')}`,
        configureArgs && `with ${configureArgs}`,
        (chosen !== null || !presetIn(request.extraArgs)) &&
          [...new Set([request.cDriver, request.cxxDriver])].filter(Boolean).join(' and '),
        `-j${jobs}`,
      ]
        .filter(Boolean)
        .join(', '),
      command:
        system === BUILD_SYSTEMS.cmake
          ? [
              'cmake',
              '--build',
              BUILD_FOLDER,
              `-j${jobs}`,
              ...targets.flatMap((one) => ['--target', one]),
              ...keepsGoing,
            ]
          : ['ninja', '-C', BUILD_FOLDER, `-j${jobs}`, '-k', '0', ...targets],
      env: () => ({}),
      remembersChecks: system === BUILD_SYSTEMS.cmake,
      setUp(source, sandbox) {
        // Given a compiler again, CMake may clear its cache, and with it the other options.
        if (existsSync(join(source, BUILD_FOLDER, 'CMakeCache.txt')))
          return sandbox.run(['cmake', BUILD_FOLDER], source);
        const { command, env } = system.configure({
          ...request,
          ...tools,
          extraArgs: request.extraArgs.map((arg) => arg.replaceAll(`${root}/`, () => `${source}/`)),
          source,
          build: join(source, BUILD_FOLDER),
        });
        return sandbox.run(command, source, env);
      },
    };
  }
  const usual = has('Cargo.toml')
    ? `cargo build -j${jobs}`
    : (await findDatabases(root))[0]
      ? undefined
      : suggestBuilds(root, jobs)[0];
  const command = buildCommand || usual;
  if (!command) return null;
  const env = (copy: string): Record<string, string> => ({
    CARGO_TARGET_DIR: join(copy, 'target'),
    ...(chosen && { CC: request.cDriver, CXX: request.cxxDriver }),
  });
  return {
    description: command,
    command: inShell(command),
    env,
    async setUp(copy, sandbox) {
      if (prepare) return sandbox.run(inShell(prepare), copy, env(copy));
      const objects = await glob(['**/*.{o,lo,obj,gch,pch}', 'target/{debug,release}/**'], {
        cwd: copy,
        absolute: true,
        followSymbolicLinks: false,
      });
      for (const object of objects) await rm(object);
      return null;
    },
  };
}

/** Those checks can take longer than the build, so every trial starts from a copy that has had them. */
export async function checkSystemOnce(
  recipe: Recipe,
  sandbox: Sandbox,
): Promise<(Ran & { root: string }) | null> {
  if (!recipe.remembersChecks) return null;
  const root = await sandbox.freshCopy(TRIAL);
  const ran = await recipe.setUp(root, sandbox);
  await sandbox.keepCopy(TRIAL);
  return ran && { ...ran, root };
}

/** Applies the edits to a fresh copy, and builds that from clean. */
export async function buildCopy(recipe: Recipe, sandbox: Sandbox, edits: readonly Edit[]): Promise<Built> {
  const root = await sandbox.freshCopy(TRIAL);
  await writeFiles(root, editedFiles(sandbox.root, edits), 'after');
  const setUp = await recipe.setUp(root, sandbox);
  const [startMs, build] = [
    Date.now(),
    (): Promise<Ran> => sandbox.run(recipe.command, root, recipe.env(root)),
  ];
  const ran = setUp?.failure ? setUp : await build();
  return {
    ...ran,
    root,
    artefacts: await artefactsIn(root, startMs),
    async rebuild(file) {
      await utimes(join(root, file), new Date(), new Date());
      const { failure, cost } = await build();
      return failure === null ? cost.wallUs : null;
    },
  };
}
