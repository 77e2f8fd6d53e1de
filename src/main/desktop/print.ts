import { join } from 'node:path';
import { BrowserWindow } from 'electron';
import { type Content, writeWhole } from '../platform/files';
import { inScratch } from '../platform/scratch';

/** Lays a report's page out in a window that is never shown, and that has no way to reach the workbench. */
export const printToPdf = (page: Content): Promise<Uint8Array> =>
  inScratch(async (folder) => {
    const file = join(folder, 'report.html');
    await writeWhole(file, page);
    const window = new BrowserWindow({
      show: false,
      webPreferences: { sandbox: true, contextIsolation: true },
    });
    try {
      await window.loadFile(file);
      return await window.webContents.printToPDF({ printBackground: true, preferCSSPageSize: true });
    } finally {
      window.destroy();
    }
  });
