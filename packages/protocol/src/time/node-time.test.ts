import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { AwakeClock } from './awake-clock.ts';
import { awakeTimeouts } from './node-time.ts';

/** Real timers, on a clock that passes only when told to. To it, they fire as after a sleep. */
function timers(): { start: typeof setTimeout; time: { now: number; reads: number }; cameEarly(): Promise<void> } {
  const time = { now: 0, reads: 0 };
  const monotonic = (): number => {
    time.reads++;
    return time.now;
  };
  const start = awakeTimeouts(new AwakeClock({ monotonic, wall: () => time.now, worked: () => 0 }), setTimeout);
  const cameEarly = (): Promise<void> => {
    const { reads } = time;
    return vi.waitFor(() => expect(time.reads).toBeGreaterThan(reads), { interval: 5 });
  };
  return { start, time, cameEarly };
}

test('a timer that a sleep has used up waits for the rest, and then runs as any does', async () => {
  const { start, time, cameEarly } = timers();
  const task = vi.fn();
  const timer = start(task, 60, 'given').unref();
  await cameEarly();
  expect([task.mock.calls, timer.hasRef()]).toEqual([[], false]);
  time.now = 60;
  await vi.waitFor(() => expect(task.mock.calls).toEqual([['given']]));
  expect(task.mock.contexts).toEqual([timer]);
});

test('a timer that was put off can be cleared, and a refresh does not bring it back', async () => {
  const { start, time, cameEarly } = timers();
  const task = vi.fn();
  const timer = start(task, 60);
  await cameEarly();
  clearTimeout(timer);
  timer.refresh();
  time.now = 500;
  await new Promise((later) => setTimeout(later, 70));
  expect(task).not.toHaveBeenCalled();
});

test('a refresh gives a timer that was put off its whole delay again', async () => {
  const { start, time, cameEarly } = timers();
  const task = vi.fn();
  const timer = start(task, 120);
  time.now = 60;
  await cameEarly();
  timer.refresh();
  time.now = 120;
  await cameEarly();
  expect(task).not.toHaveBeenCalled();
  time.now = 180;
  await vi.waitFor(() => expect(task).toHaveBeenCalledOnce());
});

test('it can be promisified, and refuses what Node refuses', async () => {
  const { start } = timers();
  expect(await promisify(start)(1, 'value')).toBe('value');
  expect(() => start('code' as never)).toThrow(TypeError);
});
