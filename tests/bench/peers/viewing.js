import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { chromium } from '@playwright/test';
import which from 'which';
import { sessionOf } from './corpus.js';
import { inTurns, measure, PASSLIGHT, report } from './measure.js';

const FOR_LONG = { timeout: 600_000 };
const FRAMES_TIMED = 600;

/** A server of its own, so that nothing of the session has been read before. */
async function withServer(work) {
  const server = spawn(PASSLIGHT[0], [PASSLIGHT[1], 'serve'], { stdio: ['ignore', 'pipe', 'ignore'] });
  const [url] = await once(server.stdout, 'data');
  return work(String(url).trim()).finally(() => (server.kill(), once(server, 'exit')));
}

async function withPage(work) {
  const browser = await chromium.launch({
    executablePath: which.sync('chromium'),
    args: ['--enable-unsafe-swiftshader'],
  });
  return work(await browser.newPage({ viewport: { width: 1360, height: 860 } })).finally(() =>
    browser.close(),
  );
}

const nextFrames = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function timed(act) {
  const started = performance.now();
  await act();
  return { ms: performance.now() - started };
}

/** Both pages have loaded before the clock starts. */
async function showFlame(page, url, path) {
  await page.goto(url);
  await page.getByText('Try the sample project').waitFor();
  return timed(async () => {
    await page.evaluate(
      (hash) => (location.hash = hash),
      String(new URLSearchParams({ page: 'session', path, view: 'flame' })),
    );
    await page.waitForFunction(
      () => document.querySelector('[aria-roledescription="flame chart"]'),
      null,
      FOR_LONG,
    );
    await nextFrames(page);
  });
}

export async function opening(options) {
  const session = sessionOf(options, 1e6);
  const file = join(options.scratch, 'events.speedscope.json');
  measure([...PASSLIGHT, 'report', session, '--format=speedscope', '-o', file]);
  const app = join(
    dirname(createRequire(import.meta.url).resolve('speedscope/package.json')),
    'dist/release/index.html',
  );
  const { ours, peer } = await inTurns(options.runs, {
    ours: () => withServer((url) => withPage((page) => showFlame(page, url, session))),
    peer: () =>
      withPage(async (page) => {
        await page.goto(pathToFileURL(app).href);
        await page.getByText('Browse').first().waitFor();
        return timed(async () => {
          await page.locator('input[type=file]').setInputFiles(file);
          await page.waitForFunction(() => document.body.textContent.includes('Time Order'), null, FOR_LONG);
          await nextFrames(page);
        });
      }),
  });
  report('Open a million spans to the first flame, against speedscope', ours.ms, peer.ms, 'ms');
}

/**
 * Zooms in to a thousandth, pans both ways and zooms out, with a key on every third frame.
 * After each ten keys it rests until the picture is sharp, and the frames of a rest do not count.
 */
async function moveAbout(count) {
  const press = (code) =>
    dispatchEvent(new KeyboardEvent('keydown', { code, key: code.at(-1).toLowerCase(), bubbles: true }));
  const nextFrame = () => new Promise(requestAnimationFrame);
  const percentile = (values, part) => values.sort((a, b) => a - b)[Math.floor(values.length * part)];
  const gestures = ['KeyW', 'KeyD', 'KeyA', 'KeyS'].flatMap((code) => [code, code]);
  const [lengths, waits, plainFetch] = [[], [], window.fetch];
  let [pending, answeredMs] = [0, 0];
  window.fetch = (...request) => {
    pending++;
    return plainFetch(...request).finally(() => (pending--, (answeredMs = performance.now())));
  };

  for (let gesture = 0; lengths.length < count; gesture++) {
    let last = await nextFrame();
    for (let frame = 0; frame < 30; frame++) {
      if (frame % 3 === 0) press(gestures[gesture % gestures.length]);
      lengths.push(-last + (last = await nextFrame()));
    }
    while (pending > 0 || performance.now() < Math.max(last, answeredMs) + 250) await nextFrame();
    waits.push(Math.max(0, answeredMs - last));
  }
  return { ms: percentile(lengths, 0.95), waitMs: percentile(waits, 0.5) };
}

export async function frames(options) {
  const at = (spans) => {
    const session = sessionOf(options, spans);
    return () =>
      withServer((url) =>
        withPage(async (page) => {
          await showFlame(page, url, session);
          const times = await page.evaluate(moveAbout, FRAMES_TIMED);
          await page.waitForURL(/range=/);
          return times;
        }),
      );
  };
  const { small, large } = await inTurns(options.runs, { small: at(1e5), large: at(1e7) });
  report('95th-percentile frame at 10 million spans, against 100,000', large.ms, small.ms, 'ms');
  report('From the end of a gesture to its last answer', large.waitMs, small.waitMs, 'ms');
}

const TABLES = [
  'files',
  'passes',
  'frontend',
  'timers',
  'functions',
  'copies',
  'headers',
  'templateFamilies',
  'templates',
];

/** What the window computes in the background once it shows the first of each. */
const PREPARED = { functions: ['functions', 'copies'], templateFamilies: ['templateFamilies', 'templates'] };

export async function tables(options) {
  const session = sessionOf(options, 1e7);
  const database = await (await DuckDBInstance.create()).connect();
  const scan = `SELECT name, count(*), sum(dur_us), sum(self_us) FROM '${join(session, 'spans*.parquet')}' GROUP BY name`;
  // A request is short beside the machine's changes of speed, so it takes more runs.
  const { peer, ours } = await inTurns(3 * options.runs, {
    peer: () => timed(() => database.runAndReadAll(scan)),
    ours: () =>
      withServer(async (url) => {
        async function call(method, input) {
          const reply = await fetch(`${url}api/${method}`, {
            method: 'POST',
            body: JSON.stringify({ session, ...input }),
          });
          const { value, error } = await reply.json();
          if (error) throw new Error(error);
          return value;
        }
        await call('summary');
        const times = {};
        for (const table of TABLES) {
          let columns;
          const ask = (more) =>
            timed(async () => ({ columns } = await call('table', { table, offset: 0, limit: 200, ...more })));
          times[`Regroup as ${table}`] = (await ask()).ms;
          if (PREPARED[table]) {
            const prepare = () => call('prepareTables', { tables: PREPARED[table] });
            times[`In the background after ${table}`] = (await timed(prepare)).ms;
          }
          times[`Sort ${table}`] = (await ask({ sort: { key: columns[0].key, descending: false } })).ms;
          // An underscore is a wildcard to SQL, and takes another path.
          for (const filter of ['str', 'c_str'])
            times[`Filter ${table} by ${filter}`] = (await ask({ filter })).ms;
        }
        return times;
      }),
  });
  for (const [work, ms] of Object.entries(ours)) report(`${work}, against a scan`, ms, peer.ms, 'ms');
}
