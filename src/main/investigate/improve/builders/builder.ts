import type { Changes, Edit } from '../changes';
import type { Ran } from '../sandbox';

/** Changes in the words of one build system. */
export interface Proposal {
  edits: Edit[];
  /** What the user has to add by hand, and the files that that names. */
  instructions?: string[];
  attachments?: Record<string, string>;
}

export interface Built extends Ran {
  /** The copy that it ran in. */
  root: string;
  /** The programs and libraries that it made. */
  artefacts: string[];
  /** Touches a source, builds again, and gives the elapsed time. */
  rebuild(file: string): Promise<number | null>;
}

export interface Builder {
  /** False where a change holds for every file of a target or for none. */
  canLeaveOut: boolean;
  /** True where some of a target's files can have batches and a header of their own. */
  canSplit?: boolean;
  /** True where it can be told which files share a batch, at the price of a patch that lists them. */
  canGroup?: boolean;
  canEditSources: boolean;
  /** What its builds do not show. */
  caveats: string[];
  /** False for a target that it cannot find in the project's files. */
  knows(target: string): boolean;
  propose(changes: Changes): Proposal;
  /** From clean. */
  build(changes: Changes): Promise<Built>;
}

export type BuildLanguage = Pick<Builder, 'canLeaveOut' | 'canGroup' | 'knows' | 'propose'>;
