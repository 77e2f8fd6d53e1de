// Remakes the pictures in docs/ from sessions of googletest with clang, Lua with gcc, a ThinLTO build,
// Lua as A/B with repeated runs, and a profile of clang at -O0:
//   npm run screenshot -- CLANG GCC LTO AB PROFILE
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import electron from 'electron';
import { withWindow } from './support/window.js';

const SETTLE_MS = 2000;

const home = mkdtempSync(join(tmpdir(), 'passlight-screenshot-'));
const withSession = (session, work) =>
  withWindow({ electron, home, open: resolve(session) }, async ({ app, page, button }) => {
    await app.evaluate(({ BrowserWindow }) => {
      const [window] = BrowserWindow.getAllWindows();
      window.setMenuBarVisibility(false);
      window.setContentSize(1360, 860);
    });
    await button('Light theme').click();
    const settle = () => page.waitForTimeout(SETTLE_MS);
    const save = async (name) => {
      await page.mouse.move(0, 0);
      await page.evaluate(() => document.activeElement.blur());
      await settle();
      await page.screenshot({ path: `docs/images/${name}.png` });
    };
    const firstOf = (name) => page.getByRole('region', { name }).getByRole('listitem').first();
    await work({ page, button, save, settle, firstOf });
  });

await withSession(process.argv[2], async ({ page, button, save, settle, firstOf }) => {
  const row = (text) => page.getByRole('rowgroup').first().getByRole('row').filter({ hasText: text }).first();
  await save('overview');
  await firstOf('Findings').click();
  await row('ostream').click();
  await button('Chains').click();
  await save('headers');

  await page.getByRole('group', { name: 'Table' }).getByText('Functions').click();
  await row('OutputJsonTestSuiteForTestResult').click();
  await save('source');

  await page.keyboard.press('Escape');
  await button('Dark theme').click();
  await button('Flame').click();
  await settle();
  await save('timeline');
  await button('Sandwich').click();
  await row('InstCombinePass').click();
  await save('sandwich');
});
await withSession(process.argv[3], async ({ button, save }) => {
  await button('Hotspots').click();
  await save('hotspots');
});
await withSession(process.argv[4], async ({ page, button, save }) => {
  await button('Flame').click();
  await page.getByTitle('Choose a file').click();
  await page
    .getByRole('button', { name: /_unittest / })
    .first()
    .click();
  await save('threads');
});
await withSession(process.argv[5], async ({ page, save }) => {
  await page.getByRole('main').getByRole('button', { name: 'Passes', exact: true }).click();
  await save('compare');
});
await withSession(process.argv[6], async ({ page, button, save }) => {
  await button('Compiler').click();
  await page.getByLabel('Filter').fill('FramePointer');
  await page.getByRole('row').filter({ hasText: 'DisableFramePointerElim' }).first().click();
  await save('compiler');
});
rmSync(home, { recursive: true });
