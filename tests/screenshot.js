// Remakes the pictures in docs/ from a session of a C++ project recorded with clang:
//   npm run screenshot -- SESSION
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import electron from 'electron';
import { withWindow } from './support/window.js';

const home = mkdtempSync(join(tmpdir(), 'passlight-screenshot-'));
await withWindow({ electron, home, open: resolve(process.argv[2]) }, async ({ app, page, button }) => {
  const save = async (name) => {
    await page.waitForTimeout(1500);
    await page.screenshot({ path: `docs/images/${name}.png` });
  };
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(1360, 790));
  await button('Light theme').click();
  await save('overview');

  await button('Dark theme').click();
  await page.getByRole('region', { name: 'Slowest files' }).getByRole('listitem').first().click();
  await button('Merged').click();
  await page.waitForTimeout(1000);
  await page.getByRole('img', { name: 'Flame chart' }).click({ position: { x: 30, y: 214 } });
  await page.mouse.move(0, 0);
  await save('flame');
});
rmSync(home, { recursive: true });
