import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { runLlvm } from './llvm-runtime';

/** The number of requests that have been sent, on which this thread sleeps. */
const sent = workerData as Int32Array;
let taken = 0;
let output: Buffer[] | null = null;

function answer(): void {
  if (output) parentPort!.postMessage(Buffer.concat(output).toString());
  output = null;
}

/** c++filt prints each name as it reads it, so when it asks for more it has answered all. */
function nextInput(): Uint8Array {
  answer();
  Atomics.wait(sent, 0, taken++);
  output = [];
  return Buffer.from(receiveMessageOnPort(parentPort!)!.message as string);
}

// It ends only by aborting on a name. What it had printed is then the answer, and a new one takes over.
do {
  await runLlvm(['c++filt', '--no-strip-underscore'], {
    nextInput,
    onOutput: (bytes, _memory, stream) => stream === 'stdout' && output?.push(Buffer.from(bytes)),
  });
} while (output);
throw new Error('the demangler ended before it read a name');
