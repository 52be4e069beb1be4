// Stock clients, disconnected at clean-up. Each library is slow to load, so only the one in use is.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, BrowserContext, ConnectOverCDPOptions, Page } from 'playwright-core';
import type { ConnectOptions, Browser as PuppeteerBrowser } from 'puppeteer-core';
import { defer } from './cleanup.ts';

/** `page` is the first tab of the default context, if there is one. */
export async function connectPlaywright(
  url: string,
  options: ConnectOverCDPOptions = {},
): Promise<{ browser: Browser; context: BrowserContext; page: Page }> {
  const { chromium } = await import('playwright-core');
  const browser = await chromium.connectOverCDP(url, { timeout: 20_000, ...options });
  defer(() => briefly(browser.close()));
  const [context] = browser.contexts();
  return { browser, context, page: context.pages()[0] };
}

export async function connectPuppeteer(url: string, options: ConnectOptions = {}): Promise<PuppeteerBrowser> {
  const { connect } = await import('puppeteer-core');
  const endpoint = url.startsWith('ws') ? { browserWSEndpoint: url } : { browserURL: url };
  const browser = await connect({ ...endpoint, ...options });
  defer(() => briefly(browser.disconnect()));
  return browser;
}

/** A polite goodbye never finishes on a link that a test left broken. */
function briefly(goodbye: Promise<void>): Promise<void> {
  return Promise.race([goodbye.catch(() => {}), sleep(2000, undefined, { ref: false })]);
}
