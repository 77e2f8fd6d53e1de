/** The grammar of the single messages that dex2oat logs. Each function gives null for any other message. */

const DURATION = String.raw`\d{1,12}(?:\.\d{1,9})? ?(?:ns|us|ms|s)|0`;
const US_PER: Record<string, number> = { ns: 1e-3, us: 1, ms: 1e3, s: 1e6 };

function durationUs(text: string): number {
  const scale = US_PER[/[a-z]+$/.exec(text)?.[0] ?? 's']!;
  return Math.round(Number.parseFloat(text) * scale * 1e3) / 1e3;
}

export interface ClosingLine {
  wallUs: number;
  cpuUs: number | null;
  threads: number;
  /** By `arena alloc`, `java alloc`, `native alloc`, `free` and `swap`. */
  bytes: Map<string, number>;
}

const CLOSING = new RegExp(
  String.raw`(?:^| )dex2oat took (${DURATION})(?: ?\((${DURATION}) cpu\))? \(threads: ?(\d{1,9})\)`,
);
const SIZE = /(arena alloc|java alloc|native alloc|free|swap)=(\d{1,15})([KMG]?)B(?: \((\d{1,19})B\))?/g;

export function closingLineIn(message: string): ClosingLine | null {
  const [, wall, cpu, threads] = CLOSING.exec(message) ?? [];
  if (wall === undefined) return null;
  const bytes = new Map<string, number>();
  for (const [, name, rounded, scale, exact] of message.matchAll(SIZE))
    bytes.set(name!, Number(exact ?? Number(rounded) * (scale ? 1024 ** ('KMG'.indexOf(scale) + 1) : 1)));
  return { wallUs: durationUs(wall), cpuUs: cpu ? durationUs(cpu) : null, threads: Number(threads), bytes };
}

export interface SlowMethod {
  work: 'Compilation' | 'Verification';
  method: string;
  us: number;
}

const SLOW_START = /^(Compilation|Verification) of /;
const SLOW_END = new RegExp(`^ took (${DURATION})(?: |$)`);

export function slowMethodIn(message: string): SlowMethod | null {
  const start = SLOW_START.exec(message);
  const at = start ? message.lastIndexOf(' took ') : -1;
  const [, duration] = (at > 0 && SLOW_END.exec(message.slice(at))) || [];
  const method = message.slice(start?.[0].length, at);
  if (!start || duration === undefined || !isMethod(method)) return null;
  return { work: start[1] as SlowMethod['work'], method, us: durationUs(duration) };
}

/** As ART prints one: `void a.B.f(int)`. */
export const isMethod = (name: string): boolean => name.endsWith(')') && /^\S+ [^\s(]+\(/.test(name);

/** Android 6 divides the compiled methods among three back ends. */
export function attemptsIn(message: string): { attempted: number; compiled: number } | null {
  if (message === 'Did not compile any method.') return { attempted: 0, compiled: 0 };
  const [, attempted] =
    /^Attempted compilation of (\d{1,15}) methods:.* (?:compiled|quick)\./.exec(message) ?? [];
  if (attempted === undefined) return null;
  const parts = [...message.matchAll(/\((\d{1,15})\)/g)].map(([, count]) => Number(count));
  return { attempted: Number(attempted), compiled: parts.reduce((sum, part) => sum + part, 0) };
}

/** `isMarked` is false for Android 6's `kName: N`, which other text could pass for. */
export function counterIn(message: string): { name: string; value: number; isMarked: boolean } | null {
  const [, mark, name, value] =
    /(?:(?:^| )(OptStat#)|^k(?=[A-Z]))(\w+) ?: ?(\d{1,19})(?: |$)/.exec(message) ?? [];
  return name === undefined ? null : { name, value: Number(value), isMarked: mark !== undefined };
}

export interface TimingRow {
  label: string;
  indent: number;
  exclusiveUs: number;
  totalUs: number;
}

const TIMING_ROW = new RegExp(`^(${DURATION})(?:/(${DURATION}))? (\\S.*)$`);
const TIMING_HEADING = ' [Exclusive time] [Total time]';
const TIMING_END = new RegExp(`: end, (${DURATION})$`);

export const timingHeadingIn = (message: string): string | null =>
  message.endsWith(TIMING_HEADING) ? message.slice(0, -TIMING_HEADING.length) : null;

export function timingRowIn(message: string, indent: number): TimingRow | null {
  const [, exclusive, total, label] = TIMING_ROW.exec(message) ?? [];
  if (exclusive === undefined || label === undefined) return null;
  return { label, indent, exclusiveUs: durationUs(exclusive), totalUs: durationUs(total ?? exclusive) };
}

export function timingEndIn(message: string): { name: string; totalUs: number } | null {
  const end = TIMING_END.exec(message);
  return end && { name: message.slice(0, end.index), totalUs: durationUs(end[1]!) };
}

/** The file that a command line compiles, by the name that it has on the device. */
export function inputIn(message: string): string | null {
  if (!message.includes('dex2oat') || !message.includes(' --')) return null;
  const valueOf = (option: RegExp): string | undefined => option.exec(message)?.[1];
  return valueOf(/ --(?:dex|zip)-location=(\S+)/) ?? valueOf(/ --dex-file=(\S+)/) ?? null;
}
