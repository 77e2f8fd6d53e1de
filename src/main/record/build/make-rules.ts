import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { groupBy } from '../../../shared/grouping';
import type { MakeDatabase } from '../../formats/make-database';
import { compilesChanged } from './changed-sources';
import { wasWrittenSince } from './file-flow';
import type { Forced, Rules } from './rules';
import { compilesIn, inTurn, runsAsOne, runsInnerBuild, type Scope, type Sequence, unitsOf } from './scopes';

/** A command of make's. One without a target is a `$(shell)`. */
export interface MakeCommand {
  scope: Scope;
  /** How often make had read its Makefiles again, after making some of them. */
  restarts?: number;
  target: string;
}

/** Such a recipe may decide for itself that there is nothing to do, as Kbuild's `if_changed` does. */
const CONDITIONAL = /\$[({](call|if) |\b(if|test|cmp|diff|case) |\|\||\[ /;
/** A recipe that does nothing, as beside a stamp file, or that hands its work to a program which compares. */
const MAY_KEEP = /^[\s@-]*(true|:)?\s*$|if[-_]?(different|change)|config\.status|\$[({]MAKE[)}]|valac/i;
const WRITES_TARGET = />\s*['"]?\$(@|[({]@[)}])['"]?(\s|;|$)|\$[({]AR[)}]|\bar /;
const OBJECT = /\.(l?o|obj)$/;
const SOURCE = /\.([ch](|c|h|pp|xx)|inc|def)$/;

/** One run of GNU make, with the rules that it had at its end. */
export class MakeRun {
  /** For each target that its recipe wrote, the recipe's last unit. libtool writes one in too short a time to be a unit itself. */
  readonly made = new Map<string, number>();
  private readonly targets: MakeDatabase['targets'];
  private readonly commands: MakeCommand[];
  /** The commands of each recipe that ran. */
  private readonly recipes: Map<string, Scope[]>;
  /** The targets that are never up to date, being phony or leaving no file. */
  private readonly fileless = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly database: MakeDatabase,
    commands: readonly MakeCommand[],
  ) {
    // Before version 4.4 a `$(shell)` is told nothing, and so belongs with the recipe that follows it.
    let restarts = commands.findLast((one) => one.restarts !== undefined)?.restarts;
    this.commands = commands
      .toReversed()
      .map((one) => ({ ...one, restarts: (restarts = one.restarts ?? restarts) }))
      .reverse();
    this.targets = database.targets;
    const known = commands.filter(({ target }) => this.targets.has(target));
    this.recipes = new Map(
      [...groupBy(known, ({ target }) => target)].map(([name, own]) => [name, own.map(({ scope }) => scope)]),
    );
    for (const [name, { isPhony, hasRule, isIntermediate }] of this.targets) {
      const path = this.pathOf(name);
      if (isPhony || (hasRule && !isIntermediate && !existsSync(path))) this.fileless.add(name);
      const scopes = this.recipes.get(name) ?? [];
      const last = scopes.some(({ holdsCommands }) => holdsCommands)
        ? undefined
        : scopes.flatMap(unitsOf).at(-1);
      if (last !== undefined && wasWrittenSince(path, scopes[0]!.command.span[0])) this.made.set(path, last);
    }
  }

  /** `makers` has the last unit that wrote each file. */
  rules(makers: ReadonlyMap<string, number>): Rules {
    const rules: Rules = {
      sequences: [...this.sequences()],
      recipes: [],
      forced: [...this.forced()],
      gates: [],
      unbuilt: [],
    };
    for (const [name, scopes] of this.recipes) {
      const paths = this.filesOf(name);
      const inputs = paths.map((path) => ({ path, maker: makers.get(path) }));
      for (const scope of scopes) if (runsInnerBuild(scope)) rules.gates.push({ scope, paths });
      const isClosed = scopes.every(runsAsOne);
      const lines = scopes.filter(({ holdsCommands }) => !holdsCommands).map(unitsOf);
      const picksChangedFor =
        isClosed && compilesChanged(this.targets.get(name)!.recipe ?? '') ? this.pathOf(name) : undefined;
      for (const units of isClosed ? [lines.flat()] : lines)
        if (units.length > 0)
          rules.recipes.push({ units, inputs, isOne: isClosed, isClosed, picksChangedFor });
    }
    for (const [name, { recipe }] of this.targets) {
      const target = this.pathOf(name);
      // Another make of this build may have made it.
      if (recipe?.trim() && !this.recipes.has(name) && !this.fileless.has(name) && !makers.has(target))
        rules.unbuilt.push({ target, paths: this.filesOf(name), mayKeep: this.mayKeep(recipe) });
    }
    return rules;
  }

  /** Without maintainer mode, Automake's rules for yacc and lex leave a source that exists. */
  private mayKeep(recipe: string): boolean {
    if (CONDITIONAL.test(recipe) || MAY_KEEP.test(recipe)) return true;
    const makefile = resolve(this.folder, 'Makefile');
    return (
      recipe.includes('$(am__skip') &&
      (!existsSync(makefile) || /^am__skip\w+ =/m.test(readFileSync(makefile, 'latin1')))
    );
  }

  /** A member of an archive, as in `libx.a(a.o)`, is in the archive's file. */
  private pathOf(name: string): string {
    return resolve(this.folder, name.replace(/(?<=\.a)\([^()]+\)$/, ''));
  }

  private needsOf(name: string): string[] {
    const target = this.targets.get(name);
    return target ? [...target.prerequisites, ...target.orderOnly] : [];
  }

  private filesOf(name: string): string[] {
    const names = new Set(this.targets.get(name)!.prerequisites);
    return [...names].filter((one) => !this.fileless.has(one)).map((one) => this.pathOf(one));
  }

  private *sequences(): Generator<Sequence> {
    const lines = new Map<string, number[][]>();
    for (const [name, scopes] of this.recipes) {
      const own = scopes.map(unitsOf).filter((units) => units.length > 0);
      if (own.length > 0) lines.set(name, own);
      yield* inTurn(own);
    }
    /** A target that had nothing to do passes on what it waited for. */
    const through = (names: readonly string[]): string[] => [
      ...new Set(names.flatMap((one) => (lines.has(one) ? one : awaitedBy(one)))),
    ];
    const awaited = new Map<string, string[]>();
    const awaitedBy = (name: string): string[] => {
      // The empty list ends a cycle.
      if (!awaited.has(name)) awaited.set(name, []).set(name, through(this.needsOf(name)));
      return awaited.get(name)!;
    };
    const endsOf = (names: readonly string[]): number[] => names.flatMap((one) => lines.get(one)!.at(-1)!);

    // The objects of a target wait for the same, and that may be much.
    for (const names of groupBy([...lines.keys()], (name) => awaitedBy(name).join('\0')).values()) {
      const implied = new Set(awaitedBy(names[0]!).flatMap(awaitedBy));
      const ends = endsOf(awaitedBy(names[0]!).filter((one) => !implied.has(one)));
      yield [ends, names.flatMap((name) => lines.get(name)![0]!)];
    }
    const reachedFrom = (names: readonly string[]): Set<string> => {
      const reached = new Set(through(names));
      for (const name of reached) for (const one of awaitedBy(name)) reached.add(one);
      return reached;
    };
    for (const [name, { prerequisites, waits }] of this.targets) {
      // With a double colon, the first recipes run before the later rules' prerequisites.
      if (waits.length > 0 && lines.has(name)) yield [endsOf(awaitedBy(name)), endsOf([name])];
      for (const at of waits) {
        const before = reachedFrom(prerequisites.slice(0, at));
        const after = [...reachedFrom(prerequisites.slice(at))].filter((one) => !before.has(one));
        yield [endsOf([...before]), after.flatMap((one) => lines.get(one)![0]!)];
      }
    }
    yield* inTurn(this.stages().map((commands) => commands.flatMap(({ scope }) => unitsOf(scope))));
  }

  /** make runs nothing else while it reads its Makefiles, and reads them again only once all has ended. */
  private stages(): MakeCommand[][] {
    const stages: MakeCommand[][] = [];
    for (const command of this.commands) {
      const [first] = stages.at(-1) ?? [];
      if (first?.target && first.restarts === command.restarts && !this.database.isSerial)
        stages.at(-1)!.push(command);
      else stages.push([command]);
    }
    return stages;
  }

  /** The commands that run whenever make does. */
  private *forced(): Generator<Forced> {
    const restarts = this.commands.at(-1)?.restarts;
    for (const { scope, target } of this.commands.filter((one) => one.restarts === restarts)) {
      if (target) break;
      yield { scope, isConditional: true, writesAnew: false };
    }

    const stamps = this.stamps();
    const needed = new Set([...this.targets.keys()].flatMap((name) => this.needsOf(name)));
    const reached = new Set([...this.targets.keys()].filter((name) => !needed.has(name)));
    for (const name of reached) {
      const { prerequisites = [], orderOnly = [], recipe = null } = this.targets.get(name) ?? {};
      const isOnce = (one: string): boolean =>
        stamps.has(name) && this.fileless.has(one) && Boolean(this.targets.get(one)!.recipe);
      const lasting = prerequisites.filter((one) => !isOnce(one));
      for (const one of [...lasting, ...orderOnly]) reached.add(one);
      if (recipe === null || ![name, ...lasting].some((one) => this.fileless.has(one))) continue;
      for (const scope of this.recipes.get(name) ?? [])
        yield {
          scope,
          isConditional: CONDITIONAL.test(recipe),
          writesAnew: compilesIn(scope) || WRITES_TARGET.test(recipe),
        };
    }
  }

  /**
   * The files other than headers that most objects need. A Makefile that had a phony recipe remake one each time would compile
   * nearly all each time. So it asks for that only in a first build, as Redis's does.
   */
  private stamps(): Set<string> {
    const objects = [...this.targets].filter(([name]) => OBJECT.test(name));
    const names = objects.flatMap(([, { prerequisites }]) => [...new Set(prerequisites)]);
    const uses = groupBy(
      names.filter((name) => !SOURCE.test(name) && !this.fileless.has(name)),
      (name) => name,
    );
    return new Set([...uses].flatMap(([name, own]) => (own.length > objects.length / 2 ? name : [])));
  }
}
