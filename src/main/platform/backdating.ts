import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** sort holds the names back until their end, which comes when Passlight ends too, however that ends. */
const SCRIPT = 'sort -zu | xargs -0r touch -ch -d @0 --';

/** Dates files to 1970 once a build is over, so that every build tool takes them to be out of date. */
export class Backdating {
  private readonly child = spawn('/bin/sh', ['-c', SCRIPT], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  private readonly ended = once(this.child, 'close').catch(() => undefined);

  constructor() {
    this.child.stdin.on('error', () => undefined);
  }

  add(file: string): void {
    this.child.stdin.write(`${file}\0`);
  }

  async finish(): Promise<void> {
    this.child.stdin.end();
    await this.ended;
  }
}
