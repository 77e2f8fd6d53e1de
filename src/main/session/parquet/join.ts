import { existsSync } from 'node:fs';
import { copyFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Manifest } from '../../../shared/manifest';
import type { Connect } from '../database';
import { writePart } from './part-file';
import { copyToParquet, parquetSource } from './sql';

/** Parts of this size read as fast as one file, and joining them would write everything a second time. */
const LARGE_PART_BYTES = 2 ** 17;

async function areLarge(parts: readonly string[]): Promise<boolean> {
  const sizes = await Promise.all(parts.map(async (part) => (await stat(part)).size));
  return parts.length > 1 && sizes.reduce((a, b) => a + b) / parts.length >= LARGE_PART_BYTES;
}

/** Writes each table's parts as one file, unless they are large, and gives the files that then hold the tables. */
export async function joinParts(
  connect: Connect,
  folder: string,
  tables: Manifest['tables'],
  nextPart: () => number,
): Promise<Manifest['tables']> {
  const joins = Object.entries(tables).map(async ([table, files]): Promise<[string, string[]]> => {
    const plainName = `${table}.parquet`;
    const parts = files.map((file) => join(folder, file));
    if ((files.length === 1 && files[0] === plainName) || (await areLarge(parts))) return [table, files];
    // A file that the manifest on disk lists must stay as it is until the new manifest is there.
    const whole = existsSync(join(folder, plainName)) ? `${table}-${nextPart()}.parquet` : plainName;
    await writePart(join(folder, whole), table, new Uint8Array());
    if (parts.length === 1) await copyFile(parts[0]!, join(folder, whole));
    else await copyToParquet(await connect(), `FROM ${parquetSource(parts)}`, join(folder, whole));
    return [table, [whole]];
  });
  // No connection may be closed while it works.
  await Promise.allSettled(joins);
  return Object.fromEntries(await Promise.all(joins));
}
