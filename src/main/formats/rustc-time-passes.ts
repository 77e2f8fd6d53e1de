export const RUSTC_PASS_START = 'time: {';

export interface RustcPass {
  name: string;
  durUs: number;
  /** The net change of resident memory, or null where rustc could not read it. */
  netBytes: number | null;
}

interface PassJson {
  pass: string;
  time: number;
  rss_start: number | null;
  rss_end: number | null;
}

/** Reads `-Z time-passes -Z time-passes-format=json`. A pass is printed as it ends, so after those inside it. */
export function* readRustcPasses(lines: Iterable<string>): Generator<RustcPass> {
  for (const line of lines) {
    if (!line.startsWith(RUSTC_PASS_START)) continue;
    const { pass, time, rss_start, rss_end } = JSON.parse(line.slice(line.indexOf('{'))) as PassJson;
    const netBytes = rss_start === null || rss_end === null ? null : rss_end - rss_start;
    yield { name: pass, durUs: Math.round(time * 1e6), netBytes };
  }
}
