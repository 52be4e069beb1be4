import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Screencast } from './screencast.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Chromium behind a link that delivers in order. A frame's size is 1 kB for each point of quality. */
function watch({ rttMs = 0, bytesPerMs = 1e6, changesEveryMs = 16, viewerMs = 0 }) {
  const link = { bytesPerMs, busyMs: 0, freeAt: 0, qualities: [] as number[] };
  const tab = { quality: 0, changed: true, acknowledged: false };
  const deliver = (bytes: number, arrive: () => void) => {
    link.busyMs += bytes / link.bytesPerMs;
    link.freeAt = Math.max(link.freeAt, performance.now()) + bytes / link.bytesPerMs;
    setTimeout(arrive, link.freeAt - performance.now() + rttMs / 2);
  };
  const paint = () => {
    if (!tab.changed || !tab.acknowledged) return;
    Object.assign(tab, { changed: false, acknowledged: false });
    link.qualities.push(tab.quality);
    deliver(tab.quality * 1000, () => screencast.frame({ data: '', sessionId: 1 } as any));
  };
  const tell = (method: string, params: any) =>
    new Promise<void>((resolve) =>
      setTimeout(() => {
        deliver(0, resolve);
        if (method === 'Page.startScreencast') Object.assign(tab, params, { changed: true, acknowledged: true });
        if (params?.sessionId === 1) tab.acknowledged = true;
        setTimeout(paint, 10);
      }, rttMs / 2),
    );
  const screencast = new Screencast(tell, () => new Promise((shown) => setTimeout(shown, viewerMs)));
  setInterval(() => {
    tab.changed = true;
    paint();
  }, changesEveryMs);
  void screencast.start();
  return link;
}

test('on a quick link an animation streams sharp, at no more than 17 frames a second', async () => {
  const link = watch({});
  await vi.advanceTimersByTimeAsync(10_000);
  expect(link.qualities.length).toBeGreaterThan(100);
  expect(link.qualities.length).toBeLessThan(170);
  expect(new Set(link.qualities)).toEqual(new Set([75]));
});

test.each([0, 600])('a slow link with a %d ms round trip stays half free and gets cheaper pictures', async (rttMs) => {
  const link = watch({ rttMs, bytesPerMs: 30 });
  await vi.advanceTimersByTimeAsync(120_000);
  expect(link.busyMs / 120_000).toBeLessThan(0.53);
  expect(link.busyMs / 120_000).toBeGreaterThan(0.3);
  expect(link.qualities.at(-1)).toBe(35);

  link.bytesPerMs = 5000;
  await vi.advanceTimersByTimeAsync(20_000);
  expect(link.qualities.at(-1)).toBe(75);
});

test('a page that seldom changes is not taken for a slow link', async () => {
  const link = watch({ rttMs: 300, changesEveryMs: 2000 });
  await vi.advanceTimersByTimeAsync(21_000);
  expect(link.qualities).toEqual(Array(11).fill(75));
});

test('a slow viewer slows the stream instead of queueing pictures', async () => {
  const link = watch({ viewerMs: 2000 });
  await vi.advanceTimersByTimeAsync(9000);
  expect(link.qualities).toHaveLength(5);
});
