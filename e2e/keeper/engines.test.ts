// Playwright's server half inside the browser: what crosses the link for it, and what it survives.

import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { connectToEngine, playwrightUrl } from '../engine/connect.ts';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { connectPlaywright } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { connectToTab, Rig } from './rig.ts';

const CLICKS = SOAK ? 1000 : 30;
const COUNTER = '<button onclick="console.log(++clicks)">Count</button><script>clicks = 0</script>';

let rig: Rig;
let counter: string;

beforeAll(async () => {
  // A small heap, so that filling it is quick.
  const chromium = await startChromium({ args: ['--js-flags=--max-old-space-size=200'] });
  const tabhold = await createTabhold({ pingAfter: '300ms', deadAfter: '1500ms' });
  await tabhold.text('daemon', 'start');
  rig = new Rig(chromium, await startLink(chromium), tabhold, await startSite(), await chromium.cdp());
  counter = rig.site.page('/counter', COUNTER);
  // Keeps the link and its keeper from one test to the next.
  await rig.session();
});

const engineFrames = () => rig.engineFrames();

/** Evaluates in the worker of the only engine. */
async function intoEngine(): Promise<(expression: string) => Promise<any>> {
  const [{ targetId }] = await until('one engine', async () => (await engineFrames()).length === 1 && engineFrames());
  return rig.engineIn(targetId);
}

const tabAt = (url: string) =>
  until(url, async () => (await rig.cdp.pages()).find((page) => page.url === url)?.targetId);

async function connect(options: object = {}) {
  const session = await rig.session(options);
  return { session, ...(await connectToEngine(await playwrightUrl(rig.tabhold, session))) };
}

test(`${CLICKS} clicks, cut in mid-message, each land once and log once, in order`, {
  timeout: Math.max(CLICKS, 100) * 800,
}, async () => {
  const { page } = await connect();
  const logged: string[] = [];
  page.on('console', (message) => logged.push(message.text()));
  await page.goto(counter);
  const clicksPerCut = SOAK ? 1 : 5;
  const cutsBefore = rig.link.counts.cuts;

  for (let round = 0; round < CLICKS / clicksPerCut; round++) {
    const cut = rig.link.resetAfter(round % 2 ? 'up' : 'down', 1 + ((round * 397) % 40));
    for (let click = 0; click < clicksPerCut; click++) await page.click('button');
    await cut;
  }

  expect(await page.evaluate('clicks')).toBe(CLICKS);
  expect(logged).toEqual(Array.from({ length: CLICKS }, (_, index) => String(index + 1)));
  expect(rig.link.counts.cuts - cutsBefore).toBe(CLICKS / clicksPerCut);
});

test.runIf(SOAK)('a click with a short timeout lands during a longer outage, and succeeds once', async () => {
  const { session, page } = await connect();
  const url = rig.site.page('/late', COUNTER.replace('<button', '<button disabled'));
  await page.goto(url);
  const tab = await tabAt(url);
  const click = page.click('button', { timeout: 2000 });
  await page.title();

  await rig.outage(session, async () => {
    await rig.cdp.evaluate(tab, 'document.querySelector("button").disabled = false');
    await until('the click', () => rig.cdp.evaluate(tab, 'clicks'));
    await sleep(SOAK ? 10_000 : 2100);
  });

  await click;
  expect(await page.evaluate('clicks')).toBe(1);
});

test('it goes on through an outage: across a navigation, into a cross-site frame, past a new worker', async () => {
  const { session, page } = await connect();
  rig.site.script('/worker.js', 'postMessage(1)');
  rig.site.page(
    '/inner',
    `<button disabled onclick="fetch('/clicked')">Go</button>
     <script>new Worker('/worker.js').onmessage = () => { document.querySelector('button').disabled = false }</script>`,
  );
  const outer = rig.site.page('/outer', `<iframe src="${rig.site.twinUrl('/inner')}"></iframe>`);
  await page.goto(rig.site.url('/before'));
  const tab = await tabAt(rig.site.url('/before'));
  const click = page.frameLocator('iframe').getByText('Go').click();
  await page.title();

  await rig.outage(session, async () => {
    await rig.cdp.evaluate(tab, `location = '${outer}'`);
    await until('the click', () => rig.site.requests.some(({ url }) => url === '/clicked'));
  });

  await click;
  expect([page.frames().length, page.workers().length]).toEqual([2, 1]);
  await expect
    .poll(() => rig.tabhold.api('GET', `/v1/sessions/${session.id}`))
    .toMatchObject({ tabs: [{ url: outer }] });
});

