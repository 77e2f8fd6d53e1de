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
    const { preferences } = workbench;
    const saved = await preferences.read();
    nativeTheme.themeSource = saved.theme;
    servePage();
    const window = createWindow(saved.window);
    window.on('close', () => {
      const bounds = { ...window.getNormalBounds(), isMaximized: window.isMaximized() };
      // A window must close even where its size cannot be saved.
      preferences.update(() => ({ window: bounds })).catch(() => undefined);
    });

    let listed = '';
    const refreshMenu = async <T>(answer: T): Promise<T> => {
      const recent = await preferences.recent();
      if (listed !== JSON.stringify(recent) && !window.isDestroyed()) installMenu(window, recent);
      listed = JSON.stringify(recent);
      return answer;
    };
    registerIpc(window, workbench, {
      ...api,
      home: (...call) => api.home(...call).then(refreshMenu),
      openProject: (...call) => api.openProject(...call).then(refreshMenu),
      rememberPlace: (...call) => api.rememberPlace(...call).then(refreshMenu),
      setTheme(input, abandoned) {
        nativeTheme.themeSource = input.theme;
        return api.setTheme(input, abandoned);
      },
    });
    await refreshMenu(null);
  });

  app.on('window-all-closed', () => app.quit());
  // Quitting waits for a recording to stop its compilers and save what it has.
  app.once('will-quit', (event) => {
    event.preventDefault();
    void workbench.close().finally(() => app.exit());
  });
}
