import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../shared/results';
import {
  MAX_JOBS,
  panelsSchema,
  PLAIN_MEASURING,
  type RecordSettings,
  recordSettingsSchema,
  themeSchema,
} from '../../shared/settings';
import { readText, writeJson } from '../platform/files';
import { SerialQueue } from '../platform/serial-queue';
import { dataFolder } from '../platform/user-folders';

const MAX_RECENT_PROJECTS = 30;
const MAX_RECENT_SESSIONS = 100;

const preferencesSchema = z.object({
  formatVersion: z.literal(1),
  theme: themeSchema,
  /** Most recent first. The settings are those of the project's last recording. */
  projects: z.array(z.object({ root: z.string(), settings: recordSettingsSchema.nullable() })),
  /** Most recent first, each with where in it the user last was. */
  sessions: z.array(z.object({ path: z.string(), name: z.string(), place: z.string() })).default([]),
  panels: panelsSchema.default({}),
  window: z
    .object({ x: z.int(), y: z.int(), width: z.int(), height: z.int(), isMaximized: z.boolean() })
    .nullable()
    .default(null),
  /** Empty for the first editor that is found. */
  editor: z.string().default(''),
});
export type Preferences = z.infer<typeof preferencesSchema>;

export const defaultSettings = (): RecordSettings => ({
  compiler: null,
  flags: '',
  configureArgs: '',
  level: 'stats',
  granularityUs: 0,
  jobs: Math.min(MAX_JOBS, availableParallelism()),
  only: [],
  excluded: [],
  buildCommand: '',
  focus: '',
  ...PLAIN_MEASURING,
});

/** `settings.json` in the data folder. It is read afresh each time, since several workbenches may share it. */
export class PreferenceStore {
  /** Set when a file could not be read and was put aside. */
  warning: string | null = null;
  private readonly file = join(dataFolder(), 'settings.json');
  private readonly updates = new SerialQueue();

  async read(): Promise<Preferences> {
    if (existsSync(this.file)) {
      try {
        return preferencesSchema.parse(JSON.parse(await readText(this.file)));
      } catch {
        const aside = `${this.file}.unreadable-${Date.now()}`;
        await rename(this.file, aside);
        this.warning = `The settings were damaged or from a newer Passlight. They are kept as ${aside}.`;
      }
    }
    return preferencesSchema.parse({ formatVersion: 1, theme: 'system', projects: [] });
  }

  update(change: (preferences: Preferences) => Partial<Preferences>): Promise<void> {
    return this.updates.run(async () => {
      const preferences = await this.read();
      await mkdir(dataFolder(), { recursive: true });
      await writeJson(this.file, { ...preferences, ...change(preferences) });
    });
  }

  /** Those that are still there. */
  async recent(): Promise<Pick<Home, 'recentProjects' | 'recentSessions'>> {
    const { projects, sessions } = await this.read();
    return {
      recentProjects: projects.map(({ root }) => root).filter((root) => existsSync(root)),
      recentSessions: sessions
        .filter(({ path }) => existsSync(path))
        .map(({ path, name }) => ({ path, name })),
    };
  }

  /** Settles once the changes under way are on disk. */
  flush(): Promise<void> {
    return this.updates.run(() => Promise.resolve());
  }

  rememberSession(entry: Preferences['sessions'][number]): Promise<void> {
    return this.update(({ sessions }) => ({
      sessions: [entry, ...sessions.filter(({ path }) => path !== entry.path)].slice(0, MAX_RECENT_SESSIONS),
    }));
  }

  /** Moves the project to the front. Without `settings`, it keeps those that it has. */
  rememberProject(root: string, settings?: RecordSettings): Promise<void> {
    return this.update(({ projects }) => {
      const entry = {
        root,
        settings: settings ?? projects.find((project) => project.root === root)?.settings ?? null,
      };
      return {
        projects: [entry, ...projects.filter((project) => project.root !== root)].slice(
          0,
          MAX_RECENT_PROJECTS,
        ),
      };
    });
  }
}
