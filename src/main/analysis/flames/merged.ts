import type { FlameHits, FlameSlice, FlameSource, Frame } from '../../../shared/flames';
import type { SessionReader } from '../../session/session-reader';
import { layOutLeftHeavy, STACKS_TRACK, visibleFrames } from './left-heavy';
import { readStacks, type Stacks } from './stacks';
import { focusOn, orient, runsUpward, simplify } from './transforms';
import { type FlameRequest, searchOf, viewportOf } from './viewport';

const ANSWERS_KEPT = 4;

const kept = new WeakMap<SessionReader, Map<string, Promise<unknown>>>();

/** Every zoom and pan asks for the same tree again. */
function remembered<T>(reader: SessionReader, question: unknown, compute: () => Promise<T>): Promise<T> {
  const answers = kept.get(reader) ?? new Map<string, Promise<unknown>>();
  kept.set(reader, answers);
  const key = JSON.stringify(question);
  const answer = (answers.get(key) as Promise<T> | undefined) ?? compute();
  answers.delete(key);
  answers.set(key, answer);
  answer.catch(() => answers.delete(key));
  for (const old of [...answers.keys()].slice(0, -ANSWERS_KEPT)) answers.delete(old);
  return answer;
}

export async function simplifiedStacks(reader: SessionReader, source: FlameSource): Promise<Stacks> {
  const choice = { units: source.units, grouping: source.grouping, weight: source.weight };
  const { stacks, memoryMeasure } = await remembered(reader, choice, () => readStacks(reader, choice));
  return { stacks: simplify(stacks, source), memoryMeasure };
}

function wholeFlame(reader: SessionReader, source: FlameSource): Promise<FlameSlice> {
  const { layout, units, grouping, weight, hidesManagers, foldsRecursion, focus, pivot } = source;
  return remembered(
    reader,
    [layout, units, grouping, weight, hidesManagers, foldsRecursion, focus, pivot],
    async () => {
      const { stacks: all, memoryMeasure } = await simplifiedStacks(reader, source);
      const { stacks, trail } = focusOn(orient(all, source), focus);
      const frames = layOutLeftHeavy(stacks, runsUpward(source));
      return {
        quantity: weight === 'time' ? 'us' : 'bytes',
        extent: stacks.reduce((sum, { self }) => sum + self, 0),
        whole: all.reduce((sum, { self }) => sum + self, 0),
        tracks: [
          { id: STACKS_TRACK, name: '', lane: 0, rows: (frames.at(-1)?.depth ?? -1) + 1, holdsUnits: false },
        ],
        frames,
        trail: trail.map(({ name }) => name),
        memoryMeasure,
      };
    },
  );
}

function matcher(source: FlameSource): (frame: Frame) => boolean {
  const search = searchOf(source);
  return ({ name, symbol }) =>
    search !== '' && [name, symbol].some((text) => text?.toLowerCase().includes(search));
}

export async function mergedFlame(reader: SessionReader, request: FlameRequest): Promise<FlameSlice> {
  const whole = await wholeFlame(reader, request);
  return {
    ...whole,
    frames: visibleFrames(whole.frames, viewportOf(request, whole.extent), matcher(request)),
  };
}

export async function mergedHits(
  reader: SessionReader,
  source: FlameSource,
  index: number,
): Promise<FlameHits> {
  const { frames } = await wholeFlame(reader, source);
  const hits: Frame[] = [];
  for (const frame of frames.filter(matcher(source)).sort((a, b) => a.start - b.start || a.depth - b.depth)) {
    const last = hits.at(-1);
    if (!last || frame.start >= last.start + last.size) hits.push(frame);
  }
  return {
    count: hits.length,
    covered: hits.reduce((sum, { size }) => sum + size, 0),
    hit: hits[index] ?? null,
  };
}
