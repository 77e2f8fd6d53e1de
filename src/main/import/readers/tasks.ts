import { importFiles } from './read-files';
import { surveyFiles } from './survey';

/** The work that an import hands to worker threads. */
export const TASKS = { surveyFiles, importFiles };

export type Tasks = typeof TASKS;
