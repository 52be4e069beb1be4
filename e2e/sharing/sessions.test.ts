// Sessions and their tabs, through the commands that a person uses.

import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { startSite } from '../support/site.ts';
import { createTabhold } from '../support/tabhold.ts';

let chromium, outside, site, tabhold;
const newSession = (options = {}) => tabhold.api('POST', '/v1/sessions', { attach: chromium.url, ...options });
const show = ({ id }) => tabhold.api('GET', `/v1/sessions/${id}`);
const openIds = async () => (await outside.pages()).map(({ targetId }) => targetId);

beforeAll(async () => {
  [chromium, site, tabhold] = await Promise.all([
    startChromium(),
    startSite(),
    createTabhold({ waitForBrowser: '1s' }),
  ]);
  outside = await chromium.cdp();
  await tabhold.text('daemon', 'start');
});

afterEach(async () => {
  for (const { id } of await tabhold.api('GET', '/v1/sessions')) await tabhold.api('DELETE', `/v1/sessions/${id}`);
});

async function openStranger(path) {
  const targetId = await outside.openTab(site.url(path));
  defer(() => outside.send('Target.closeTarget', { targetId }).catch(() => {}));
  return targetId;
}

describe('--tab', () => {
  test('adopts the one tab that matches, opens none, and leaves it open at the end', async () => {
    const [inbox] = [await openStranger('/inbox'), await openStranger('/calendar')];
    const before = await openIds();
    const session = await tabhold.newSession('--attach', chromium.url, '--tab', 'inbox');
    expect(session.tabs).toEqual([{ targetId: inbox, url: site.url('/inbox'), title: '/inbox', current: true }]);

    const { context, page } = await connectPlaywright(session.cdpUrl);
    await Promise.all([context.waitForEvent('page'), page.evaluate(() => void window.open('/popup'))]);
    expect((await show(session)).tabs).toHaveLength(2);
    await tabhold.text('session', 'end', session.id);
    expect((await openIds()).sort()).toEqual(before.sort());
  });

  test('with no match, several, or an owned tab is an error that says which, and leaves no session', async () => {
    const ids = [await openStranger('/doc-1?token=hush'), await openStranger('/doc-2')];
    const attempt = (tab) => tabhold.error('session', 'new', '--attach', chromium.url, '--tab', tab);
    const owner = await newSession({ tab: ids[1], name: 'owner' });
    const [none, several, owned] = [await attempt('nowhere'), await attempt('/doc-'), await attempt(ids[1])];

    expect([none.code, several.code, owned.code]).toEqual(['tab_not_found', 'usage', 'conflict']);
    for (const id of ids)
      expect([none.message, several.message]).toEqual([expect.stringContaining(id), expect.stringContaining(id)]);
    expect(several.message).not.toContain('hush');
    expect(owned.message).toContain('owner');
    expect((await tabhold.api('GET', '/v1/sessions')).map(({ id }) => id)).toEqual([owner.id]);
  });
});

test('--all-tabs sees web tabs as they come, loses those that get an owner or leave the web, and closes none', async () => {
  const early = await openStranger('/early');
  const other = await newSession();
  const session = await newSession({ allTabs: true });
  const { context } = await connectPlaywright(session.cdpUrl);
  const paths = () =>
    context.pages().flatMap((page) => (page.url().startsWith('http') ? new URL(page.url()).pathname : []));
  await tabhold.api('POST', `/v1/sessions/${other.id}/tabs`, { url: site.url('/owned') });
  const [late, leaving] = [await openStranger('/late'), await openStranger('/leaving')];
  await expect.poll(() => paths().sort()).toEqual(['/early', '/late', '/leaving']);

  const count = context.pages().length;
  await tabhold.api('POST', `/v1/sessions/${other.id}/tabs/adopt`, { tab: late });
  await outside.send('Page.navigate', { url: 'chrome://version' }, await outside.attach(leaving));
  await expect.poll(() => [paths(), context.pages().length]).toEqual([['/early'], count - 2]);
  await tabhold.api('DELETE', `/v1/sessions/${session.id}`);
  expect(await openIds()).toEqual(expect.arrayContaining([early, late, leaving]));
});

