/** Has LLVM announce each pass on stderr, and skip none. */
export const ANNOUNCE_PASSES = ['-mllvm', '-opt-bisect-limit=-1'];

/** LLVM's pipelines at -O0, -O1 and -Og have no value numbering. */
export const numbersValues = (optimisationFlag: string): boolean => !/^-O[01g]?$/.test(optimisationFlag);

export interface Pipeline {
  target: string;
  optimisationFlag: string;
}

/** clang's arguments to optimise bitcode with NewGVN in place of GVN. */
export const pipelineArguments = (
  { target, optimisationFlag }: Pipeline,
  bitcode: string,
  output: string,
): string[] => [
  ...[optimisationFlag, '-c', '-emit-llvm', `--target=${target}`, '-mllvm', '-enable-newgvn'],
  ...[bitcode, '-o', output],
];

export interface Announcement {
  number: number;
  /** As a pipeline spells it, such as `newgvn`. An older LLVM announces the class, `NewGVNPass`. */
  pass: string;
  subject: string;
}

export function readAnnouncement(line: string): Announcement | null {
  const [, number, pass, subject = ''] =
    /^BISECT: running pass \((\d+)\) (\S+)(?: on (.*))?/s.exec(line) ?? [];
  return pass ? { number: Number(number), pass: pass.replace(/Pass$/, '').toLowerCase(), subject } : null;
}