test('its code crosses once, and its commands to a tab never do', async () => {
  await connect();
  const before = rig.link.counts.up;
  const { page } = await connect();
  for (let document = 0; document < 3; document++) {
    await page.goto(counter);
    await page.click('button');
  }

  expect(rig.link.counts.up - before).toBeLessThan(40_000);
});

test("it has no binding and no network, and no client sees it, whose session's rules it obeys", async () => {
  await expect.poll(engineFrames).toEqual([]);
  const { session, browser, context, page } = await connect({ allTabs: true });
  const inEngine = await intoEngine();
  const [{ targetId }] = await engineFrames();
  const client = await connectCdp(session.cdpUrl);
  const cdp = await context.newCDPSession(page);

  const reach = `(() => { try { importScripts('${rig.site.script('/outside.js', '')}') } catch { return Object.getOwnPropertyNames(self) } })()`;
  expect((await inEngine(reach)).filter((name) => /^_[0-9a-f]{32}$/.test(name))).toEqual([]);
  expect(JSON.stringify(await client.send('Target.getTargets', { filter: [{}] }))).not.toContain('blob:null');
  await expect(cdp.send('Target.exposeDevToolsProtocol', { targetId })).rejects.toThrow('tabhold refuses');
  await expect(cdp.send('Target.attachToTarget', { targetId, flatten: true })).rejects.toThrow('No target');
  await browser.close();
  await expect.poll(engineFrames).toEqual([]);
});

describe('an engine that', () => {
  test.each([
    ['crashed', 'throw new Error()'],
    ['ran out of memory', 'for (const all = []; ; ) all.push(new Array(1e5).fill(0.5))'],
    ...(SOAK ? [['did not answer for 6s', 'for (;;);']] : []),
  ])('%s ends only its own client, with that cause', async (cause, script) => {
    await expect.poll(engineFrames).toEqual([]);
    const session = await rig.session();
    const doomed = await connectCdp(await playwrightUrl(rig.tabhold, session));
    const inEngine = await intoEngine();
    const [other, { evaluate }] = await Promise.all([connect(), connectToTab(session)]);

    await inEngine(`setTimeout(() => { ${script} }, 50)`);

    if (cause.includes('answer'))
      await expect.poll(async () => (await rig.browser(session)).detail).toContain('stalled');
    expect(await doomed.closed).toEqual({ code: 4005, reason: `the engine ${cause}` });
    expect([await other.page.evaluate('1 + 1'), await evaluate('2 + 2')]).toEqual([2, 4]);
  });
});

test.runIf(SOAK)('a connectOverCDP client pays for the script that it sends into each document only once', async () => {
  const straight = await startLink(rig.chromium, { delayMs: 6 });
  rig.link.shape({ delayMs: 6 });
  const session = await rig.session();
  const bytesFor = async (url: string, { counts }: { counts: { up: number } }) => {
    const page = await (await connectPlaywright(url)).browser.newPage();
    const before = counts.up;
    for (let document = 0; document < 10; document++) {
      await page.goto(counter);
      await page.click('button');
    }
    return counts.up - before;
  };
  // Once an engine has run, its code is no longer crossing.
  await connectToEngine(await playwrightUrl(rig.tabhold, session));

  const bytes = [await bytesFor(session.cdpUrl, rig.link), await bytesFor(straight.via(rig.chromium.wsUrl), straight)];

  expect(bytes[0]).toBeLessThan(bytes[1] / 5);
});
