import { secondsToUs } from './log-reader';

export const RUSTC_PASS_START = 'time: {';

export interface RustcPass {
  name: string;
  durUs: number;
  /** The net change of resident memory, or null without a reading on both sides. */
  netBytes: number | null;
}

export interface RustcPassLine extends RustcPass {
  /** Before 2020, two spaces for each pass around it. */
  indent: number;
  startBytes: number | null;
  endBytes: number | null;
}

const MOST_SECONDS = 1e9;

// Checked by hand, since loading zod would be a third of each worker thread's start.
const isReading = (value: unknown): value is number | null => value === null || Number.isSafeInteger(value);

const TEXT =
  /^time:\s*(\d{1,9}\.\d{3})(?:;\s*rss(\s+start|\s+end)?:\s*(\d{1,9})MB(?:\s*->\s*(\d{1,9})MB\s*\(\s*[+-]?\d+MB\))?)?\s+(?!rss\b)(\w.*)$/;
const BYTES_PER_MB = 1e6;

function readJson(json: string): Omit<RustcPassLine, 'indent' | 'netBytes'> | null {
  try {
    const { pass, time, rss_start, rss_end } = JSON.parse(json) as Record<string, unknown>;
    const isTime = typeof time === 'number' && time >= 0 && time <= MOST_SECONDS;
    if (typeof pass !== 'string' || !isTime || !isReading(rss_start) || !isReading(rss_end)) return null;
    return { name: pass, durUs: Math.round(time * 1e6), startBytes: rss_start, endBytes: rss_end };
  } catch {
    return null;
  }
}

function readText(text: string): ReturnType<typeof readJson> {
  const [, seconds, side, first, second, name] = TEXT.exec(text) ?? [];
  if (seconds === undefined || name === undefined) return null;
  const bytes = (megabytes?: string): number | null => (megabytes ? Number(megabytes) * BYTES_PER_MB : null);
  const startsWithStart = second !== undefined || side?.trim() === 'start';
  return {
    name: name.replace(/\s+/g, ' '),
    durUs: secondsToUs(seconds),
    startBytes: startsWithStart ? bytes(first) : null,
    endBytes: bytes(startsWithStart ? second : first),
  };
}

/** Reads a line of `-Z time-passes`, as text or JSON. A pass is printed as it ends, so after those inside it. */
export function rustcPassIn(line: string): RustcPassLine | null {
  const text = line.trimStart();
  if (!text.startsWith('time:')) return null;
  const rest = text.slice('time:'.length).trimStart();
  const pass = rest.startsWith('{') ? readJson(rest) : readText(text);
  if (!pass) return null;
  const netBytes =
    pass.startBytes === null || pass.endBytes === null ? null : pass.endBytes - pass.startBytes;
  return { ...pass, netBytes, indent: line.length - text.length };
}

/** The passes that were printed as JSON. */
export function* readRustcPasses(lines: Iterable<string>): Generator<RustcPass> {
  for (const line of lines) {
    if (!line.startsWith(RUSTC_PASS_START)) continue;
    const pass = rustcPassIn(line);
    if (!pass) throw new Error(`rustc printed a timer that cannot be read: ${line}`);
    yield { name: pass.name, durUs: pass.durUs, netBytes: pass.netBytes };
  }
}
