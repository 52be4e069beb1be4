import { expect, test } from 'vitest';
import { newsFilter } from './progress.ts';

/** The times, in a minute of looks, at which a log gets a line. */
function linesOf(waitAt: (ms: number) => [reason: string, figures?: string]): number[] {
  const isNews = newsFilter();
  return Array.from({ length: 600 }, (_, look) => look * 100).filter((now) => {
    const [reason, figures = ''] = waitAt(now);
    return isNews({ reason, figures }, now);
  });
}

test('a log gets each reason once, and none that passes in a moment', () => {
  expect(linesOf((ms) => [ms < 2000 ? 'Connecting' : 'Running'])).toEqual([0, 2300]);
  expect(linesOf((ms) => [ms === 2000 ? 'Connecting' : 'Running'])).toEqual([0]);
});

test('figures get a line ever more rarely while they move, and none when they stop', () => {
  expect(linesOf((ms) => ['Running', `${ms} bytes`])).toEqual([0, 5000, 15_000, 35_000]);
  expect(linesOf((ms) => ['Running', ms < 2000 ? `${ms} bytes` : ''])).toEqual([0]);
});
