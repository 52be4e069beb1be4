import { expect, test } from 'vitest';
import { Pace } from './pace.ts';

const FRAME = 16 * 1024;

/** Eight frames at once, each of which takes `frameMs` to cross. */
function burst(pace: Pace, rttMs: number, frameMs: number): boolean {
  for (let count = 1; count <= 8; count++) pace.acknowledged(FRAME, count * FRAME, rttMs + count * frameMs);
  return pace.isSlow();
}

test('a link is slow while it is far, however wide', () => {
  const pace = new Pace();
  expect([pace.isSlow(), burst(pace, 1, 1), burst(pace, 20, 0), burst(pace, 1, 1)]).toEqual([true, false, true, false]);
});

test('a thin link stays slow over texts that deflate to nothing, though not for ever', () => {
  const pace = new Pace();
  expect([burst(pace, 1, 90), burst(pace, 1, 0), burst(pace, 1, 0)]).toEqual([true, true, true]);
  expect(Array.from({ length: 30 }, () => burst(pace, 1, 0)).at(-1)).toBe(false);
});

test("the ack of a message's short end, which is put off, does not make a link slow", () => {
  const pace = new Pace();
  pace.acknowledged(FRAME, FRAME, 2);
  pace.acknowledged(100, FRAME + 100, 102);
  expect(pace.isSlow()).toBe(false);
});
