import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const PASSLIGHT = [process.execPath, resolve('out/main/passlight.js')];

/** Runs the commands one after another, and gives their times together and the largest peak of memory. */
export function measure(...commands) {
  const started = performance.now();
  let [mebibytes, cpuSeconds] = [0, 0];
  for (const command of commands) {
    const { status, stderr } = spawnSync('/usr/bin/time', ['-f', '%M %U %S', ...command], {
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    });
    if (status !== 0) throw new Error(`${command.join(' ')} failed:\n${stderr}`);
    const [kibibytes, user, system] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
    mebibytes = Math.max(mebibytes, kibibytes / 1024);
    cpuSeconds += user + system;
  }
  return { seconds: (performance.now() - started) / 1000, cpuSeconds, mebibytes };
}

export const firstRowOf = (session, sql) =>
  JSON.parse(execFileSync(PASSLIGHT[0], [PASSLIGHT[1], 'query', session, sql, '--json']))[0];

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs the rivals in turns, so that a drift in the machine's speed hits all, and gives the median of each figure. */
export async function inTurns(runs, rivals) {
  const results = Object.fromEntries(Object.keys(rivals).map((name) => [name, []]));
  for (let run = 0; run < runs; run++)
    for (const [name, rival] of Object.entries(rivals)) results[name].push(await rival());
  const medians = (all) =>
    Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all.map((one) => one[key]))]));
  return Object.fromEntries(Object.entries(results).map(([name, all]) => [name, medians(all)]));
}

export const bytesIn = (folder) =>
  readdirSync(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);

const figure = (value) => Number(value.toPrecision(3));

export const report = (work, ours, theirs, unit) =>
  console.log(
    `${work}: ${figure(ours)} ${unit} against ${figure(theirs)} ${unit}, ${figure(ours / theirs)}×`,
  );

/** Writes a makefile that runs the commands of a folder's compile_commands.json into scratch, in their order. */
export function makefileOf(database, scratch, flags) {
  const commands = JSON.parse(readFileSync(join(database, 'compile_commands.json'), 'utf8'));
  const file = join(mkdtempSync(join(scratch, 'make-')), 'Makefile');
  const rules = commands.map(
    ({ directory, command }, at) =>
      `unit${at}:\n\tcd ${directory} && ${command.replace(/ -o \S+/, ` -o ${file}-${at}.o`).replaceAll('$', '$$$$')} ${flags}\n`,
  );
  writeFileSync(file, [`all: ${commands.map((_, at) => `unit${at}`).join(' ')}\n`, ...rules].join(''));
  return file;
}
