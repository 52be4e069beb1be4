import { TabholdError } from '@tabhold/protocol/errors';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Recovery } from './recovery.ts';

const refused = new TabholdError('endpoint_unreachable', 'refused');

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

function start(attempt, { delay = (failures) => 100 * (failures + 1), limitMs = 1000 } = {}) {
  const attempts = [];
  const failures = [];
  const recovery = new Recovery({
    attempt: () => attempt(attempts.push(Date.now())),
    delay,
    limitMs,
    failed: (error) => failures.push([Date.now(), error.message]),
  });
  return { recovery, attempts, failures };
}

test('attempts follow the schedule until one succeeds, and the limit then no longer counts', async () => {
  const { attempts, failures } = start(async (count) => count < 3 && Promise.reject(refused));
  await vi.advanceTimersByTimeAsync(5000);
  expect([attempts, failures]).toEqual([[100, 300, 600], []]);
});

test('at the limit it gives up once, with the last error, and tries no more', async () => {
  const { attempts, failures } = start(() => Promise.reject(refused), { limitMs: 700 });
  await vi.advanceTimersByTimeAsync(5000);
  expect([attempts, failures]).toEqual([[100, 300, 600], [[700, 'refused']]]);
});

test('an attempt that hangs cannot outlast the limit, and its late failure changes nothing', async () => {
  const hangs = () => new Promise((_, reject) => setTimeout(reject, 3000, refused));
  const { recovery, attempts, failures } = start(hangs);
  await vi.advanceTimersByTimeAsync(5000);
  expect([attempts, failures, recovery.signal.aborted]).toEqual([[100], [[1000, 'The browser did not answer.']], true]);
});

test('an error that the schedule calls final ends it at once', async () => {
  const { failures } = start(() => Promise.reject(refused), { delay: (_, error) => (error ? null : 50) });
  await vi.advanceTimersByTimeAsync(5000);
  expect(failures).toEqual([[50, 'refused']]);
});

test('hurrying skips one wait, also when it comes during an attempt', async () => {
  const slowFailure = () => new Promise((_, reject) => setTimeout(reject, 20, refused));
  const { recovery, attempts } = start(slowFailure);
  await vi.advanceTimersByTimeAsync(10);
  recovery.hurry();
  await vi.advanceTimersByTimeAsync(10);
  recovery.hurry();
  await vi.advanceTimersByTimeAsync(400);
  expect(attempts).toEqual([10, 30, 350]);
});

test('after it is cancelled nothing is tried or reported', async () => {
  const { recovery, attempts, failures } = start(() => Promise.reject(refused));
  await vi.advanceTimersByTimeAsync(150);
  recovery.cancel();
  await vi.advanceTimersByTimeAsync(5000);
  expect([attempts, failures]).toEqual([[100], []]);
});
