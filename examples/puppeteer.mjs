// Stock Puppeteer on a tabhold session. It sees the session's tabs and no others.
//
//   node examples/puppeteer.mjs "$(tabhold session url <session>)"

import puppeteer from 'puppeteer-core';

const [url] = process.argv.slice(2);
if (!url) {
  console.error('Usage: node examples/puppeteer.mjs "$(tabhold session url <session>)"');
  process.exit(2);
}

const browser = await puppeteer.connect({ browserWSEndpoint: url });

const page = await browser.newPage();
await page.setContent(`<input oninput="document.title = 'Hello, ' + this.value">`);
await page.type('input', 'Puppeteer');

for (const tab of await browser.pages()) console.log(`Tab: ${(await tab.title()) || tab.url()}`);

await page.close();
await browser.disconnect();
