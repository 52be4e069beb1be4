import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from './duration.ts';

test.each([
  ['500ms', 500],
  ['1.5s', 1500],
  ['5m', 300_000],
  ['2h', 7_200_000],
  ['7d', 604_800_000],
])('%s is %d ms, and is written so again', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
  expect(formatDuration(ms)).toBe(text);
});

test('spaces and capitals are no matter', () => {
  expect(parseDuration(' 30 S\r')).toBe(30_000);
});

test.each(['30', '', '-5s', '5 minutes', '1,5s'])('"%s" is refused with the forms that work', (text) => {
  expect(() => parseDuration(text)).toThrow(
    expect.objectContaining({ code: 'usage', fix: expect.stringContaining('30s') }),
  );
});
