import { readFile, writeFile } from 'node:fs/promises';
import type { Secrets } from '../../../shared/redaction/secrets';

const NUMBER = /^(0[xX])([\da-fA-F]+)([uUlL]*)$|^()(\d+)([uUlL]*)$/;

/** Of the same length, and a number for a number, so that the code around it compiles as it did. */
function standIn(value: string): string {
  const [prefix = '', digits, suffix = ''] =
    NUMBER.exec(value)
      ?.slice(1)
      .filter((part) => part !== undefined) ?? [];
  return digits ? prefix + '1'.repeat(digits.length) + suffix : 'x'.repeat(Buffer.byteLength(value));
}

/** A reproducer is made to be sent away, so it gets stand-ins for the secrets that were compiled in. */
export class StandIns {
  areUsed = false;

  constructor(private readonly secrets: Secrets) {}

  inText(text: string): string {
    return this.secrets.replaceValues(text, (value) => ((this.areUsed = true), standIn(value)));
  }

  changes(text: string): boolean {
    return this.secrets.replaceValues(text, standIn) !== text;
  }

  /** A file that holds no secret keeps its bytes, whatever their encoding. */
  async inFile(file: string): Promise<void> {
    const text = await readFile(file, 'utf8');
    const replaced = this.inText(text);
    if (replaced !== text) await writeFile(file, replaced);
  }

  /** Only the variables that hold a secret. */
  inEnvironment(env: Record<string, string | undefined>): Record<string, string> {
    const pairs = Object.entries(env).map(([name, value = '']) => [name, this.inText(value), value] as const);
    return Object.fromEntries(pairs.filter(([, now, was]) => now !== was).map(([name, now]) => [name, now]));
  }

  /** Bitcode has its strings at any bit of a byte. */
  async isInBitcode(file: string): Promise<boolean> {
    const bytes = await readFile(file);
    return Array.from({ length: 8 }).some((_, shift) => {
      const text = Buffer.from(
        bytes.map((byte, at) => (byte | ((bytes[at + 1] ?? 0) << 8)) >> shift),
      ).toString();
      return this.changes(text);
    });
  }
}
