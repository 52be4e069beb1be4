import { expect, test } from 'vitest';
import { describeChanges, keepMatches, keepStart } from './aria-views.ts';

const TREE = `- main [ref=e1]:
  - list [ref=e2]:
    - listitem [ref=e3]:
      - link "Green tea" [ref=e4]:
        - /url: /green
    - listitem [ref=e5]: Coffee
  - button "Check out" [ref=e6]
  - button "Empty the basket" [ref=e7]`;

test('a match comes with its ancestors and its contents, in any letter case', () => {
  expect(keepMatches(TREE, 'TEA')).toBe(TREE.split('\n').slice(0, 5).join('\n'));
  expect(keepMatches(TREE, 'check')).toBe('- main [ref=e1]:\n  - button "Check out" [ref=e6]');
  expect(keepMatches(TREE, 'cocoa')).toBe('');
});

test('changes are marked under their ancestors, and a new order is a change', () => {
  expect(describeChanges(TREE, TREE)).toBe('');
  expect(describeChanges(TREE, TREE.replace('Coffee', 'Cocoa'))).toBe(
    '  - main [ref=e1]:\n    - list [ref=e2]:\n-     - listitem [ref=e5]: Coffee\n+     - listitem [ref=e5]: Cocoa',
  );
  expect(describeChanges('- a\n- b', '- b\n- a')).toBe('- - a\n+ - a');
});

test('a page that was replaced has no diff', () => {
  const page = (word) => Array.from({ length: 600 }, (_, index) => `- text: ${word} ${index}`).join('\n');
  expect(describeChanges(page('old'), page('new'))).toBeUndefined();
});

test('a cut falls between lines, and counts the rest', () => {
  expect(keepStart(TREE, TREE.length)).toBe(TREE);
  expect(keepStart(TREE, 40)).toMatch(/^- main \[ref=e1\]:\n {2}- list \[ref=e2\]:\n\[6 more lines\. /);
  expect(keepStart(TREE, 3)).toMatch(/^\[8 more lines\. /);
});
