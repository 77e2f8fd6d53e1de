import { serveTasks } from '../../platform/worker-pool';
import { TASKS } from './tasks';

void serveTasks(TASKS);
