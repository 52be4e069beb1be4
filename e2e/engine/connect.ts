import type { Browser, BrowserContext, Page } from 'playwright-core';
import { defer } from '../support/cleanup.ts';
import type { Tabhold } from '../support/tabhold.ts';

export async function playwrightUrl(tabhold: Tabhold, session: { id: string }): Promise<string> {
  return (await tabhold.api('POST', `/v1/sessions/${session.id}/playwright`, {})).url;
}

/** `chromium.connect`, closed at clean-up. `page` is the session's first tab. */
export async function connectToEngine(
  url: string,
  headers: Record<string, string> = {},
): Promise<{ browser: Browser; context: BrowserContext; page: Page }> {
  const { chromium } = await import('playwright-core');
  const browser = await chromium.connect(url, { timeout: 20_000, headers });
  defer(() => browser.close());
  const [context] = browser.contexts();
  return { browser, context, page: context?.pages()[0] };
}
