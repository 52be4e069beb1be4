import { expect, test } from 'vitest';
import { Outages } from './outages.ts';

function replay(...samples) {
  const outages = new Outages(1000);
  const downs = samples.map(([now, state, lastByteAgoMs, drops = 0]) => {
    outages.sample(now, { state, link: { lastByteAgoMs, drops } });
    return outages.downMs;
  });
  return { downs, all: outages.all };
}

test('an outage runs from the last byte until the link is ready', () => {
  expect(
    replay([5000, 'ready', 3000], [9000, 'stalled', 7000], [30_000, 'reconnecting', null], [31_000, 'ready', 5]),
  ).toEqual({
    downs: [3000, 7000, 28_000, 29_000],
    all: [{ from: 2000, to: 31_000 }],
  });
});

test('a silence that ends by itself is given back', () => {
  expect(replay([5000, 'ready', 3000], [6000, 'ready', 10])).toEqual({ downs: [3000, 0], all: [] });
});

test('no time counts twice, nor from before the start', () => {
  const { downs } = replay([2000, 'reconnecting', 9000], [3000, 'ready', 0], [4000, 'reconnecting', 9000]);
  expect(downs).toEqual([1000, 2000, 3000]);
});

test('a drop that was healed between two samples counts from the last byte before it', () => {
  const { all } = replay([5000, 'ready', 1500], [5250, 'ready', 10, 1], [5500, 'ready', 260, 2], [5750, 'ready', 0, 2]);
  expect(all).toEqual([
    { from: 3500, to: 5250 },
    { from: 5250, to: 5500 },
  ]);
});

test('a silence has held up a reply only if it was long, and went on past the time that the reply was due', () => {
  const outages = new Outages(0);
  for (const [now, lastByteAgoMs] of [
    [7000, 6000],
    [7250, 10],
  ])
    outages.sample(now, { state: 'ready', link: { lastByteAgoMs, drops: 0 } });
  expect([500, 6000, 6900].map((dueAt) => outages.heldUp(dueAt))).toEqual([false, true, false]);
  outages.sample(10_000, { state: 'ready', link: { lastByteAgoMs: 2000, drops: 0 } });
  expect(outages.heldUp(9000)).toBe(false);
});
