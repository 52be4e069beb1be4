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
  ['a plain session, which has a keeper', 'keeper', []],
  ['a plain session on a direct link', 'direct', ['--link', 'direct']],
  // Outside the soak, an isolated session runs the list only on a keeper link that is cut at random.
  ...(SOAK ? [['an isolated session on a direct link', 'direct', ['--link', 'direct', '--isolated']]] : []),
])('through %s', (_, mode, flags) => {
  let tabhold;
  let session;
  beforeAll(async () => {
    tabhold = await createTabhold();
    session = await tabhold.newSession('--attach', chromium.url, ...flags);
    expect((await tabhold.status()).browsers).toMatchObject([{ link: { mode, notice: null } }]);
  });

  describe.runIf(SOAK || mode === 'keeper')('Playwright', () => testPlaywrightParity(() => session.cdpUrl));
  describe('Puppeteer', () => testPuppeteerParity(() => session.cdpUrl));

  test('the clients leave the session as they found it', async () => {
    await expect
      .poll(() => tabhold.api('GET', `/v1/sessions/${session.id}`))
      .toMatchObject({ state: 'ready', clients: 0, tabs: [{ targetId: session.tabs[0].targetId }] });
    expect(await tabhold.events('link.closed')).toEqual([]);
  });
});
