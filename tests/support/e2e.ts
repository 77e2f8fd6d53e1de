import { expect as expectPage } from '@playwright/test';
import { newFolder } from './folders';
import { electronBinary } from './tools';
import { withWindow } from './window';

export const WINDOW = ['electron', 'Xvfb'];
export const sees = expectPage.configure({ timeout: 30_000 });
export const UNTIL_RECORDED = { timeout: 240_000 };

export const inWindow = (options, work) =>
  withWindow({ electron: electronBinary(), home: newFolder(), ...options }, work);

export const firstRow = (page) => page.getByRole('rowgroup').getByRole('row').first();
