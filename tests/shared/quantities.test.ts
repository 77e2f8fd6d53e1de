import { expect, test } from 'vitest';
import { formatQuantity } from '../../src/shared/quantities';

test.each([
  [0, 'us', '0 µs'],
  [999.6, 'us', '1.00 ms'],
  [12_345, 'us', '12.3 ms'],
  [999_600, 'us', '1.00 s'],
  [119_700_000, 'us', '2 min 0 s'],
  [7_199_000_000, 'us', '2 h 0 min'],
  [1023, 'bytes', '1023 B'],
  [1010 * 1024, 'bytes', '1010 KiB'],
  [1.5 * 2 ** 30, 'bytes', '1.50 GiB'],
  [0.0001, 'share', '<0.1%'],
  [1234567, 'count', '1,234,567'],
])('%d as %s reads %s', (value, quantity, text) => {
  expect(formatQuantity(value, quantity)).toBe(text);
});
