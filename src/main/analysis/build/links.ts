/** The links that leave each step, in a few flat lists. An array of objects for each step is several times slower. */
export class Links {
  /** Each step's first link, and each link's next, or -1. */
  readonly first: Int32Array;
  readonly next: number[] = [];
  readonly to: number[] = [];
  /** How long before its own end a step lets the other start. */
  readonly earlyUs: number[] = [];
  /** For each step, how many links lead to it. */
  readonly counts: Int32Array;

  constructor(steps: number) {
    this.first = new Int32Array(steps).fill(-1);
    this.counts = new Int32Array(steps);
  }

  add(from: number, to: number, earlyUs = 0): void {
    this.first[from] = this.next.push(this.first[from]!) - 1;
    this.to.push(to);
    this.earlyUs.push(earlyUs);
    this.counts[to]!++;
  }

  /** The steps to which no link leads. */
  starts(): number[] {
    const steps: number[] = [];
    this.counts.forEach((count, step) => count === 0 && steps.push(step));
    return steps;
  }

  each(from: number, visit: (to: number, earlyUs: number) => void): void {
    for (let at = this.first[from]!; at >= 0; at = this.next[at]!) visit(this.to[at]!, this.earlyUs[at]!);
  }
}
