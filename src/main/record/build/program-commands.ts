import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { holdsUnits, isUnit } from './own-work';
import { callsIn, type Scope } from './scopes';

interface Ended {
  fileList: string;
  /** Makes it a unit, if it is fit to be one. */
  add: (() => void) | null;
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
    for (const part of around.parts.filter(({ parent }) => parent?.role === 'program'))
      part.scopes = part.scopes.filter((scope) => {
        const { add, fileList } = this.ended.get(scope) ?? {};
        this.ended.delete(scope);
        if (builds) add?.();
        const isKept = isUnit(scope.command) || holdsUnits(scope);
        if (!isKept) part.calls.push({ ...scope.command, cpuUs: null }, ...scope.parts.flatMap(callsIn));
        if (fileList && existsSync(fileList)) {
          if (!isKept && ownList) appendFileSync(ownList, readFileSync(fileList));
          rmSync(fileList);
        }
        return isKept;
      });
  }
}
