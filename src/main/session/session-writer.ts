import { chmod, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { DuckDBConnection } from '@duckdb/node-api';
import pLimit from 'p-limit';
import { messageOf, UserError } from '../../shared/errors';
import {
  type Compiler,
  EXAMPLE_FILES_PER_NOTE,
  type Manifest,
  type Note,
  SESSION_FORMAT_VERSION,
  type SessionState,
} from '../../shared/manifest';
import { Secrets } from '../../shared/redaction/secrets';
import type { RecordSettings } from '../../shared/settings';
import type { Lock } from '../platform/file-lock';
import { OWNER_ONLY } from '../platform/files';
import { withDatabase } from './database';
import { claimDestination, Takeover } from './destination';
import { writeManifest } from './manifest-file';
import { type Move, movedColumns } from './moved-units';
import { learnOriginals } from './originals';
import { firstFreePart, isSession, removeUnlisted } from './own-files';
import { type EncodedPart, encodeParts } from './parquet/encode';
import { joinParts } from './parquet/join';
import { writePart } from './parquet/part-file';
import { copyToParquet, parquetSource } from './parquet/sql';
import { redactBatch } from './redacted-rows';
import { absorbRetraced } from './retraced';
import { type PackedTable, RowBatch } from './row-batch';
import { PRIVATE_TABLES, STORED_TABLES, type StoredTable } from './schema';
import { isOwnSession, sealOf } from './seal';
import { defineMedianRun } from './shown-views';
import { filesOf, hasRows, type StoredSession } from './stored-session';
import { copyUpgraded, defineStored } from './stored-views';

/** Every part costs a little to write and to read, however small it is. */
const WRITE_INTERVAL_MS = 4000;
const MAX_WAITING_ROWS = 250_000;

type Tally = (units: Manifest['units']) => void;

interface Creation {
  secrets?: Secrets;
  takeover?: Takeover;
  /** The lock of the session that is to be replaced, if it has been taken. */
  held?: Lock;
  /** False where it is made of sessions that may be a stranger's. */
  isOwn?: boolean;
}

interface Waiting {
  rows: RowBatch;
  parts: EncodedPart[];
  tallies: Tally[];
  callbacks: (() => void)[];
}

const noneWaiting = (rows = new RowBatch()): Waiting => ({ rows, parts: [], tallies: [], callbacks: [] });

/**
 * Each write adds new Parquet parts and then swaps in a manifest that lists them,
 * so the session on disk is whole and readable at every moment. Rows and the manifest are redacted as they are written.
 */
export class SessionWriter {
  private readonly queue = pLimit(1);
  private waiting = noneWaiting();
  /** Their memory serves again. */
  private readonly emptiedBatches: RowBatch[] = [];
  private timer: NodeJS.Timeout | undefined;
  private writtenAtMs = -Infinity;
  private lastWrite = Promise.resolve();
  private failure: Error | null = null;

  /** Null in a session that was reopened, whose lock is the caller's. */
  private lock: Lock | null = null;
  private takeover = new Takeover();
  private isWaiting = false;
  /** What the manifest on disk has in place of the real options. */
  private shownOptions: RecordSettings;
  private storedSecrets = 0;
  private readonly onTakeover = (): void => void this.write().catch(() => undefined);

  private constructor(
    readonly folder: string,
    private readonly manifest: Manifest,
    private readonly isOwn: boolean,
    private readonly secrets: Secrets,
    private partCount: number,
  ) {
    this.shownOptions = manifest.options;
  }

  /** Holds the lock until `finish`. A session that is replaced keeps its manifest and its parts until the takeover is due. */
  static async create(
    folder: string,
    manifest: Manifest,
    replace: boolean,
    { secrets = new Secrets(), takeover = new Takeover(), held, isOwn = true }: Creation = {},
  ): Promise<SessionWriter> {
    const lock = await claimDestination(folder, replace, held);
    try {
      secrets.learnSettings(manifest.options);
      const writer = new SessionWriter(folder, manifest, isOwn, secrets, await firstFreePart(folder));
      [writer.lock, writer.takeover, writer.isWaiting] = [lock, takeover, await isSession(folder)];
      if (!writer.isWaiting) await removeUnlisted(folder, {});
      return await writer.begin();
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /** Opens a session to add to it, in the present format. The caller took its lock before reading it. */
  static async reopen(session: StoredSession, secrets: Secrets): Promise<SessionWriter> {
    const { folder } = session;
    const originals = await session.originals();
    learnOriginals(secrets, originals);
    await removeUnlisted(folder, session.manifest.tables);
    const manifest: Manifest = {
      ...structuredClone(session.manifest),
      formatVersion: SESSION_FORMAT_VERSION,
      state: 'recording',
      options: originals.options,
    };
    const isOwn = await isOwnSession(session);
    const writer = new SessionWriter(folder, manifest, isOwn, secrets, await firstFreePart(folder));
    writer.shownOptions = session.openSecrets ? originals.options : session.manifest.options;
    if (session.openSecrets) {
      Object.assign(manifest.tables, await copyUpgraded(session, folder, (table) => writer.newPart(table)));
      for (const file of filesOf(session, PRIVATE_TABLES)) await chmod(file, OWNER_ONLY);
      for (const [unit, text] of originals.commands)
        if (originals.secrets.inCommand(text) !== text) writer.waiting.rows.add('originals', { unit, text });
    }
    await writer.begin();
    await removeUnlisted(folder, manifest.tables);
    return writer;
  }

  /** True while the folder holds the session that this one is to replace. After `finish` it does so for good. */
  get keepsOldSession(): boolean {
    return this.isWaiting;
  }

  /** True if some unit that is known of has neither succeeded nor failed, as far as has been written. */
  get lacksUnits(): boolean {
    const { planned, ok, failed } = this.manifest.units;
    return ok + failed < planned;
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

  get compilers(): Manifest['compilers'] {
    return this.manifest.compilers;
  }

  /** A wrapped build's compilers are known only as they run. */
  addCompiler(compiler: Compiler): void {
    if (!this.manifest.compilers.some(({ label }) => label === compiler.label))
      this.manifest.compilers.push(compiler);
  }

  async markBuildEnded(): Promise<void> {
    await this.write();
    this.manifest.hasBuildEnded = true;
  }

  /** The text is redacted already. */
  keepBuildOutput(text: string): void {
    this.manifest.buildOutput = text;
  }

  dropNotes(isOutdated: (note: Note) => boolean): void {
    this.manifest.notes = this.manifest.notes.filter((note) => !isOutdated(note));
  }

  /** Takes out the units that an interrupt cut short, so that they can run again under their own numbers. */
  dropCancelledUnits(): Promise<void> {
    const cancelled = (): string => `SELECT unit FROM ${this.sourceOf('units')} WHERE status = 'cancelled'`;
    return this.rewrite(
      ['memory', 'units'],
      (table) => `FROM ${this.sourceOf(table)} WHERE unit NOT IN (${cancelled()})`,
    );
  }

  /** Moves all that has been committed of some units, or else nothing. */
  async moveUnits(moves: ReadonlyMap<number, Move>): Promise<void> {
    if (moves.size === 0) return;
    const [columns, delays] = [movedColumns(moves), new RowBatch()];
    for (const [unit, { delayUs }] of moves) delays.add('delays', { unit, delay_us: delayUs });
    await this.commit(delays.pack());
    await this.write();
    await this.rewrite(
      [...columns.keys()],
      (table) => `SELECT * REPLACE (${columns.get(table)}) FROM ${this.sourceOf(table)}`,
    );
  }

  replaceStepNotes(notes: readonly Note[]): void {
    this.manifest.notes = [...this.manifest.notes.filter(({ step }) => !step), ...notes];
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

  /**
   * Adds all or none of the rows of another session, with its units numbered from `firstUnit`: those of `units` in every
   * run, or else all of its median run.
   */
  copyFrom(
    source: StoredSession,
    tables: readonly StoredTable[],
    firstUnit: number,
    units?: readonly number[],
  ): Promise<void> {
    const parts = tables
      .filter((table) => hasRows(source.manifest, table))
      .map((table) => ({ table, file: this.newPart(table) }));
    return this.withSql(async (connection) => {
      try {
        await defineStored(connection, 'runs', source);
        if (units)
          await connection.run(`CREATE TABLE chosen AS SELECT unnest([${units.join()}]::INTEGER[]) AS unit`);
        else await defineMedianRun(connection, 'source', 'runs');
        for (const { table, file } of parts) {
          const numbers = ['unit', 'needs'].filter((name) => name in STORED_TABLES[table]);
          const replaced = numbers.map((name) => `(${name} + ${firstUnit})::INTEGER AS ${name}`).join();
          const isChosen = ['true', ...numbers.map((name) => `${name} IN (FROM chosen)`)].join(' AND ');
          const sql = `SELECT * ${replaced && `REPLACE (${replaced})`} FROM ${units ? `runs.${table} WHERE ${isChosen}` : `source.${table}`}`;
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
    else void this.queue(() => this.failure ?? callback());
  }

  /** Writes all that has been committed, whether or not a write is due. */
  write(): Promise<void> {
    const { rows, parts: encoded, tallies, callbacks } = this.waiting;
    this.waiting = noneWaiting(this.emptiedBatches.pop());
    clearTimeout(this.timer);
    this.timer = undefined;
    this.writtenAtMs = performance.now();
    return this.queue(async () => {
      if (this.failure) throw this.failure;
      try {
        this.redact(rows);
        const parts = [...encoded, ...(await encodeParts(rows))].map((part) => ({
          ...part,
          file: this.newPart(part.table),
        }));
        this.emptiedBatches.push(rows);
        await Promise.all(
          parts.map(({ file, table, bytes }) => writePart(join(this.folder, file), table, bytes)),
        );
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
    await this.queue(async () => {
      try {
        await (this.isWaiting ? this.discard() : this.settle(state, changedOptions));
      } catch (error) {
        this.failure ??= this.explain(error);
      } finally {
        this.lock?.release();
      }
    });
    if (this.failure) throw this.failure;
  }

  /** The first rows are then due at once. */
  private async begin(): Promise<this> {
    await this.write();
    this.writtenAtMs = -Infinity;
    return this;
  }

  private sourceOf(table: StoredTable): string {
    return parquetSource(filesOf({ folder: this.folder, manifest: this.manifest }, [table]));
  }

  private rewrite(tables: readonly StoredTable[], rowsOf: (table: StoredTable) => string): Promise<void> {
    return this.withSql(async (connection) => {
      const { folder, manifest } = this;
      const rewritten = tables.filter((table) => manifest.tables[table]);
      const [old, kept] = [filesOf({ folder, manifest }, rewritten), { ...manifest.tables }];
      for (const table of rewritten) {
        kept[table] = [this.newPart(table)];
        await copyToParquet(connection, rowsOf(table), join(folder, kept[table][0]!));
      }
      manifest.tables = kept;
      await this.save(manifest);
      await Promise.all(old.map((file) => rm(file)));
    });
  }

  private newPart(table: string): string {
    return `${table}-${this.partCount++}.parquet`;
  }

  /** A secret may become known only with a unit's command, so the options are looked at each time. */
  private redact(rows: RowBatch): void {
    redactBatch(rows, this.secrets);
    const { options } = this.manifest;
    const shown = this.secrets.inSettings(options);
    if (!isDeepStrictEqual(shown, options) && !isDeepStrictEqual(shown, this.shownOptions))
      rows.add('originals', { text: JSON.stringify(options) });
    this.shownOptions = shown;
    const repeated = this.secrets.repeatedValues();
    for (const secret of repeated.slice(this.storedSecrets)) rows.add('originals', { secret });
    this.storedSecrets = repeated.length;
  }

  private async settle(state: SessionState, changedOptions: Partial<RecordSettings>): Promise<void> {
    const { folder, manifest } = this;
    // What broke an interrupted recording, such as a full disk, would break this too.
    if (state !== 'interrupted')
      manifest.tables = await withDatabase(async (connect) => {
        const tables = await absorbRetraced(connect, { folder, manifest }, (table) => this.newPart(table));
        return joinParts(connect, folder, tables, () => this.partCount++);
      });
    this.shownOptions = { ...this.shownOptions, ...changedOptions };
    await this.save({ ...manifest, state });
    await removeUnlisted(folder, manifest.tables);
  }

  private async discard(): Promise<void> {
    const files = Object.values(this.manifest.tables).flat();
    await Promise.all(files.map((file) => rm(join(this.folder, file), { force: true })));
  }

  private withSql(work: (connection: DuckDBConnection) => Promise<void>): Promise<void> {
    return this.queue(() => withDatabase(async (connect) => work(await connect())));
  }

  private async save(real: Manifest): Promise<void> {
    if (real.units.ok > 0) this.takeover.offer(this.onTakeover);
    if (this.isWaiting && !this.takeover.isDue) return;
    const manifest = { ...this.secrets.inManifest(real), options: this.shownOptions };
    await writeManifest(this.folder, {
      ...manifest,
      seal: this.isOwn ? await sealOf(this.folder, manifest) : undefined,
    });
    if (!this.isWaiting) return;
    this.isWaiting = false;
    await removeUnlisted(this.folder, manifest.tables);
  }

  private explain(error: unknown): Error {
    const cause = messageOf(error)
      .split('\n')[0]!
      .replace(/^(IO Error|Cannot write).*: (?=\w+ \w+)/, '');
    return new UserError(`The session ${this.folder} cannot be written: ${cause}`);
  }
}
