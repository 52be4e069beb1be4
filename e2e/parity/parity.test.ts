// Every way of connecting must give each scenario's one expected value, and so the same as the straight run.

import { beforeAll, describe, expect, test } from 'vitest';
import { startChromium } from '../support/chromium.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold } from '../support/tabhold.ts';
import { testPlaywrightParity, testPuppeteerParity } from './parity.ts';

let chromium;
beforeAll(async () => {
  chromium = await startChromium();
});

// This runs none of tabhold: it shows that the expected values are Chromium's own.
describe.runIf(SOAK)('straight to Chromium', () => {
  describe('Playwright', () => testPlaywrightParity(() => chromium.wsUrl));
  describe('Puppeteer', () => testPuppeteerParity(() => chromium.wsUrl));
});

describe.each([
  ['a plain session', []],
  // Outside the soak, an isolated session runs the list only on a keeper link.
  ...(SOAK ? [['an isolated session', ['--isolated']]] : []),
])('through %s', (_, flags) => {
  let tabhold;
  let session;
  beforeAll(async () => {
    tabhold = await createTabhold();
    session = await tabhold.newSession('--attach', chromium.url, '--link', 'direct', ...flags);
  });

  describe('Playwright', () => testPlaywrightParity(() => session.cdpUrl));
  describe('Puppeteer', () => testPuppeteerParity(() => session.cdpUrl));

  test('the clients leave the session as they found it', async () => {
    await expect
      .poll(() => tabhold.api('GET', `/v1/sessions/${session.id}`))
      .toMatchObject({ state: 'ready', clients: 0, tabs: [{ targetId: session.tabs[0].targetId }] });
  });
});
