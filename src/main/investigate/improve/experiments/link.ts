import { basename, join } from 'node:path';
import { runProgram } from '../../../platform/programs';
import { targetOf } from '../../../project/build-systems';
import type { Link } from '../recorded';
import type { Sandbox } from '../sandbox';
import type { Candidate, Experiment } from './experiment';

/** The faster linkers that a driver can use. */
export async function fastLinkers(driver: string): Promise<string[]> {
  const found: string[] = [];
  for (const linker of ['mold', 'lld']) {
    const asked = await runProgram([driver, `-fuse-ld=${linker}`, '-Wl,--version']).catch(() => null);
    if (asked?.exitCode === 0) found.push(linker);
  }
  return found;
}

const TIMED_RUNS = 3;
/** A longer link runs only once. */
const STEADY_US = 1e6;

/** Which linker is best depends on the program and the cores, so each runs one link, into scratch. Null if that fails. */
export async function bestLinker(
  { words, directory, env }: Link,
  linkers: readonly string[],
  sandbox: Sandbox,
): Promise<{ linker: string; savedShare: number } | null> {
  const cpuUsWith = async (...flags: string[]): Promise<number> => {
    let leastUs = Infinity;
    for (let run = 0; run < TIMED_RUNS; run++) {
      const command = [...words.slice(0, -1), join(sandbox.scratch, 'linked'), ...flags];
      const { failure, cost } = await sandbox.run(command, directory, env);
      if (failure) break;
      leastUs = Math.min(leastUs, cost.cpuUs);
      if (leastUs > STEADY_US) break;
    }
    return leastUs;
  };
  const plainUs = await cpuUsWith();
  if (plainUs === Infinity) return null;
  const timed: { linker: string; us: number }[] = [];
  for (const linker of linkers) timed.push({ linker, us: await cpuUsWith(`-fuse-ld=${linker}`) });
  const [best] = timed.filter(({ us }) => us < Infinity).sort((a, b) => a.us - b.us);
  return best ? { linker: best.linker, savedShare: Math.max(0, 1 - best.us / plainUs) } : null;
}

/** A link also names the objects of other targets, such as CMake's object libraries. Its own is mostly named as its output is. */
function targetsOf({ words, output }: { words: string[]; output: string }): string[] {
  const targets = words.flatMap((word) => targetOf(word) ?? []);
  const [file, stem] = [basename(output), basename(output).split('.')[0]];
  const own = targets.find((target) => [file, stem].includes(target) || stem === `lib${target}`);
  return own ? [own] : targets;
}

export const link: Experiment = {
  kind: 'link',
  title: 'Link faster',
  async propose({ links: all, compiles, builder, sandbox }) {
    const links = all.filter(({ isArchive }) => !isArchive);
    if (!links[0]) return 'The build links nothing with a C or C++ compiler.';
    const known = (targets: string[]): string[] =>
      [...new Set(targets)].filter((target) => builder.knows(target));
    const hasFlag = (words: readonly string[], flag: RegExp): boolean =>
      words.some((word) => flag.test(word));
    const candidates: Candidate[] = [];

    const plain = links.filter(({ words }) => !hasFlag(words, /^(-fuse-ld=|--ld-path=|-flto)/));
    const [slowest] = plain.toSorted((a, b) => b.cpuUs - a.cpuUs);
    const linkers = slowest ? await fastLinkers(slowest.words[0]!) : [];
    if (slowest && linkers[0]) {
      // The build may have removed the link's inputs, and then only a trial can tell.
      const best = await bestLinker(slowest, linkers, sandbox);
      const [linker, targets] = [best?.linker ?? linkers[0], known(plain.flatMap(targetsOf))];
      candidates.push({
        title: `Link with ${linker}`,
        estimatedUs: best && best.savedShare * plain.reduce((us, { cpuUs }) => us + cpuUs, 0),
        changes: { link: [{ targets, linker }] },
      });
    }
    const withDebugInfo = compiles.filter(
      ({ command: { options } }) =>
        hasFlag(options.flat(), /^-g(gdb)?[23]?$/) && !hasFlag(options.flat(), /^-gsplit/),
    );
    if (withDebugInfo.length > 0) {
      const change = { targets: known(withDebugInfo.map(({ target }) => target)), splitsDebugInfo: true };
      candidates.push({
        title: 'Keep debug information out of the programs',
        estimatedUs: null,
        trade: 'debugging',
        changes: { link: [change] },
      });
    }
    if (candidates.length > 0) return candidates;
    if (links.some(({ words }) => hasFlag(words, /^-flto/)) && !plain[0])
      return 'With LTO a link spends its time on making code, which no other linker does faster.';
    return plain[0] ? 'The compiler finds neither lld nor mold.' : 'The project chooses its linker already.';
  },
};
