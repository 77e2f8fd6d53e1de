import type { Timeline, Track } from './timeline-rows';
import type { UnitRows } from './unit-rows';

interface Header {
  path: string | null;
  count: number;
  self_us: number;
  total_us: number;
}

/** Sums each header's parses on the tracks of includes, so that no table of headers scans the spans. */
export function addHeaders(
  rows: UnitRows,
  timeline: Timeline,
  tracks: { track: Track; selfUs: Float64Array }[],
): void {
  const headers = new Map<string | null, Header>();
  for (const { track, selfUs } of tracks) {
    const open: Header[] = [];
    for (let node = 0; node < track.event.length; node++) {
      const event = track.event[node]!;
      const path = timeline.detail(event);
      let header = headers.get(path);
      if (!header) headers.set(path, (header = { path, count: 0, self_us: 0, total_us: 0 }));
      open.length = track.depth[node]!;
      header.count++;
      header.self_us += selfUs[node]!;
      if (!open.includes(header)) header.total_us += timeline.durUs(event);
      open.push(header);
    }
  }
  for (const header of headers.values()) rows.add('unit_headers', header);
}
