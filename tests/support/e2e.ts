import { readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { chromium, expect as expectPage } from '@playwright/test';
import { vi } from 'vitest';
import { BASELINE_ENV, BASELINE_WASM, start } from './cli';
import { newFolder, newHome } from './folders';
import { closeAtEnd, electronBinary, find, has, once } from './tools';
import { controlsOf, launchApp, startDisplay } from './window';

/** The tools of a test that needs Electron itself, and those of one that needs only the page. */
export const WINDOW = ['electron', 'Xvfb'];
export const PAGE = ['electron or chromium'];

export const sees = expectPage.configure({ timeout: 30_000 });
export const UNTIL_RECORDED = { timeout: 240_000 };

const sharedDisplay = once(async () => {
  const display = await startDisplay();
  closeAtEnd(display.stop);
  return display;
});

async function launchWindow({ home = newHome(), open }) {
  const flags = [`--js-flags=${BASELINE_WASM}`, '--disable-gpu'];
  const app = await launchApp({
    electron: electronBinary(),
    display: await sharedDisplay(),
    home,
    open,
    flags,
  });
  closeAtEnd(() => app.close());
  // Playwright takes NODE_OPTIONS out of the environment that it launches with.
  await app.evaluate((_, env) => void Object.assign(process.env, env), BASELINE_ENV);
  const controls = controlsOf(await app.firstWindow());
  return {
    ...controls,
    app,
    home,
    async saved(click) {
      const filePath = join(newFolder(), 'export');
      await app.evaluate(
        ({ dialog }, filePath) => (dialog.showSaveDialog = async () => ({ canceled: false, filePath })),
        filePath,
      );
      await click();
      await sees(controls.page.getByText(`Saved ${filePath}`)).toBeVisible();
      return filePath;
    },
    async chooseFolder(path, click) {
      await app.evaluate(
        ({ dialog }, path) => (dialog.showOpenDialog = async () => ({ filePaths: [path] })),
        path,
      );
      await click();
    },
    clipboardText: () => app.evaluate(({ clipboard }) => clipboard.readText()),
  };
}

/** Leaves nothing of the last test, and loads the page anew on a project, on a session or on the library. */
async function reopen({ app, page, home, errors }, path) {
  const load = (url) =>
    app.evaluate(async ({ BrowserWindow }, url) => {
      const [{ webContents }] = BrowserWindow.getAllWindows();
      webContents.setZoomFactor(1);
      await webContents.loadURL(url);
    }, url);
  await page.waitForURL(/index\.html/);
  const [address] = page.url().split('#');
  const { value } = path
    ? await page.evaluate((path) => window.passlight.call('identify', { path }), path)
    : {};
  await load('about:blank');
  await page.waitForURL('about:blank');
  for (const name of ['settings.json', 'sessions'])
    rmSync(join(home, name), { recursive: true, force: true });
  await page.emulateMedia({ colorScheme: null });
  await page.mouse.move(0, 0);
  errors.length = 0;
  await load(`${address}#${new URLSearchParams(path ? { page: value.kind, path: value.path } : {})}`);
  await page.waitForURL(/index\.html/);
}

let idleWindow = null;

/**
 * Runs `work` in Electron. Tests share one window, unless they name a `home` to see what a new start finds there.
 * `saved` gives the file that a click exports, and `chooseFolder` answers the dialog that a click opens.
 */
export async function inWindow({ home, open }, work) {
  if (home) {
    const window = await launchWindow({ home, open });
    return work(window).finally(() => window.app.close());
  }
  const window = idleWindow ?? (await launchWindow({}));
  idleWindow = null;
  try {
    await reopen(window, open);
    const result = await work(window);
    await window.page.evaluate(() => window.passlight.call('cancelRecording', {}));
    idleWindow = window;
    return result;
  } catch (error) {
    // A test that fails may leave a key down or a dialog open.
    await window.app.close();
    throw error;
  }
}

const sharedChromium = once(async () => {
  const browser = await chromium.launch({
    executablePath: find('chromium'),
    args: ['--enable-unsafe-swiftshader'],
  });
  closeAtEnd(() => browser.close());
  return browser;
});

/** Runs `work` on a page of Chromium that shares no storage with any other. */
export async function inChromium(options, work) {
  const page = await (await sharedChromium()).newPage(options);
  return work(page).finally(() => page.close());
}

/** Runs `work` in Chromium, on the page that `passlight serve` gives. */
export async function inBrowser({ home = newHome(), open }, work) {
  const { child, output, done } = start(['serve', ...(open ? [open] : [])], {
    PASSLIGHT_HOME: home,
    ...BASELINE_ENV,
  });
  const options = {
    viewport: { width: 1360, height: 860 },
    permissions: ['clipboard-read', 'clipboard-write'],
  };
  try {
    return await inChromium(options, async (page) => {
      const controls = controlsOf(page);
      await page.goto((await vi.waitUntil(() => output.stdout, 60_000)).trim());
      return work({
        ...controls,
        saved: async (click) => (await Promise.all([page.waitForEvent('download'), click()]))[0].path(),
        async chooseFolder(path, click) {
          await click();
          const dialog = page.getByRole('dialog');
          await sees(dialog.getByLabel('Folder')).not.toHaveValue('');
          await dialog.getByLabel('Folder').fill(path);
          await dialog.getByRole('button', { name: 'Open', exact: true }).click();
        },
        clipboardText: () => page.evaluate(() => navigator.clipboard.readText()),
      });
    });
  } finally {
    child.kill();
    await done;
  }
}

/** Runs `work` in Electron, or in Chromium where that is missing. */
export const inPage = (options, work) => (WINDOW.every(has) ? inWindow : inBrowser)(options, work);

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
  // The rule `region` is slow, and what it finds is never serious.
  const options = { reporter: 'no-passes', preload: false, rules: { region: { enabled: false } } };
  const violations = await page.evaluate(
    async (options) => (await window.axe.run(options)).violations,
    options,
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html.slice(0, 120)} ${failureSummary}`),
    );
}

/** The overview opens while the rest is still collected. A session can be renamed only once that has ended. */
export const untilComplete = (page) =>
  sees(page.getByRole('button', { name: 'Name and notes' })).toBeEnabled(UNTIL_RECORDED);
