import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect as expectPage } from '@playwright/test';
import { BASELINE_WASM } from './cli';
import { newFolder } from './folders';
import { electronBinary } from './tools';
import { withWindow } from './window';

export const WINDOW = ['electron', 'Xvfb'];
export const sees = expectPage.configure({ timeout: 30_000 });
export const UNTIL_RECORDED = { timeout: 240_000 };

export const inWindow = (options, work) =>
  withWindow(
    { electron: electronBinary(), home: newFolder(), flags: [`--js-flags=${BASELINE_WASM}`], ...options },
    work,
  );

export const firstRow = (page) => page.getByRole('rowgroup').first().getByRole('row').first();

export const region = (page, name) => page.getByRole('region', { name, exact: true });

export const flameOf = (page, name = 'Flame') => region(page, name).getByRole('application');

/** A point on a row of a flame whose rows are at their full height, `across` of the way along it. */
export async function pointOn(flame, across, row) {
  // A new canvas has no width until its parent has been measured.
  await sees(flame).toBeVisible();
  const { x, y, width } = await flame.boundingBox();
  return [x + width * across, y + 32 + row * 20];
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

/** What axe-core finds on the page that is serious or worse, once nothing is loading. */
export async function seriousViolations(page) {
  await sees(page.locator('[aria-busy=true]')).toHaveCount(0);
  if (!(await page.evaluate('"axe" in window')))
    await page.evaluate(readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html.slice(0, 120)} ${failureSummary}`),
    );
}
