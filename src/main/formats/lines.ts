import { MAX_NAME_BYTES, nameTooLong } from './limits';

const NEWLINE = '\n'.charCodeAt(0);

/** A text in pieces that each end with a whole line, holding one chunk in memory at a time. */
export function* splitBlocks(chunks: Iterable<Uint8Array>): Generator<string> {
  const decoder = new TextDecoder();
  let unfinished: Uint8Array[] = [];
  let unfinishedBytes = 0;
  for (const chunk of chunks) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      yield decoder.decode(Buffer.concat([...unfinished, chunk.subarray(0, end)]));
      unfinished = [];
      unfinishedBytes = 0;
    }
    unfinished.push(chunk.subarray(end));
    if ((unfinishedBytes += chunk.length - end) > MAX_NAME_BYTES) throw nameTooLong();
  }
  if (unfinishedBytes > 0) yield decoder.decode(Buffer.concat(unfinished));
}

/** The lines of a text, without their endings. */
export function* splitLines(chunks: Iterable<Uint8Array>): Generator<string> {
  for (const block of splitBlocks(chunks)) {
    const lines = block.split(block.includes('\r') ? /\r?\n/ : '\n');
    if (lines.at(-1) === '') lines.pop();
    yield* lines;
  }
}

/** The lines that begin with a match of `start`. One search of a block is far faster than one of each line. */
export function* linesStartingWith(chunks: Iterable<Uint8Array>, start: RegExp): Generator<string> {
  const wanted = new RegExp(`\\n(?:${start.source})[^\\r\\n]*`, 'g');
  for (const block of splitBlocks(chunks))
    for (const line of `\n${block}`.match(wanted) ?? []) yield line.slice(1);
}
