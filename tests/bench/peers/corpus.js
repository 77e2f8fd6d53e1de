import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { measure, PASSLIGHT } from './measure.js';

const LANES = 8;
const EPOCH_US = 1.7e15;

const isTrace = (text) => text.startsWith('{"traceEvents":');

/** Three letters, so that a namespace keeps its length and its mangled names stay valid. */
const tagOf = (copy) =>
  [676, 26, 1].map((place) => String.fromCharCode(97 + (Math.floor(copy / place) % 26))).join('');

/**
 * Writes copies of the real traces until `isEnough`, laid out as a build on eight lanes. Each round of copies has
 * its own folder names and its own namespaces in place of googletest's and fmt's.
 */
export function multiplyTraces(traces, folder, isEnough) {
  const originals = readdirSync(traces, { recursive: true })
    .filter((file) => file.endsWith('.json'))
    .sort()
    .map((file) => ({ name: basename(file), text: readFileSync(join(traces, file), 'latin1') }))
    .filter(({ text }) => isTrace(text))
    .map((trace) => ({
      ...trace,
      spans: trace.text.match(/"ph":"[Xb]"/g).length - trace.text.match(/"name":"Total /g).length,
      us: Number(/"dur":(\d+),"name":"ExecuteCompiler"/.exec(trace.text)[1]),
    }));
  mkdirSync(folder, { recursive: true });
  const freeUs = Array(LANES).fill(EPOCH_US);
  const made = { files: 0, spans: 0 };
  for (; !isEnough(made); made.files++) {
    const { name, text, spans, us } = originals[made.files % originals.length];
    const tag = tagOf(Math.floor(made.files / originals.length));
    const lane = freeUs.indexOf(Math.min(...freeUs));
    const varied = text
      .replace(/testing(?=::|\d)/g, `test${tag}`)
      .replace(/fmt(?=::|\d)/g, tag)
      .replace(/\/(googletest|googlemock|fmt)\//g, `/$1-${tag}/`)
      .replace(/"beginningOfTime":\d+/, `"beginningOfTime":${freeUs[lane]}`);
    writeFileSync(join(folder, `${tag}-${made.files}-${name}`), varied, 'latin1');
    freeUs[lane] += us + 1000;
    made.spans += spans;
  }
  return made;
}

/** An imported session with at least this many spans, made once. */
export function sessionOf({ traces, scratch }, spans) {
  const [folder, session] = [join(scratch, `traces-of-${spans}`), join(scratch, `spans-${spans}`)];
  if (existsSync(session)) return session;
  multiplyTraces(traces, folder, (made) => made.spans >= spans);
  measure([...PASSLIGHT, 'import', folder, '-o', session]);
  rmSync(folder, { recursive: true });
  return session;
}
