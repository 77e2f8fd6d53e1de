import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { passlight, readManifest, record } from '../support/cli';
import { firstRow, inBrowser, inPage, PAGE, region, sees, untilComplete } from '../support/e2e';
import { makeProject, newFolder } from '../support/folders';
import { testWith } from '../support/tools';

const SOURCES = {
  'a.h': 'int shared(void);\n',
  'a.c':
    '/* A licence. */\n\n#include "a.h"\nint close_slot(int n) { int s = 0; while (n--) s += shared(); return s; }\nint close_s(void) { return 1; }\n',
};

const goTo = (page, place) =>
  page.evaluate((own) => (location.hash = new URLSearchParams(own)), { page: 'session', ...place });

testWith(
  [...PAGE, 'gcc'],
  'Enter takes the exact name, a reload keeps the place, and the source says what became of it',
  async () => {
    const [root, opened] = [makeProject(SOURCES), join(newFolder(), 'opened')];
    const { session } = await record(root, ['--compiler', 'gcc']);
    await inPage({ open: session }, async ({ page, button, errors }) => {
      await button('Commands').click();
      await page.getByRole('combobox').fill('close_s');
      await page.keyboard.press('Enter');
      await sees(region(page, 'Details').getByRole('heading')).toHaveText('close_s');
      await region(page, 'Details').getByRole('button', { name: 'Counters' }).click();
      await button('Statistics').click();
      await page.getByLabel('Filter').fill('slot');
      await page.reload();
      await sees(page.getByLabel('Filter')).toHaveValue('slot');
      await sees(region(page, 'Details').getByRole('button', { name: 'Counters' })).toHaveAttribute(
        'aria-pressed',
        'true',
      );

      await goTo(page, {
        path: session,
        view: 'time',
        tab: 'headers',
        selected: '{"kind":"header","header":"a.h"}',
      });
      await firstRow(region(page, 'Details')).click();
      await sees(region(page, 'Source').locator('.subject')).toHaveText('#include "a.h"');

      await page.keyboard.press('Control+Shift+P');
      await page.getByRole('combobox').fill('Choose an editor');
      await page.keyboard.press('Enter');
      await page
        .getByRole('dialog', { name: 'Choose an editor' })
        .getByLabel('Command')
        .fill(`cp {file} ${opened}`);
      await button('Save').click();
      await button('Open in editor').click();
      await vi.waitUntil(() => existsSync(opened) && readFileSync(opened, 'utf8') === SOURCES['a.c'], 30_000);

      writeFileSync(join(root, 'a.c'), `\n${SOURCES['a.c']}`);
      await page.reload();
      await sees(region(page, 'Source')).toContainText('has changed since the recording');
      rmSync(join(root, 'a.c'));
      await page.reload();
      await sees(region(page, 'Source')).toContainText('This file is gone');
      expect(errors).toEqual([]);
    });
  },
);

testWith(
  [...PAGE, 'gcc', 'make'],
  'a cancelled build resumes from the page, and keeps its output',
  async () => {
    const Makefile = 'b.o: a.o\n\ttest -e go || { touch waiting; sleep 600; }\n\tgcc -c b.c\n';
    const root = makeProject({ ...SOURCES, 'b.c': 'int b;', Makefile });
    await inPage({ open: root }, async ({ page, button }) => {
      await page.getByLabel('Extra flags').fill('-O1');
      await page.reload();
      await sees(page.getByLabel('Extra flags')).toHaveValue('-O1');
      await button('Record').dblclick();
      await sees(page.getByText('1 compiled or linked so far')).toBeVisible();
      await button('Cancel').click();
      await sees(page.getByText('Cancelled', { exact: true })).toBeVisible();
      if (await button('Explore what has finished').isVisible())
        await button('Explore what has finished').click();
      writeFileSync(join(root, 'go'), '');
      await button('Resume…').click();
      await button('Resume').click();
      await sees(page.getByText(/summed over 2 files/)).toBeVisible();
      await untilComplete(page);
      await page.getByText("The build's output").click();
      await sees(page.getByText(/gcc -c b\.c/)).toBeVisible();
      await sees(page.getByRole('alert')).toHaveCount(0);
    });
  },
);

testWith([...PAGE, 'gcc', 'git'], 'two points of History start a bisection', async () => {
  const [root, folder] = [makeProject({}, 'grown'), newFolder()];
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
      cwd: root,
    });
  git('init', '-q');
  for (const size of [10, 9000, 9001]) {
    writeFileSync(join(root, 'a.c'), `char table[${size}] = {1};`);
    git('add', '.');
    git('commit', '-qm', `Hold ${size}`);
    if (size !== 9000)
      await passlight([
        'record',
        root,
        '-o',
        join(folder, String(size)),
        '--compiler',
        'gcc',
        '--collect',
        'time',
      ]);
  }
  const session = join(folder, '9001');
  await inPage({ open: session }, async ({ page, button }) => {
    await goTo(page, { path: session, view: 'history' });
    const metric = page.getByLabel('Metric', { exact: true });
    await sees(metric).toHaveValue('cpu');
    await metric.selectOption('object_bytes');
    for (const end of ['10', '9001'])
      await page.getByLabel(readManifest(join(folder, end)).projects[0].gitCommit.slice(0, 10)).check();
    await button('Bisect…').click();
    // The window runs nothing of this session's until it has shown it.
    await sees(page.getByRole('dialog')).toContainText('trust its author');
    await button('Bisect').click();
    await sees(region(page, 'Bisection')).toContainText(/The first bad commit is \w+ "Hold 9000"/, {
      timeout: 120_000,
    });
    await button('Compare it with its parent').click();
    await sees(region(page, 'Changes in total')).toContainText('Object size');
  });
});

testWith(
  ['chromium'],
  "a browser imports a dropped file's content, and shows why an export cannot be made",
  async () => {
    await inBrowser({}, async ({ page, button }) => {
      await sees(button('Import…')).toBeVisible();
      await page.evaluate(() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(
          new File(['time(C:\\bin\\c1xx.dll)=0.50000s < 1 - 2 > BB [C:\\src\\a.cpp]\r\n'], 'build.log'),
        );
        dispatchEvent(new DragEvent('drop', { dataTransfer }));
      });
      await sees(region(page, 'Totals')).toContainText('500 ms');
      await button('Export').click();
      await page.getByRole('button', { name: /^Chrome trace/ }).click();
      await sees(page.getByRole('alert')).toContainText(/timeline/);
    });
  },
);
