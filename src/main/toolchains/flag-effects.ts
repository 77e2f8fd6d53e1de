/** The last `-O` flag, which is the one that counts. */
export const optimisationFlag = (flags: readonly string[]): string =>
  flags.findLast((flag) => /^-O(\d*|s|z|g|fast)$/.test(flag)) ?? '-O0';

/** The target that clang's `--target` or `-target` chooses, if one does. */
export const chosenTarget = (flags: readonly string[]): string | undefined =>
  [...` ${flags.join(' ')}`.matchAll(/ --?target[= ](\S+)/g)].at(-1)?.[1];

/** Why these flags make a compile stop short of machine code, or null if they do not. */
export function whyNoMachineCode(flags: readonly string[]): string | null {
  const lto = flags.findLast((flag) => /^-f(no-)?lto(=|$)/.test(flag));
  if (lto && lto !== '-fno-lto' && !flags.includes('-ffat-lto-objects')) {
    return 'With -flto the code is generated in the link, which is not recorded. Add -fno-lto to get its counters.';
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
