import { setFlagsFromString } from 'node:v8';
import { serveTasks } from '../platform/worker-pool';
import { TASKS } from './tasks';

// Left at 920, V8 spends as long optimising the readers as they take to run, and they are no faster for it.
setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');

void serveTasks(TASKS);
