import { NUM, STR, STR_NULL, UNIT_KIND } from '../../shared/columns';
import { UserError } from '../../shared/errors';
import { type Compiler, isWrappedBuild, type Manifest } from '../../shared/manifest';
import { inspectProject } from '../project/project';
import type { Originals } from '../session/originals';
import type { SessionReader } from '../session/session-reader';
import { discoverCompilers, identifyCompiler } from '../toolchains/discovery';
import { isNative } from './compiler-choice';
import { type Plan, type PlannedUnit, planRecording } from './plan';
import { commandsToRun, driverFinder } from './stored-commands';
import { variantOf } from './variant';
import type { Workspace } from './workspace';

/** The units that a session's projects have now or, for a wrapped build, those that it had. */
export async function planAgain(
  reader: SessionReader,
  isTrusted: boolean,
  workspace: Workspace,
): Promise<Plan> {
  const { manifest } = reader;
  const { options, calls } = await commandsToRun(reader, isTrusted);
  if (isWrappedBuild(manifest))
    return {
      projects: manifest.projects,
      units: await unitsOfBuild(reader, calls),
      notes: [],
      installed: [],
    };
  // A compiler may have been named relative to the folder in which the recording ran.
  const settings = { ...options, compiler: options.compiler && (manifest.compilers[0]?.path ?? null) };
  const installed = await compilersOf(manifest);
  const projects = await Promise.all(
    manifest.projects.map(({ root }) => inspectProject(root, installed.some(isNative))),
  );
  return planRecording(await variantOf(projects, settings, installed), settings, installed, workspace);
}

/** Asking every installed compiler what it is takes most of a second, which a session with one makes needless. */
async function compilersOf({ compilers: [only, other] }: Manifest): Promise<Compiler[]> {
  const compiler = only && !other ? await identifyCompiler(only.path).catch(() => null) : null;
  return compiler && isNative(compiler) ? [compiler] : discoverCompilers();
}

async function unitsOfBuild(reader: SessionReader, calls: Originals['calls']): Promise<PlannedUnit[]> {
  const { tables, state, projects } = reader.manifest;
  if (!tables.commands && state === 'complete')
    throw new UserError("The session has no commands to run again. A bundle leaves a build's commands out.");
  const [driverOf, project] = [driverFinder(), projects[0]!];
  const rows = await reader.select(
    { unit: NUM, key: STR, kind: UNIT_KIND, file: STR, output: STR, target: STR_NULL },
    'FROM units ORDER BY unit',
  );
  return Promise.all(
    rows
      .filter(({ unit }) => calls.has(unit))
      .map(async (row) => {
        const stored = calls.get(row.unit)!;
        const driver = await driverOf(stored.command.driver);
        return { ...row, ...stored, run: 0, project, sourceRoot: project.root, buildRoot: null, driver };
      }),
  );
}
