import { type BrowserWindow, Menu } from 'electron';
import { CHANNELS, type MenuCommand } from '../../shared/bridge';

export function installMenu(window: BrowserWindow): void {
  const send = (command: MenuCommand) => (): void => window.webContents.send(CHANNELS.menuCommand, command);
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(process.platform === 'darwin' ? [{ role: 'appMenu' } as const] : []),
      {
        label: 'File',
        submenu: [
          { label: 'Open Folder…', accelerator: 'CmdOrCtrl+O', click: send('open') },
          { label: 'Library', accelerator: 'CmdOrCtrl+L', click: send('home') },
          { type: 'separator' },
          { role: 'quit' },
        ],
      },
      { role: 'editMenu' },
      { role: 'viewMenu' },
    ]),
  );
}
