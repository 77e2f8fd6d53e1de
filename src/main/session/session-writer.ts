import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { DuckDBConnection } from '@duckdb/node-api';
import { messageOf, UserError } from '../../shared/errors';
import {
  type Compiler,
  EXAMPLE_FILES_PER_NOTE,
  type Manifest,
  type Note,
  SESSION_FORMAT_VERSION,
  type SessionState,
} from '../../shared/manifest';
import type { RecordSettings } from '../../shared/settings';
import { SerialQueue } from '../platform/serial-queue';
import { withDatabase } from './database';
import { isSession, readSettledManifest, writeManifest } from './manifest-file';
import { DERIVED_TABLES, isFormat1StepNote } from './migrations';
import { type EncodedPart, encodeParts } from './parquet/encode';
import { joinParts } from './parquet/join';
import { copyToParquet, parquetSource } from './parquet/sql';
import { type PackedTable, RowBatch } from './row-batch';
import { type StoredTable, TABLE_NAMES } from './schema';
import { isOwnSession, sealOf } from './seal';
import { defineStored, type StoredSession } from './stored-views';

/** Every part costs a little to write and to read, however small it is. */
const WRITE_INTERVAL_MS = 4000;
const MAX_WAITING_ROWS = 250_000;

const TABLE_FILE = new RegExp(`^(${TABLE_NAMES.join('|')})(-\\d+)?\\.parquet$`);

/** A kill can leave one, even before there is a manifest. */
const isDraft = (file: string): boolean => /^session\.json\.\w+\.draft$/.test(file);

async function removeFiles(folder: string, isUnwanted: (file: string) => boolean): Promise<void> {
  const files = (await readdir(folder)).filter(isUnwanted);
  await Promise.all(files.map((file) => rm(join(folder, file), { force: true })));
}

type Tally = (units: Manifest['units']) => void;

interface Waiting {
  rows: RowBatch;
  parts: EncodedPart[];
  tallies: Tally[];
  callbacks: (() => void)[];
}

const noneWaiting = (rows = new RowBatch()): Waiting => ({ rows, parts: [], tallies: [], callbacks: [] });

/** Refuses a destination that holds anything, unless that is a session and `replace` is set. */
export async function checkDestination(folder: string, replace: boolean): Promise<void> {
  if (!existsSync(folder) || (await readdir(folder).catch(() => null))?.every(isDraft)) return;
  if (!(await isSession(folder))) {
    throw new UserError(
      `${folder} already exists and is not a session, so it is left alone. Choose another name.`,
    );
  }
  if (!replace) throw new UserError(`${folder} already holds a session. Pass --force to replace it.`);
  await readSettledManifest(folder);
}

/**
 * Each write adds new Parquet parts and then swaps in a manifest that lists them,
 * so the session on disk is whole and readable at every moment.
 */
export class SessionWriter {
  private partCount: number;
  private readonly queue = new SerialQueue();
  private waiting = noneWaiting();
  /** Their memory serves again. */
  private readonly emptiedBatches: RowBatch[] = [];
  private timer: NodeJS.Timeout | undefined;
  private writtenAtMs = -Infinity;
  private lastWrite = Promise.resolve();
  private failure: Error | null = null;

  private constructor(
    readonly folder: string,
    private readonly manifest: Manifest,
    private readonly isOwn: boolean,
  ) {
    const files = Object.values(manifest.tables).flat();
    this.partCount = files.reduce((next, file) => Math.max(next, Number(/\d+/.exec(file)?.[0] ?? -1) + 1), 0);
  }

  static async create(folder: string, manifest: Manifest, replace: boolean): Promise<SessionWriter> {
    await checkDestination(folder, replace);
    // Only the old session's own files go; a report that the user keeps beside them stays.
    const old = replace && (await isSession(folder)) ? await readSettledManifest(folder) : null;
    try {
      await mkdir(folder, { recursive: true });
    } catch (error) {
      throw new UserError(`Cannot create the session: ${messageOf(error)}`);
    }
    // Of two that start together, the second finds the first's manifest.
    await writeManifest(
      folder,
      { ...manifest, seal: await sealOf(folder, manifest) },
      { replace: old !== null },
    );
    const replaced = new Set(Object.values(old?.tables ?? {}).flat());
    await removeFiles(folder, (file) => replaced.has(file) || isDraft(file));
    return new SessionWriter(folder, manifest, true);
  }

