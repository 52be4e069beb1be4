import { createHash } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { KNOWN_FUNCTIONS } from '../../packages/read-ahead/src/known-functions.ts';
import { aheadForm, fingerprintOf, scriptOf, slotsOf, withoutIds } from '../../packages/read-ahead/src/reads.ts';
import { Worlds } from '../../packages/read-ahead/src/worlds.ts';
import { connectDevtoolsMcp } from '../agents/devtools-mcp.ts';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { startSite } from '../support/site.ts';
import { createTabhold } from '../support/tabhold.ts';
import { TRAPS } from './traps.ts';

/** `trace()` tells all that the page could have noticed. A sensor fires an event just for being listened to. */
const PAGE = `<input><button>Go</button><div style="height:3000px"></div><script>
  const noticed = [];
  new MutationObserver(() => noticed.push('mutation')).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const key in window) if (/^on(?!device)/.test(key)) addEventListener(key.slice(2), () => noticed.push(key), true);
  trace = () => JSON.stringify([noticed, calls, scrollY, Object.keys(window).length]);
</script>${TRAPS}`;
const SETTLED = 'new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(trace()))))';

const hash = (text: string) => createHash('sha256').update(text).digest('hex');

/** Stands before a browser, and runs each known function once more, out of turn, the first time that a client sends it. */
async function startTap(wsUrl: string) {
  const traces = new Map<string, [before: string, after: string]>();
  const others = new Map<string, string>();
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  defer(() => server.close());
  server.on('connection', (client) => {
    const worlds = new Map<string, Worlds>();
    const worldsOf = (id: string) => worlds.get(id) ?? worlds.set(id, new Worlds()).get(id);
    const upstream = connectCdp(wsUrl).then((cdp) => {
      client.on('close', () => cdp.socket.terminate());
      cdp.socket.on('message', (data) => {
        const { id, method, sessionId } = JSON.parse(String(data));
        if (method?.startsWith('Runtime.executionContext')) worldsOf(sessionId).hear(method, String(data));
        if (id === undefined) client.send(String(data));
      });
      return cdp;
    });
    let turn = Promise.resolve();
    const running: Promise<unknown>[] = [];

    async function relay({ id, method, params = {}, sessionId }): Promise<void> {
      const cdp = await upstream;
      const slots = slotsOf(params);
      const context = worldsOf(sessionId).find(slots[0]?.value);
      const template = { method, params: withoutIds(params, slots), world: context?.world ?? 'other' };
      const fingerprint = fingerprintOf(template, hash);
      if (KNOWN_FUNCTIONS.has(fingerprint) && !traces.has(fingerprint)) {
        const trace = () => cdp.send('Runtime.evaluate', { expression: SETTLED, awaitPromise: true }, sessionId);
        await Promise.all(running.splice(0));
        const before = (await trace()).result.value;
        await cdp.send(
          method,
          aheadForm(template, params, slots[0].kind === 'context' ? context : undefined),
          sessionId,
        );
        traces.set(fingerprint, [before, (await trace()).result.value]);
      } else if (fingerprint && !KNOWN_FUNCTIONS.has(fingerprint)) {
        others.set(fingerprint, scriptOf(template).replace(/\s+/g, ' ').slice(0, 200));
      }
      const outcome = cdp.send(method, params, sessionId).then(
        (result) => ({ result }),
        ({ code, message }) => ({ error: { code, message } }),
      );
      running.push(outcome.then((reply) => client.send(JSON.stringify({ id, ...reply, sessionId }))));
    }
    client.on('message', (data) => {
      turn = turn.then(() => relay(JSON.parse(String(data))));
    });
  });
  await once(server, 'listening');
  return { url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}/devtools/browser/tap`, traces, others };
}

test('each known function is one that its library sends, and a page cannot notice it', async () => {
  const [chromium, site, tabhold] = await Promise.all([startChromium(), startSite(), createTabhold()]);
  const tap = await startTap(chromium.wsUrl);
  const url = site.page('/', PAGE);

  const puppeteer = await (await connectPuppeteer(tap.url)).newPage();
  await puppeteer.goto(url);
  await puppeteer.locator('button').click();
  await (await puppeteer.$('button')).boundingBox();
  await puppeteer.close();
  await puppeteer.browser().disconnect();
  for (const library of ['playwright-core', 'playwright-core-oldest']) {
    const { browser, context } = await connectPlaywright(tap.url, {}, library);
    const page = await context.newPage();
    await page.goto(url);
    await page.click('button');
    await page.hover('button');
    await page.close();
    await browser.close();
  }
  await (await connectDevtoolsMcp(tabhold, tap.url, url)).click('Go');

  const unseen = [...KNOWN_FUNCTIONS].filter(([fingerprint]) => !tap.traces.has(fingerprint));
  expect(unseen, `The libraries' other functions are:\n${[...tap.others].join('\n')}`).toEqual([]);
  for (const [fingerprint, [before, after]] of tap.traces) {
    expect(before).toContain('onload');
    expect(after, KNOWN_FUNCTIONS.get(fingerprint)).toBe(before);
  }
}, 60_000);
