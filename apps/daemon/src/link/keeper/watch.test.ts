import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { KeeperWatch } from './watch.ts';

const DEAD_AFTER = 3000;
const NEVER = 2 ** 30;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Each takes this long to answer; the browser only the first time. */
function watching({ keeperMs = 0, browserMs = 0, deadAfter = DEAD_AFTER, isOwed = true, evidence = { ms: 0 } }) {
  const after = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
  const parts = {
    isOwed: () => isOwed,
    askKeeper: vi.fn(() => after(keeperMs)),
    askBrowser: vi.fn(() => after(10)).mockImplementationOnce(() => after(browserMs)),
    hung: vi.fn(),
  };
  return { ...parts, watch: new KeeperWatch({ pingAfter: 5000, deadAfter }, parts, evidence) };
}

test('a keeper that is silent while the browser answers is stalled after deadAfter, and hung after three', async () => {
  const { watch, hung } = watching({ keeperMs: NEVER });
  await vi.advanceTimersByTimeAsync(DEAD_AFTER);
  expect(watch.stall).toBeNull();
  await vi.advanceTimersByTimeAsync(1000);
  expect(watch.stall).toContain('The keeper has not answered for 3');
  await vi.advanceTimersByTimeAsync(3 * DEAD_AFTER - 4000);
  expect(hung).not.toHaveBeenCalled();

  await vi.advanceTimersByTimeAsync(1500);

  expect(hung).toHaveBeenCalledOnce();
});

test.each([
  ['behind a full link', { keeperMs: 120_000, browserMs: 120_000 }],
  ['busy with a reply that kept the browser busy', { keeperMs: 18_000, browserMs: 5000 }],
  ['busy for less than the limit', { keeperMs: 8000 }],
])('one that is %s is left alone', async (_, delays) => {
  const { watch, hung } = watching(delays);
  await vi.advanceTimersByTimeAsync(delays.keeperMs);
  expect(watch.stall).not.toBeNull();
  await vi.advanceTimersByTimeAsync(500);

  expect([watch.stall, hung.mock.calls]).toEqual([null, []]);
});

test('no setting lets it hang for a minute', async () => {
  const { hung } = watching({ keeperMs: NEVER, browserMs: 15_000, deadAfter: 60_000 });
  await vi.advanceTimersByTimeAsync(59_000);

  expect(hung).toHaveBeenCalledOnce();
});

test('an idle keeper is asked once in pingAfter, and the browser not at all', async () => {
  const { askKeeper, askBrowser } = watching({ isOwed: false });
  await vi.advanceTimersByTimeAsync(22_000);

  expect([askKeeper.mock.calls.length, askBrowser.mock.calls.length]).toEqual([4, 0]);
});

test('its silence adds up over sockets that each last a second, but not over the time between them', async () => {
  const evidence = { ms: 0 };
  let sockets = 0;
  for (let isHung = false; !isHung && sockets < 50; sockets++) {
    const { watch, hung } = watching({ keeperMs: NEVER, evidence });
    watch.asked();
    await vi.advanceTimersByTimeAsync(1100);
    watch.stop();
    await vi.advanceTimersByTimeAsync(60_000);
    isHung = hung.mock.calls.length > 0;
  }

  expect(sockets).toBe(10);
});

test('one word from it clears what earlier sockets had against it', () => {
  const evidence = { ms: 8000 };
  watching({ evidence }).watch.heard();

  expect(evidence.ms).toBe(0);
});
