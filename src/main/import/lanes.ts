export interface Place {
  lane: number;
  startUs: number;
}

const NO_CLOCK = Symbol('no clock');

/**
 * Gives imported units lanes. Times of different sources cannot be set side by side, so each clock has lanes
 * of its own. A timeline that has no clock at all is laid after the last such one.
 */
export class Lanes {
  private readonly lanes: { clock: unknown; endUs: number }[] = [];
  private unclocked = 0;
  private hasUnplaced = false;
  /** Such as `1 to 8 on north`, for each session that has lanes here. */
  readonly hosts: string[] = [];

  /** True if every unit that took time has its true place among all the others. */
  get sharesClock(): boolean {
    const clocks = new Set(this.lanes.map(({ clock }) => clock));
    return clocks.size === 1 && this.unclocked <= 1 && !this.hasUnplaced;
  }

  /** With units in order of their start, this takes no more lanes than ran at once. */
  place(clock: unknown, startUs: number, wallUs: number): Place {
    let lane = this.lanes.findIndex((one) => one.clock === clock && one.endUs <= startUs);
    if (lane < 0) lane = this.lanes.length;
    this.lanes[lane] = { clock, endUs: startUs + wallUs };
    return { lane, startUs };
  }

  placeAfterOthers(wallUs: number): Place {
    this.unclocked++;
    return this.place(NO_CLOCK, this.lanes.find(({ clock }) => clock === NO_CLOCK)?.endUs ?? 0, wallUs);
  }

  /** Notes a unit that took time, at no known moment. */
  leaveOut(): void {
    this.hasUnplaced = true;
  }

  /** Sets lanes aside for a session that has its own, and gives the first. */
  reserve(count: number, host: string): number {
    const first = this.lanes.length;
    const clock = Symbol(host);
    for (let lane = 0; lane < count; lane++) this.lanes.push({ clock, endUs: Infinity });
    if (count > 0) this.hosts.push(`${first + 1}${count > 1 ? ` to ${first + count}` : ''} on ${host}`);
    return first;
  }
}