  /** Opens a settled session to add to it. `expected` is the state of it on which the additions were planned. */
  static async reopen(folder: string, expected: Manifest): Promise<SessionWriter> {
    const settled = await readSettledManifest(folder);
    if (!isDeepStrictEqual(settled.tables, expected.tables))
      throw new UserError(`${folder} was changed by another Passlight meanwhile. Try again.`);
    // A kill can leave a part that no manifest came to list.
    const listed = new Set(Object.values(settled.tables).flat());
    await removeFiles(folder, (file) => (TABLE_FILE.test(file) && !listed.has(file)) || isDraft(file));
    // Format 1 is left to `upgrade`. Later formats only added tables.
    const formatVersion = settled.formatVersion === 1 ? 1 : SESSION_FORMAT_VERSION;
    const manifest: Manifest = { ...settled, formatVersion, state: 'recording', recorderPid: process.pid };
    await writeManifest(folder, manifest);
    return new SessionWriter(folder, manifest, await isOwnSession({ folder, manifest }));
  }

  /** Notes with the same text become one, which counts the files that it holds for. */
  note(note: Note, file?: string): void {
    let known = this.manifest.notes.find(({ text }) => text === note.text);
    if (!known) this.manifest.notes.push((known = { ...note }));
    if (file === undefined) return;
    known.files ??= { count: 0, examples: [] };
    known.files.count++;
    if (known.files.examples.length < EXAMPLE_FILES_PER_NOTE) known.files.examples.push(file);
  }

  /** A wrapped build's compilers are known only as they run. */
  addCompiler(compiler: Compiler): void {
    if (!this.manifest.compilers.some(({ label }) => label === compiler.label))
      this.manifest.compilers.push(compiler);
  }

  dropNote({ text }: Note): void {
    this.manifest.notes = this.manifest.notes.filter((note) => note.text !== text);
  }

  /** Takes out the units that an interrupt cut short, so that they can run again under their own numbers. */
  dropCancelledUnits(): Promise<void> {
    return this.withSql(async (connection) => {
      const { tables } = this.manifest;
      const paths = (table: string): string[] => (tables[table] ?? []).map((file) => join(this.folder, file));
      if (!tables.units) return;
      const cancelled = `(SELECT unit FROM ${parquetSource(paths('units'))} WHERE status = 'cancelled')`;
      const rewritten = ['memory', 'units'].filter((table) => tables[table]);
      const [old, kept] = [rewritten.flatMap(paths), { ...tables }];
      for (const table of rewritten) {
        const file = `${table}-${this.partCount++}.parquet`;
        await copyToParquet(
          connection,
          `FROM ${parquetSource(paths(table))} WHERE unit NOT IN ${cancelled}`,
          join(this.folder, file),
        );
        kept[table] = [file];
      }
      this.manifest.tables = kept;
      await this.save(this.manifest);
      await Promise.all(old.map((file) => rm(file)));
    });
  }

  replaceStepNotes(notes: readonly Note[]): void {
    this.manifest.notes = [...this.manifest.notes.filter(({ step }) => !step), ...notes];
  }

  /** Brings a session of format 1 up to date, given the steps that a reader infers for it. */
  upgrade(steps: readonly PackedTable[]): Promise<void> {
    this.manifest.formatVersion = SESSION_FORMAT_VERSION;
    this.manifest.notes = this.manifest.notes.filter((note) => !isFormat1StepNote(note));
    return this.commit(steps);
  }

  /**
   * Adds rows, which are written now if a write is due, and otherwise with the next one.
   * `tally` updates the manifest's unit counts in the same step as the rows that they describe.
   */
  async commit(tables: readonly (PackedTable | EncodedPart)[], tally?: Tally): Promise<void> {
    this.waiting.parts.push(...tables.filter((table) => 'bytes' in table));
    this.waiting.rows.addPacked(tables.filter((table) => 'columns' in table));
    if (tally) this.waiting.tallies.push(tally);
    const rows = this.waiting.rows.tables.reduce((sum, { rowCount }) => sum + rowCount, 0);
    const dueInMs = this.writtenAtMs + WRITE_INTERVAL_MS - performance.now();
    if (rows >= MAX_WAITING_ROWS && !this.failure) {
      // The caller goes on while this is written, but waits for the write before, so that memory stays bounded.
      const before = this.lastWrite;
      this.lastWrite = this.write().catch(() => undefined);
      return before;
    }
    if (dueInMs <= 0 || this.waiting.parts.length > 0 || this.failure) return this.write();
    // A failure here is kept, and the next commit or the finish throws it.
    this.timer ??= setTimeout(() => void this.write().catch(() => undefined), dueInMs);
  }

