import { expect, test } from 'vitest';
import { see } from './looks.ts';

test('a diff is against the latest tree whose answer arrived, however many were lost since', () => {
  const page = {};
  const diff = (id: number, seen: number | undefined, tree: string) =>
    see(page, tree, { id, seen, part: '', diff: true });
  expect(diff(1, undefined, '- a')).toEqual({ text: '- a', warning: expect.stringContaining('no earlier snapshot') });
  diff(2, 1, '- a\n- b');
  diff(3, 1, '- a\n- b\n- c');
  expect(diff(4, 1, '- a\n- b\n- c')).toEqual({ text: '+ - b\n+ - c' });
  expect(diff(5, 4, '- a\n- b\n- c')).toEqual({ text: '' });
});
