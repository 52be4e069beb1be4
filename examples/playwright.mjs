// Stock Playwright on a tabhold session. Run it twice: the tab, and its count, outlive the script.
//
//   node examples/playwright.mjs "$(tabhold session url <session>)"

import { chromium } from 'playwright-core';

const [url] = process.argv.slice(2);
if (!url) {
  console.error('Usage: node examples/playwright.mjs "$(tabhold session url <session>)"');
  process.exit(2);
}

const browser = await chromium.connectOverCDP(url);
const [context] = browser.contexts();
const page = context.pages()[0] ?? (await context.newPage());

if ((await page.title()) !== 'Counter') {
  await page.setContent('<title>Counter</title><button onclick="this.textContent++">0</button>');
}
await page.getByRole('button').click();
console.log(`Clicks so far: ${await page.getByRole('button').textContent()}`);

// This only disconnects. The session and its tabs stay until `tabhold session end`.
await browser.close();
