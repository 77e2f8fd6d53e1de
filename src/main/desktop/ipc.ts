import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { type BrowserWindow, dialog, ipcMain, type OpenDialogOptions } from 'electron';
import { exportRequestSchema, type Reply } from '../../shared/api';
import { CHANNELS } from '../../shared/bridge';
import { type Api, dispatch, toReply } from '../workbench/dispatch';
import { saveExport } from '../workbench/exports';
import type { Workbench } from '../workbench/workbench';
import { PAGE_URL } from './page-protocol';
import { printToPdf } from './print';

const FOLDER_DIALOG: OpenDialogOptions = {
  title: 'Open a project folder or a session',
  properties: ['openDirectory'],
};
const importDialog = (kind: 'openFile' | 'openDirectory'): OpenDialogOptions => ({
  title: 'Import logs, traces or sessions',
  buttonLabel: 'Import',
  // .ninja_log is a hidden file. Linux's dialogs ignore this, so there its build.ninja or its folder stands for it.
  properties: [kind, 'multiSelections', 'showHiddenFiles'],
});

export function registerIpc(window: BrowserWindow, workbench: Workbench, api: Api): void {
  const handle = (channel: string, answer: (...args: unknown[]) => Promise<Reply<unknown>>): void =>
    ipcMain.handle(channel, ({ senderFrame }, ...args: unknown[]) => {
      const isOurPage =
        senderFrame === window.webContents.mainFrame && senderFrame.url.split('#')[0] === PAGE_URL;
      return isOurPage ? answer(...args) : { error: 'Only the workbench may call.' };
    });

  // Since Electron 43 a dialog starts in Downloads, and not where the last one ended.
  const lastFolder = async (): Promise<string> =>
    (await workbench.preferences.read()).dialogFolder ?? homedir();
  const remember = async (path?: string): Promise<void> => {
    if (path) await workbench.preferences.update(() => ({ dialogFolder: dirname(path) }));
  };

  let page = new AbortController();
  window.webContents.on('did-navigate', () => {
    page.abort();
    page = new AbortController();
  });
  handle(CHANNELS.call, (method, input) => dispatch(api, method, input, page.signal));

  handle(CHANNELS.choosePaths, (kind) =>
    toReply(async () => {
      const options =
        kind === 'folder' ? FOLDER_DIALOG : importDialog(kind === 'files' ? 'openFile' : 'openDirectory');
      const { filePaths } = await dialog.showOpenDialog(window, {
        ...options,
        defaultPath: await lastFolder(),
      });
      await remember(filePaths[0]);
      return filePaths;
    }),
  );

  // The page never names the file: only the user's choice in the dialog is written.
  handle(CHANNELS.exportReport, (input) =>
    toReply(() => {
      const request = exportRequestSchema.parse(input);
      return workbench.exportReport(
        request,
        async ({ suggestedName, content, warnings }) => {
          const { canceled, filePath } = await dialog.showSaveDialog(window, {
            title: 'Export report',
            defaultPath: join(await lastFolder(), suggestedName),
            properties: ['showOverwriteConfirmation'],
          });
          if (canceled) return null;
          await remember(filePath);
          await saveExport(filePath, request.format === 'pdf' ? [await printToPdf(content)] : content);
          return { file: filePath, warnings };
        },
        page.signal,
      );
    }),
  );
}
