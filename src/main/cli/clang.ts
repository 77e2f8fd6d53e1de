import { UserError } from '../../shared/errors';
import { inWorkspace } from '../compile/workspace';
import { settingFor } from '../toolchains/embedded/compile';
import { EXIT, print } from './terminal';

const ROUNDS_FLAG = '--newgvn-rounds';

/** Runs the embedded clang on the user's own arguments, as a reproducer does. */
export function clang(given: readonly string[]): Promise<void> {
  return inWorkspace(new AbortController().signal, async ({ workers }) => {
    const setting = ['-Qunused-arguments', ...(await settingFor(process.cwd()))];
    const args = [...setting, ...given.filter((word) => word !== ROUNDS_FLAG)];
    if (given.includes(ROUNDS_FLAG)) {
      const { rounds } = await workers.run('runByFunction', args).catch((error: Error) => {
        throw new UserError(error.message);
      });
      const ranked = [...rounds].sort(([, a], [, b]) => b - a);
      return print(ranked.map(([symbol, count]) => `${count} ${symbol}\n`));
    }
    const { failure, stdout, stderr } = await workers.run('runEmbeddedClang', args);
    process.stdout.write(stdout);
    process.stderr.write(stderr);
    if (failure !== null) process.exitCode = EXIT.partial;
  });
}
