import { expect, test } from 'vitest';
import { AwakeClock, LOOK_EVERY_MS } from './awake-clock.ts';

const HOUR = 3_600_000;

function machine(): { clock: AwakeClock; wakes: number[]; pass(ms: Partial<Record<Source, number>>): void } {
  const time = { monotonic: 0, wall: 1e12, worked: 0 };
  const clock = new AwakeClock({ monotonic: () => time.monotonic, wall: () => time.wall, worked: () => time.worked });
  const wakes: number[] = [];
  clock.onWake((ms) => wakes.push(ms));
  const pass = (ms: Partial<Record<Source, number>>): void => {
    for (const source of Object.keys(ms) as Source[]) time[source] += ms[source] ?? 0;
  };
  return { clock, wakes, pass };
}
type Source = 'monotonic' | 'wall' | 'worked';

test.each([
  ['runs', HOUR + LOOK_EVERY_MS],
  ['stands still', LOOK_EVERY_MS],
])('a sleep in which the monotonic clock %s is left out, and told once', async (_, monotonic) => {
  const { clock, wakes, pass } = machine();
  pass({ monotonic, wall: HOUR + LOOK_EVERY_MS });
  expect(clock.now()).toBe(LOOK_EVERY_MS);
  expect(clock.sleptMs).toBe(HOUR);
  clock.look();
  expect(wakes).toEqual([]);
  await Promise.resolve();
  expect(wakes).toEqual([HOUR]);
});

test.each([
  ['a busy thread', { monotonic: 30_000, wall: 30_000, worked: 30_000 }],
  ['a late timer', { monotonic: 900, wall: 900 }],
  ['a wall clock that is set back', { monotonic: 200, wall: -HOUR }],
])('%s is no sleep', async (_, ms) => {
  const { clock, wakes, pass } = machine();
  pass(ms);
  expect(clock.now()).toBe(ms.monotonic);
  expect(clock.sleptMs).toBe(0);
  await Promise.resolve();
  expect(wakes).toEqual([]);
});

test('a sleep in the middle of long work leaves the work counted', () => {
  const { clock, pass } = machine();
  pass({ monotonic: HOUR, wall: HOUR, worked: 5000 });
  expect(clock.now()).toBe(5000 + LOOK_EVERY_MS);
});

test('the time since a moment leaves out the sleeps that came after it', () => {
  const { clock, pass } = machine();
  const nap = (): void => {
    pass({ monotonic: LOOK_EVERY_MS, wall: HOUR + LOOK_EVERY_MS });
    clock.look();
    pass({ monotonic: 500, wall: 500 });
  };
  nap();
  nap();
  expect(clock.since(1e12)).toBe(2 * (LOOK_EVERY_MS + 500));
  expect(clock.since(1e12 + HOUR + LOOK_EVERY_MS + 400)).toBe(100 + LOOK_EVERY_MS + 500);
});
