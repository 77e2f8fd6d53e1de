import { tasksWith } from '../../compile/tasks';
import { serveTasks } from '../../platform/worker-pool';
import { COLLECTORS } from './registry';

void serveTasks(tasksWith((id) => COLLECTORS.find((collector) => collector.id === id)!.read!));
