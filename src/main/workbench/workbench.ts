import { resolve } from 'node:path';
import type { ExportRequest } from '../../shared/api';
import { UserError } from '../../shared/errors';
import type { Compiler } from '../../shared/manifest';
import type { RecordSettings } from '../../shared/settings';
import { asFileName } from '../platform/files';
import { inspectProject, type Project } from '../project/project';
import { isNative } from '../record/compiler-choice';
import { Recording } from '../record/recording';
import { REPORT_WRITERS } from '../report/registry';
import { newLibraryPath } from '../session/library';
import { checkDestination } from '../session/session-writer';
import { discoverCompilers } from '../toolchains/discovery';
import { OpenSessions } from './open-sessions';
import { PreferenceStore } from './preferences';

export interface Report {
  suggestedName: string;
  content: AsyncIterable<string>;
}

/** The engine behind the window, the browser page and the command line. */
export class Workbench {
  readonly sessions = new OpenSessions();
  readonly preferences = new PreferenceStore();
  /** The latest recording, which stays here after it ends so that its outcome can be asked for. */
  recording: Recording | null = null;
  private discovered: Promise<Compiler[]> | null = null;

  compilers(lookAgain = false): Promise<Compiler[]> {
    if (lookAgain || !this.discovered) this.discovered = discoverCompilers();
    return this.discovered;
  }

  async inspect(folder: string): Promise<Project> {
    return inspectProject(folder, (await this.compilers()).some(isNative));
  }

  /** Without a destination, the session goes into the library. */
  async record(
    [firstFolder, ...otherFolders]: [string, ...string[]],
    settings: RecordSettings,
    destination?: { session: string; replace: boolean },
  ): Promise<Recording> {
    if (destination) await checkDestination(destination.session, destination.replace);
    const first = await this.inspect(firstFolder);
    const others = await Promise.all(otherFolders.map((folder) => this.inspect(folder)));
    const names = [first, ...others].map(({ name }) => name);
    const repeated = names.find((name, index) => names.indexOf(name) < index);
    if (repeated)
      throw new UserError(
        `Two folders are named ${repeated}, so a session could not tell their files apart.`,
      );

    const installed = await this.compilers();
    if (this.recording?.status().outcome === null) {
      throw new UserError("A recording is already running, and two would disturb each other's times.");
    }
    const session = destination ? resolve(destination.session) : newLibraryPath(first.name);
    const replace = destination?.replace ?? false;
    return (this.recording = new Recording({
      projects: [first, ...others],
      settings,
      installed,
      session,
      replace,
    }));
  }

  exportReport<T>({ session, format }: ExportRequest, deliver: (report: Report) => Promise<T>): Promise<T> {
    const writer = REPORT_WRITERS[format];
    return this.sessions.use(
      session,
      (reader) => {
        const name = asFileName(reader.manifest.name);
        return deliver({
          suggestedName: `${name}-report.${writer.extension}`,
          content: writer.write(reader),
        });
      },
      { repeatable: false },
    );
  }

  /** Stops a recording that is under way, keeping what it has finished. */
  async close(): Promise<void> {
    await this.recording?.cancel();
    this.sessions.close();
  }
}
