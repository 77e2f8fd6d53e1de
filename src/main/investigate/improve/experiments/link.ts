import { basename } from 'node:path';
import { runProgram } from '../../../platform/programs';
import { targetOf } from '../../../project/build-systems';
import type { Candidate, Experiment } from './experiment';

/** The fastest linker that a driver can use. */
export async function fastLinker(driver: string): Promise<string | null> {
  for (const linker of ['mold', 'lld']) {
    const asked = await runProgram([driver, `-fuse-ld=${linker}`, '-Wl,--version']).catch(() => null);
    if (asked?.exitCode === 0) return linker;
  }
  return null;
}

/** A link also names the objects of other targets, such as CMake's object libraries. Its own is mostly named as its output is. */
function targetsOf({ words, output }: { words: string[]; output: string }): string[] {
  const targets = words.flatMap((word) => targetOf(word) ?? []);
  const [file, stem] = [basename(output), basename(output).split('.')[0]];
  const own = targets.find((target) => [file, stem].includes(target) || stem === `lib${target}`);
  return own ? [own] : targets;
}

/** The rest is the driver's, and reading the inputs. */
const SAVED_SHARE = 0.6;

export const link: Experiment = {
  kind: 'link',
  title: 'Link faster',
  async propose({ links: all, compiles, builder }) {
    const links = all.filter(({ isArchive }) => !isArchive);
    if (!links[0]) return 'The build links nothing with a C or C++ compiler.';
    const estimatedUs = links.reduce((us, { cpuUs }) => us + cpuUs, 0) * SAVED_SHARE;
    const known = (targets: string[]): string[] =>
      [...new Set(targets)].filter((target) => builder.knows(target));
    const hasFlag = (words: readonly string[], flag: RegExp): boolean =>
      words.some((word) => flag.test(word));
    const candidates: Candidate[] = [];

    const plain = links.filter(({ words }) => !hasFlag(words, /^(-fuse-ld=|--ld-path=|-flto)/));
    const linker = plain[0] && (await fastLinker(plain[0].words[0]!));
    if (linker) {
      const targets = known(plain.flatMap(targetsOf));
      candidates.push({
        title: `Link with ${linker}`,
        estimatedUs,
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
    return plain[0] ? 'The compiler finds neither lld nor mold.' : 'The project chooses its linker already.';
  },
};
