import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Rig, startRig } from '../keeper/rig.ts';
import { connectPlaywright } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { startChromiumElsewhere } from '../support/own-network.ts';
import { until } from '../support/until.ts';
import { Entries } from '../timeline/entries.ts';
import { connectToEngine, playwrightUrl } from './connect.ts';

const SLOW = { delayMs: 40 };

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});

/** A batch runs beside the browser, so nothing slows it to the pace of the daemon. */
function batch(session: { id: string }, body: string): Promise<string> {
  const script = `return batch(async ({ page, context }) => {
    const browser = context.browser();
    const popupOf = async (tab, url, features) =>
      (await Promise.all([tab.context().waitForEvent('page'), tab.evaluate((args) => void open(...args), [url, '', features])]))[0];
    ${body}
  })`;
  return rig.tabhold.text('exec', '-s', session.id, '--timeout', '15s', '-e', script);
}

/** The body starts once the link is down. The link returns after `meanwhile`. */
async function batchInOutage(session, body: string, meanwhile: () => Promise<unknown>): Promise<string> {
  let open: (() => void) | undefined;
  const gate = rig.site.route('/gate', (_, response) => {
    open = () => response.end('open');
  });
  const running = batch(session, `await page.goto('${gate}'); ${body}`);
  running.catch(() => {});
  await until('the batch to begin', () => open);
  await rig.outage(session, () => {
    open();
    return meanwhile();
  });
  return running;
}

const requestsTo = (prefix: string) => rig.site.requests.filter(({ url }) => url.startsWith(prefix));
const requested = (prefix: string) => until(`a request to ${prefix}`, () => requestsTo(prefix)[0], 8000);
const contextIds = async () => (await rig.cdp.send('Target.getBrowserContexts')).browserContextIds.sort();

describe('during an outage', () => {
  test('an engine makes contexts, tabs, popups and workers, sets cookies and permissions, and closes them', async () => {
    const [session, neighbour] = [await rig.session(), await rig.session({ isolated: false })];
    // Each of these has an attacher that pauses every new tab.
    const onlookers = [await connectPlaywright(session.cdpUrl), await connectPlaywright(neighbour.cdpUrl)];
    const before = await contextIds();
    const site = rig.site.url('/out');
    rig.site.script('/out-worker.js', '');
    const cached = rig.site.page('/out-cached', '<title>cached</title>', { 'cache-control': 'max-age=60' });
    const body = `const own = await browser.newContext({ permissions: ['geolocation'], viewport: { width: 321, height: 200 } });
      await own.addCookies([{ name: 'a', value: 'é', url: '${site}' }]);
      await own.route('**/out-routed', (route) => route.fulfill({ contentType: 'text/html', body: '<title>routed</title>' }));
      const tab = await own.newPage();
      await tab.goto('${cached}');
      const seen = await tab.evaluate(async () => {
        await navigator.serviceWorker.register('/out-worker.js');
        return [innerWidth, (await navigator.permissions.query({ name: 'geolocation' })).state];
      });
      for (const popup of [await popupOf(tab, '/out-routed'), await popupOf(tab, '/out-apart', 'noopener')]) {
        await popup.waitForLoadState();
        seen.push(await popup.title());
        await popup.close();
      }
      const leaving = await popupOf(tab, '/out-leaving');
      await Promise.all([leaving.waitForEvent('close'), leaving.evaluate(() => void setTimeout(close))]);
      seen.push((await own.cookies())[0].value);
      await own.clearCookies();
      seen.push((await own.cookies()).length);
      await own.close();

      const plain = await browser.newPage();
      await plain.goto('${cached}');
      await plain.goto('${site}');
      await plain.goBack();
      seen.push(await plain.title());
      await plain.close();
      await page.goto('${site}-done');
      return seen.join();`;

    const seen = await batchInOutage(session, body, async () => {
      await requested('/out-done');
      await expect.poll(contextIds).toEqual(before);
    });

    expect(seen).toBe('321,granted,routed,/out-apart,é,0,cached');
    for (const { context } of onlookers) expect(context.pages()).toHaveLength(1);
    expect((await rig.tabhold.api('GET', `/v1/sessions/${session.id}`)).tabs).toHaveLength(1);
  });

  test("it gets the popups of its session's tab, and not those of another session's or a stranger's", async () => {
    const [session, neighbour] = [await rig.session({ isolated: false }), await rig.session({ isolated: false })];
    const stranger = await rig.cdp.openTab(rig.site.url('/stranger'));
    const body = `const seen = [];
      context.on('page', (tab) => seen.push(tab.url()));
      await page.goto('${rig.site.url('/pop-waiting')}');
      await page.waitForFunction('window.go');
      await (await popupOf(page, '/pop-ours')).close();
      await page.goto('${rig.site.url('/pop-done')}');
      return seen.join();`;

    const seen = await batchInOutage(session, body, async () => {
      await requested('/pop-waiting');
      await rig.cdp.evaluate(stranger, `void open('/pop-strangers')`);
      await requested('/pop-strangers');
      // It stays paused, and its opener with it, until the daemon has heard of it.
      const held = rig.cdp.evaluate(neighbour.tabs[0].targetId, `void open('${rig.site.url('/pop-neighbours')}')`);
      held.catch(() => {});
      const isOpened = ({ openerId }) => openerId === neighbour.tabs[0].targetId;
      await until("the neighbour's popup", async () => (await rig.cdp.pages()).some(isOpened));
      await rig.cdp.evaluate(session.tabs[0].targetId, 'window.go = true');
      await requested('/pop-done');
    });

    expect(seen).toBe(rig.site.url('/pop-ours'));
    await requested('/pop-neighbours');
  });
});

