import type { Pool } from '../../formats/ninja-manifest';
import type { Scope, Sequence } from './scopes';

/** The units that ran for one rule. */
export interface Recipe {
  units: number[];
  /** Files whose change runs it again, whether or not it reads them. The paths are absolute. */
  inputs: { path: string; maker?: number }[];
  /** True where its units run together or not at all. */
  isOne: boolean;
  /** True where no other file runs it again, unless it writes a list of what it read. */
  isClosed: boolean;
  /** Its target, where it compiles only the sources that have changed. */
  picksChangedFor?: string;
  pool?: Pool;
}

/** A command that holds other work. Unless it is forced, a changed source reaches that work only if it is among `paths`. */
interface Gate {
  scope: Scope;
  paths: string[];
}

/** A command that runs whenever its build tool does. */
export interface Forced {
  scope: Scope;
  /** True where it may find for itself that its files are up to date. */
  isConditional: boolean;
  /** True where it writes its output each time, and not only when that would differ. */
  writesAnew: boolean;
}

/** A rule that had no need to run. The paths are absolute. */
export interface Unbuilt {
  target: string;
  paths: string[];
  /** True where it may run and leave its target as it is. */
  mayKeep: boolean;
}

/** What a build tool's own rules say of the units that it ran. */
export interface Rules {
  sequences: Sequence[];
  recipes: Recipe[];
  forced: Forced[];
  gates: Gate[];
  unbuilt: Unbuilt[];
  /** The outputs that a step leaves as they are when it runs again, so that their readers do not. */
  unchanged?: string[];
}
