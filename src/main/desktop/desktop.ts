import { app, nativeTheme } from 'electron';
import { createApi } from '../workbench/api';
import { Workbench } from '../workbench/workbench';
import { registerIpc } from './ipc';
import { installMenu } from './menu';
import { registerPageScheme, servePage } from './page-protocol';
import { createWindow } from './window';

export function startDesktop(): void {
  const workbench = new Workbench();
  const api = createApi(workbench, app.commandLine.getSwitchValue('open') || null);
  registerPageScheme();

  void app.whenReady().then(async () => {
    nativeTheme.themeSource = (await workbench.preferences.read()).theme;
    servePage();
    const window = createWindow();
    installMenu(window);
    registerIpc(window, workbench, {
      ...api,
      setTheme(input) {
        nativeTheme.themeSource = input.theme;
        return api.setTheme(input);
      },
    });
  });

  app.on('window-all-closed', () => app.quit());
  // Quitting waits for a recording to stop its compilers and save what it has.
  app.once('will-quit', (event) => {
    event.preventDefault();
    void workbench.close().finally(() => app.exit());
  });
}
