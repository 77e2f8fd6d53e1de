import { CommanderError } from 'commander';
import { messageOf, UserError } from '../../shared/errors';
import { printable } from '../report/text-grid';
import { Workbench } from '../workbench/workbench';
import { createProgram } from './program';
import { EXIT, keepIgnoringHangUp, say } from './terminal';

keepIgnoringHangUp();

// A reader such as `head` may leave before the end, which is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const workbench = new Workbench();
try {
  // Left to guess, commander takes Electron running as Node for a packaged app.
  await createProgram(workbench).parseAsync(process.argv, { from: 'node' });
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.unusable;
  else {
    const isOurs = error instanceof Error && !(error instanceof UserError) && !('code' in error);
    say(printable(`passlight: ${isOurs ? error.stack : messageOf(error)}`));
    process.exitCode = EXIT.unusable;
  }
} finally {
  await workbench.close();
}
