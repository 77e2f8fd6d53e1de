import { join } from 'node:path';
import type { Manifest } from '../../shared/manifest';
import type { Secrets } from '../../shared/redaction/secrets';
import type { Originals } from './originals';
import { retraced } from './schema';

/** One state of a session's folder. */
export interface StoredSession {
  folder: string;
  /** Redacted, in any format. */
  manifest: Manifest;
  /** Present where the tables are of a format that was stored unredacted. */
  openSecrets?: Secrets;
  /** For an older format, the SQL that gives the columns that the files of `units` lack. */
  addedColumns?: Record<string, string>;
  originals: () => Promise<Originals>;
}

export const filesOf = (
  { folder, manifest }: Pick<StoredSession, 'folder' | 'manifest'>,
  tables: readonly string[] = Object.keys(manifest.tables),
): string[] => tables.flatMap((table) => (manifest.tables[table] ?? []).map((file) => join(folder, file)));

export const hasRows = ({ tables }: Manifest, table: string): boolean =>
  table in tables || retraced(table) in tables;
