import { once } from 'node:events';
import { parentPort, Worker } from 'node:worker_threads';
import type { Reply } from '../../shared/api';
import { messageOf } from '../../shared/errors';

type Tasks = Record<string, (input: never) => unknown>;

/** Runs the tasks that a worker script serves, one to a thread, starting threads as they are needed. */
export class WorkerPool<T extends Tasks> {
  private idle: Worker[] = [];

  constructor(private readonly script: string) {}

  /** An abort ends the thread, which is the only way to stop WebAssembly. */
  async run<Name extends keyof T>(
    name: Name,
    input: Parameters<T[Name]>[0],
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<T[Name]>>> {
    signal?.throwIfAborted();
    const worker = this.idle.pop() ?? this.startWorker();
    const died = new AbortController();
    const onExit = (): void => died.abort();
    worker.once('exit', onExit).postMessage({ name, input });
    let reply: Reply<Awaited<ReturnType<T[Name]>>>;
    try {
      [reply] = (await once(worker, 'message', {
        signal: AbortSignal.any([died.signal, ...(signal ? [signal] : [])]),
      })) as [typeof reply];
    } catch (error) {
      const cause = died.signal.aborted ? 'it ended without an answer' : messageOf(error);
      await worker.terminate();
      throw signal?.aborted ? error : new Error(`a worker thread died: ${cause}`);
    } finally {
      worker.off('exit', onExit);
    }
    this.idle.push(worker);
    if ('error' in reply) throw new Error(reply.error);
    return reply.value;
  }

  private startWorker(): Worker {
    // Without the flag every thread would warn that node:wasi is experimental.
    const worker = new Worker(this.script, { execArgv: ['--no-warnings'] });
    // One that dies while it is idle is only taken off the list.
    return worker
      .on('error', () => undefined)
      .once('exit', () => (this.idle = this.idle.filter((one) => one !== worker)));
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((worker) => worker.terminate()));
  }
}

export function serveTasks(tasks: Tasks): void {
  const answer = async ({ name, input }: { name: string; input: never }): Promise<void> => {
    try {
      parentPort?.postMessage({ value: await tasks[name]?.(input) });
    } catch (error) {
      parentPort?.postMessage({ error: messageOf(error) });
    }
  };
  parentPort?.on('message', (request: { name: string; input: never }) => void answer(request));
}