describe("the session's settings hold from the first request", () => {
  const SETTINGS = { pageHeaders: { 'x-set': 'yes' }, initScripts: ['window.first = true'] };
  const set = (session, change: object) => rig.tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, change);

  test('of a new tab, and of each kind of popup', async () => {
    const session = await rig.session();
    await batch(session, '');
    // Its attacher pauses each popup too, and must not start one.
    await connectPlaywright(session.cdpUrl);
    await set(session, { ...SETTINGS, blockDomains: ['localhost'] });
    const [site, blocked] = [rig.site.url('/set'), rig.site.twinUrl('/blocked')];
    for (const name of ['tab', 'popup', 'apart', 'ours'])
      rig.site.page(`/set-${name}`, '<output id="out"></output><script>out.value = window.first</script>');
    rig.link.shape(SLOW);

    const seen = await batch(
      session,
      `const own = await browser.newContext();
      const tab = await own.newPage();
      await Promise.all([tab.goto('${site}-tab'), page.goto('${site}-session')]);
      const tabs = [tab, await popupOf(tab, '/set-popup'), await popupOf(tab, '/set-apart', 'noopener'), await popupOf(page, '/set-ours')];
      const seen = await Promise.all(tabs.map((one) => one.locator('output').textContent()));
      seen.push(await (await own.newPage()).goto('${blocked}').catch(({ message }) => /ERR_\\w+/.exec(message)[0]));
      for (const opener of [tab, page])
        for (const features of ['', 'noopener']) await (await popupOf(opener, '${blocked}', features)).waitForLoadState();
      return seen.join();`,
    );

    expect(seen).toBe('true,true,true,true,ERR_BLOCKED_BY_CLIENT');
    expect(requestsTo('/set').map(({ headers }) => headers['x-set'])).toEqual(Array(5).fill('yes'));
    expect(requestsTo('/blocked')).toEqual([]);
  });

  test('of a tab that is made during an outage, which waits for them', async () => {
    const session = await rig.session();
    await set(session, SETTINGS);
    const body = `const own = await browser.newContext();
      const opening = own.newPage().then((tab) => tab.goto('${rig.site.url('/waited')}'));
      await page.waitForFunction('window.go');
      await page.goto('${rig.site.url('/meanwhile')}');
      await opening;`;
    const before = (await rig.cdp.pages()).map(({ targetId }) => targetId);

    await batchInOutage(session, body, async () => {
      await until('the new tab', async () =>
        (await rig.cdp.pages()).some(({ targetId }) => !before.includes(targetId)),
      );
      await rig.cdp.evaluate(session.tabs[0].targetId, 'window.go = true');
      await requested('/meanwhile');
      expect(requestsTo('/waited')).toEqual([]);
    });

    expect(requestsTo('/waited').map(({ headers }) => headers['x-set'])).toEqual(['yes']);
  });

  test('to an exposed port', async () => {
    const link = await startLink(await startChromiumElsewhere());
    const session = await rig.session({ attach: link.url });
    await set(session, { expose: [rig.site.port] });
    await batch(session, '');
    link.shape(SLOW);

    const titles = await batch(
      session,
      `const tab = await browser.newPage();
      await tab.goto('${rig.site.url('/exposed')}');
      const popup = await popupOf(tab, '/exposed-popup', 'noopener');
      await popup.waitForLoadState();
      return [await tab.title(), await popup.title()].join();`,
    );

    expect(titles).toBe('/exposed,/exposed-popup');
  });
});

test("on a slow link, a new tab's first load is in the timeline, and a popup that only downloads gives its file", async () => {
  const session = await rig.session();
  const { browser } = await connectToEngine(await playwrightUrl(rig.tabhold, session));
  const file = rig.site.download('/file', 'content');
  const shop = rig.site.page('/shop', `<a href="${file}" target="_blank">Get</a>`);
  rig.link.shape(SLOW);

  const page = await browser.newPage();
  await page.goto(shop);
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);

  await download.saveAs(`${rig.tabhold.folder}/file`);
  expect(readFileSync(`${rig.tabhold.folder}/file`, 'utf8')).toBe('content');
  expect((await new Entries(rig.tabhold, session.id).lines(/popup/)).join('\n')).toContain(`${shop} (200)`);
  await page.context().close();
  expect(page.isClosed()).toBe(true);
});

test("a popup's first request waits for the routes of a client across the link, though an engine is ready sooner", async () => {
  const session = await rig.session();
  const { context } = await connectPlaywright(session.cdpUrl);
  await context.route('**/far', (route) => route.fulfill({ contentType: 'text/html', body: '<title>routed</title>' }));
  await batch(session, `await page.goto('${rig.site.url()}')`);
  rig.link.shape(SLOW);

  const body = `const popup = await popupOf(page, '/far'); await popup.waitForLoadState(); return popup.title();`;

  expect(await batch(session, body)).toBe('routed');
});

test('a context that the daemon never heard of is gone after the daemon is killed', async () => {
  const session = await rig.session();
  const body = `await (await browser.newPage()).goto('${rig.site.url('/orphan')}'); await new Promise(() => {});`;
  let contextId: string;

  const running = batchInOutage(session, body, async () => {
    const orphan = await until('its tab', async () =>
      (await rig.cdp.pages()).find(({ url }) => url.endsWith('/orphan')),
    );
    contextId = orphan.browserContextId;
    expect(await contextIds()).toContain(contextId);
    await rig.tabhold.killDaemon();
  });
  await expect(running).rejects.toThrow('exited with');
  await rig.tabhold.text('exec', '-s', session.id, '-e', 'await page.title()');

  await expect.poll(contextIds).not.toContain(contextId);
});
