import { expect, test } from 'vitest';
import { judgeClick, judgeRoundTrip, judgeThroughput } from './quality.ts';

test('a round trip is a worry only when, with its jitter, it comes near deadAfter', () => {
  expect(judgeRoundTrip({ medianMs: 600, jitterMs: 200 }, 20_000).status).toBe('ok');
  expect(judgeRoundTrip({ medianMs: 600, jitterMs: 200 }, 3000)).toMatchObject({
    status: 'warn',
    fix: 'Raise the deadAfter setting to 8s or more.',
  });
});

test('a click costs ten round trips, a key two, and the first one also an upload', () => {
  expect(judgeClick({ medianMs: 300, jitterMs: 0 }, { up: 30_000, down: 1e6 })).toMatchObject({
    status: 'warn',
    message: 'The link adds about 3s to a click and 600ms to each typed key. The first on each page costs 2.5s more.',
  });
  expect(judgeClick({ medianMs: 0.4, jitterMs: 0 }, null)).toMatchObject({ status: 'ok', fix: null });
});

test('the slower direction decides the verdict on throughput', () => {
  expect(judgeThroughput({ up: 150_000, down: 2_500_000 })).toMatchObject({
    status: 'ok',
    message: '2.5 MB/s from the browser, 150 KB/s to it.',
  });
  expect(judgeThroughput({ up: 30_000, down: 2_500_000 }).status).toBe('warn');
});
