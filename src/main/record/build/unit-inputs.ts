import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { groupBy } from '../../../shared/grouping';
import { displayPath, pathWithin, realPathOf } from '../../platform/files';
import type { Call } from '../../platform/linux/interception';
import { memoise } from '../../platform/memoise';
import type { RowBatch } from '../../session/row-batch';
import { type Edge, wasWrittenSince } from './file-flow';
import type { Recipe, Rules } from './rules';
import { unitsOf } from './scopes';
import { filesBehind } from './unbuilt-targets';
import type { UnitFiles } from './unit-files';

const SYSTEM_FOLDER = /^\/(usr|lib\w*|etc|proc|sys|dev|run|nix)\//;
/** A flag that lists what compiles read, or a program such as makedepend. `-MD` speaks only for its own compile. */
const LISTS_READS =
  /(^|\s)(-Wp,)?-MM?\b|dep-info|[-/]showIncludes|^(?!-)\S*(depend|mkdep)[^\s/.]*(\.(sh|pl|py))?(\s|$)/;

/** A dependency file names a module, and not the file that holds it. */
const MODULE = /\.[gp]cm$/;

type WrittenBy = (unit: number) => string[];

interface Named {
  paths: Set<string>;
  makers: Set<number | undefined>;
  /** Where it lists what it reads, the only files that its rule must name. */
  unlisted?: readonly string[];
}

/** What each unit of a build read, and where its rule names other files than those. */
export class UnitInputs {
  private readonly read = new Map<number, string[]>();
  /** Where a unit's dependency file differs. It lacks what `.incbin` reads, and has the headers inside clang's precompiled one. */
  private readonly unlisted = new Map<number, string[]>();
  private readonly unread = new Map<number, string[]>();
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
  private readonly realPathOf = memoise(realPathOf);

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

  add(unit: number, paths: readonly string[], isCompile: boolean, listed: UnitFiles['listed']): void {
    const sources = [...new Set(paths)].flatMap(this.asSource);
    this.store('sources', unit, sources.map(this.realPathOf));
    this.read.set(unit, sources);
    if (isCompile) this.compiles.add(unit);
    if (!listed) return;
    const named = new Set(listed.flatMap(this.asSource).map(this.realPathOf));
    this.unlisted.set(
      unit,
      sources.filter((path) => !named.has(this.realPathOf(path)) && !MODULE.test(path)),
    );
    for (const path of sources) named.delete(this.realPathOf(path));
    this.unread.set(unit, [...named]);
  }

  compileReads(unit: number): readonly string[] {
    return this.compiles.has(unit) ? this.read.get(unit)! : [];
  }

  /** Stores where rules and reading differ, and gives the edges along which a change runs a unit again. */
  compare(
    { recipes, gates, forced, unchanged, unbuilt }: Rules,
    edges: readonly Edge[],
    writtenBy: WrittenBy,
  ): Edge[] {
    const [declared, closed] = [this.declaredIn(recipes, writtenBy), this.closedIn(recipes, writtenBy)];
    const undeclared = new Map([...this.read.keys()].map((unit) => [unit, new Set<string>()]));
    const isNamed = (unit: number, path: string): boolean => {
      const named = closed.get(unit);
      return !named || named.unlisted?.includes(path) === false || named.paths.has(this.realPathOf(path));
    };
    for (const unit of closed.keys())
      for (const path of this.read.get(unit)!) if (!isNamed(unit, path)) undeclared.get(unit)!.add(path);

    if (unbuilt.length > 0) this.declareFilesBehind(unbuilt, declared, undeclared);

    const isForced = new Set(forced.map(({ scope }) => scope));
    for (const { scope, paths } of gates.filter((gate) => !isForced.has(gate.scope))) {
      const named = new Set(paths.map(this.realPathOf));
      for (const unit of unitsOf(scope))
        for (const path of [...this.read.get(unit)!, ...(declared.get(unit) ?? [])])
          if (!named.has(this.realPathOf(path))) undeclared.get(unit)!.add(path);
    }

    const staying = new Set(unchanged);
    const followed = edges.filter(({ unit, needs, path, inCommand }) => {
      if (path === null) return inCommand === 'together';
      const isFollowed = !staying.has(path) && (isNamed(unit, path) || closed.get(unit)!.makers.has(needs));
      undeclared.get(unit)![isFollowed ? 'delete' : 'add'](path);
      return isFollowed;
    });
    for (const [unit, paths] of declared) this.store('declared', unit, paths.map(this.realPathOf));
    // An edge has its file under the name by which it was read.
    for (const [unit, paths] of undeclared)
      this.store(
        'undeclared',
        unit,
        [...paths].flatMap((path) => [path, this.realPathOf(path)]),
      );
    return followed;
  }

