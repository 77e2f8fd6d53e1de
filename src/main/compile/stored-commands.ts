import { basename } from 'node:path';
import { messageOf, UserError } from '../../shared/errors';
import type { StoredRow } from '../session/schema';
import type { SessionReader } from '../session/session-reader';
import { identifyCompiler, identifyRustc } from '../toolchains/discovery';
import type { ChosenDriver } from './compiler-choice';
import type { PlannedUnit } from './plan';
import type { RunnableUnit } from './unit-job';

export const commandRow = ({
  unit,
  command,
  driver,
  generatesCode,
}: RunnableUnit): StoredRow<'commands'> => ({
  unit,
  command: JSON.stringify({
    generatesCode,
    command: { ...command, driver: driver.program },
  }),
});

/** Asks each program once what it is. */
export function driverFinder(): (program: string) => Promise<ChosenDriver> {
  const drivers = new Map<string, Promise<ChosenDriver>>();
  return (program) => {
    const identify = /^rustc\b/.test(basename(program)) ? identifyRustc : identifyCompiler;
    const driver =
      drivers.get(program) ??
      identify(program).then(
        (compiler) => ({ compiler, program }),
        (error: unknown) => ({ problem: messageOf(error) }),
      );
    drivers.set(program, driver);
    return driver;
  };
}

/** The units of a recorded build, ready to run again without it. */
export async function planFromSession(reader: SessionReader): Promise<PlannedUnit[]> {
  const { calls } = await reader.originals();
  if (!reader.manifest.tables.commands && reader.manifest.state === 'complete')
    throw new UserError("The session has no commands to run again. A bundle leaves a build's commands out.");
  const driverOf = driverFinder();
  const project = reader.manifest.projects[0]!;
  const rows = await reader.all<Pick<PlannedUnit, 'unit' | 'key' | 'kind' | 'file' | 'output' | 'target'>>(
    'SELECT unit, key, kind, file, output, target FROM units ORDER BY unit',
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
