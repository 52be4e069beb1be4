import type { Browser, BrowserContext, Page } from 'playwright-core';
import { chromiumPath, FLAGS } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';

/** The server behind `playwright run-server`, with one browser for all its clients. Returns its URL. */
export async function startOwnServer(): Promise<string> {
  const { chromium } = await import('playwright-core');
  const server = await chromium.launchServer({ executablePath: chromiumPath(), args: FLAGS, host: '127.0.0.1' });
  defer(() => server.kill());
  return server.wsEndpoint();
}

/** It has no default context, so a new one with a tab stands in for a session's. */
export async function connectToOwnServer(
  url: string,
): Promise<{ browser: Browser; context: BrowserContext; page: Page }> {
  const { chromium } = await import('playwright-core');
  const browser = await chromium.connect(url);
  defer(() => browser.close());
  const context = await browser.newContext({ viewport: null });
  return { browser, context, page: await context.newPage() };
}
