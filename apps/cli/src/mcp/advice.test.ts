import { expect, test } from 'vitest';
import { inToolWords } from './advice.ts';

test.each([
  ['Run `tabhold tab new -s k3f9`.', 'Call the `tabs` tool (action new).'],
  ['See `tabhold snapshot`, or go on with --timeout.', 'See the `snapshot` tool, or go on with `timeout`.'],
  ['Stop it with `tabhold run cancel r1`.', 'Stop it with the `wait` tool (run r1, with cancel).'],
  ['Run `tabhold doctor`.', 'Run `tabhold doctor` (no tool does this: ask the user).'],
])('%s', (advice, expected) => {
  expect(inToolWords(advice)).toBe(expected);
});
