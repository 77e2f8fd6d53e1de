import { writeFile } from 'node:fs/promises';
import { OWNER_ONLY } from '../../platform/files';
import { PRIVATE_TABLES } from '../schema';

/** The file must be new, so that a private table is its owner's alone from the start. */
export const writePart = (file: string, table: string, bytes: Uint8Array): Promise<void> =>
  writeFile(file, bytes, { flag: 'wx', mode: PRIVATE_TABLES.includes(table) ? OWNER_ONLY : undefined });
