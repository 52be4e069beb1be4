import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { ScriptedSession } from '../executor/scripted-session.ts';
import { connectCdp } from '../support/cdp.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { keepWriting, openAccount } from './bank.ts';
import { addShop, killLaunched } from './shop.ts';

let here: Chromium;
let there: Chromium;
let site: Site;
let tabhold: Tabhold;

beforeAll(async () => {
  [here, there, site] = await Promise.all([startChromium(), startChromium(), startSite()]);
  tabhold = await createTabhold({ waitForBrowser: '500ms' });
  addShop(site);
  await tabhold.text('daemon', 'start');
});

async function open(request: object): Promise<ScriptedSession> {
  const { id, cdpUrl, tabs } = await tabhold.api('POST', '/v1/sessions', request);
  defer(() => tabhold.fetch('DELETE', `/v1/sessions/${id}`));
  return new ScriptedSession(tabhold, id, cdpUrl, tabs[0].targetId);
}

async function evaluate(session: ScriptedSession, expression: string): Promise<any> {
  const client = await connectCdp(session.cdpUrl);
  return client.evaluate((await client.pages())[0].targetId, expression).finally(() => client.close());
}

const contextsOf = async (chromium: Chromium) =>
  (await (await chromium.cdp()).send('Target.getBrowserContexts')).browserContextIds;
const urlsOf = async (chromium: Chromium) => (await (await chromium.cdp()).pages()).map(({ url }) => url);

test.each(['auto', 'direct'])(
  'a move keeps every acknowledged write, and the login of a site that rotates its token, with --link %s',
  async (link) => {
    const account = openAccount(site, { answerMs: 150 });
    const state = { cookies: [account.cookie()], tabs: [{ url: account.url }] };
    const session = await open({ attach: here.url, link, state });
    const writer = keepWriting(session.cdpUrl, account.url);
    defer(writer.stop);
    await until('some writes', () => writer.acknowledged.length > 3);

    const far = await startLink(there, { delayMs: 15 });
    await session.post('move', { attach: far.url, link });
    const [writes, acknowledged] = [account.requests, writer.acknowledged.length];
    await until('more writes', () => account.requests > writes + 1 && writer.acknowledged.length > acknowledged);
    await writer.stop();
    expect(account.signedOut).toBe(false);
    expect(await evaluate(session, writer.missing())).toEqual([]);
    expect(await urlsOf(here)).not.toContain(account.url);
    await tabhold.api('DELETE', `/v1/sessions/${session.id}`);
  },
);

test('a move that would lose a key is refused with the page and its client at work, until it is forced', async () => {
  const account = openAccount(site);
  const session = await open({
    attach: here.url,
    state: { cookies: [account.cookie()], tabs: [{ url: account.url }] },
  });
  const client = await connectCdp(session.cdpUrl);
  await client.evaluate(
    session.tab,
    `(async () => {
      const key = await crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, false, ['encrypt']);
      const opening = indexedDB.open('vault');
      opening.onupgradeneeded = () => opening.result.createObjectStore('keys').put(key, 1);
      await new Promise((done) => (opening.onsuccess = done));
    })()`,
  );

  const refusal = await tabhold.error('session', 'move', session.id, '--attach', there.url);
  expect(refusal).toMatchObject({ exit: 2, code: 'conflict', fix: expect.stringContaining('--force') });
  expect(refusal.message).toContain(`127.0.0.1:${site.port}`);
  expect(await contextsOf(there)).toEqual([]);
  const { writes } = account;
  await until('the page to go on', () => account.writes > writes + 1);
  expect(await client.evaluate(session.tab, '1 + 1')).toBe(2);

  const { restoration } = await tabhold.json('session', 'move', session.id, '--attach', there.url, '--force');
  expect(restoration.lost.at(-1)).toContain(`127.0.0.1:${site.port}`);
  expect(account.signedOut).toBe(false);
});

