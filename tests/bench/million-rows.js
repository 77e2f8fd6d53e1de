// Usage: node tests/bench/million-rows.js [ROWS]
// Times the statistics table in the real window, on a million functions with eighteen counters each.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import electron from 'electron';
import { storeManyFunctions } from '../support/many-functions.js';
import { withWindow } from '../support/window.js';

const COUNTERS = Object.entries({
  code: 'instructions regs_saved frame_bytes spills fills',
  frame: 'probed_fixed probed_dynamic probed_runtime red_zone pointer pointer_kind.none',
  opt: 'inlined devirtualized checks_removed simplified intrinsics invariants_moved selects',
}).flatMap(([group, names]) => names.split(' ').map((name) => `${group}.${name}`));

const session = await storeManyFunctions(Number(process.argv[2] ?? 1e6), COUNTERS);
const home = mkdtempSync(join(tmpdir(), 'passlight-bench-'));
await withWindow({ electron, home, open: session }, async ({ page, button }) => {
  const table = page.getByRole('table');
  const until = (condition, argument) => page.waitForFunction(condition, argument, { timeout: 300_000 });
  const figures = {};
  const timed = async (name, act) => {
    const before = await page.evaluate(() => document.querySelector('[role=rowgroup]')?.textContent);
    const started = performance.now();
    await act();
    await until((text) => {
      const rows = document.querySelector('[role=rowgroup]');
      return rows && rows.textContent !== text && rows.lastElementChild?.textContent;
    }, before);
    figures[name] = Math.round(performance.now() - started);
    await page.waitForTimeout(3000);
  };
  const scrollTo = (share) =>
    table.evaluate((box, at) => box.scrollTo({ top: box.scrollHeight * at }), share);

  await expect(page.getByRole('region', { name: 'Totals' })).toBeVisible({ timeout: 60_000 });
  await timed('first rows', () => button('Statistics').click());
  await timed('sort', () => button('Spills').click());
  await timed('first jump', () => scrollTo(0.5));
  await timed('later jump', () => scrollTo(0.8));
  const frames = await table.evaluate(async (box) => {
    const lengths = [];
    for (let last = performance.now(); lengths.length < 300; box.scrollTop += 20) {
      const now = await new Promise(requestAnimationFrame);
      lengths.push(now - last);
      last = now;
    }
    return lengths.sort((a, b) => a - b);
  });
  Object.assign(figures, {
    'median frame': Math.round(frames[150]),
    '95th-percentile frame': Math.round(frames[285]),
  });
  await scrollTo(0);
  await page.waitForTimeout(500);
  await timed('filter', () => page.getByLabel('Filter').fill('function_77'));
  console.log('Milliseconds:', figures);
});
for (const folder of [session, home]) rmSync(folder, { recursive: true });
