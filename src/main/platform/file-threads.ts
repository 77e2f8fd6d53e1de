import { access } from 'node:fs';

const WAKE_INTERVAL_MS = 2000;

/**
 * Before 2.41, glibc can lose the signal that wakes one of Node's file threads (its bug 25847). The request then
 * waits for the next, and a recording that has no other would hang. Gives the function that stops the waking.
 */
export function keepFileThreadsAwake(): () => void {
  const timer = setInterval(() => access(process.execPath, () => undefined), WAKE_INTERVAL_MS).unref();
  return () => clearInterval(timer);
}
