export interface StackUsage {
  file: string;
  line: number | null;
  /** Only gcc gives a column. It names a C++ function by its declaration, and clang by its symbol. */
  hasColumn: boolean;
  name: string;
  frameBytes: number;
}

const END = /\s(\d{1,15})\s+(?:static|dynamic|dynamic,bounded)$/i;
const PLACE = /^((?:[A-Za-z]:)?[^:]+):(?:(\d+):(\d+:)?)?(?=\S)/;
const LONGEST_END = 80;

/** True for a line of three fields that starts with a place, whether or not the rest can be read. */
export const resemblesStackUsage = (text: string): boolean =>
  PLACE.test(text) && text.split('\t').length === 3;

/** Reads a line of the `.su` file that `-fstack-usage` writes. */
export function stackUsageIn(text: string): StackUsage | null {
  const end = END.exec(text.slice(-LONGEST_END));
  const place = end && PLACE.exec(text);
  if (!end || !place) return null;
  const name = text.slice(place[0].length, -end[0].length).trim();
  if (name === '') return null;
  return {
    file: place[1]!.trim(),
    line: place[2] === undefined ? null : Number(place[2]),
    hasColumn: place[3] !== undefined,
    name,
    frameBytes: Number(end[1]),
  };
}
