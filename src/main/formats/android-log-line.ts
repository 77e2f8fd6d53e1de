export interface AndroidLogLine {
  /** Each is null where the prefix does not give it. */
  pid: string | null;
  tid: string | null;
  tag: string | null;
  /** With its leading spaces, which give nesting. */
  message: string;
}

const DATE = String.raw`(?:\d{4}-)?\d\d-\d\d\s+`;
const CLOCK = String.raw`\d\d:\d\d:\d\d(?:\.\d+)?(?:\s+[+-]\d{4})?\s+`;
const LEVEL = '[VDIWEFA]';
const TAG = String.raw`(?<tag>[^\s:(]+)`;

/** None is anchored, since an editor's search or a build tool puts its own text in front. */
const PREFIXES = [
  // dex2oat I 10-30 11:41:40 232588 232588 dex2oat.cc:2808]
  String.raw`(?:^|\s)${TAG}\s+${LEVEL}\s+(?:${DATE}${CLOCK})?(?<pid>\d+)\s+(?<tid>\d+)\s+\S+:\d+\]`,
  // 08-25 10:01:38.810  2159  2159 I dex2oat :     (a user id may come before the pid)
  String.raw`(?:${CLOCK}|^\s*\d+\.\d{3,}\s+)(?:\w+\s+)?(?<pid>\d+)\s+(?<tid>\d+)\s+${LEVEL}\s+${TAG}\s*:`,
  // 19:26:14.800 12673-12673/com.app W/dex2oat:
  String.raw`${CLOCK}(?<pid>\d+)-(?<tid>\d+)/\S*\s+${LEVEL}/${TAG}\s*:`,
  // 19:26:14.800 12673-12673 dex2oat    com.app    I  (and one more space than the others)
  String.raw`${CLOCK}(?<pid>\d+)-(?<tid>\d+)\s+${TAG}\s+\S+\s+${LEVEL}(?: (?= )|(?= |$))`,
  // I/dex2oat ( 8445):     and without a pid, I/dex2oat:
  String.raw`(?:^|\s)${LEVEL}/${TAG}\s*(?:\(\s*(?<pid>\d+)\))?:`,
].map((source) => new RegExp(source));

const LONGEST_PREFIX = 300;

/** Parts a line of logcat, Android Studio or a host build from its prefix. A line with none is all message. */
export function splitAndroidLogLine(line: string): AndroidLogLine {
  const start = line.slice(0, LONGEST_PREFIX);
  for (const prefix of PREFIXES) {
    const match = prefix.exec(start);
    if (!match) continue;
    const { pid = null, tid = null, tag = null } = match.groups ?? {};
    return { pid, tid, tag, message: line.slice(match.index + match[0].length).replace(/^ /, '') };
  }
  return { pid: null, tid: null, tag: null, message: line };
}
