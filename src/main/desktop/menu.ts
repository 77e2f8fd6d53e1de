import { type BrowserWindow, Menu, type MenuItemConstructorOptions } from 'electron';
import { CHANNELS, type MenuCommand } from '../../shared/bridge';
import { type CommandId, commandOf, SESSION_VIEWS } from '../../shared/commands';
import type { Home } from '../../shared/results';

const RECENT_OF_A_KIND = 8;

const SEPARATOR = { type: 'separator' } as const;

export function installMenu(
  window: BrowserWindow,
  { recentProjects, recentSessions }: Pick<Home, 'recentProjects' | 'recentSessions'>,
): void {
  const send = (command: MenuCommand) => (): void => window.webContents.send(CHANNELS.menuCommand, command);
  const items = (...ids: CommandId[]): MenuItemConstructorOptions[] =>
    ids.map((id) => {
      const { label, keys } = commandOf(id);
      // A key without a modifier belongs to whatever field has the focus.
      const accelerator = keys?.includes('+') ? keys : undefined;
      return { id, label, accelerator, registerAccelerator: false, click: send(id) };
    });
  const recent = (entries: { path: string; label: string }[]): MenuItemConstructorOptions[] =>
    entries
      .slice(0, RECENT_OF_A_KIND)
      .map(({ path, label }) => ({ label: label.replaceAll('&', '&&'), click: send({ path }) }));

  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(process.platform === 'darwin' ? [{ role: 'appMenu' } as const] : []),
      {
        label: '&File',
        submenu: [
          ...items('open', 'import', 'importFolders'),
          {
            id: 'recent',
            label: 'Open recent',
            enabled: recentSessions.length + recentProjects.length > 0,
            submenu: [
              ...recent(recentSessions.map(({ path, name }) => ({ path, label: `${name} (${path})` }))),
              SEPARATOR,
              ...recent(recentProjects.map((path) => ({ path, label: path }))),
            ],
          },
          ...items('home'),
          SEPARATOR,
          ...items('export'),
          SEPARATOR,
          ...items('editor'),
          { role: 'quit' },
        ],
      },
      { role: 'editMenu' },
      {
        label: '&View',
        submenu: [
          ...items('palette', 'details'),
          SEPARATOR,
          ...items('theme system', 'theme light', 'theme dark'),
          SEPARATOR,
          ...(['zoomIn', 'zoomOut', 'resetZoom', 'togglefullscreen', 'reload'] as const).map((role) => ({
            role,
          })),
        ],
      },
      {
        label: '&Go',
        submenu: [
          ...items('back', 'forward'),
          SEPARATOR,
          ...items(...SESSION_VIEWS.filter((view) => view !== 'focus')),
        ],
      },
      { role: 'help', submenu: items('keys') },
    ]),
  );
}
