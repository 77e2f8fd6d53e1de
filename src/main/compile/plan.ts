import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { nameSome } from '../../shared/comparison';
import { UserError } from '../../shared/errors';
import { hasFilter, type Compiler } from '../../shared/manifest';
import { plural } from '../../shared/quantities';
import type { RecordSettings } from '../../shared/settings';
import type { UnitKind } from '../../shared/vocabulary';
import { suggestBuilds } from '../project/build-commands';
import { targetOf } from '../project/build-systems';
import type { UnitNaming } from '../project/cargo-package';
import type { CompileCommand } from '../project/compile-command';
import { configureProject, type ProjectCommands } from '../project/configure';
import type { Project, ProjectIdentity } from '../project/project';
import { isSelected } from '../project/source-files';
import { sessionPath, type SourceTree } from '../toolchains/compiler-files';
import { type ChosenDriver, CompilerChoice } from './compiler-choice';
import { CompileGraph } from './products';
import { shardOf } from './shards';
import { underVariant, type Variant } from './variant';
import type { Workspace } from './workspace';

export interface PlannedUnit extends SourceTree {
  unit: number;
  /** From 0. */
  run: number;
  key: string;
  project: ProjectIdentity;
  kind: UnitKind;
  /** True for a link that generates code, as with LTO. */
  generatesCode?: boolean;
  /** As the session shows them: relative to the project where they lie inside it. */
  file: string;
  output: string;
  target: string | null;
  naming?: UnitNaming;
  /** The units of its folder that make what it reads. */
  needs?: { unit: number; file: string }[];
  /** With the user's flags appended. */
  command: CompileCommand;
  driver: ChosenDriver;
}

export interface Plan {
  projects: readonly ProjectIdentity[];
  units: PlannedUnit[];
  notes: string[];
  /** The compilers that are known to be on this machine. */
  installed: readonly Compiler[];
  wholeDigest?: string;
}

export const compilersIn = (units: readonly PlannedUnit[]): Compiler[] => [
  ...new Set(units.flatMap(({ driver }) => ('compiler' in driver ? driver.compiler : []))),
];

/** Gives each unit's key, numbering those that repeat. */
export function unitKeys(): (file: string, output: string) => string {
  const timesSeen = new Map<string, number>();
  return (file, output) => {
    const key = `${file} -> ${output}`;
    const seen = timesSeen.get(key) ?? 0;
    timesSeen.set(key, seen + 1);
    return seen === 0 ? key : `${key} #${seen + 1}`;
  };
}

/** Turns a variant into the compiles to run, configuring the projects that need it into `scratch`. */
export async function planRecording(
  variant: Variant<Project>,
  settings: RecordSettings,
  installed: readonly Compiler[],
  { scratch, signal }: Workspace,
): Promise<Plan> {
  const choice = new CompilerChoice(variant.replacement, installed);
  const plan: Plan = { projects: variant.projects, units: [], notes: [], installed };
  let commandCount = 0;

  for (const [index, project] of variant.projects.entries()) {
    if (project.kind === 'build') {
      const [command = ''] = suggestBuilds(project.root, settings.jobs);
      throw new UserError(
        `Only its own build can compile ${project.root}. In that folder, run: passlight record -- ${command}`,
      );
    }
    let found: ProjectCommands;
    if ('commands' in project)
      found = { commands: project.commands, notes: [], sourceRoot: project.root, buildRoot: null };
    else {
      const folder = join(scratch, `project-${index}`);
      await mkdir(folder);
      found = await configureProject(project, await choice.configureRequest(settings), folder, signal);
    }
    plan.notes.push(...project.notes, ...found.notes);
    commandCount += found.commands.length;

    const show = (path: string): string => sessionPath(found, path);
    const compiled = new Set(found.commands.map(({ source }) => show(source)));
    const isChoice = hasFilter(settings);
    const unbuilt = project.files
      .filter(isSelected(settings, project))
      .filter((file) => isChoice && !compiled.has(file));
    if (unbuilt.length > 0)
      plan.notes.push(`No target builds these chosen files, so they are left out: ${nameSome(unbuilt)}.`);
    const keyOf = unitKeys();
    const keys = new Map(
      found.commands.map((command) => [command, keyOf(show(command.source), show(command.output))]),
    );
    for (const command of selectCommands(found.commands, show, isSelected(settings, project))) {
      plan.units.push({
        unit: plan.units.length,
        run: 0,
        key: keys.get(command) ?? '',
        project,
        kind: 'compile',
        file: show(command.source),
        output: show(command.output),
        target: targetOf(command.output),
        sourceRoot: found.sourceRoot,
        buildRoot: found.buildRoot,
        command: underVariant(variant, command),
        driver: await choice.driverOf(command),
      });
    }
  }

  const graph = new CompileGraph(plan.units);
  for (const unit of plan.units)
    unit.needs = graph
      .needsOf(unit)
      .map(({ maker, file }) => ({ unit: maker.unit, file: sessionPath(unit, file) }));

  const [first] = plan.units;
  if (!first)
    throw new UserError(
      `The choice of files leaves out all of the ${plural(commandCount, 'compile')} found.`,
    );
  if ('problem' in first.driver && plan.units.every(({ driver }) => 'problem' in driver)) {
    throw new UserError(first.driver.problem);
  }
  return settings.shard ? { ...plan, ...shardOf(plan.units, settings.shard) } : plan;
}

/** A chosen file needs its precompiled header and its modules, whether or not those were chosen. */
function selectCommands(
  commands: readonly CompileCommand[],
  show: (path: string) => string,
  selected: (file: string) => boolean,
): CompileCommand[] {
  const all = commands.map((command) => ({ command }));
  const needed = new Set(
    new CompileGraph(all).withNeeds(all.filter(({ command }) => selected(show(command.source)))),
  );
  return all.filter((one) => needed.has(one)).map(({ command }) => command);
}
