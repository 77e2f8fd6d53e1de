// Installs the last commit from a tarball and from git, and packages it, all outside the checkout. Each must record
// the sample and open the workbench. It needs gcc with its plugin headers:
//   node tests/check-install.js
import assert from 'node:assert';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { _electron, expect } from '@playwright/test';
import electron from 'electron';
import { startDisplay } from './support/window.js';

const FOR_LONG = { timeout: 120_000 };

const scratch = mkdtempSync(join(tmpdir(), 'passlight-install-'));
const display = await startDisplay();
const envOf = (name) => ({
  ...process.env,
  DISPLAY: display.name,
  PASSLIGHT_HOME: join(scratch, `${name}-home`),
});
const run = (program, args, options) =>
  execFileSync(program, args, { encoding: 'utf8', cwd: scratch, stdio: 'pipe', ...options }).trim();

async function checkCommand(name, source) {
  const [prefix, env] = [join(scratch, name), envOf(name)];
  run('npm', ['install', '-g', '--prefix', prefix, source]);
  const passlight = join(prefix, 'bin/passlight');
  const sample = join(prefix, 'lib/node_modules/passlight/resources/sample');
  const session = run(passlight, ['record', sample, '--compiler=embedded'], { env });
  assert.match(run(passlight, ['report', session], { env }), /drain_delay/);

  // The page itself asks for its place to be remembered, so the file shows that it came up.
  const window = spawn(passlight, ['open', session], { env, stdio: 'ignore' });
  const settings = join(env.PASSLIGHT_HOME, 'settings.json');
  const isShown = () => existsSync(settings) && readFileSync(settings, 'utf8').includes('page=session');
  for (let seconds = 0; seconds < 60 && !isShown(); seconds++) await setTimeout(1000);
  window.kill('SIGINT');
  await once(window, 'exit');
  assert(isShown(), `the window of the ${name} install did not open`);
  console.log(`${name}: records the sample and opens the window`);
}

async function checkApp() {
  const options = [`-c.electronDist=${dirname(electron)}`, `-c.directories.output=${scratch}`];
  run('npm', ['run', 'package', '--', '--dir', ...options], { cwd: resolve() });
  const app = await _electron.launch({
    executablePath: join(scratch, 'linux-unpacked/passlight'),
    args: [`--user-data-dir=${scratch}/chromium`],
    cwd: scratch,
    env: envOf('app'),
  });
  try {
    const page = await app.firstWindow();
    const button = (name) => page.getByRole('button', { name, exact: true });
    for (const compiler of [/embedded/i, /^gcc 12/]) {
      await button('Library').click();
      await button('Try the sample project').click();
      const choice = page.getByLabel('Compiler', { exact: true });
      const value = await choice
        .locator('option[value]:not([value=""])')
        .filter({ hasText: compiler })
        .last()
        .getAttribute('value');
      await choice.selectOption(value);
      await button('Record').click();
      await expect(page.getByRole('region', { name: 'Totals' })).toContainText('over 5 files', FOR_LONG);
      await expect(page.getByRole('region', { name: 'Slowest functions' })).toContainText('mix_channels');
      await button('Hotspots').click();
      await expect(page.getByRole('main')).toContainText('drain_delay');
    }
  } finally {
    await app.close();
  }
  console.log("app: records the sample with the embedded LLVM and with gcc's plugin");
}

try {
  const tarball = run('npm', ['pack', '--silent', '--pack-destination', scratch], { cwd: resolve() });
  await checkCommand('tarball', join(scratch, tarball.split('\n').at(-1)));
  await checkCommand('git', `git+file://${resolve()}`);
  await checkApp();
} finally {
  display.stop();
  rmSync(scratch, { recursive: true, force: true });
}
