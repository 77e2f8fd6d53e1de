import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import packageJson from '../../../package.json';

export const VERSION: string = packageJson.version;

/** This module is built into out/main/, and runs from src/main/platform/ under the tests. */
const up = import.meta.url.endsWith('.ts') ? '../../..' : '../..';
export const PACKAGE_ROOT = fileURLToPath(new URL(up, import.meta.url));

export const resourcePath = (...parts: string[]): string => join(PACKAGE_ROOT, 'resources', ...parts);
export const builtPath = (...parts: string[]): string => join(PACKAGE_ROOT, 'out', ...parts);

/** The words that run the command line, from Electron too. */
export const passlightCommand = (): string[] => [
  ...(process.versions.electron ? ['env', 'ELECTRON_RUN_AS_NODE=1'] : []),
  process.execPath,
  builtPath('main', 'passlight.js'),
];
