import { serveTasks } from '../../platform/worker-pool';
import { importFiles } from './read-files';
import { surveyFiles } from './survey';

/** The work that an import hands to worker threads. */
const TASKS = { surveyFiles, importFiles };
export type Tasks = typeof TASKS;

void serveTasks(TASKS);
