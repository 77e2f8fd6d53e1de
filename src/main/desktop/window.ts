import { BrowserWindow, nativeTheme } from 'electron';
import { builtPath, resourcePath } from '../platform/installation';
import { PAGE_URL } from './page-protocol';

export function createWindow(): BrowserWindow {
  const window = new BrowserWindow({
    width: 1360,
    height: 860,
    minWidth: 960,
    minHeight: 600,
    title: 'Passlight',
    icon: resourcePath('icon.png'),
    autoHideMenuBar: true,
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
  const { webContents } = window;
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  webContents.on('will-navigate', (event) => event.preventDefault());
  webContents.session.setPermissionRequestHandler((_contents, permission, grant) =>
    grant(permission === 'clipboard-sanitized-write'),
  );
  void window.loadURL(PAGE_URL);
  return window;
}
