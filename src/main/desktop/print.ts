import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BrowserWindow } from 'electron';
import { type Content, writeWhole } from '../platform/files';

/** Lays a report's page out in a window that is never shown, and that has no way to reach the workbench. */
export async function printToPdf(page: Content): Promise<Uint8Array> {
  const folder = await mkdtemp(join(tmpdir(), 'passlight-print-'));
  const window = new BrowserWindow({
    show: false,
    webPreferences: { sandbox: true, contextIsolation: true },
  });
  try {
    const file = join(folder, 'report.html');
    await writeWhole(file, page);
    await window.loadFile(file);
    return await window.webContents.printToPDF({ printBackground: true, preferCSSPageSize: true });
  } finally {
    window.destroy();
    await rm(folder, { recursive: true, force: true });
  }
}