  /** Adds all or none of another session's rows, up to its `lastUnit`, with its units numbered from `firstUnit`. */
  copyFrom(
    source: StoredSession,
    tables: readonly StoredTable[],
    { lastUnit, firstUnit }: { lastUnit: number; firstUnit: number },
  ): Promise<void> {
    const parts = tables
      .filter((table) => source.manifest.tables[table] ?? DERIVED_TABLES.includes(table))
      .map((table) => ({ table, file: `${table}-${this.partCount++}.parquet` }));
    return this.withSql(async (connection) => {
      try {
        await defineStored(connection, 'source', source);
        for (const { table, file } of parts) {
          const sql = `SELECT * REPLACE ((unit + ${firstUnit})::INTEGER AS unit) FROM source.${table} WHERE unit <= ${lastUnit}`;
          await copyToParquet(connection, sql, join(this.folder, file));
        }
        for (const { table, file } of parts) (this.manifest.tables[table] ??= []).push(file);
      } catch (error) {
        await Promise.all(parts.map(({ file }) => rm(join(this.folder, file), { force: true })));
        throw error;
      }
    });
  }

  /** Calls back once all that has been committed is on disk. */
  whenWritten(callback: () => void): void {
    if (this.timer) this.waiting.callbacks.push(callback);
    else void this.queue.run(() => Promise.resolve(this.failure ? undefined : callback()));
  }

  /** Writes all that has been committed, whether or not a write is due. */
  write(): Promise<void> {
    const { rows, parts: encoded, tallies, callbacks } = this.waiting;
    this.waiting = noneWaiting(this.emptiedBatches.pop());
    clearTimeout(this.timer);
    this.timer = undefined;
    this.writtenAtMs = performance.now();
    return this.queue.run(async () => {
      if (this.failure) throw this.failure;
      try {
        const parts = [...encoded, ...(await encodeParts(rows))].map((part) => ({
          ...part,
          file: `${part.table}-${this.partCount++}.parquet`,
        }));
        this.emptiedBatches.push(rows);
        await Promise.all(parts.map(({ file, bytes }) => writeFile(join(this.folder, file), bytes)));
        for (const { table, file } of parts) (this.manifest.tables[table] ??= []).push(file);
        for (const tally of tallies) tally(this.manifest.units);
        await this.save(this.manifest);
      } catch (error) {
        throw (this.failure = this.explain(error));
      }
      for (const callback of callbacks) callback();
    });
  }

  async finish(wanted: SessionState, changedOptions: Partial<RecordSettings> = {}): Promise<void> {
    await this.write().catch(() => undefined);
    const state = this.failure ? 'interrupted' : wanted;
    await this.queue.run(async () => {
      try {
        const { folder, manifest } = this;
        const parts = manifest.tables;
        // What broke an interrupted recording, such as a full disk, would break this too.
        if (state !== 'interrupted') manifest.tables = await joinParts(folder, parts, () => this.partCount++);
        const options = { ...this.manifest.options, ...changedOptions };
        await this.save({ ...this.manifest, options, state, recorderPid: null });
        const kept = new Set(Object.values(manifest.tables).flat());
        const joined = Object.values(parts).flatMap((files) => files.filter((file) => !kept.has(file)));
        await Promise.all(joined.map((file) => rm(join(folder, file))));
      } catch (error) {
        this.failure ??= this.explain(error);
      }
    });
    if (this.failure) throw this.failure;
  }

  private withSql(work: (connection: DuckDBConnection) => Promise<void>): Promise<void> {
    return this.queue.run(() => withDatabase(async (connect) => work(await connect())));
  }

  /** Sessions that are imported into one may be a stranger's. */
  private async save(manifest: Manifest): Promise<void> {
    const isOwn = this.isOwn && !manifest.imported?.formats.includes('session');
    await writeManifest(this.folder, {
      ...manifest,
      seal: isOwn ? await sealOf(this.folder, manifest) : undefined,
    });
  }

  private explain(error: unknown): Error {
    const cause = messageOf(error)
      .split('\n')[0]!
      .replace(/^(IO Error|Cannot write).*: (?=\w+ \w+)/, '');
    return new UserError(`The session ${this.folder} cannot be written: ${cause}`);
  }
}
