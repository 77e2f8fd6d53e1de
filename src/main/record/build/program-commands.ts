import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { holdsUnits, isUnit } from './own-work';
import { callsIn, extentOfScope, type Part, type Scope } from './scopes';

/** A longer pause between a program's steps is work of its own, as when a script generates code itself. */
const LONGEST_PAUSE_US = 500_000;

interface Ended {
  fileList: string;
  /** Makes it a unit, if it is fit to be one. */
  add: (() => void) | null;
}

function splitAtPauses(part: Part): Part[] {
  const parts: Part[] = [{ ...part, scopes: [] }];
  let busyUntilUs: number | undefined;
  for (const scope of part.scopes) {
    const [startUs, endUs] = extentOfScope(scope);
    if (startUs - (busyUntilUs ?? startUs) > LONGEST_PAUSE_US)
      parts.push({ parent: part.parent, startUs, scopes: [], calls: [], units: [] });
    parts.at(-1)!.scopes.push(scope);
    busyUntilUs = Math.max(busyUntilUs ?? endUs, endUs);
  }
  return parts;
}

/**
 * A program such as a Python script may be a build tool or a generator, and only its end tells which. If a compile ran in
 * it, its commands are steps. If not, they are its own work.
 */
export class ProgramCommands {
  private readonly ended = new Map<Scope, Ended>();

  hold(scope: Scope, ended: Ended): void {
    this.ended.set(scope, ended);
  }

  /** Takes a command that has ended, and the list of the files that it used itself. */
  settle(around: Scope, ownList?: string): void {
    const builds = holdsUnits(around);
    around.parts = around.parts.flatMap((part) => {
      if (part.parent?.role !== 'program') return part;
      part.scopes = part.scopes.filter((scope) => {
        const isStep = this.decide(scope, builds, ownList);
        if (!isStep) part.calls.push({ ...scope.command, cpuUs: null }, ...scope.parts.flatMap(callsIn));
        return isStep;
      });
      return splitAtPauses(part);
    });
  }

  /** True if the command is a step. The files of any other count as those of the program. */
  private decide(scope: Scope, builds: boolean, ownList?: string): boolean {
    const { add, fileList } = this.ended.get(scope) ?? {};
    this.ended.delete(scope);
    if (builds) add?.();
    const isStep = isUnit(scope.command) || holdsUnits(scope);
    if (fileList && existsSync(fileList)) {
      if (!isStep && ownList) appendFileSync(ownList, readFileSync(fileList));
      rmSync(fileList);
    }
    return isStep;
  }
}
