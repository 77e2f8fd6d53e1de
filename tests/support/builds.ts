import { spawnSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Links } from '../../src/main/analysis/build/links';
import { BIN, describeSession, passlight } from './cli';
import { fingerprint, newFolder } from './folders';

/** Whether a small function reaches the default's 500 µs depends on the machine. */
export const TIME = ['--collect', 'time', '--granularity', '0'];

/** Records a build through the command line, and expects its exit status. A string runs in a shell. */
export async function recordBuild(root, build, args = [], { status = 0, env = {} } = {}) {
  const session = join(newFolder(), 'session');
  const words = typeof build === 'string' ? ['sh', '-c', build] : build;
  const result = await passlight(['record', root, '-o', session, ...args, '--', ...words], env);
  expect(result.status, result.stderr).toBe(status);
  return { ...result, ...describeSession(session) };
}

export const simulate = async (session, ...args) =>
  JSON.parse((await passlight(['simulate', session, '--json', ...args])).stdout);

export const outputsIn = ({ units }) => units.map(({ output }) => output).sort();

/** Whether the first file's step must wait for the second's, through any edges. */
export async function waitsIn({ rows }) {
  const pairs = await rows(`
    WITH RECURSIVE reach AS (SELECT unit, needs FROM edges UNION SELECT reach.unit, edges.needs FROM reach JOIN edges ON edges.unit = reach.needs)
    SELECT own.file, needed.file AS needs FROM reach JOIN units own USING (unit) JOIN units needed ON needed.unit = needs`);
  return (later, earlier) => pairs.some(({ file, needs }) => file === later && needs === earlier);
}

/** Runs the build plainly and then recorded, in the same place, and expects the same files and output. */
export async function recordAndCompare(root, script, args = [], options = {}) {
  const before = join(newFolder(), 'before');
  cpSync(root, before, { recursive: true });
  const plain = spawnSync('sh', ['-c', script], { cwd: root, encoding: 'utf8' });
  const built = fingerprint(root);
  rmSync(root, { recursive: true });
  cpSync(before, root, { recursive: true });

  const result = await recordBuild(root, script, args, { status: plain.status, ...options });
  expect(fingerprint(root)).toEqual(built);
  expect(result.stdout).toBe(plain.stdout);
  expect(result.stderr.slice(0, plain.stderr.length)).toBe(plain.stderr);
  return { ...result, plain };
}

/** Runs a bash script in which `$RECORD` starts the installed command, as a user's shell does. */
export function inShell(root, script, env = {}) {
  const session = join(newFolder(), 'session');
  const RECORD = `${BIN} record -o ${session} --collect time --`;
  const options = { cwd: root, encoding: 'utf8', env: { ...process.env, RECORD, ...env } };
  return { ...spawnSync('bash', ['-c', script], options), ...describeSession(session) };
}

/** Steps that only a slow machine has: a command's own work, which has no peak, and one that makes nothing in 0.5 s. */
const IS_OF_SLOW_MACHINE = `kind = 'other' AND coalesce(output, '') = '' AND (peak_rss_bytes IS NULL OR wall_us >= 500000)`;

export const unitsOf = async ({ rows }) =>
  (
    await rows(`SELECT kind, key, status FROM units WHERE NOT (${IS_OF_SLOW_MACHINE}) ORDER BY kind, key`)
  ).map(({ kind, key, status }) => [kind, key, ...(status === 'ok' ? [] : [status])].join(' '));

export const runs = (root, program) => spawnSync(join(root, program), { encoding: 'utf8' }).stdout;

export const MAIN =
  '#include <stdio.h>\nint twice(int);\nint main(void) { printf("%d", twice(21)); return 0; }\n';
export const TWICE = 'int twice(int n) { return 2 * n; }\n';

/** A graph of steps from their times, and from links as [from, to, how long before the end of `from`]. */
export function graphOf(durUs, links) {
  const followers = new Links(durUs.length);
  for (const link of links) followers.add(...link);
  return { durUs, followers, links };
}
