import type { ExportRequest, Input, Method, Output, Reply } from './api';
import type { CommandId } from './commands';

/** A command, or a recent item to open. */
export type MenuCommand = CommandId | { path: string };

export interface SavedReport {
  file: string;
  warnings: string[];
}

/** How a page reaches the workbench: through the preload in Electron, over HTTP in a browser. */
export interface Bridge {
  call<M extends Method>(method: M, input: Input<M>): Promise<Reply<Output<M>>>;
  /** Gives the file that was written, or null if the user backed out or the browser took over. */
  exportReport(request: ExportRequest): Promise<Reply<SavedReport | null>>;
  /** What only the desktop has. */
  desktop?: {
    /** One folder to open, or any number of files or folders to import. Empty if the user backs out. */
    choosePaths(kind: 'folder' | 'files' | 'folders'): Promise<Reply<string[]>>;
    /** Empty for a dropped file that is not on disk. */
    pathOf(file: unknown): string;
    onMenuCommand(listener: (command: MenuCommand) => void): void;
  };
}

export const CHANNELS = {
  call: 'passlight:call',
  exportReport: 'passlight:export-report',
  choosePaths: 'passlight:choose-paths',
  menuCommand: 'passlight:menu-command',
} as const;

export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');
