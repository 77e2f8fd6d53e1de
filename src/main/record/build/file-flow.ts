import { type BigIntStats, lstatSync, statSync } from 'node:fs';
import { groupBy } from '../../../shared/grouping';
import { asBytes, factsOf, rawPath } from '../../platform/linux/file-watch';
import { MESSAGE_US } from '../../session/unit-conditions';
import type { Recipe } from './rules';
import type { Sequence } from './scopes';

/** File times lag the clock by up to a tick of the kernel. */
export const FILE_TIME_LAG_US = 10_000;
/** Past this many edges for one sequence, its later part waits only for the last unit of the earlier. */
const MOST_ORDER_EDGES = 20_000;

/** A file as a unit left or found it. The path has a character for each byte. */
export interface UsedFile {
  path: string;
  /** It stays when a file is renamed or linked. */
  inode: string;
  changedUs: number;
  /** When its content was written, which a rename or a link leaves as it is. */
  modifiedUs?: number;
  isEmpty?: boolean;
  /** True where it has another name too. */
  isLinked?: boolean;
}

export interface FlowUnit {
  unit: number;
  /** In Unix time. */
  startUs: number;
  endUs: number;
  read: UsedFile[];
  written: UsedFile[];
}

export interface Edge {
  unit: number;
  needs: number;
  /** Null where only a script's order joins the two. */
  path: string | null;
  /** How far into its run the needed unit had written the file, where that is all that the build tool waits for. */
  afterUs: number | null;
  /** Where one command ran the two in turn, whether they also run again together. */
  inCommand?: 'together' | 'apart';
}

const describe = (path: string, { ino, ctimeNs, mtimeNs, size, nlink }: BigIntStats): UsedFile => ({
  path,
  inode: String(ino),
  changedUs: Number(ctimeNs / 1000n),
  modifiedUs: Number(mtimeNs / 1000n),
  isEmpty: size === 0n,
  isLinked: nlink > 1n,
});

/** Those that are still there. A link that is written is a file of its own, and one that is read is its target. */
export const usedFiles = (paths: readonly string[], use: 'read' | 'written'): UsedFile[] =>
  paths.flatMap((path) => {
    const facts = factsOf(path, use === 'read' ? statSync : lstatSync);
    return facts && !facts.isDirectory() ? describe(path, facts) : [];
  });

export const wasWrittenSince = (path: string, sinceUs: number): boolean =>
  usedFiles([asBytes(path)], 'written').some(({ changedUs }) => changedUs >= sinceUs - FILE_TIME_LAG_US);

const METADATA = /\.rmeta$/;
const isLibraryCrate = ({ written }: FlowUnit): boolean => written.some(({ path }) => METADATA.test(path));

const isMessage = ({ written, startUs, endUs }: FlowUnit): boolean =>
  written.length === 0 && endUs - startUs < MESSAGE_US;

/** Has each unit of a command need the one before it, unless some ran side by side. */
function chain(units: FlowUnit[], edges: Map<number, Map<number, Edge>>, inCommand: Edge['inCommand']): void {
  const pairs = units
    .sort((a, b) => a.startUs - b.startUs)
    .slice(1)
    .map((later, at) => [units[at]!, later] as const);
  if (pairs.some(([earlier, later]) => later.startUs < earlier.endUs)) return;
  for (const [{ unit: needs }, { unit }] of pairs) {
    const own = edges.get(unit)!;
    own.set(needs, { unit, needs, path: own.get(needs)?.path ?? null, afterUs: null, inCommand });
  }
}

/** Finds which unit of a build needs which, from what each of them wrote and read. */
export class FileFlow {
  private readonly units = new Map<number, FlowUnit>();
  /** The path under which each content was last written, by its inode and time. */
  private readonly versions = new Map<string, string>();

  constructor(
    private readonly startUs: number,
    /** The unit of each output from before the recording was resumed. */
    private readonly earlierOutputs: ReadonlyMap<string, number> = new Map(),
  ) {}

  add(unit: FlowUnit): void {
    const isBuilt = ({ path, changedUs }: UsedFile): boolean =>
      changedUs >= this.startUs - FILE_TIME_LAG_US || this.earlierOutputs.has(path);
    const read = unit.read
      .filter(isBuilt)
      .map((file) => ({ modifiedUs: usedFiles([file.path], 'read')[0]?.modifiedUs, ...file }));
    this.units.set(unit.unit, { ...unit, read });
    for (const { path, inode, modifiedUs } of unit.written) this.versions.set(`${inode} ${modifiedUs}`, path);
  }

  /** Whether a file is still as an earlier unit left it. */
  isAsWritten({ path, inode, modifiedUs }: UsedFile): boolean {
    return this.versions.get(`${inode} ${modifiedUs}`) === path;
  }

  /** Whether a step that began then wrote the file. Its time alone cannot tell that from the work of the step before. */
  isNewSince({ inode, modifiedUs = 0 }: UsedFile, sinceUs: number): boolean {
    return modifiedUs >= sinceUs - (this.versions.has(`${inode} ${modifiedUs}`) ? 0 : FILE_TIME_LAG_US);
  }

  /** Tells whether a compile was seen to write a file, under any name. Only a compile's are known by their inodes. */
  compilesWrote(): (path: string) => boolean {
    const writes = [...this.units.values()].flatMap((unit) =>
      unit.written.filter(({ path, inode }) => path === inode).map(({ inode }) => ({ inode, unit })),
    );
    const writers = groupBy(writes, ({ inode }) => inode);
    return (path) =>
      usedFiles([asBytes(path)], 'written').some(({ inode, modifiedUs = 0 }) =>
        writers
          .get(inode)
          ?.some(({ unit }) => modifiedUs >= unit.startUs - FILE_TIME_LAG_US && modifiedUs <= unit.endUs),
      );
  }

