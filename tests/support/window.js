import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { _electron } from '@playwright/test';

/** A display of its own, so that no test opens a window on the user's desktop. */
export async function startDisplay() {
  const server = spawn('Xvfb', ['-displayfd', '3', '-screen', '0', '2000x1200x24'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const [number] = await once(server.stdio[3], 'data');
  return { name: `:${String(number).trim()}`, stop: () => server.kill() };
}

/** What a test or a script drives a page with. `errors` fills with what the page reports. */
export function controlsOf(page) {
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  return { page, errors, button: (name) => page.getByRole('button', { name, exact: true }) };
}

/** Starts the built app in real Electron, with `home` as its data folder. */
export const launchApp = ({ electron, display, home, open, env = {}, flags = [] }) =>
  _electron.launch({
    executablePath: electron,
    args: [...flags, resolve('.'), `--user-data-dir=${home}/chromium`, ...(open ? [`--open=${open}`] : [])],
    env: { ...process.env, DISPLAY: display.name, WAYLAND_DISPLAY: '', PASSLIGHT_HOME: home, ...env },
    colorScheme: null,
  });

/** Runs `work` on the app, on a display of its own. */
export async function withWindow(options, work) {
  const display = await startDisplay();
  try {
    const app = await launchApp({ ...options, display });
    try {
      return await work({ app, ...controlsOf(await app.firstWindow()) });
    } finally {
      await app.close();
    }
  } finally {
    display.stop();
  }
}
