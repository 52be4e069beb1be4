import { expect, test } from 'vitest';
import { see } from './looks.ts';

test('a diff is against the latest tree whose answer arrived, however many were lost since', () => {
  const page = {};
  const diff = (id: number, seen: number | undefined, tree: string) =>
    see(page, tree, { id, seen, part: '', diff: true });
  expect(diff(1, undefined, '- a')).toEqual({
    text: '- a',
    warnings: [expect.stringContaining('no earlier snapshot')],
  });
  diff(2, 1, '- a\n- b');
  diff(3, 1, '- a\n- b\n- c');
  expect(diff(4, 1, '- a\n- b\n- c')).toEqual({ text: '+ - b\n+ - c', warnings: [] });
  expect(diff(5, 4, '- a\n- b\n- c')).toEqual({ text: '', warnings: [] });
});

test('a diff against another document is the whole of the new one', () => {
  const page = {};
  see(page, '- button "Log in" [ref=e1]', { id: 1, part: '' });
  expect(see(page, '- heading "Home" [ref=e2]', { id: 2, seen: 1, part: '', diff: true }).text).toBe(
    '- heading "Home" [ref=e2]',
  );
});