  writtenBy(unit: number): string[] {
    return this.units.get(unit)!.written.map(({ path }) => rawPath(path).toString());
  }

  /** The last unit that wrote each file. */
  makers(): Map<string, number> {
    const units = [...this.units.values()].sort((a, b) => a.endUs - b.endUs);
    return new Map(units.flatMap(({ unit }) => this.writtenBy(unit).map((path) => [path, unit])));
  }

  edges(
    sequences: Iterable<Sequence>,
    commands: Iterable<number[]> = [],
    recipes: readonly Recipe[] = [],
  ): Edge[] {
    const edges = new Map<number, Map<number, Edge>>([...this.units.keys()].map((unit) => [unit, new Map()]));
    const writers = new Map<string, FlowUnit>();
    const needWhole = ({ unit }: FlowUnit, needs: number, path: string): void =>
      void edges.get(unit)!.set(needs, { unit, needs, path: rawPath(path).toString(), afterUs: null });
    for (const reader of [...this.units.values()].sort((a, b) => a.startUs - b.startUs)) {
      for (const { path, inode, changedUs, modifiedUs = 0 } of reader.read) {
        const needs = writers.has(path) ? undefined : this.earlierOutputs.get(path);
        if (needs !== undefined) needWhole(reader, needs, path);
        // The inode of a temporary file is soon another file's, even while its unit still runs.
        const creator = writers.get(`${inode} ${modifiedUs}`) ?? writers.get(inode);
        const isSameFile =
          creator && modifiedUs <= creator.endUs && !reader.written.some((own) => own.path === path);
        for (const writer of [writers.get(path), isSameFile && creator]) {
          if (
            !writer ||
            changedUs < writer.startUs - FILE_TIME_LAG_US ||
            edges.get(reader.unit)!.has(writer.unit)
          )
            continue;
          // Cargo starts a library as soon as the metadata of those that it needs is written.
          const early = isLibraryCrate(reader)
            ? writer.written.find((file) => METADATA.test(file.path))
            : undefined;
          if (!early && writer.endUs > reader.endUs) continue;
          const readyUs = Math.min(early?.changedUs ?? Infinity, reader.startUs);
          const afterUs = early || readyUs < writer.endUs ? Math.max(0, readyUs - writer.startUs) : null;
          edges.get(reader.unit)!.set(writer.unit, {
            unit: reader.unit,
            needs: writer.unit,
            path: rawPath(path).toString(),
            afterUs,
          });
        }
      }
      for (const { path, inode, modifiedUs, isLinked } of reader.written) {
        writers.set(path, reader);
        // A hard link leaves its source in place, and the next reader of that does not need the link.
        if (isLinked && reader.read.some((source) => source.inode === inode && source.path !== path))
          continue;
        // A rename reads nothing, and passes on what another unit wrote.
        const maker = writers.get(`${inode} ${modifiedUs}`);
        if (modifiedUs && maker && maker.endUs <= reader.startUs)
          needWhole(reader, maker.unit, maker.written.find((file) => file.inode === inode)!.path);
        for (const key of [inode, `${inode} ${modifiedUs}`]) writers.set(key, reader);
      }
    }
    for (const { units, inputs } of recipes) {
      const [first] = this.known(units).sort((a, b) => a.startUs - b.startUs);
      for (const { path, maker } of inputs) {
        if (maker === undefined || units.some((unit) => edges.get(unit)!.has(maker))) continue;
        // Two targets may each make one file, and the later is no need of the earlier.
        if (this.units.get(maker)!.startUs < first!.startUs) needWhole(first!, maker, asBytes(path));
      }
    }
    const picked = new Set(recipes.flatMap(({ units, picksChangedFor }) => (picksChangedFor ? units : [])));
    for (const units of commands) {
      const rest = units.filter((unit) => !picked.has(unit));
      if (rest.length < units.length) chain(this.known(units), edges, 'apart');
      chain(this.known(rest), edges, 'together');
    }
    for (const [earlier, later] of sequences) this.order(this.known(earlier), this.known(later), edges);
    return [...edges.values()].flatMap((own) => [...own.values()]);
  }

  private known(units: readonly number[]): FlowUnit[] {
    return units.flatMap((unit) => this.units.get(unit) ?? []);
  }

  /** Has what starts the later part wait for what ends the earlier, unless the two overlapped. */
  private order(earlier: FlowUnit[], later: FlowUnit[], edges: Map<number, Map<number, Edge>>): void {
    const last = earlier.toSorted((a, b) => b.endUs - a.endUs)[0];
    if (!last || later.some(({ startUs }) => startUs < last.endUs)) return;
    const needsOf = ({ unit }: FlowUnit): number[] => [...edges.get(unit)!.keys()];
    const own = new Set(later.map(({ unit }) => unit));
    const starts = later.filter((unit) => !needsOf(unit).some((one) => own.has(one)));
    const endsOf = (units: FlowUnit[]): FlowUnit[] => {
      const needed = new Set(units.flatMap(needsOf));
      return units.filter((one) => one === last || !needed.has(one.unit));
    };
    // A message may be all that stands for a target, so messages are left out only where they are too many.
    const ends = [earlier, earlier.filter((one) => one === last || !isMessage(one))]
      .map(endsOf)
      .find(({ length }) => length * starts.length <= MOST_ORDER_EDGES);
    for (const { unit } of starts)
      for (const { unit: needs } of ends ?? [last])
        if (!edges.get(unit)!.has(needs))
          edges.get(unit)!.set(needs, { unit, needs, path: null, afterUs: null });
  }
}
