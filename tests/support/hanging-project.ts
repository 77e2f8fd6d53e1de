import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { makeProject, newFolder } from './folders';
import { find } from './tools';

/** Three files and a gcc that, on the second, waits for ever on a child of its own. */
export function makeHangingProject() {
  const pidFile = join(newFolder(), 'pid');
  const script = `#!/bin/sh\ncase "$*" in *hangs.c*) sleep 600 & echo $! >${pidFile}; wait;; esac\nexec ${find('gcc')} "$@"`;
  return {
    root: makeProject({ 'a.c': 'int a;', 'hangs.c': '', 'z.c': '' }),
    compiler: join(makeProject({ cc: script }), 'cc'),
    hungPid: () => vi.waitUntil(() => existsSync(pidFile) && Number(readFileSync(pidFile, 'utf8')), 120_000),
  };
}

/** A process that has ended but has not been reaped is not alive. */
export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
