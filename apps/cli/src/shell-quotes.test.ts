import { expect, test, vi } from 'vitest';
import { createProgram } from './program.ts';
import { readScript } from './script-source.ts';
import { explainLostQuotes } from './shell-quotes.ts';

const system = vi.hoisted(() => ({ posix: false }));
vi.mock('@tabhold/client/system', () => ({ thisSystem: () => system }));

async function refusalOf(args, posix = false) {
  system.posix = posix;
  const { message, fix } = await createProgram()
    .parseAsync(args, { from: 'user' })
    .then(
      () => expect.unreachable(),
      (error) => error,
    );
  return `${message} ${fix}`;
}

test.each([
  [['exec', '-e', "'await", 'page.goto(https://example.com);', 'return', "page.title()'"]],
  [['session', 'new', '--header', "'Authorization:", 'Bearer', "x'"]],
])('what cmd makes of single quotes is refused with that cause: %j', async (args) => {
  expect(await refusalOf(args)).toContain('cmd does not take single quotes for quotes');
});

test.each(["'page.title()'", "'page.evaluate(()="])('the script %s is refused on Windows alone', async (code) => {
  system.posix = false;
  await expect(readScript({ eval: code })).rejects.toThrow('cmd does not take single quotes for quotes');
  system.posix = true;
  expect(await readScript({ eval: code })).toEqual({ code });
});

test.each([[["'{accept:true}'"]], [["'{accept:", "true}'"]], [['{accept:true}']]])(
  'JSON that a shell of Windows has made into %j is answered with a spelling for each shell',
  async (words) => {
    expect(await refusalOf(['cdp', 'Page.handleJavaScriptDialog', ...words])).toMatch(
      /In cmd, .*"{\\"url.* In PowerShell/,
    );
  },
);

test('a script that PowerShell has split names it, on Windows alone', async () => {
  const args = ['exec', '-e', 'page.getByText(Sign', 'in).click()'];
  expect(await refusalOf(args)).toContain('PowerShell drops double quotes');
  expect(await refusalOf(args, true)).not.toContain('PowerShell');
});

test.each([
  ['page.click(button)', 'ReferenceError: button is not defined', true],
  ["page.click('a', options)", 'ReferenceError: options is not defined', false],
  ['page.goBack()', 'TimeoutError: page.goBack', false],
])('the failure of %s with %s is put down to lost quotes: %s', (code, message, isBlamed) => {
  system.posix = false;
  const error: any = { message, fix: null };
  explainLostQuotes(code, error);
  expect(error.fix !== null).toBe(isBlamed);
});
