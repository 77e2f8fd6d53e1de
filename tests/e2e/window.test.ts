import { readFileSync } from 'node:fs';
import { expect, vi } from 'vitest';
import { passlight } from '../support/cli';
import {
  firstRow,
  flameOf,
  inPage,
  inWindow,
  PAGE,
  pointOn,
  region,
  sees,
  UNTIL_RECORDED,
  untilComplete,
  WINDOW,
} from '../support/e2e';
import { fingerprint, makeProject, newHome, SAMPLE, STORED_SESSION } from '../support/folders';
import { isAlive, makeHangingProject } from '../support/hanging-project';
import { storeSession, unitRow } from '../support/sessions';
import { testWith } from '../support/tools';

testWith(
  PAGE,
  'opens the sample, records, clicks a frame, sorts a table, reads the top hotspot and exports',
  async () => {
    const before = fingerprint(SAMPLE);
    await inPage({}, async ({ page, button, errors, saved }) => {
      await button('Try the sample project').click();
      await page.getByLabel('Compiler', { exact: true }).selectOption('embedded');
      await sees(page.getByText('It targets wasm32')).toBeVisible();
      await sees(page.getByText('Time 5 compiles')).toBeVisible();
      await button('Record').click();
      await sees(page.getByText(/About \d+ s left/)).toBeVisible(UNTIL_RECORDED);
      await sees(page.getByRole('region', { name: 'Totals' })).toContainText(
        'summed over 5 files',
        UNTIL_RECORDED,
      );
      await untilComplete(page);

      await page.getByRole('region', { name: 'Slowest files' }).getByText('src/tuning.cc').click();
      // The canvas is there before its frames are.
      await sees(async () => {
        await page.mouse.click(...(await pointOn(flameOf(page), 0.5, 1)));
        await sees(page.getByRole('group', { name: 'Selected frame' })).toContainText('ExecuteCompiler', {
          timeout: 2000,
        });
      }).toPass({ timeout: 30_000 });
      await sees(region(page, 'Details')).toContainText(/ExecuteCompiler.*Runs5/);
      await page.keyboard.press('Escape');

      await button('Statistics').click();
      await button('Frame bytes').click();
      await sees(firstRow(page)).toContainText(/loudest_bin.*64\.0 KiB/);
      await sees(firstRow(page).getByRole('cell').nth(5)).toHaveAttribute('title', /wasm32 has no registers/);
      await button('Function').click();
      await sees(firstRow(page)).toContainText('best_shift');
      await button('Total').click();
      await page.getByLabel('Filter').fill('NumGVNMaxIterations');
      await sees(firstRow(page)).toContainText(/NumGVNMaxIterations\s*32/);
      await sees(firstRow(page).getByRole('combobox')).toHaveValue('max');
      await firstRow(page).getByRole('cell').first().click();
      await sees(firstRow(page)).toContainText(/delay_line\.c\s*32/);

      await button('Hotspots').click();
      await sees(firstRow(page).getByRole('cell')).toContainText([
        'drain_delay',
        'NewGVN',
        '32',
        /src\/delay_line\.c:\d+/,
      ]);

      await button('Memory').click();
      await sees(page.getByRole('img', { name: 'Memory over time' }).locator('canvas').first()).toBeVisible();
      await sees(firstRow(page)).toContainText('src/tuning.cc');

      const session = new URLSearchParams(new URL(page.url()).hash.slice(1)).get('path');
      for (const format of ['Text', 'JSON', 'CSV']) {
        await button('Export').click();
        const filePath = await saved(() =>
          page.getByRole('button', { name: new RegExp(`^${format} `) }).click(),
        );
        expect(readFileSync(filePath, 'utf8')).toContain('drain_delay');
        expect(readFileSync(filePath, 'utf8')).toBe(
          (await passlight(['report', session, '--format', format.toLowerCase()])).stdout,
        );
      }
      expect(errors).toEqual([]);
    });
    expect(fingerprint(SAMPLE)).toEqual(before);
  },
);

