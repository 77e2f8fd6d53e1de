import { execFileSync, fork, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { noteText } from '../../src/shared/manifest';
import { tablePage } from '../../src/main/analysis/tables/tables';
import { SessionReader } from '../../src/main/session/session-reader';
import { newFolder } from './folders';

export const BIN = resolve(JSON.parse(readFileSync('package.json', 'utf8')).bin.passlight);

/** On files as small as the tests', optimising the embedded LLVM costs more than all its work. */
export const BASELINE_WASM = '--liftoff-only';

/** The same for a Node that the command starts, as a reproducer's script does. */
export const BASELINE_ENV = {
  NODE_OPTIONS: `--import=${pathToFileURL(join(import.meta.dirname, 'baseline-wasm.js'))}`,
};

/** Starts the built command. `output` fills as it prints; `done` gives it with the exit status. */
export function start(args, env = {}) {
  const child = spawn(process.execPath, [BASELINE_WASM, BIN, ...args], { env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  }
  const done = new Promise((finish) => child.on('close', (status) => finish({ status, ...output })));
  return { child, output, done };
}

/** Runs the built command in a process of its own. */
export const inNewProcess = (args, env) => start(args, env).done;

const END_MARK = randomUUID();
const idleResidents = [];

/** Vitest gives each file of tests another VITEST_WORKER_ID. */
const environment = () => JSON.stringify({ ...process.env, VITEST_WORKER_ID: undefined });

function startResident() {
  const options = { execArgv: [BASELINE_WASM], silent: true, env: { ...process.env, ...BASELINE_ENV } };
  const child = fork(join(import.meta.dirname, 'resident.js'), [BIN, END_MARK], options);
  return { child, env: environment() };
}

/** Gives what the stream holds before the mark and after it, or all of it if it ends first. */
const readToMark = (stream) =>
  new Promise((finish) => {
    let text = '';
    const end = () => (stream.off('data', add).off('end', end), finish(text.split(END_MARK)));
    const add = (more) => {
      text += more;
      if (text.endsWith('\n') && text.slice(-64).includes(END_MARK)) end();
    };
    stream.setEncoding('utf8').on('data', add).on('end', end);
  });

async function inResident(args) {
  const env = environment();
  const at = idleResidents.findIndex((one) => one.env === env && one.child.connected);
  const resident = at < 0 ? startResident() : idleResidents.splice(at, 1)[0];
  const { child } = resident;
  child.send(args);
  const [[stdout, status], [stderr]] = await Promise.all([child.stdout, child.stderr].map(readToMark));
  if (status === undefined) throw new Error(`passlight ${args.join(' ')} crashed:\n${stderr}`);
  idleResidents.push(resident);
  return { status: Number(status), stdout, stderr };
}

/** Runs the built command. A start costs as much as a small recording, so commands with no `env` share a process. */
export const passlight = (args, env = {}) =>
  Object.keys(env).length > 0 ? inNewProcess(args, env) : inResident(args);

/** What a reproducer's script prints. */
export const runReproducer = (folder) =>
  execFileSync(join(folder, 'run.sh'), { encoding: 'utf8', env: { ...process.env, ...BASELINE_ENV } });

export const readManifest = (session) => JSON.parse(readFileSync(join(session, 'session.json'), 'utf8'));

export async function withSession(session, work) {
  const reader = await SessionReader.open(session);
  try {
    return await work(reader);
  } finally {
    reader.close();
  }
}

let lastOpened = {};

/** Opening a session costs more than a test's query, so the last one stays open for as long as no file of it changes. */
export async function withKeptSession(session, work) {
  const files = existsSync(session) ? readdirSync(session) : [];
  const changes = files.map((file) => [
    file,
    statSync(join(session, file), { throwIfNoEntry: false })?.ctimeMs,
  ]);
  const state = JSON.stringify([session, changes]);
  if (files.length === 0 || readManifest(session).state === 'recording') return withSession(session, work);
  if (lastOpened.state !== state) {
    const { reader, uses } = lastOpened;
    void Promise.allSettled(uses ?? [])
      .then(async () => (await reader)?.close())
      .catch(() => undefined);
    lastOpened = { state, reader: SessionReader.open(session), uses: [] };
  }
  const use = lastOpened.reader.then(work);
  lastOpened.uses.push(use);
  return use;
}

export function describeSession(session) {
  const rows = (sql) => withKeptSession(session, (reader) => reader.all(sql));
  return {
    session,
    rows,
    page: (query) =>
      withKeptSession(session, (reader) => tablePage(reader, { offset: 0, limit: 1000, ...query })),
    /** The first two columns of a query, as an object. */
    pairs: async (sql) => Object.fromEntries((await rows(sql)).map((row) => Object.values(row))),
    notes: () => readManifest(session).notes.map(noteText).join('\n'),
  };
}

/** Records through the command line, and expects the exit status. */
export async function record(project, args = [], { status = 0, env = {} } = {}) {
  const session = join(newFolder(), 'session');
  const result = await passlight(['record', project, '-o', session, ...args], env);
  expect(result.status, result.stderr).toBe(status);
  return { ...result, ...describeSession(session) };
}
