// Remakes the pictures in docs/ from sessions of a C++ project with clang, a project with gcc, and a ThinLTO build:
//   npm run screenshot -- CLANG GCC LTO
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import electron from 'electron';
import { withWindow } from './support/window.js';

const home = mkdtempSync(join(tmpdir(), 'passlight-screenshot-'));
const withSession = (session, work) =>
  withWindow({ electron, home, open: resolve(session) }, async ({ app, page, button }) => {
    await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(1360, 790));
    const save = async (name) => {
      await page.mouse.move(0, 0);
      await page.waitForTimeout(1500);
      await page.screenshot({ path: `docs/images/${name}.png` });
    };
    await work({ page, button, save });
  });

await withSession(process.argv[2], async ({ page, button, save }) => {
  await button('Dark theme').click();
  await page.getByRole('region', { name: 'Slowest files' }).getByRole('listitem').first().click();
  await button('Merged').click();
  await page.waitForTimeout(1000);
  await page.getByRole('img', { name: 'Flame chart' }).click({ position: { x: 30, y: 214 } });
  await save('flame');
});
await withSession(process.argv[3], async ({ button, save }) => {
  await button('Light theme').click();
  await button('Hotspots').click();
  await save('hotspots');
});
await withSession(process.argv[4], async ({ page, button, save }) => {
  await button('Light theme').click();
  await save('overview');
  await page.getByRole('region', { name: 'Held the build up' }).getByRole('listitem').first().click();
  await save('threads');
});
rmSync(home, { recursive: true });
