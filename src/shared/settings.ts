import { z } from 'zod';

export const MAX_JOBS = 256;

export const LEVELS = ['time', 'stats', 'deep'] as const;
export type Level = (typeof LEVELS)[number];

export const recordSettingsSchema = z.object({
  /** A program, `embedded`, or null for the project's own compiler or else the best one installed. */
  compiler: z.string().min(1).nullable(),
  flags: z.string(),
  configureArgs: z.string(),
  level: z.enum(LEVELS),
  granularityUs: z
    .int()
    .min(0)
    .max(2 ** 31),
  jobs: z.int().min(1).max(MAX_JOBS),
  /** Globs on project-relative paths. With none, every file is recorded. */
  only: z.array(z.string().min(1)),
  excluded: z.array(z.string()),
  /** The user's own build, as a shell would take it. With none, Passlight compiles each file into scratch. */
  buildCommand: z.string().default(''),
  /** A function's name or symbol. Only the files that hold it are recorded, with every event kept. */
  focus: z.string().default(''),
});
export type RecordSettings = z.infer<typeof recordSettingsSchema>;

export const themeSchema = z.enum(['system', 'light', 'dark']);
export type Theme = z.infer<typeof themeSchema>;

/** Each resizable panel's share of its container, by name. */
export const panelsSchema = z.record(z.string().max(40), z.number().min(0).max(1));
export type Panels = z.infer<typeof panelsSchema>;
