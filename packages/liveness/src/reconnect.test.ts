import { expect, test } from 'vitest';
import { reconnectDelay } from './reconnect.ts';

test('the first attempts come quickly, whatever the jitter', () => {
  expect([0, 1, 2, 3, 4].map((failures) => reconnectDelay(failures, 0.9))).toEqual([100, 250, 500, 1000, 2000]);
});

test('later attempts are spread around two seconds', () => {
  expect([0, 0.5, 0.9999].map((random) => reconnectDelay(5, random))).toEqual([1500, 2000, 2500]);
  expect(reconnectDelay(10_000, 0.5)).toBe(2000);
});