testWith(
  [...PAGE, 'gcc-12'],
  'remembers settings, shows a failure, and renames and deletes in the library',
  async () => {
    const home = newHome();
    const root = makeProject({
      'good.c': 'int good(int n) { return n * VALUE; }',
      'bad.c': 'int bad = ;',
      'left.c': '#error left out',
    });
    await inPage({ home }, async ({ page, button, chooseFolder }) => {
      await chooseFolder(root, () => button('Open a folder…').click());
      await page.getByLabel('Compiler', { exact: true }).selectOption('/');
      await page.getByLabel('Path of the compiler').fill('gcc-12');
      await page.getByLabel('Extra flags').fill('-DVALUE=3');
      await page.getByLabel('left.c').uncheck();
      await button('Dark theme').click();
      await button('Record').click();
      await sees(page.getByRole('region', { name: 'Totals' })).toContainText('1 of 2 files', UNTIL_RECORDED);
      await untilComplete(page);
      await sees(page.getByRole('region', { name: '1 step failed' })).toContainText('bad.c:1:11: error');
      await page.getByRole('region', { name: 'Slowest files' }).getByText('good.c').click();
      await sees(button('Time order')).toHaveAttribute('aria-pressed', 'true');
    });

    await inPage({ home }, async ({ page, button }) => {
      await sees(page.locator('html')).toHaveAttribute('data-theme', 'dark');
      await button('Rename project').click();
      await page.getByRole('textbox', { name: 'Name' }).fill('First try');
      await page.getByRole('textbox', { name: 'Notes' }).fill('Before the fix');
      await button('Save').click();
      await sees(page.getByRole('region', { name: 'Sessions' })).toContainText(/First try.*Before the fix/);
      await button('Delete First try').click();
      await button('Delete').click();
      await sees(page.getByText('No sessions yet')).toBeVisible();

      await page.getByRole('region', { name: 'Recent projects' }).getByText(root).click();
      await sees(page.getByLabel('Extra flags')).toHaveValue('-DVALUE=3');
      await sees(page.getByLabel('left.c')).not.toBeChecked();
    });
  },
);

testWith(
  [...PAGE, 'gcc'],
  'a recording can be explored, outlives a reload, and keeps its finished files when cancelled',
  async () => {
    const { root, compiler, hungPid } = makeHangingProject();
    await inPage({ open: root }, async ({ page, button }) => {
      await page.getByLabel('Compiler', { exact: true }).selectOption('/');
      await page.getByLabel('Path of the compiler').fill(compiler);
      await page.getByLabel('Jobs').fill('1');
      await button('Record').click();
      const pid = await hungPid();
      await page.reload();
      await button('Explore what has finished').click();
      await sees(page.getByRole('region', { name: 'Slowest files' })).toContainText('a.c');

      await page.getByRole('navigation').getByText('Recording').click();
      await button('Cancel').click();
      await sees(page.getByRole('region', { name: 'Totals' })).toContainText('1 of 3 files');
      await sees(page.getByText('Cancelled')).toBeVisible();
      await vi.waitUntil(() => !isAlive(pid), 30_000);
    });
  },
);

testWith(WINDOW, 'the page is sandboxed, runs no inline script, and has its calls validated', async () => {
  await inWindow({ open: STORED_SESSION }, async ({ app, page }) => {
    await sees(page.getByRole('region', { name: 'Totals' })).toBeVisible();
    const preferences = await app.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
    );
    expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false });
    expect(
      await page.evaluate(async () => {
        document.body.append(
          Object.assign(document.createElement('script'), { textContent: 'window.ranInline = true' }),
        );
        const reply = await window.passlight.call('summary', { session: 7 });
        return {
          node: typeof require + typeof process,
          ranInline: 'ranInline' in window,
          popUp: window.open('about:blank'),
          reply,
        };
      }),
    ).toEqual({
      node: 'undefinedundefined',
      ranInline: false,
      popUp: null,
      reply: { error: expect.stringContaining('Invalid request') },
    });
  });
});

testWith(PAGE, 'a long table loads the rows that are scrolled to, and names stay text', async () => {
  const markup = '<img src=x>';
  const units = Array.from({ length: 450 }, (_, unit) =>
    unitRow(unit, unit === 0 ? { file: markup, wall_us: 1e6 } : {}),
  );
  await inPage({ open: await storeSession(units) }, async ({ page, button }) => {
    const lanes = page.getByRole('img', { name: 'The compiles on each job slot' });
    await lanes
      .locator('canvas')
      .first()
      .hover({ position: { x: 600, y: 26 } });
    await sees(lanes).toContainText(markup);
    await button('Time').click();
    await sees(firstRow(page)).toContainText(markup);
    // The compositor drops a turn of the wheel that comes before it knows that the table scrolls.
    await sees(async () => {
      await page.getByRole('table').hover();
      await page.mouse.wheel(0, 20_000);
      await sees(page.getByRole('row').last()).toContainText('file449.c', { timeout: 2000 });
    }).toPass({ timeout: 30_000 });
    await sees(page.locator('main img')).toHaveCount(0);
  });
});
