import { beforeAll, describe } from 'vitest';
import { testPlaywrightParity, testPuppeteerParity } from '../parity/parity.ts';
import { createTabhold } from '../support/tabhold.ts';
import { newSession, startUserBrowser } from './browser.ts';

/** docs/extension.md gives the reason for each. */
const except = [
  'contexts',
  'permissions',
  'cookies are set, read and cleared',
  'a window.open popup runs the init script first and knows its opener',
  'a noopener popup runs the init script first',
];

let cdpUrl: string;

beforeAll(async () => {
  const [tabhold, browser] = await Promise.all([createTabhold(), startUserBrowser()]);
  await browser.pair(tabhold);
  ({ cdpUrl } = await newSession(tabhold));
});

describe('Playwright through the extension', () => testPlaywrightParity(() => cdpUrl, { except }));
describe('Puppeteer through the extension', () => testPuppeteerParity(() => cdpUrl, { except }));
