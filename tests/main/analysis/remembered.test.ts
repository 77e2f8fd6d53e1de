import { expect, test } from 'vitest';
import { rememberLast } from '../../../src/main/analysis/tables/remembered';

test('an answer is computed once for each reader, and again after a failure', async () => {
  const remember = rememberLast(1);
  const [one, other] = [{}, {}];
  await expect(remember(one, 'q', () => Promise.reject(new Error('no')))).rejects.toThrow('no');
  const answers = [one, one, other].map((reader, at) => remember(reader, 'q', async () => `answer ${at}`));
  expect(await Promise.all(answers)).toEqual(['answer 0', 'answer 0', 'answer 2']);
});

test('an answer that is pushed out while it is computed still arrives', async () => {
  const remember = rememberLast(1);
  const reader = {};
  let finish;
  const slow = remember(reader, 'slow', () => new Promise((done) => (finish = done)));
  await remember(reader, 'quick', async () => 'quick');
  finish('slow');
  expect(await slow).toBe('slow');
  expect(await remember(reader, 'quick', async () => 'again')).toBe('quick');
});
