/** Works through the items in order on up to `lanes` lanes. After an error or an abort, no new item starts. */
export async function runOnLanes<T>(
  items: readonly T[],
  lanes: number,
  signal: AbortSignal,
  work: (item: T, lane: number) => Promise<void>,
): Promise<void> {
  const queue = items.values();
  const errors: unknown[] = [];
  const runLane = async (lane: number): Promise<void> => {
    for (const item of queue) {
      if (signal.aborted || errors.length > 0) return;
      await work(item, lane).catch((error: unknown) => errors.push(error));
    }
  };
  await Promise.all(Array.from({ length: lanes }, (_, lane) => runLane(lane)));
  signal.throwIfAborted();
  if (errors.length > 0) throw errors[0];
}
