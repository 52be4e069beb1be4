import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { measureRoundTrip } from './measure.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('a slow link and its jitter are measured in less than two round trips', async () => {
  let probes = 0;
  const call = (): Promise<never> => new Promise((resolve) => setTimeout(resolve, probes++ % 2 ? 320 : 300));
  const measured = vi.fn();
  void measureRoundTrip({ call }).then(measured);
  await vi.advanceTimersByTimeAsync(599);
  expect(measured).toHaveBeenCalledWith({ medianMs: 300, jitterMs: 20 });
});

test('a link that breaks with several probes under way fails the measurement once', async () => {
  const broken = new Promise<never>((_, reject) => setTimeout(reject, 100, new Error('cut')));
  const failure = expect(measureRoundTrip({ call: () => broken })).rejects.toThrow('cut');
  await vi.advanceTimersByTimeAsync(100);
  await failure;
});
