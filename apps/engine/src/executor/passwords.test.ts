import { expect, test } from 'vitest';
import { maskPasswords } from './passwords.ts';

test.each([
  ['- textbox "Pin" [active] [ref=e1]: admin', '- textbox "Pin" [active] [ref=e1]: ••••'],
  ['- textbox [ref=e2]: admin', '- textbox [ref=e2]: admin'],
  [
    '- checkbox "Use admin" [ref=e3]\n- link "admin" [ref=e4]\n- textbox [ref=e1]: admin',
    '- checkbox "Use ••••" [ref=e3]\n- link "admin" [ref=e4]\n- textbox [ref=e1]: ••••',
  ],
  [
    `- 'radio "Use a: \\"b''" [ref=e3]'\n- textbox [ref=e1]: "a: \\"b'"`,
    `- 'radio "Use ••••" [ref=e3]'\n- textbox [ref=e1]: ••••`,
  ],
])('%s', async (tree, masked) => {
  expect(await maskPasswords(tree, async (ref) => ref === 'e1')).toBe(masked);
});
