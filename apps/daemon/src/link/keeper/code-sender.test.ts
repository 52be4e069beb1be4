import { randomBytes } from 'node:crypto';
import { afterEach, expect, test, vi } from 'vitest';
import { CodeSender } from './code-sender.ts';

const code = { text: randomBytes(700_000).toString('base64'), hash: 'large' };

afterEach(() => void vi.useRealTimers());

/** Sends the code over a simulated link, and notes the longest queue that another message would have met. */
async function cross(perSecond: number, rttMs: number, { urgent = false, busyMs = 0 } = {}) {
  vi.useFakeTimers();
  let [freeAt, longestWaitMs, doneAt] = [0, 0, 0];
  let began: () => void;
  const sender = new CodeSender((_instruction, body = '') => {
    began();
    freeAt = Math.max(freeAt, performance.now()) + (1000 * body.length) / perSecond;
    longestWaitMs = Math.max(longestWaitMs, freeAt - performance.now());
    setTimeout(() => sender.pieceStored(), freeAt - performance.now() + rttMs);
  });
  await new Promise<void>((resolve) => {
    began = resolve;
    void sender.send(code, { urgent }).then(() => {
      doneAt = performance.now();
    });
  });
  for (let at = 0; at < busyMs; at += 500) setTimeout(() => sender.noteUse(), at);
  await vi.advanceTimersByTimeAsync(5000);
  const progress = sender.progress(code);
  await vi.runAllTimersAsync();
  return { longestWaitMs, doneAt, progress, progressAtEnd: sender.progress(code) };
}

test.each([
  { perSecond: 40_000, rttMs: 2, withinMs: 30_000 },
  { perSecond: 40_000, rttMs: 300, withinMs: 35_000 },
  { perSecond: 10_000_000, rttMs: 300, withinMs: 4000 },
])('at $perSecond characters a second and $rttMs ms, code crosses and makes no long queue', async (link) => {
  const { longestWaitMs, doneAt } = await cross(link.perSecond, link.rttMs);

  expect(longestWaitMs).toBeLessThan(200);
  expect(doneAt).toBeGreaterThan(0);
  expect(doneAt).toBeLessThan(link.withinMs);
});

test('it stands aside for a busy client on a narrow link, and not on a wide one', async () => {
  expect((await cross(40_000, 300, { busyMs: 60_000 })).doneAt).toBeGreaterThan(80_000);
  vi.useRealTimers();
  expect((await cross(10_000_000, 300, { busyMs: 60_000 })).doneAt).toBeLessThan(4000);
});

test('code that an engine waits for is sent in one go', async () => {
  expect((await cross(10_000_000, 300, { urgent: true })).doneAt).toBeLessThan(450);
});

test('its progress tells the bytes that have crossed, and about how long the rest will take', async () => {
  const { progress, progressAtEnd, doneAt } = await cross(40_000, 300, { urgent: true });

  expect(progress.total / 700_000).toBeCloseTo(1, 1);
  expect(progress.sent / (4.7 * 30_000)).toBeCloseTo(0.95, 1);
  expect(progress.leftMs / (doneAt - 5000)).toBeCloseTo(1.05, 1);
  expect(progressAtEnd).toBeNull();
});

test('a keeper is told to forget the code that was used least recently, beyond five', async () => {
  const forgotten = [];
  const sender = new CodeSender(({ type, hash }) =>
    type === 'code' ? queueMicrotask(() => sender.pieceStored()) : forgotten.push(hash),
  );
  for (const hash of 'abcdeaf') await sender.send({ text: hash, hash }, { urgent: true });

  expect(forgotten).toEqual(['b']);
});
