import { expect, test } from 'vitest';
import { MISSING, obstacleIn, withoutTypedText } from './obstacles.ts';

const FOUND = ["waiting for locator('a')", '  locator resolved to <a>Pay</a>', 'attempting click action'];
const RETRY = ['retrying click action', '  waiting 500ms'];
const HIDDEN = [...FOUND, '  element is not visible', ...RETRY];

test.each([
  ['has found nothing', FOUND.slice(0, 1), MISSING],
  ['has lost its element', [...HIDDEN, 'element was detached from the DOM, retrying'], MISSING],
  ['rests between attempts', HIDDEN, 'is hidden'],
  ['has met another obstacle', [...HIDDEN, '  <p>$1</p> intercepts pointer events'], 'is covered by <p>$1</p>'],
  ['is at an attempt', [...HIDDEN, '  waiting for element to be visible, enabled and stable'], undefined],
  ['has acted', [...HIDDEN, '  click action done', '  waiting for scheduled navigations to finish'], undefined],
])('the obstacle of an action that %s', (_, log, expected) => {
  expect(obstacleIn(log)).toBe(expected);
});

test('typed text is taken out of a log', () => {
  const log = ['    - fill("two\n"lines")', '  - elementHandle.type("x")', '  - attempting fill action'];
  expect(withoutTypedText(log)).toEqual(['    - fill(…)', '  - elementHandle.type(…)', log[2]]);
});
