/**
 * One of LLVM's statistics, read in the memory of the embedded LLVM while that runs.
 * Each is a static `TrackingStatistic`: pointers to its group, name and description, then its value.
 */
export class LiveStatistic {
  private static readonly NAME_OFFSET = 4;
  private static readonly VALUE_OFFSET = 16;
  /** Static data lies at the same address in every run. */
  private static readonly addresses = new Map<string, number>();

  private constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly valueAddress: number,
  ) {}

  static find(memory: WebAssembly.Memory, group: string, name: string): LiveStatistic {
    const key = `${group}.${name}`;
    const address = this.addresses.get(key) ?? this.search(Buffer.from(memory.buffer), group, name);
    this.addresses.set(key, address);
    return new LiveStatistic(memory, address);
  }

  /** Several passes may have a statistic of this name. */
  private static search(bytes: Buffer, group: string, name: string): number {
    const pointer = Buffer.alloc(4);
    pointer.writeUInt32LE(Math.max(0, bytes.indexOf(`${name}\0`)));
    for (let at = bytes.indexOf(pointer, this.NAME_OFFSET); at >= 0; at = bytes.indexOf(pointer, at + 1)) {
      const start = at - this.NAME_OFFSET;
      const groupAt = bytes.readUInt32LE(start);
      if (bytes.toString('latin1', groupAt, groupAt + group.length + 1) === `${group}\0`)
        return start + this.VALUE_OFFSET;
    }
    throw new Error(`the embedded LLVM has no statistic ${group}.${name}`);
  }

  get value(): number {
    return Number(new DataView(this.memory.buffer).getBigUint64(this.valueAddress, true));
  }

  set value(value: number) {
    new DataView(this.memory.buffer).setBigUint64(this.valueAddress, BigInt(value), true);
  }
}
