import { NO_FUNCTION, type Timeline } from '../../session/timeline';
import { plainSymbol } from './event-names';

/** Makes one function of the passes before ThinLTO renamed it, and those after. */
export function withoutRenames(timeline: Timeline): Timeline {
  const { strings, functionId } = timeline;
  const ids = new Map<number, number>();
  const joined = Array.from(timeline.symbols, (own) => {
    const text = strings.decode(own);
    const plain = plainSymbol(text);
    const symbol = plain === text ? own : strings.encode(plain);
    return ids.get(symbol) ?? ids.set(symbol, ids.size).size - 1;
  });
  functionId.forEach((id, node) => (functionId[node] = joined[id] ?? NO_FUNCTION));
  return { ...timeline, symbols: Int32Array.from(ids.keys()) };
}
