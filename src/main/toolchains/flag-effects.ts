/** The last `-O` flag, which is the one that counts. rustc's level is given in clang's spelling. */
export const optimisationFlag = (flags: readonly string[]): string =>
  flags.findLast((flag) => /^-(O|Copt-level=)(\d*|s|z|g|fast)$/.test(flag))?.replace('Copt-level=', 'O') ??
  '-O0';

export function usesLto(flags: readonly string[]): boolean {
  const last = flags.findLast((flag) => /^-f(no-)?lto(=|$)/.test(flag));
  return last !== undefined && last !== '-fno-lto';
}

/** The target that clang's `--target` or `-target` chooses, if one does. */
export const chosenTarget = (flags: readonly string[]): string | undefined =>
  [...` ${flags.join(' ')}`.matchAll(/ --?target[= ](\S+)/g)].at(-1)?.[1];

/** Why these flags make a compile stop short of machine code, or null if they do not. */
export function whyNoMachineCode(flags: readonly string[]): string | null {
  if (usesLto(flags) && !flags.includes('-ffat-lto-objects')) {
    return 'With -flto the code is generated in the link. A recorded build command has its counters there; -fno-lto gives them for each file.';
  }
  const stop = flags.find((flag) => flag === '-emit-llvm' || flag === '-fsyntax-only');
  return stop
    ? `With ${stop} no machine code is generated, so it has no counters. Remove the flag to get them.`
    : null;
}

/** The last word of a switch such as `-f[no-]stack-clash-protection`, or undefined if it is not given. */
export function isSwitchedOn(
  flags: readonly string[],
  group: '-f' | '-m',
  name: string,
): boolean | undefined {
  const last = flags.findLast((flag) => flag === group + name || flag === `${group}no-${name}`);
  return last === undefined ? undefined : last === group + name;
}

export const usesGccProfile = (flags: readonly string[]): boolean =>
  flags.some((flag) => /^-f(profile-use|branch-probabilities)(=|$)/.test(flag));
