import { expect, test } from 'vitest';
import { nearestTo } from './nearest.ts';

const TREE = `- link "Green tea" [ref=e4]:
  - /url: /green
- listitem [ref=e5]: Coffee
- button "Check out" [ref=e6]
- button "Empty the basket" [ref=e7]`;

test.each([
  ['internal:role=button[name="Chekout"i]', ['"Check out"', '"Empty the basket"']],
  ['internal:text="Cofee"i >> nth=0', ['Coffee']],
  ['#check-out', ['"Check out"']],
  ['text=gren tea', ['"Green tea"']],
  ['#zzzzzz', []],
])('the nearest to %s', (selector, expected) => {
  expect(nearestTo(selector, TREE)).toEqual(expected.map((name) => expect.stringContaining(name)));
});
