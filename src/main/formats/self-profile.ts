import { FormatError } from './limits';

// The layout is measureme's, in its versions 8 and 9. They differ in the width of a string's id.

const MAGIC = 'MMPD';
const HEADER_BYTES = 8;
const IDS = { metadata: 100_000_001, firstRegular: 100_000_003 };
const BYTES = { argument: 0x1e, reference: 0xfe, end: 0xff };
/** An event whose end is this or more is an instant or a number, and no interval. */
const NO_END = 2 ** 48 - 2;
const MOST_REFERENCES = 200;

interface ProfiledEvent {
  label: string;
  thread: number;
  startUs: number;
  endUs: number;
  /** A query's key, or an activity's first argument. Most are never asked for. */
  argument: () => string | null;
}

export interface SelfProfile {
  startEpochUs: number | null;
  /** rustc's command line. */
  command: string;
  /** In the order in which they ended. */
  events: Iterable<ProfiledEvent>;
}

export const isSelfProfile = (start: Buffer): boolean => start.toString('latin1', 0, MAGIC.length) === MAGIC;

function streamsOf(file: Buffer): Record<'events' | 'data' | 'index', Buffer> {
  const pages: Buffer[][] = [[], [], []];
  for (let at = HEADER_BYTES; at < file.length;) {
    const end = at + 5 + (at + 5 <= file.length ? file.readUInt32LE(at + 1) : 0);
    if (end > file.length || !pages[file[at]!])
      throw new FormatError(`the profile is cut short or damaged at byte ${at}`);
    pages[file[at]!]!.push(file.subarray(at + 5, end));
    at = end;
  }
  if (pages.some(({ length }) => length === 0))
    throw new FormatError('the profile is cut short, as when rustc was stopped');
  const [events, strings, index] = pages as [Buffer[], Buffer[], Buffer[]];
  const streams = { events: Buffer.concat(events), index: Buffer.concat(index) };
  // The strings are most of the file, so they are joined where they lie.
  const end = strings.reduce((at, page) => at + page.copy(file, at), 0);
  return { ...streams, data: file.subarray(0, end) };
}

/** Reads the file of `rustc -Z self-profile`, and writes over its bytes. */
export function readSelfProfile(file: Buffer): SelfProfile {
  const version = file.length >= HEADER_BYTES ? file.readUInt32LE(4) : 0;
  if (version !== 8 && version !== 9)
    throw new FormatError(`it is a profile of version ${version}, and only 8 and 9 are known`);
  const idBytes = version === 8 ? 4 : 8;
  const { events, data, index } = streamsOf(file);
  const idAt = (bytes: Buffer, at: number): number => bytes.readUIntLE(at, Math.min(idBytes, 6));

  const addresses = new Map<number, number>();
  for (let at = HEADER_BYTES; at + 2 * idBytes <= index.length; at += 2 * idBytes)
    addresses.set(idAt(index, at), idAt(index, at + idBytes));
  const addressOf = (id: number): number =>
    id >= IDS.firstRegular ? id - IDS.firstRegular : (addresses.get(id) ?? data.length);

  function textAt(address: number, depth = 0): string {
    if (depth > MOST_REFERENCES) throw new FormatError('a string of the profile refers to itself');
    let [text, from, at] = ['', address, address];
    for (; at < data.length && data[at] !== BYTES.end; at++) {
      if (data[at] !== BYTES.reference) continue;
      text += data.toString('utf8', from, at) + textAt(addressOf(idAt(data, at + 1)), depth + 1);
      from = (at += idBytes) + 1;
    }
    return text + data.toString('utf8', from, at);
  }
  const partsAt = (address: number): string[] => textAt(address).split(String.fromCharCode(BYTES.argument));

  // Each run of a query has a string of its own, which starts with a reference to the query's name.
  const labels = new Map<number, string>();
  function labelAt(address: number): string {
    const own = data[address] === BYTES.reference ? addressOf(idAt(data, address + 1)) : address;
    return labels.get(own) ?? labels.set(own, partsAt(own)[0] || '(unknown)').get(own)!;
  }

  function* intervals(): Generator<ProfiledEvent> {
    const size = 2 * idBytes + 16;
    for (let at = HEADER_BYTES + 2 * idBytes; at + 16 <= events.length; at += size) {
      const endNs = events.readUInt32LE(at + 8) + events.readUInt16LE(at + 12) * 2 ** 32;
      if (endNs >= NO_END) continue;
      const startNs = events.readUInt32LE(at + 4) + events.readUInt16LE(at + 14) * 2 ** 32;
      const address = addressOf(idAt(events, at - idBytes));
      yield {
        label: labelAt(address),
        thread: events.readUInt32LE(at),
        startUs: Math.round(startNs / 1000),
        endUs: Math.round(Math.max(startNs, endNs) / 1000),
        argument: () => partsAt(address)[1] ?? null,
      };
    }
  }

  const metadata = textAt(addressOf(IDS.metadata));
  const [, startNs] = /"start_time":\s*(\d+)/.exec(metadata) ?? [];
  return {
    startEpochUs: startNs ? Math.round(Number(startNs) / 1000) : null,
    command: /"cmd":\s*"(.*)"/s.exec(metadata)?.[1] ?? '',
    events: intervals(),
  };
}