test('tab new, select, adopt and close move the current tab only when asked', async () => {
  const stranger = await openStranger('/stranger');
  const session = await newSession();
  const [first] = session.tabs;
  const client = await connectPlaywright(session.cdpUrl);
  const current = async () => (await show(session)).tabs.find((tab) => tab.current)?.targetId;

  const second = await tabhold.json('tab', 'new', `127.0.0.1:${site.port}/second`);
  expect(second).toMatchObject({ url: site.url('/second'), current: true });
  await tabhold.text('tab', 'adopt', '/stranger');
  expect(await current()).toBe(second.targetId);
  await expect.poll(() => client.context.pages().length).toBe(3);

  await tabhold.text('tab', 'close');
  expect(await show(session)).toMatchObject({ state: 'tab_gone', tabs: [{ current: false }, { current: false }] });
  expect(await tabhold.error('tab', 'close')).toMatchObject({
    exit: 4,
    code: 'tab_gone',
    fix: expect.stringContaining('tab select'),
  });
  await tabhold.text('tab', 'select', first.targetId.slice(0, 8));
  expect([(await show(session)).state, await current()]).toEqual(['ready', first.targetId]);

  const all = await tabhold.json('tab', 'list', '--all');
  expect(all.find(({ targetId }) => targetId === stranger).sessionId).toBe(session.id);
  expect(all.some(({ sessionId }) => sessionId === null)).toBe(true);
});

test("a tab's title is kept up to date, and status shows neither its query nor a title made of it", async () => {
  const session = await newSession();
  const { page } = await connectPlaywright(session.cdpUrl);
  await page.goto(`${site.page('/untitled', 'no title')}?token=hush#hush`);
  await expect.poll(async () => (await show(session)).tabs[0].title).toContain('hush');
  expect(JSON.stringify(await tabhold.status())).not.toContain('hush');

  await page.evaluate(() => (document.title = 'Why? #1 of 2'));
  await expect.poll(async () => (await show(session)).tabs[0].title).toBe('Why? #1 of 2');
  expect((await tabhold.status()).sessions[0].tabs[0]).toMatchObject({
    title: 'Why? #1 of 2',
    url: site.url('/untitled'),
  });
  await page.goto(site.url('/titled'));
  await expect.poll(async () => (await tabhold.status()).sessions[0].tabs[0].title).toBe('/titled');
});

describe('names', () => {
  test('a name is taken once, and racing --reuse calls all get that session', async () => {
    const sessions = await Promise.all([1, 2, 3].map(() => newSession({ name: 'work', reuse: true })));
    expect(new Set(sessions.map(({ id }) => id)).size).toBe(1);
    await expect(newSession({ name: 'work' })).rejects.toThrow('conflict');
    expect(await tabhold.text('session', 'url', 'work')).toBe(sessions[0].cdpUrl);
  });

  test('with several sessions and none named, the error lists them', async () => {
    const [one, two] = [await newSession({ name: 'one' }), await newSession()];
    expect(await tabhold.error('tab', 'list')).toMatchObject({
      exit: 2,
      message: expect.stringContaining(`${one.id} (one), ${two.id}`),
    });
  });

  test('--reuse applies a flag to the session, or refuses it', async () => {
    const { id } = await newSession({ name: 'flags' });
    const reuse = (request: object) => newSession({ name: 'flags', reuse: true, ...request });
    const { port } = await reuse({ port: 0, engine: 'local', timeline: 'off' });
    expect(port).toBeGreaterThan(0);
    expect(await tabhold.api('GET', `/v1/sessions/${id}/settings`)).toMatchObject({ engine: 'local', timeline: 'off' });
    const other = await startChromium();
    const refusals = {
      '--isolated': { isolated: true },
      '--all-tabs': { allTabs: true },
      '--port': { port: port + 1 },
      '--headed': { attach: undefined, headed: true },
      '--attach': { attach: other.url },
    };
    for (const [flag, request] of Object.entries(refusals)) await expect(reuse(request)).rejects.toThrow(flag);
    await reuse({ ttlMs: 1000 });
    expect(await tabhold.event('session.ended', { sessionId: id })).toMatchObject({
      cause: expect.stringContaining('--ttl'),
    });
  });

  test('--reuse restores a session whose browser is gone, and prune ends the rest of them', async () => {
    const mortal = await startChromium();
    const [named, unnamed] = [
      await newSession({ attach: mortal.url, name: 'work' }),
      await newSession({ attach: mortal.url }),
    ];
    const healthy = await newSession();
    await mortal.restart();
    await expect.poll(async () => (await show(named)).state).toBe('browser_gone');

    const successor = await newSession({ attach: mortal.url, name: 'work', reuse: true });
    expect(successor).toMatchObject({ id: named.id, name: 'work', state: 'ready' });
    expect(successor.browserId).not.toBe(named.browserId);
    expect((await tabhold.api('POST', '/v1/sessions/prune')).map(({ id }) => id)).toEqual([unnamed.id]);
    expect((await tabhold.api('GET', '/v1/sessions')).map(({ id }) => id)).toEqual([named.id, healthy.id]);
    await tabhold.api('DELETE', `/v1/sessions/${successor.id}`);
  });
});

