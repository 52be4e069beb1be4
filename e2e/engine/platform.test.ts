import { expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { createTabhold } from '../support/tabhold.ts';

const MAC = 'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 HeadlessChrome/156.0.0.0';

const SCRIPT = `
  await page.setContent('<input value="old" onkeydown="window.held ??= event.key">');
  await page.press('input', 'ControlOrMeta+a');
  await page.keyboard.type('new');
  const typed = await page.inputValue('input');
  await human.fill(page.locator('input'), 'x');
  return [await page.evaluate('held'), typed, await page.inputValue('input')].join();`;

test('ControlOrMeta is the key of the system that the browser runs on, wherever the engine does', async () => {
  const [chromium, tabhold] = await Promise.all([startChromium({ args: [`--user-agent=${MAC}`] }), createTabhold()]);
  for (const engine of ['browser', 'local']) {
    await tabhold.newSession('--name', engine, '--attach', chromium.url, '--engine', engine);
    expect(await tabhold.text('exec', '-s', engine, '-e', SCRIPT)).toBe('Meta,new,x');
  }
});
