import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/**
 * Each line that it reads lists the children that are running. Its input ends when Passlight does, however that ends.
 * It asks them to stop and does not kill them, so that make can remove a half-written file. Each is held still
 * meanwhile, or it could start a child that is not listed.
 */
const SCRIPT = `
stop() {
  kill -STOP "$1"
  set -- "$1" $(cat /proc/"$1"/task/*/children)
  kill -- "$1" "-$1"
  kill -CONT "$1"
  shift
  for child; do stop "$child"; done
}
while read -r line; do running=$line; done
for pid in $running; do stop "$pid"; done`;

const running = new Set<number>();
let watchdog: Socket | undefined;

function startWatchdog(): Socket {
  const child = spawn('/bin/sh', ['-c', SCRIPT], {
    cwd: '/',
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  child.on('error', () => undefined).unref();
  return (child.stdin as Socket).on('error', () => undefined).unref();
}

/** Sees to it that a child and its own children do not outlive Passlight, even after `kill -9`. */
export function watched<Child extends ChildProcess>(start: () => Child): Child {
  watchdog ??= startWatchdog();
  const child = start();
  const { pid } = child;
  if (pid === undefined) return child;
  const tell = (): unknown => watchdog?.write(`${[...running].join(' ')}\n`);
  running.add(pid);
  tell();
  return child.once('exit', () => running.delete(pid) && tell());
}
