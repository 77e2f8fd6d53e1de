import { type BrowserWindow, dialog, ipcMain, type OpenDialogOptions } from 'electron';
import { type Api, exportRequestSchema, type Reply } from '../../shared/api';
import { CHANNELS } from '../../shared/bridge';
import { dispatch, toReply } from '../workbench/api';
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
  // .ninja_log is a hidden file.
  properties: [kind, 'multiSelections', 'showHiddenFiles'],
});

export function registerIpc(window: BrowserWindow, workbench: Workbench, api: Api): void {
  const handle = (channel: string, answer: (...args: unknown[]) => Promise<Reply<unknown>>): void =>
    ipcMain.handle(channel, ({ senderFrame }, ...args: unknown[]) => {
      const isOurPage =
        senderFrame === window.webContents.mainFrame && senderFrame.url.split('#')[0] === PAGE_URL;
      return isOurPage ? answer(...args) : { error: 'Only the workbench may call.' };
    });

  handle(CHANNELS.call, (method, input) => dispatch(api, method, input));

  handle(CHANNELS.choosePaths, (kind) =>
    toReply(async () => {
      const options =
        kind === 'folder' ? FOLDER_DIALOG : importDialog(kind === 'files' ? 'openFile' : 'openDirectory');
      return (await dialog.showOpenDialog(window, options)).filePaths;
    }),
  );

  // The page never names the file: only the user's choice in the dialog is written.
  handle(CHANNELS.exportReport, (input) =>
    toReply(() => {
      const request = exportRequestSchema.parse(input);
      return workbench.exportReport(request, async ({ suggestedName, content, warnings }) => {
        const { canceled, filePath } = await dialog.showSaveDialog(window, {
          title: 'Export report',
          defaultPath: suggestedName,
          properties: ['showOverwriteConfirmation'],
        });
        if (canceled) return null;
        await saveExport(filePath, request.format === 'pdf' ? [await printToPdf(content)] : content);
        return { file: filePath, warnings };
      });
    }),
  );
}
