import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../../shared/grouping';
import { memoise } from '../../platform/memoise';
import type { Call } from '../../platform/linux/interception';
import { type Part, type Scope, type Sequence, unitsOf } from './scopes';
import { commandOf } from './step-names';

/** The goal of a sub-make, after the name of its Makefile. */
const GOAL = /build\.make['"]? ['"]?(.*CMakeFiles\/[^/]+\.dir)\/(?:depend|build)['"]?$/;
const RULE = /^(.+\.dir)\/all: (.+\.dir)\/all$/gm;

/** For each target's folder, those of the targets that it depends on. */
type Dependencies = ReadonlyMap<string, string[]>;

function readDependencies(makefile: string): Dependencies {
  const text = readFileSync(makefile, 'utf8').replace(/\\([ #])/g, '$1');
  const rules = groupBy([...text.matchAll(RULE)], ([, target]) => target!);
  return new Map([...rules].map(([target, own]) => [target, own.map(([, , needed]) => needed!)]));
}

/** CMake's Makefiles start a target only once those that it depends on are whole, though its compiles read nothing of theirs. */
export class CmakeTargets {
  private readonly makes = new Map<Part, { dependencies: Dependencies; goals: [target: string, Scope][] }>();

  /** Takes a command that a build tool starts. Its rules are read now, since a script may remove the build folder. */
  add(part: Part, scope: Scope, { words, directory }: Call): void {
    const target = GOAL.exec(commandOf(words))?.[1];
    const makefile = join(directory, 'CMakeFiles', 'Makefile2');
    if (target === undefined || !existsSync(makefile)) return;
    const make = this.makes.get(part) ?? { dependencies: readDependencies(makefile), goals: [] };
    this.makes.set(part, make);
    make.goals.push([target, scope]);
  }

  *sequences(): Generator<Sequence> {
    for (const { dependencies, goals } of this.makes.values()) {
      const stages = new Map<string, number[][]>();
      for (const [target, own] of groupBy(goals, ([name]) => name))
        stages.set(
          target,
          own.map(([, scope]) => unitsOf(scope)).filter((units) => units.length > 0),
        );
      /** A target that had nothing to do passes on what it waited for. */
      const awaitedBy: (target: string) => string[] = memoise((target) => [
        ...new Set(
          (dependencies.get(target) ?? []).flatMap((one) => (stages.get(one)?.length ? one : awaitedBy(one))),
        ),
      ]);
      for (const [target, own] of stages) {
        // CMake lists the dependencies of each dependency too.
        const implied = new Set(awaitedBy(target).flatMap(awaitedBy));
        const direct = awaitedBy(target).filter((one) => !implied.has(one));
        for (const [at, units] of own.entries())
          yield [own[at - 1] ?? direct.flatMap((one) => stages.get(one)!.at(-1)!), units];
      }
    }
  }
}
