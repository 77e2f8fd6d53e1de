import { groupBy } from '../../../shared/grouping';
import type { CompileCommand } from '../../project/compile-command';

type Language = 'c' | 'c++';

/** A recorded compile. Its paths are in the copy that was recorded. */
export interface Compile {
  unit: number;
  command: CompileCommand & { driver: string };
  /** The source, from the project's root. */
  file: string;
  /** The build system's name for it, or else what its object goes into. */
  target: string;
  language: Language;
  cpuUs: number;
  peakBytes: number;
}

export interface LeftOut {
  compile: Compile;
  why: string;
}

export interface UnityChange {
  target: string;
  batchSize: number;
  members: Compile[];
  leftOut: LeftOut[];
  /** Names one batch, where the target's other batches may clash with it, so that the build system must not choose. */
  group?: string;
}

export const byLanguage = (compiles: readonly Compile[]): Compile[][] => [
  ...groupBy(compiles, ({ language }) => language).values(),
];

/** Each change's members, cut to its size. */
export const batchesIn = (changes: readonly UnityChange[]): Compile[][] =>
  changes.flatMap(({ members, batchSize }) =>
    byLanguage(members).flatMap((own) => [...groupBy(own, (_, at) => Math.floor(at / batchSize)).values()]),
  );

export interface PchChange {
  /** The first makes it, and the others reuse it. */
  targets: string[];
  language: Language;
  /** A system header as `<name>`, and one of the project by its path. */
  headers: string[];
  /** Those with all that they include, as a session names them. */
  contents: string[];
  members: Compile[];
  leftOut: LeftOut[];
}

export interface LinkChange {
  targets: string[];
  linker?: string;
  splitsDebugInfo?: boolean;
}

/** A change to one of the project's files. Its text has a character for each byte, and is empty for a new file. */
export interface Edit {
  file: string;
  apply: (text: string) => string;
}

/** What to change, in no build system's language. */
export interface Changes {
  unity: UnityChange[];
  pch: PchChange[];
  link: LinkChange[];
  edits: Edit[];
}

export function combine(all: readonly Partial<Changes>[]): Changes {
  const pch = all.flatMap((one) => one.pch ?? []);
  // A batch would bring the precompiled header to a file that must not have it. In CMake, so would another target's group.
  const whyNot = new Map(
    pch.flatMap(({ leftOut }) => leftOut.map(({ compile, why }) => [compile.file, why])),
  );
  const withoutPch = (change: UnityChange): UnityChange =>
    leaveOut(
      change,
      change.members.flatMap((compile) =>
        whyNot.has(compile.file) ? { compile, why: whyNot.get(compile.file)! } : [],
      ),
    );
  return {
    unity: all.flatMap((one) => one.unity ?? []).map(withoutPch),
    pch,
    link: all.flatMap((one) => one.link ?? []),
    edits: all.flatMap((one) => one.edits ?? []),
  };
}

export function leaveOut<Change extends UnityChange | PchChange>(
  change: Change,
  more: readonly LeftOut[],
): Change {
  const own = more.filter(({ compile }) => change.members.includes(compile));
  return {
    ...change,
    members: change.members.filter((member) => !own.some(({ compile }) => compile === member)),
    leftOut: [...change.leftOut, ...own],
  };
}

export const REASONS = {
  unity: 'Compiled in batches, the files parse and instantiate what they share only once.',
  groups: 'Files of different groups may clash. A file in no group is compiled alone.',
  pch: 'Most files include these headers, so they are parsed once, ahead of them.',
  linker: 'It links faster than the default linker.',
  debugInfo: 'Debug information stays beside the objects, so the linker need not copy it.',
};

export const asInclude = (header: string, pathOf: (file: string) => string): string =>
  `#include ${header.startsWith('<') ? header : `"${pathOf(header)}"`}\n`;
