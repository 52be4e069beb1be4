import { expect, test } from 'vitest';
import { judgeClick, judgeEngine, judgeRoundTrip, judgeThroughput } from './quality.ts';

test('a round trip is a worry only when, with its jitter, it comes near deadAfter', () => {
  expect(judgeRoundTrip({ medianMs: 600, jitterMs: 200 }, 20_000).status).toBe('ok');
  expect(judgeRoundTrip({ medianMs: 600, jitterMs: 200 }, 3000)).toMatchObject({
    status: 'warn',
    fix: 'Raise the deadAfter setting to 8s or more.',
  });
});

test.each([
  [
    false,
    "3s to a click by Playwright over CDP, 3.9s to one by Puppeteer, and 600ms to each typed key. Playwright's first click on each page costs 2.5s more.",
  ],
  [
    true,
    "1.5s to a click by Playwright over CDP, 600ms to one by Puppeteer, and 600ms to each typed key. Playwright's first click costs 2.5s more.",
  ],
])("a click's cost counts on read-ahead only with a keeper (%s)", (hasKeeper, costs) => {
  expect(judgeClick({ medianMs: 300, jitterMs: 0 }, { up: 30_000, down: 1e6 }, hasKeeper)).toMatchObject({
    status: 'warn',
    message: `The link adds about ${costs}`,
  });
});

test('a near link has no read-ahead, and an engine is compared with a link that has it', () => {
  expect(judgeClick({ medianMs: 4, jitterMs: 0 }, null, true)).toMatchObject({
    status: 'ok',
    message: expect.stringContaining('40ms to a click by Playwright'),
  });
  expect(judgeEngine({ medianMs: 300, jitterMs: 0 }, null).message).toContain('300ms to a click, and not 1.5s');
});

test('the slower direction decides the verdict on throughput', () => {
  expect(judgeThroughput({ up: 150_000, down: 2_500_000 })).toMatchObject({
    status: 'ok',
    message: '2.5 MB/s from the browser, 150 KB/s to it.',
  });
  expect(judgeThroughput({ up: 30_000, down: 2_500_000 }).status).toBe('warn');
});
