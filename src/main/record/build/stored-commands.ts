import { basename } from 'node:path';
import * as z from 'zod';
import { messageOf, UserError } from '../../../shared/errors';
import type { StoredRow } from '../../session/schema';
import type { SessionReader } from '../../session/session-reader';
import { identifyCompiler, identifyRustc } from '../../toolchains/discovery';
import type { ChosenDriver } from '../compiler-choice';
import type { PlannedUnit } from '../plan';
import type { RunnableUnit } from '../unit-steps';

const storedSchema = z.object({
  generatesCode: z.boolean().optional(),
  command: z.object({
    source: z.string(),
    directory: z.string(),
    driver: z.string(),
    env: z.record(z.string(), z.string()),
    options: z.array(z.array(z.string())),
    output: z.string(),
  }),
});

/** Sessions are shared and an environment holds secrets, so only what compilers are known to read is stored. */
const STORED_VARIABLES =
  /^((C|C_INCLUDE_|CPLUS_INCLUDE_|LIBRARY_|LD_LIBRARY_|COMPILER_)?PATH|GCC_EXEC_PREFIX|SOURCE_DATE_EPOCH|OUT_DIR|RUSTC_BOOTSTRAP|CARGO_(PKG_\w+|CRATE_NAME|BIN_NAME|MANIFEST_(DIR|PATH)))$/;

const storedEnvironment = (env: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(env).filter(([name]) => STORED_VARIABLES.test(name)));

export const commandRow = ({
  unit,
  command,
  driver,
  generatesCode,
}: RunnableUnit): StoredRow<'commands'> => ({
  unit,
  command: JSON.stringify({
    generatesCode,
    command: { ...command, env: storedEnvironment(command.env), driver: driver.program },
  }),
});

export async function storedCommands(
  reader: SessionReader,
): Promise<Map<number, z.infer<typeof storedSchema>>> {
  const rows = await reader.all<{ unit: number; command: string }>('FROM stored.commands ORDER BY unit');
  return new Map(rows.map(({ unit, command }) => [unit, storedSchema.parse(JSON.parse(command))]));
}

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
  const commands = await storedCommands(reader);
  if (!reader.manifest.tables.commands && reader.manifest.state === 'complete')
    throw new UserError("The session has no commands to run again. A bundle leaves a build's commands out.");
  const driverOf = driverFinder();
  const project = reader.manifest.projects[0]!;
  const rows = await reader.all<Pick<PlannedUnit, 'unit' | 'key' | 'kind' | 'file' | 'output' | 'target'>>(
    'SELECT unit, key, kind, file, output, target FROM units SEMI JOIN stored.commands USING (unit) ORDER BY unit',
  );
  return Promise.all(
    rows.map(async (row) => {
      const stored = commands.get(row.unit)!;
      const driver = await driverOf(stored.command.driver);
      return { ...row, ...stored, run: 0, project, sourceRoot: project.root, buildRoot: null, driver };
    }),
  );
}