test('what a move or an end leaves in a browser that is away is closed when it answers, also by the next daemon', async () => {
  const link = await startLink(here);
  const moving = site.page('/moving', `<script>onpagehide = () => navigator.sendBeacon('/last-word')</script>`);
  const ending = site.url('/ending');
  const mover = await open({ attach: link.url, state: { cookies: [], tabs: [{ url: moving }] } });
  const ender = await open({ attach: link.url });
  await ender.post('tabs', { url: ending });
  link.refuse();

  await expect(mover.post('move', { attach: there.url })).rejects.toThrow(
    /would lose its logins, as its browser cannot/,
  );
  const moved = await mover.post('move', { attach: there.url, force: true });
  expect(moved.notices.join()).toContain('will be closed when the browser answers');
  const ended = await tabhold.api('DELETE', `/v1/sessions/${ender.id}`);
  expect(ended.notices.join()).toContain('will be closed when the browser answers');
  await tabhold.killDaemon();
  await tabhold.text('daemon', 'start');
  expect(await urlsOf(here)).toEqual(expect.arrayContaining([moving, ending]));

  await link.restore();
  await expect.poll(() => urlsOf(here)).toEqual(['about:blank']);
  await expect.poll(() => contextsOf(here)).toEqual([]);
  await expect.poll(async () => (await tabhold.status()).browsers).toMatchObject([{ id: moved.browserId }]);
  // It would carry the cookies from before the move.
  expect(site.requests.map(({ url }) => url)).not.toContain('/last-word');
});

test.each(['first', 'second'])(
  'a cut of its %s socket while the keeper is being removed leaves no tab behind',
  async (socket) => {
    const link = await startLink(here);
    const { id } = await open({ attach: link.url });
    if (socket === 'second') {
      const { browserId } = await tabhold.api('GET', `/v1/sessions/${id}`);
      link.reset();
      await tabhold.event('link.resumed', { browserId });
    }
    link.shape({ delayMs: 300 });
    const ending = tabhold.api('DELETE', `/v1/sessions/${id}`);
    await tabhold.event('session.ended', { sessionId: id });
    link.reset();
    link.shape();
    await ending;
    await expect.poll(() => urlsOf(here)).toEqual(['about:blank']);
  },
);

test('a tab whose site hangs while the daemon and the browser die comes back at its URL, with a state that is given', async () => {
  const rows = site.url('/rows?n=7');
  const tabs = [{ url: rows, current: true, sessionStorage: [{ name: 'step', value: '2' }] }];
  const session = await open({ state: { cookies: [], tabs } });
  const file = join(tabhold.folder, 'logins.json');
  const cookies = [{ name: 'sid', value: 'open-sesame', domain: '127.0.0.1', path: '/' }];
  writeFileSync(file, JSON.stringify({ cookies, origins: [], tabs }));
  expect(await tabhold.error('session', 'restore', session.id, '--state', file)).toMatchObject({ code: 'conflict' });

  await killLaunched(tabhold, session);
  await session.reaches('browser_gone');
  let hanging = 0;
  site.route('/rows', () => hanging++);
  const restoring = session.post('restore', { state: { cookies, tabs } }).catch(() => {});
  await until('the tab to load', () => hanging === 1);
  await tabhold.killDaemon();
  await restoring;
  await tabhold.text('daemon', 'start');
  await session.reaches('ready');
  await killLaunched(tabhold, session);
  await session.reaches('browser_gone');

  addShop(site);
  const restored = await tabhold.json('session', 'restore', session.id, '--state', file);
  expect(restored.tabs).toMatchObject([{ url: rows }]);
  await expect.poll(() => evaluate(session, '[document.body?.innerText, sessionStorage.step]')).toEqual(['row 7', '2']);
  expect(site.requests.map(({ url }) => url)).not.toContain('/.tabhold');
});

test("a move opens none of this machine's files at an attached browser's word", async () => {
  const file = join(tabhold.folder, 'private.txt');
  writeFileSync(file, 'private');
  const session = await open({ attach: here.url });
  await session.post('tabs', { url: `file://${file}` });
  const { tabs, notices } = await session.post('move', {});
  expect(tabs).toMatchObject([{ url: 'about:blank' }, { url: 'about:blank' }]);
  expect(notices.join()).toContain("its URL names something on the other browser's machine");
});
