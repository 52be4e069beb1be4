// One story, told in order: five sessions share a link that then goes silent, and a daemon that is then killed.

import { beforeAll, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold } from '../support/tabhold.ts';

let chromium;
let site;
let link;
let tabhold;
const sessions = [];

const pathsOf = (pages) => pages.map((page) => new URL(page.url()).pathname).sort();
const isIsolated = (index) => index >= 3;
const realTabs = async () => (await (await chromium.cdp()).pages()).map(({ targetId }) => targetId).sort();

beforeAll(async () => {
  [chromium, site] = await Promise.all([startChromium(), startSite()]);
  await (await chromium.cdp()).openTab(site.url('/stranger'));
  link = await startLink(chromium);
  tabhold = await createTabhold({ pingAfter: '300ms', deadAfter: '2s' });
  await tabhold.text('daemon', 'start');
  for (let index = 0; index < 5; index++) {
    const request = { attach: link.url, link: 'direct', isolated: isIsolated(index) };
    sessions.push(await tabhold.api('POST', '/v1/sessions', request));
  }
});

test('ten clients in five sessions share one websocket and see only their own tabs', async () => {
  const clients = await Promise.all(
    sessions.map(async ({ cdpUrl }, index) => {
      const [playwright, puppeteer] = await Promise.all([connectPlaywright(cdpUrl), connectPuppeteer(cdpUrl)]);
      await playwright.page.goto(site.url(`/${index}/first`));
      await playwright.page.evaluate(`window.mark = ${index}; document.cookie = 'jar${index}=1; path=/'`);
      await (await puppeteer.newPage()).goto(site.url(`/${index}/second`));
      return { playwright, puppeteer };
    }),
  );

  for (const [index, { playwright, puppeteer }] of clients.entries()) {
    const own = [`/${index}/first`, `/${index}/second`];
    await expect.poll(() => pathsOf(playwright.context.pages())).toEqual(own);
    await expect.poll(async () => pathsOf(await puppeteer.pages())).toEqual(own);
  }
  expect((await tabhold.status()).sessions.map(({ clients }) => clients)).toEqual([2, 2, 2, 2, 2]);
  expect(link.counts.websockets).toBe(1);
});

test('clients that leave leave the tabs open', async () => {
  await expect
    .poll(async () => (await tabhold.status()).sessions.map(({ clients, tabs }) => [clients, tabs.length]))
    .toEqual(sessions.map(() => [0, 2]));
});

test.runIf(SOAK)('a blackhole is noticed, and every bridge is told to connect again', async () => {
  const bridges = await Promise.all(sessions.map(({ cdpUrl }) => connectCdp(cdpUrl)));
  await Promise.all(bridges.map((bridge) => bridge.pages()));

  link.blackhole();

  expect(await Promise.all(bridges.map(async ({ closed }) => (await closed).code))).toEqual(sessions.map(() => 4001));
  expect(await tabhold.event('link.closed')).toMatchObject({ initiator: 'network', received: null });
  expect((await tabhold.status()).browsers[0]).toMatchObject({ state: 'reconnecting', link: { drops: 1 } });
  await link.restore();
  await expect.poll(async () => (await tabhold.status()).browsers[0].state).toBe('ready');
});

test('after kill -9 the same URLs reach the same tabs, with the cookies of isolated ones', async () => {
  const tabsBefore = await realTabs();
  await tabhold.killDaemon();
  await tabhold.text('session', 'list');

  for (const [index, { cdpUrl }] of sessions.entries()) {
    const { context } = await connectPlaywright(cdpUrl);
    expect(pathsOf(context.pages())).toEqual([`/${index}/first`, `/${index}/second`]);
    expect(
      await context
        .pages()
        .find((page) => page.url().endsWith('first'))
        .evaluate('mark'),
    ).toBe(index);
    const jar = (await context.cookies()).map(({ name }) => name).sort();
    expect(jar).toEqual(isIsolated(index) ? [`jar${index}`] : ['jar0', 'jar1', 'jar2']);
  }
  expect(await realTabs()).toEqual(tabsBefore);
});

test("clearing an isolated session's cookies leaves the profile's", async () => {
  const { context } = await connectPlaywright(sessions[4].cdpUrl);
  await context.clearCookies();
  expect(await context.cookies()).toEqual([]);
  const { cookies } = await (await chromium.cdp()).send('Storage.getCookies');
  expect(cookies.map(({ name }) => name).sort()).toEqual(['jar0', 'jar1', 'jar2']);
});

test('ending every session closes their tabs and contexts, and not the attached browser', async () => {
  for (const { id } of sessions) await tabhold.api('DELETE', `/v1/sessions/${id}`);
  await expect.poll(() => link.openConnections).toBe(0);
  await tabhold.text('daemon', 'stop', '--end-sessions');

  const cdp = await chromium.cdp();
  await expect
    .poll(async () => (await cdp.pages()).map(({ url }) => url).sort())
    .toEqual(['about:blank', site.url('/stranger')]);
  expect((await cdp.send('Target.getBrowserContexts')).browserContextIds).toEqual([]);
});
