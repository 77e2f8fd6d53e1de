import { BrowserWindow, nativeTheme, type Rectangle, screen } from 'electron';
import { builtPath, resourcePath } from '../platform/installation';
import type { Preferences } from '../workbench/preferences';
import { PAGE_URL } from './page-protocol';

/** A window that was on a screen which is now gone comes back on the nearest one. */
function placeAgain({ x, y, width, height }: Rectangle): Rectangle {
  const area = screen.getDisplayMatching({ x, y, width, height }).workArea;
  const size = { width: Math.min(width, area.width), height: Math.min(height, area.height) };
  return {
    ...size,
    x: Math.max(area.x, Math.min(x, area.x + area.width - size.width)),
    y: Math.max(area.y, Math.min(y, area.y + area.height - size.height)),
  };
}

export function createWindow(saved: Preferences['window']): BrowserWindow {
  const window = new BrowserWindow({
    ...(saved ? placeAgain(saved) : { width: 1360, height: 860 }),
    minWidth: 960,
    minHeight: 600,
    title: 'Passlight',
    icon: resourcePath('icon.png'),
    // The page's own background, so that no white shows before it loads.
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#111318' : '#f5f6f8',
    webPreferences: {
      preload: builtPath('preload', 'index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  if (saved?.isMaximized) window.maximize();
  const { webContents } = window;
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  webContents.on('will-navigate', (event) => event.preventDefault());
  webContents.session.setPermissionRequestHandler((_contents, permission, grant) =>
    grant(permission === 'clipboard-sanitized-write'),
  );
  void window.loadURL(PAGE_URL);
  return window;
}
