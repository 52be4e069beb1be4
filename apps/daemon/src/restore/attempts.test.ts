import { expect, test } from 'vitest';
import { Attempts } from './attempts.ts';

test('failed attempts wait twice as long each time, and stop after eight, however long each took', () => {
  const attempts = new Attempts();
  const delays = Array.from({ length: 9 }, (_, n) => attempts.next(n * 100_000));
  expect(delays).toEqual([0, 250, 500, 1000, 2000, 4000, 8000, 16_000, null]);
});

test('a browser that keeps dying within a minute uses up the attempts, and one that lasts gives them back', () => {
  const delaysWhenItLasts = (ms: number) => {
    const attempts = new Attempts();
    return Array.from({ length: 9 }, (_, n) => {
      const delay = attempts.next(n * ms);
      attempts.succeeded(n * ms);
      return delay;
    });
  };
  expect(delaysWhenItLasts(59_000).slice(-2)).toEqual([16_000, null]);
  expect(delaysWhenItLasts(60_000)).toEqual(Array(9).fill(0));
});