describe('ending', () => {
  test('closes bridges with 4000 and disposes of an isolated context; --keep-tabs leaves the tabs to be adopted', async () => {
    const [isolated, kept] = [await newSession({ isolated: true }), await newSession()];
    const client = await connectCdp(isolated.cdpUrl);
    const { defaultBrowserContextId } = await client.send('Target.getBrowserContexts');
    const heir = await newSession();
    await tabhold.text('session', 'end', isolated.id);
    await tabhold.text('session', 'end', kept.id, '--keep-tabs');

    expect((await client.closed).code).toBe(4000);
    expect((await outside.send('Target.getBrowserContexts')).browserContextIds).not.toContain(defaultBrowserContextId);
    await expect(connectCdp(isolated.cdpUrl)).rejects.toThrow('404');
    await tabhold.api('POST', `/v1/sessions/${heir.id}/tabs/adopt`, { tab: kept.tabs[0].targetId });
    await tabhold.api('POST', `/v1/sessions/${heir.id}/tabs/close`, { tab: kept.tabs[0].targetId });
  });

  test('is final: a session that was in use until then is not back after a restart', async () => {
    const session = await newSession();
    await connectCdp(session.cdpUrl);
    await tabhold.api('DELETE', `/v1/sessions/${session.id}`);
    await tabhold.text('daemon', 'restart');
    expect(await tabhold.status()).toMatchObject({ sessions: [], browsers: [] });
  });

  test('works while the browser is unreachable, and closes the tabs when it is back', async () => {
    const link = await startLink(chromium);
    const session = await newSession({ attach: link.url });
    link.refuse();
    await expect.poll(async () => (await show(session)).state).toBe('waiting');
    const { code, stderr } = await tabhold.run('session', 'end', session.id);
    expect([code, stderr]).toEqual([0, expect.stringContaining('Its tabs will be closed when the browser answers')]);
    expect(await openIds()).toContain(session.tabs[0].targetId);
    await link.restore();
    await expect.poll(openIds).not.toContain(session.tabs[0].targetId);
  });

  test('comes by itself after sessionTtl, but not while a client is connected', async () => {
    const own = await createTabhold({ sessionTtl: '2s' });
    const used = await own.newSession('--attach', chromium.url);
    await connectCdp(used.cdpUrl);
    const unused = await own.api('POST', '/v1/sessions', { attach: chromium.url });
    expect(await own.event('session.ended')).toMatchObject({
      sessionId: unused.id,
      cause: expect.stringContaining('sessionTtl'),
    });
    expect((await own.api('GET', '/v1/sessions')).map(({ id }) => id)).toEqual([used.id]);
    expect(await openIds()).not.toContain(unused.tabs[0].targetId);
  });
});

test('a browser whose tunnel has come back on another port is reached there, with its old sessions', async () => {
  const [before, after] = [await startLink(chromium), await startLink(chromium)];
  const old = await newSession({ attach: before.url });
  const client = await connectCdp(old.cdpUrl);
  before.refuse();
  await tabhold.event('link.closed', { browserId: old.browserId });

  const fresh = await newSession({ attach: after.url });
  expect(fresh.browserId).toBe(old.browserId);
  expect(await show(old)).toMatchObject({ state: 'ready', tabs: [{ targetId: old.tabs[0].targetId }] });
  expect(await client.evaluate(old.tabs[0].targetId, '1 + 1')).toBe(2);
  for (const { id } of [old, fresh]) await tabhold.api('DELETE', `/v1/sessions/${id}`);
});
