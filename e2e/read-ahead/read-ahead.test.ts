import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Rig, startRig } from '../keeper/rig.ts';
import { startChromium } from '../support/chromium.ts';
import { openScope } from '../support/cleanup.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { SOAK } from '../support/soak.ts';
import { playwrightMidAction, puppeteerMidAction } from './mid-action.ts';

let rig: Rig;
let session;
let url: string;

/** A link's round trip is first measured as it connects. */
beforeAll(async () => {
  rig = await startRig();
  rig.link.shape({ delayMs: 8 });
  session = await rig.session();
  url = rig.site.page('/plain', '<input><button>Go</button>');
});

const viewOf = async ({ id }) => (await rig.tabhold.status()).sessions.find((one) => one.id === id).readAhead;

/** Each gives a page on which its client has done the actions that are to be read ahead. */
const CLIENTS = [
  {
    name: 'Playwright',
    scenarios: playwrightMidAction,
    async open(cdpUrl: string) {
      const { page } = await connectPlaywright(cdpUrl);
      await page.goto(url);
      await page.click('button');
      await page.fill('input', 'typed text');
      return page;
    },
  },
  {
    name: 'Puppeteer',
    scenarios: puppeteerMidAction,
    async open(cdpUrl: string) {
      const [page] = await (await connectPuppeteer(cdpUrl)).pages();
      await page.goto(url);
      await page.click('button');
      await page.locator('button').click();
      await page.$eval('button', (_, word) => `the user's own script ${word}`, 'and argument');
      return page;
    },
  },
];

describe.each(SOAK ? ['straight', 'read ahead', 'read ahead, under cuts'] : ['read ahead, under cuts'])('%s', (way) => {
  describe.each(CLIENTS)('$name', ({ scenarios, open }) => {
    let page;

    beforeAll(async () => {
      const endScope = openScope();
      page = await open(way === 'straight' ? (await startChromium()).wsUrl : session.cdpUrl);
      const { hits } = await viewOf(session);
      if (way.endsWith('cuts')) rig.link.cutRandomly({ seed: 23, everyMs: [200, 1000] });
      return async () => {
        await rig.link.restore();
        await rig.reaches(session, 'ready');
        await endScope();
        if (way !== 'straight') expect((await viewOf(session)).hits - hits).toBeGreaterThan(10);
        if (way.endsWith('cuts')) expect((await rig.browser(session)).link.resumes).toBeGreaterThan(0);
      };
    });

    for (const { name, run, expected } of scenarios) {
      test(name, async () => expect(await run({ page, site: rig.site } as never)).toEqual(expected));
    }
  });
});

test("the next daemon knows what was learnt and which session has it off, and none of the user's text is stored", async () => {
  const off = await rig.tabhold.newSession('--attach', rig.link.url, '--read-ahead', 'off');
  await rig.tabhold.text('daemon', 'restart');

  for (const { cdpUrl } of [off, session]) {
    const [page] = await (await connectPuppeteer(cdpUrl)).pages();
    await page.goto(url);
    await page.$eval('button', () => {});
    await page.click('button');
  }

  expect(await viewOf(off)).toEqual({ state: 'off', hits: 0, wasted: 0 });
  const { hits, wasted } = await viewOf(session);
  const status = await rig.tabhold.text('status');
  expect(status).toContain(`${off.id}: read-ahead is off.`);
  expect(status).toContain(`${session.id}: read-ahead answered ${hits} of its reads, and wasted ${wasted}.`);
  // A daemon that began with nothing would have no cause to run a click's reads behind the first `$eval`.
  expect(wasted).toBeGreaterThan(2);
  const file = join(rig.tabhold.home, 'read-ahead.json');
  expect(readFileSync(file, 'utf8')).not.toMatch(/own script|and argument|typed text|button|plain/);
  expect(statSync(file).mode & 0o077).toBe(0);
});
