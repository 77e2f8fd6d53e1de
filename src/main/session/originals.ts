import { access, constants } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf, UserError } from '../../shared/errors';
import { isWrappedBuild, type Manifest } from '../../shared/manifest';
import { holdsRedacted, mapArguments, Secrets } from '../../shared/redaction/secrets';
import { type RecordSettings, recordSettingsSchema } from '../../shared/settings';
import { withDatabase } from './database';
import { parquetSource } from './parquet/sql';
import type { StoredTable } from './schema';

export const callSchema = z.object({
  generatesCode: z.boolean().optional(),
  command: z.object({
    source: z.string(),
    directory: z.string(),
    driver: z.string(),
    env: z.record(z.string(), z.string()),
    unset: z.array(z.string()).optional(),
    options: z.array(z.array(z.string())),
    output: z.string(),
    sourceAsTyped: z.string().optional(),
    auxiliaryName: z.string().optional(),
    moduleOutput: z.string().optional(),
    reusedCache: z.boolean().optional(),
  }),
});
type StoredCall = z.infer<typeof callSchema>;

/** What later compiles need, with its secrets. None of it may be shown unless it has passed through `secrets`. */
export interface Originals {
  options: RecordSettings;
  /** By unit, at least where `units.command` is redacted. */
  commands: Map<number, string>;
  /** By unit, what it takes to run it again. A bundle has none, and format 3 only a wrapped build's. */
  calls: Map<number, StoredCall>;
  /** Secrets that the above hold under ordinary names. */
  values: string[];
  secrets: Secrets;
}

export const LEFT_OUT =
  'held a secret, which this copy of the session lacks, since a bundle leaves secrets out. Use the session that was recorded, or record again.';

/**
 * Reads in a database of its own, which no user's query can reach. `manifest` is the stored one.
 * `fromUnits` is for a session whose `units.command` was stored unredacted.
 */
export async function readOriginals(
  folder: string,
  manifest: Manifest,
  { fromUnits = false } = {},
): Promise<Originals> {
  const { commands, calls, texts, values } = await withDatabase(async (connect) => {
    async function read(table: StoredTable, column: string): Promise<[number | null, string][]> {
      const files = (manifest.tables[table] ?? []).map((file) => join(folder, file));
      if (files.length === 0) return [];
      await access(files[0]!, constants.R_OK).catch(({ code }: NodeJS.ErrnoException) => {
        if (code === 'EACCES')
          throw new UserError(`Only the user who recorded ${folder} can read the commands that it stores.`);
      });
      try {
        const sql = `SELECT unit, ${column} FROM ${parquetSource(files)} WHERE ${column} IS NOT NULL`;
        return (await (await connect()).runAndReadAll(sql)).getRowsJS() as [number | null, string][];
      } catch (error) {
        throw new UserError(`The table ${table} of ${folder} is damaged: ${messageOf(error).split('\n')[0]}`);
      }
    }
    return {
      commands: fromUnits ? await read('units', 'command') : [],
      // A folder can be planned again without them, also by a user who may not read them.
      calls: await read('commands', 'command').catch((error: Error) =>
        isWrappedBuild(manifest) ? Promise.reject(error) : [],
      ),
      texts: await read('originals', 'text'),
      values: await read('originals', 'secret'),
    };
  });

  const byUnit = (rows: [number | null, string][]): [number, string][] =>
    rows.filter((row): row is [number, string] => row[0] !== null);
  const [, settings] = texts.findLast(([unit]) => unit === null) ?? [];
  const real = settings ? recordSettingsSchema.parse(JSON.parse(settings)) : manifest.options;
  const originals: Originals = {
    options: mapArguments(manifest.options, (_, read) => read(real)),
    commands: new Map(byUnit([...commands, ...texts])),
    calls: new Map(byUnit(calls).map(([unit, json]) => [unit, callSchema.parse(JSON.parse(json))])),
    values: values.map(([, value]) => value),
    secrets: new Secrets(),
  };
  learnOriginals(originals.secrets, originals);
  return originals;
}

export function learnOriginals(secrets: Secrets, { options, commands, calls, values }: Originals): void {
  secrets.learnSettings(options).learnValues(values);
  for (const command of commands.values()) secrets.learn(command);
  for (const { command } of calls.values()) secrets.learnCall(command);
}

/** The settings to compile with. A redacted value would give other code, so it is refused. */
export function realOptions({ options }: Originals): RecordSettings {
  if (holdsRedacted(options)) throw new UserError(`The session's options ${LEFT_OUT}`);
  return options;
}
