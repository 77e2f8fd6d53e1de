import { MAX_NAME_BYTES, nameTooLong } from './limits';

/** The lines of a text, without their endings, holding one chunk in memory at a time. */
export function* splitLines(chunks: Iterable<Uint8Array>): Generator<string> {
  const decoder = new TextDecoder();
  let unfinished = '';
  for (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = unfinished + (lines[0] ?? '');
    if (lines[0].length > MAX_NAME_BYTES) throw nameTooLong();
    unfinished = lines.pop() ?? '';
    for (const line of lines) yield line.endsWith('\r') ? line.slice(0, -1) : line;
  }
  if (unfinished !== '') yield unfinished;
}
