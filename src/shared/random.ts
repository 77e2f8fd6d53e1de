/** Numbers from 0 up to 1 that are the same every time, so that asking twice gives one answer. A 32-bit xorshift. */
export function seededRandom(): () => number {
  let state = 0x2f6e2b1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}
