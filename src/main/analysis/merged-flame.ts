import type { FlameSlice, Frame } from '../../shared/results';
import type { SessionReader } from '../session/session-reader';
import { EMPTY_SLICE, type FlameRequest, type Viewport, viewportOf } from './viewport';

export interface CallPath extends Pick<
  Frame,
  'name' | 'category' | 'count' | 'selfUs' | 'memoryBytes' | 'durUs'
> {
  path: number;
  parent: number | null;
}

/** Equal stacks merged, over one file or all of them, from every event and not only the stored spans. */
export async function mergedFlame(reader: SessionReader, request: FlameRequest): Promise<FlameSlice> {
  const paths = await reader.all<CallPath>(
    `SELECT path, parent, name, min(category) AS category, sum(count) AS count, sum(self_us) AS selfUs,
       sum(total_us) AS durUs, sum(memory_bytes) AS memoryBytes
     FROM stored.call_paths WHERE $unit::INTEGER IS NULL OR unit = $unit
     GROUP BY path, parent, name HAVING durUs > 0`,
    { unit: request.unit },
  );
  const frames = layOutLeftHeavy(paths);
  const extentUs = frames.reduce((end, frame) => Math.max(end, frame.startUs + frame.durUs), 0);
  const rowCount = frames.reduce((rows, frame) => Math.max(rows, frame.row + 1), 0);
  return { ...EMPTY_SLICE, extentUs, rowCount, frames: visibleFrames(frames, viewportOf(request, extentUs)) };
}

/** Children start at their parent's left edge, widest first. The frames come row by row, left to right. */
export function layOutLeftHeavy(paths: readonly CallPath[]): Frame[] {
  const children = new Map<number | null, CallPath[]>();
  for (const entry of paths.toSorted((a, b) => b.durUs - a.durUs || a.name.localeCompare(b.name))) {
    if (!children.get(entry.parent)?.push(entry)) children.set(entry.parent, [entry]);
  }

  const frames: Frame[] = [];
  const queue: { path: number | null; row: number; startUs: number }[] = [{ path: null, row: 0, startUs: 0 }];
  for (const { path: parent, row, startUs: leftUs } of queue) {
    let startUs = leftUs;
    for (const { path, name, category, count, selfUs, memoryBytes, durUs } of children.get(parent) ?? []) {
      frames.push({
        row,
        startUs,
        durUs,
        name,
        category,
        count,
        selfUs,
        memoryBytes,
        function: null,
        detail: null,
        bundled: false,
      });
      queue.push({ path, row: row + 1, startUs });
      startUs += durUs;
    }
    children.delete(parent);
  }
  return frames;
}

/** The frames in view, with runs of narrow ones bundled. They must come row by row, left to right. */
export function visibleFrames(frames: readonly Frame[], { fromUs, toUs, narrowestUs }: Viewport): Frame[] {
  const visible: Frame[] = [];
  for (const frame of frames) {
    if (frame.startUs >= toUs || frame.startUs + frame.durUs <= fromUs) continue;
    const last = visible.at(-1);
    if (frame.durUs >= narrowestUs) visible.push(frame);
    else if (last?.bundled && last.row === frame.row && frame.startUs - last.startUs < narrowestUs) {
      last.durUs = frame.startUs + frame.durUs - last.startUs;
      last.count = (last.count ?? 0) + 1;
    } else visible.push({ ...frame, bundled: true, count: 1, selfUs: null, memoryBytes: null });
  }
  return visible;
}
