const HEAD_BYTES = 1 << 16;

const head = Buffer.alloc(HEAD_BYTES);

/** As much of a file as it takes to tell what it is. It is good until the next call. */
export function headOf(chunks: Iterable<Uint8Array>): Buffer {
  let length = 0;
  for (const chunk of chunks) {
    const part = chunk.subarray(0, HEAD_BYTES - length);
    head.set(part, length);
    if ((length += part.length) === HEAD_BYTES) break;
  }
  return head.subarray(0, length);
}

const USUAL_START = '{"traceEvents":[';

/** The start of a line, after any byte-order mark and indentation. */
const LINE_START = String.raw`^(?:\xEF\xBB\xBF)?([ \t]*)`;
const OBJECT = new RegExp(String.raw`${LINE_START}(?=\{\s*")`, 'gm');
const BARE_LIST = new RegExp(String.raw`${LINE_START}(?=\[\s*\{[^]{0,2000}?"ph"\s*:\s*")`, 'm');

/** The byte at which a Chrome trace begins in the head of a file, or null if none does. */
export function traceStartIn(bytes: Buffer): number | null {
  if (bytes.toString('latin1', 0, USUAL_START.length) === USUAL_START) return 0;
  const text = bytes.toString('latin1');
  const key = text.search(/"traceEvents"\s*:\s*\[/);
  let start = key < 0 ? BARE_LIST.exec(text) : null;
  // Of the objects that open a line before the key, the last of the least indented is the one around it.
  for (const object of text.slice(0, key + 1).matchAll(OBJECT))
    if (!start || object[1]!.length <= start[1]!.length) start = object;
  return start && start.index + start[0].length;
}
