import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { displayPath, pathWithin } from '../../platform/files';
import type { Call } from '../../platform/linux/interception';
import { memoise } from '../../platform/memoise';
import type { RowBatch } from '../../session/row-batch';
import { type Edge, wasWrittenSince } from './file-flow';
import type { Recipe } from './rules';

const SYSTEM_FOLDER = /^\/(usr|lib\w*|etc|proc|sys|dev|run|nix)\//;
/** A compiler's flag that lists what it reads, or a program such as makedepend. */
const LISTS_READS = /(^|\s)(-Wp,)?-MM?D?\b|dep-info|[-/]showIncludes|^\S*(depend|mkdep)/;

const realPathOf = memoise((path) => (existsSync(path) ? realpathSync.native(path) : path));

/** What each unit of a build read, and where its rule names other files than those. */
export class UnitInputs {
  private readonly read = new Map<number, string[]>();
  private readonly compiles = new Set<number>();
  /** The next build may then have rules for headers that this one lacked. */
  private listsReads = false;
  /**
   * The path if it is the build's own, and else none. Units share the one string. A build that runs in its build folder has
   * its sources outside it, and a compiler's temporary files are gone by now.
   */
  private readonly asSource = memoise((path) => {
    const isElsewhere = (): boolean => !SYSTEM_FOLDER.test(path) && existsSync(path);
    return isAbsolute(path) && (pathWithin(this.root, path) !== null || isElsewhere()) ? [path] : [];
  });

  constructor(
    private readonly root: string,
    private readonly batch: RowBatch,
    private readonly startUs: number,
  ) {}

  notice({ words, env }: Call): void {
    this.listsReads ||=
      words.some((word) => LISTS_READS.test(word)) ||
      'DEPENDENCIES_OUTPUT' in env ||
      'SUNPRO_DEPENDENCIES' in env;
  }

  add(unit: number, paths: readonly string[], isCompile: boolean): void {
    const sources = [...new Set(paths)].flatMap(this.asSource);
    for (const path of sources) this.store('sources', unit, path);
    this.read.set(unit, sources);
    if (isCompile) this.compiles.add(unit);
  }

  /** Stores where rules and reading differ, and gives the edges along which a change runs a unit again. */
  compare(recipes: readonly Recipe[], edges: readonly Edge[], writtenBy: (unit: number) => string[]): Edge[] {
    const isBuilt = memoise((path) => wasWrittenSince(path, this.startUs));
    const closed = new Map<number, { paths: Set<string>; makers: Set<number | undefined> }>();
    for (const { units, inputs, isClosed } of recipes) {
      const read = new Set(units.flatMap((unit) => this.read.get(unit) ?? []));
      const main = units.find((unit) => writtenBy(unit).length > 0) ?? units[0]!;
      for (const path of inputs.flatMap((input) => (read.has(input.path) ? [] : this.asSource(input.path))))
        this.store('declared', main, path);
      const isOpen = (unit: number): boolean =>
        (this.listsReads && this.compiles.has(unit)) || writtenBy(unit).some((path) => path.endsWith('.d'));
      // Without a file's maker, only what the units read shows what they follow.
      const lacksMaker = (): boolean =>
        inputs.some(({ path, maker }) => maker === undefined && isBuilt(path));
      if (!isClosed || units.some(isOpen) || lacksMaker()) continue;
      const named = {
        paths: new Set([...inputs.map(({ path }) => path), ...units.flatMap(writtenBy)].map(realPathOf)),
        makers: new Set([...inputs.map(({ maker }) => maker), ...units]),
      };
      for (const unit of units) closed.set(unit, named);
    }

    const isNamed = (unit: number, path: string): boolean =>
      closed.get(unit)?.paths.has(realPathOf(path)) ?? true;
    const undeclared = new Map(
      [...closed.keys()].map((unit) => [
        unit,
        new Set(this.read.get(unit)?.filter((path) => !isNamed(unit, path))),
      ]),
    );
    const followed = edges.filter(({ unit, needs, path, isInCommand }) => {
      if (path === null) return isInCommand;
      const isFollowed = isNamed(unit, path) || closed.get(unit)!.makers.has(needs);
      undeclared.get(unit)?.[isFollowed ? 'delete' : 'add'](path);
      return isFollowed;
    });
    for (const [unit, paths] of undeclared) for (const path of paths) this.store('undeclared', unit, path);
    return followed;
  }

  private store(table: 'sources' | 'declared' | 'undeclared', unit: number, path: string): void {
    this.batch.add(table, { unit, file: displayPath(this.root, path) });
  }
}
