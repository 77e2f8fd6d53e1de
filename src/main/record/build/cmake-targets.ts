import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { groupBy } from '../../../shared/grouping';
import type { Call } from '../../platform/linux/interception';
import { memoise } from '../../platform/memoise';
import { type Part, type Rules, type Scope, type Sequence, unitsOf } from './scopes';
import { commandOf } from './step-names';

/** The goal of a sub-make, after the name of its Makefile. */
const GOAL = /build\.make['"]? ['"]?(.*CMakeFiles\/[^/]+\.dir)\/(?:depend|build)['"]?$/;
const RULE = /^([^\s#$].*?): (.+)$/gm;
/** Objects, whose inputs are known, and CMake's own files. */
const INTERNAL = /(^|\/)CMakeFiles\//;

/** The prerequisites of each target. CMake writes one to a line. */
function readMakefile(path: string): Map<string, string[]> {
  const text = existsSync(path) ? readFileSync(path, 'utf8').replace(/\\([ #])/g, '$1') : '';
  const rules = groupBy([...text.matchAll(RULE)], ([, target]) => target!);
  return new Map([...rules].map(([target, own]) => [target, own.map(([, , needed]) => needed!)]));
}

/** One run of the Makefile that has a sub-make for each stage of each target. A target is known by its folder. */
interface Make {
  folder: string;
  rules: Map<string, string[]>;
  goals: [target: string, Scope][];
}

/** A target starts only once those that it depends on are whole, though its compiles read nothing of theirs. */
function sequencesOf({ rules, goals }: Make): Sequence[] {
  const stages = new Map<string, number[][]>();
  for (const [target, own] of groupBy(goals, ([name]) => `${name}/all`))
    stages.set(
      target,
      own.map(([, scope]) => unitsOf(scope)).filter((units) => units.length > 0),
    );
  /** A target that had nothing to do passes on what it waited for. */
  const awaitedBy: (target: string) => string[] = memoise((target) => [
    ...new Set((rules.get(target) ?? []).flatMap((one) => (stages.get(one)?.length ? one : awaitedBy(one)))),
  ]);
  return [...stages].flatMap(([target, own]) => {
    // CMake lists the dependencies of each dependency too.
    const implied = new Set(awaitedBy(target).flatMap(awaitedBy));
    const awaited = awaitedBy(target).flatMap((one) => (implied.has(one) ? [] : stages.get(one)!.at(-1)!));
    return own.map((units, at): Sequence => [own[at - 1] ?? awaited, units]);
  });
}

/** What custom commands and links are declared to depend on. */
function inputsOf({ folder, goals }: Make, writtenBy: (unit: number) => string[]): Rules['inputs'] {
  const units = goals.flatMap(([, scope]) => unitsOf(scope));
  const makers = new Map(units.flatMap((unit) => writtenBy(unit).map((path) => [path, unit])));
  const targets = [...new Set(goals.map(([target]) => target))];
  return targets
    .flatMap((target) => [...readMakefile(resolve(folder, target, 'build.make'))])
    .flatMap(([output, needs]) => {
      const unit = INTERNAL.test(output) ? undefined : makers.get(resolve(folder, output));
      const paths = needs.filter((need) => !INTERNAL.test(need)).map((need) => resolve(folder, need));
      return unit === undefined ? [] : paths.map((path) => ({ unit, path, maker: makers.get(path) }));
    });
}

/** Follows the Makefiles that CMake wrote. */
export class CmakeTargets {
  private readonly makes = new Map<Part, Make>();

  /** Takes a command that a build tool starts. */
  add(part: Part, scope: Scope, { words, directory: folder }: Call): void {
    const target = GOAL.exec(commandOf(words))?.[1];
    if (target === undefined) return;
    const make = this.makes.get(part) ?? {
      folder,
      rules: readMakefile(join(folder, 'CMakeFiles', 'Makefile2')),
      goals: [],
    };
    this.makes.set(part, make);
    make.goals.push([target, scope]);
  }

  rules(writtenBy: (unit: number) => string[]): Rules[] {
    return [...this.makes.values()].map((make) => ({
      sequences: sequencesOf(make),
      inputs: inputsOf(make, writtenBy),
      closed: [],
    }));
  }
}
