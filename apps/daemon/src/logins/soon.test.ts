import { expect, onTestFinished, test, vi } from 'vitest';
import { Soon } from './soon.ts';

test('requests that never pause are served in turn, and none leaves no timer', async () => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const starts: number[] = [];
  const soon = new Soon(
    () => 1000,
    () => {
      starts.push(Date.now());
      return new Promise((resolve) => setTimeout(resolve, 450));
    },
  );
  for (let ms = 0; ms < 2700; ms += 100) {
    soon.ask();
    await vi.advanceTimersByTimeAsync(100);
  }
  await vi.advanceTimersByTimeAsync(60_000);
  expect([starts, vi.getTimerCount()]).toEqual([[1000, 2450, 3900], 0]);
  soon.ask();
  soon.stop();
  soon.ask();
  expect(vi.getTimerCount()).toBe(0);
});
