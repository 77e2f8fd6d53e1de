/**
 * One of LLVM's statistics, read in the memory of the embedded LLVM while that runs.
 * Each is a static `TrackingStatistic`: pointers to its group, name and description, then its value.
 */
export class LiveStatistic {
  private static readonly NAME_OFFSET = 4;
  private static readonly VALUE_OFFSET = 16;

  private constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly valueAddress: number,
  ) {}

  static find(memory: WebAssembly.Memory, group: string, name: string): LiveStatistic {
    const bytes = Buffer.from(memory.buffer);
    const pointer = Buffer.alloc(4);
    pointer.writeUInt32LE(Math.max(0, bytes.indexOf(`${name}\0`)));
    const start = bytes.indexOf(pointer) - LiveStatistic.NAME_OFFSET;
    const groupAt = start > 0 ? bytes.readUInt32LE(start) : 0;
    if (bytes.toString('latin1', groupAt, groupAt + group.length + 1) !== `${group}\0`) {
      throw new Error(`the embedded LLVM has no statistic ${group}.${name}`);
    }
    return new LiveStatistic(memory, start + LiveStatistic.VALUE_OFFSET);
  }

  get value(): number {
    return Number(new DataView(this.memory.buffer).getBigUint64(this.valueAddress, true));
  }

  set value(value: number) {
    new DataView(this.memory.buffer).setBigUint64(this.valueAddress, BigInt(value), true);
  }
}