  /** Stores which files would also run steps that the recording lacks. */
  addUnbuilt(unbuilt: Rules['unbuilt']): void {
    const needers = new Map<string, { targets: number; example: string }>();
    for (const [example, rules] of groupBy(unbuilt, ({ target }) => target))
      for (const path of new Set(
        rules.flatMap(({ paths }) => paths.flatMap(this.asSource).map(this.realPathOf)),
      )) {
        if (!needers.has(path)) needers.set(path, { targets: 0, example: displayPath(this.root, example) });
        needers.get(path)!.targets++;
      }
    for (const [path, row] of needers)
      this.batch.add('unbuilt', { file: displayPath(this.root, path), ...row });
  }

  /** A unit that follows a target which was up to date also follows the files that would make that anew. */
  private declareFilesBehind(
    unbuilt: Rules['unbuilt'],
    declared: Map<number, string[]>,
    undeclared: ReadonlyMap<number, Set<string>>,
  ): void {
    const behind = filesBehind(unbuilt, this.realPathOf);
    for (const unit of this.read.keys()) {
      const omitted = undeclared.get(unit)!;
      const own = [
        ...this.read.get(unit)!.filter((path) => !omitted.has(path)),
        ...(declared.get(unit) ?? []),
      ];
      const more = new Set(own.flatMap((path) => behind(this.realPathOf(path))).flatMap(this.asSource));
      if (more.size > 0) declared.set(unit, [...(declared.get(unit) ?? []), ...more]);
      for (const path of omitted) if (more.has(this.realPathOf(path))) omitted.delete(path);
    }
  }

  /** The files that a rule or its dependency files name and that none of its units read, under the unit that does its work. */
  private declaredIn(recipes: readonly Recipe[], writtenBy: WrittenBy): Map<number, string[]> {
    return new Map(
      recipes.map(({ units, inputs }) => {
        const read = new Set(units.flatMap((unit) => this.read.get(unit)!));
        return [
          units.find((unit) => writtenBy(unit).length > 0) ?? units[0]!,
          [
            ...inputs.flatMap(({ path }) => (read.has(path) ? [] : this.asSource(path))),
            ...units.flatMap((unit) => this.unread.get(unit) ?? []),
          ],
        ];
      }),
    );
  }

  /** For each unit that some files run again only if its rule names them, the rule's real paths and their makers. */
  private closedIn(recipes: readonly Recipe[], writtenBy: WrittenBy): Map<number, Named> {
    const isBuilt = memoise((path) => wasWrittenSince(path, this.startUs));
    const isOpen = (unit: number): boolean =>
      this.unlisted.has(unit) ||
      (this.listsReads && this.compiles.has(unit)) ||
      writtenBy(unit).some((path) => path.endsWith('.d'));
    const closed = new Map<number, Named>();
    for (const { units, inputs, isClosed } of recipes) {
      const listsReads = units.some(isOpen);
      const unlisted = listsReads ? units.flatMap((unit) => this.unlisted.get(unit) ?? []) : undefined;
      if (!isClosed || unlisted?.length === 0) continue;
      // Without a file's maker, only what the units read shows what they follow.
      if (inputs.some(({ path, maker }) => maker === undefined && isBuilt(path))) continue;
      const paths = new Set(
        [...inputs.map(({ path }) => path), ...units.flatMap(writtenBy)].map(this.realPathOf),
      );
      const makers = new Set([...inputs.map(({ maker }) => maker), ...units]);
      for (const unit of units) closed.set(unit, { paths, makers, unlisted });
    }
    return closed;
  }

  private store(table: 'sources' | 'declared' | 'undeclared', unit: number, paths: readonly string[]): void {
    for (const file of new Set(paths.map((path) => displayPath(this.root, path))))
      this.batch.add(table, { unit, file });
  }
}
