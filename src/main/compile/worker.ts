import { setFlagsFromString } from 'node:v8';
import { serveTasks } from '../platform/worker-pool';
import { TASKS } from './tasks';

// Left to itself, V8 spends as long optimising the readers as they take to run, and they are no faster for it.
setFlagsFromString('--max-inlined-bytecode-size-cumulative=100 --interrupt-budget=600000');

void serveTasks(TASKS);
