import { readFileSync } from 'node:fs';

/** User and system seconds: the process's own, then those of its children, ended or not. */
export function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const [user, system, childUser, childSystem] = fields.slice(11, 15).map((ticks) => ticks / 100);
  const running = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  const ofRunning = running.map(cpuSeconds).reduce((sum, { own, children }) => sum + own + children, 0);
  return { own: user + system, children: childUser + childSystem + ofRunning };
}

export const rounded = (figures) =>
  Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toFixed(2))]));
