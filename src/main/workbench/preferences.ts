import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { MAX_JOBS, type RecordSettings, recordSettingsSchema, themeSchema } from '../../shared/settings';
import { readText, writeJson } from '../platform/files';
import { SerialQueue } from '../platform/serial-queue';
import { dataFolder } from '../platform/user-folders';

const MAX_RECENT_PROJECTS = 30;

const preferencesSchema = z.object({
  formatVersion: z.literal(1),
  theme: themeSchema,
  /** Most recent first. The settings are those of the project's last recording. */
  projects: z.array(z.object({ root: z.string(), settings: recordSettingsSchema.nullable() })),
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
    return { formatVersion: 1, theme: 'system', projects: [] };
  }

  update(change: (preferences: Preferences) => Partial<Preferences>): Promise<void> {
    return this.updates.run(async () => {
      const preferences = await this.read();
      await mkdir(dataFolder(), { recursive: true });
      await writeJson(this.file, { ...preferences, ...change(preferences) });
    });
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
