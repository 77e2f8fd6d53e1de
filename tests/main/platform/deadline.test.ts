import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { deadline } from '../../../src/main/platform/deadline';
import { collectGarbage } from '../../support/garbage';

test('a deadline that only another signal follows outlives a collection of garbage', async () => {
  const signal = AbortSignal.any([deadline(200)]);
  const aborted = once(signal, 'abort');
  await setImmediate();
  collectGarbage();
  await aborted;
  expect(signal.reason.name).toBe('TimeoutError');
});
