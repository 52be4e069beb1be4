import type { Browser, BrowserContext, Page } from 'playwright-core';
import type { Browser as PuppeteerBrowser, Page as PuppeteerPage } from 'puppeteer-core';
import type { Site } from '../support/site.ts';

/** What a scenario needs beyond tabs, for a backend that cannot offer everything. */
export type Need = 'browser-session' | 'contexts' | 'cookies' | 'downloads' | 'pdf' | 'permissions' | 'service-workers';

export interface Scenario<Stage> {
  name: string;
  needs?: Need[];
  run(stage: Stage): Promise<unknown>;
  /** What a client connected straight to Chromium gets. */
  expected: unknown;
}

/** Each scenario has its own connection, a new blank tab in the default context, and a scratch folder. */
export type PlaywrightScenario = Scenario<{
  browser: Browser;
  context: BrowserContext;
  page: Page;
  site: Site;
  folder: string;
}>;

export type PuppeteerScenario = Scenario<{
  browser: PuppeteerBrowser;
  page: PuppeteerPage;
  site: Site;
  folder: string;
}>;
