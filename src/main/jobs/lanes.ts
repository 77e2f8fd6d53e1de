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

/** Lays compiles end to end on their lanes, as a build would run them, without Passlight's own work between them. */
export class LaneClock {
  private readonly endsUs = new Map<number, number>();

  /** Without `fromUs`, the clock starts with the first compile. */
  constructor(private fromUs?: number) {}

  /** Gives the start of a compile that really began at `atUs`. */
  place(lane: number, atUs: number, wallUs: number): number {
    const startUs = this.endsUs.get(lane) ?? (this.fromUs ??= atUs);
    this.endsUs.set(lane, startUs + wallUs);
    return startUs;
  }

  /** What follows starts once every lane has ended. */
  join(): void {
    if (this.endsUs.size > 0) this.fromUs = Math.max(...this.endsUs.values());
    this.endsUs.clear();
  }
}
