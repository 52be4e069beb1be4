// What a client can and cannot reach in a browser that it shares.

import { beforeAll, describe, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { startSite } from '../support/site.ts';
import { createTabhold } from '../support/tabhold.ts';

let chromium, outside, site, tabhold, mine, theirs, isolated, stranger;
const tabOf = (session) => session.tabs[0].targetId;
const newSession = (options = {}) => tabhold.api('POST', '/v1/sessions', { attach: chromium.url, ...options });

beforeAll(async () => {
  [chromium, site, tabhold] = await Promise.all([startChromium({ stock: true }), startSite(), createTabhold()]);
  outside = await chromium.cdp();
  stranger = await outside.openTab(site.url('/stranger'));
  await tabhold.text('daemon', 'start');
  mine = await newSession();
  theirs = await newSession();
  isolated = await newSession({ isolated: true });
});

describe("another session's, or a stranger's, target", () => {
  test('is not listed, discovered or auto-attached, also on a further browser session or a page session', async () => {
    const client = await connectCdp(mine.cdpUrl);
    const { sessionId: nested } = await client.send('Target.attachToBrowserTarget');
    const page = await client.attach(tabOf(mine));
    for (const sessionId of [undefined, nested, page]) {
      await client.send('Target.setDiscoverTargets', { discover: true, filter: [{}] }, sessionId);
      await client.send(
        'Target.setAutoAttach',
        { autoAttach: true, waitForDebuggerOnStart: false, flatten: true },
        sessionId,
      );
      const { targetInfos } = await client.send('Target.getTargets', {}, sessionId);
      expect(targetInfos.map(({ targetId }) => targetId)).toEqual([tabOf(mine)]);
    }
    const late = await outside.openTab(site.url('/late'));
    await client.send('SystemInfo.getProcessInfo');

    const heard = JSON.stringify(client.events);
    expect(heard).toContain(tabOf(mine));
    for (const hidden of [stranger, late, tabOf(theirs), tabOf(isolated)]) expect(heard).not.toContain(hidden);
    await outside.send('Target.closeTarget', { targetId: late });
  });

  test.each([
    'Target.attachToTarget',
    'Target.closeTarget',
    'Target.activateTarget',
    'Target.getTargetInfo',
    'Target.openDevTools',
    'Browser.getWindowForTarget',
  ])('does not exist for %s', async (method) => {
    const client = await connectCdp(mine.cdpUrl);
    const { sessionId: nested } = await client.send('Target.attachToBrowserTarget');
    for (const sessionId of [undefined, nested, await client.attach(tabOf(mine))]) {
      for (const targetId of [stranger, tabOf(theirs), `TAB${stranger}`]) {
        await expect(client.send(method, { targetId, flatten: true }, sessionId)).rejects.toThrow(
          'No target with given id',
        );
      }
    }
    expect((await outside.pages()).map(({ targetId }) => targetId)).toEqual(
      expect.arrayContaining([stranger, tabOf(theirs)]),
    );
  });
});

test("another client's CDP session can be neither used nor detached", async () => {
  const [client, other] = await Promise.all([connectCdp(mine.cdpUrl), connectCdp(theirs.cdpUrl)]);
  const sessionId = await other.attach(tabOf(theirs));

  await expect(client.send('Runtime.evaluate', { expression: '1' }, sessionId)).rejects.toMatchObject({ code: -32001 });
  await expect(client.send('Target.detachFromTarget', { sessionId })).rejects.toThrow('No session with given id');
  expect((await other.send('Runtime.evaluate', { expression: '6 * 7' }, sessionId)).result.value).toBe(42);
});

test("another's context cannot be listed, used or disposed of", async () => {
  const [client, other] = await Promise.all([connectCdp(mine.cdpUrl), connectCdp(theirs.cdpUrl)]);
  const made = await other.send('Target.createBrowserContext');
  const { defaultBrowserContextId } = await (await connectCdp(isolated.cdpUrl)).send('Target.getBrowserContexts');

  expect((await client.send('Target.getBrowserContexts')).browserContextIds).toEqual([]);
  for (const browserContextId of [made.browserContextId, defaultBrowserContextId]) {
    for (const method of [
      'Storage.getCookies',
      'Browser.resetPermissions',
      'Target.createTarget',
      'Target.disposeBrowserContext',
    ]) {
      await expect(client.send(method, { browserContextId, url: 'about:blank' })).rejects.toThrow('Failed to find');
    }
  }
});

test("a context that a client made is hidden from the session's other clients, and ends with its bridge", async () => {
  const [maker, sibling] = await Promise.all([connectCdp(mine.cdpUrl), connectCdp(mine.cdpUrl)]);
  const { browserContextId } = await maker.send('Target.createBrowserContext');
  const { targetId } = await maker.send('Target.createTarget', { url: 'about:blank', browserContextId });

  expect((await maker.pages()).map((page) => page.targetId)).toContain(targetId);
  expect((await sibling.pages()).map((page) => page.targetId)).toEqual([tabOf(mine)]);
  maker.socket.terminate();
  await expect
    .poll(async () => (await outside.send('Target.getBrowserContexts')).browserContextIds)
    .not.toContain(browserContextId);
});

test.each([
  ['Target.exposeDevToolsProtocol', () => ({ targetId: tabOf(mine) })],
  ['Target.sendMessageToTarget', () => ({ targetId: stranger, message: '{"id":1,"method":"Page.close"}' })],
  ['Target.autoAttachRelated', () => ({ targetId: stranger, waitForDebuggerOnStart: true })],
  ['Target.setRemoteLocations', () => ({ locations: [] })],
  ['Browser.crashGpuProcess', () => ({})],
  ['Memory.simulatePressureNotification', () => ({ level: 'critical' })],
])('%s at browser level is refused, with the reason', async (method, params) => {
  const client = await connectCdp(mine.cdpUrl);
  await expect(client.send(method, params())).rejects.toThrow(`tabhold refuses ${method}: `);
});

test.each(['Browser.close', 'Browser.crash'])('%s ends only the bridge that sent it', async (method) => {
  const [client, other] = await Promise.all([connectCdp(mine.cdpUrl), connectCdp(mine.cdpUrl)]);
  await client.send(method, {}, await client.attach(tabOf(mine)));

  expect(await client.closed).toEqual({ code: 1000, reason: expect.stringContaining('the browser is shared') });
  expect(await other.evaluate(tabOf(mine), '1 + 1')).toBe(2);
});

describe('an isolated session', () => {
  test("keeps its cookies and permissions out of the profile, and cannot clear the profile's", async () => {
    await outside.evaluate(stranger, 'document.cookie = "login=real"');
    const { context, page } = await connectPlaywright(isolated.cdpUrl);
    await context.addCookies([{ name: 'own', value: '1', url: site.url() }]);
    await context.grantPermissions(['geolocation']);
    const fresh = await context.newPage();
    await fresh.goto(site.url());
    const permission = 'navigator.permissions.query({ name: "geolocation" }).then(({ state }) => state)';

    expect([await fresh.evaluate('document.cookie'), await fresh.evaluate(permission)]).toEqual(['own=1', 'granted']);
    expect(await outside.evaluate(stranger, permission)).toBe('prompt');
    await context.clearCookies();
    const onPage = await context.newCDPSession(page);
    for (const method of ['Storage.clearCookies', 'Network.clearBrowserCookies']) await onPage.send(method);
    await onPage.send('Storage.clearDataForOrigin', { origin: site.url(''), storageTypes: 'all' });
    expect(await context.cookies()).toEqual([]);
    expect(await outside.evaluate(stranger, 'document.cookie')).toBe('login=real');
    await fresh.close();
  });

  test("cannot name the profile's context", async () => {
    const { defaultBrowserContextId: browserContextId } = await outside.send('Target.getBrowserContexts');
    const client = await connectCdp(isolated.cdpUrl);
    await expect(client.send('Storage.clearCookies', { browserContextId })).rejects.toThrow('Failed to find');
  });

  test('is refused browser-level methods that have no rule, which a plain session may send', async () => {
    const [client, plain] = await Promise.all([connectCdp(isolated.cdpUrl), connectCdp(mine.cdpUrl)]);
    await expect(client.send('Browser.notYetInvented')).rejects.toThrow('in an isolated session');
    await expect(
      client.send('Storage.clearDataForOrigin', { origin: site.url(), storageTypes: 'all' }),
    ).rejects.toThrow('isolated');
    await expect(plain.send('Browser.notYetInvented')).rejects.toMatchObject({ code: -32601 });
  });
});

test("a window that also holds a stranger's tab is not resized, but a session's own window is", async () => {
  const widthOf = async (targetId) => (await outside.send('Browser.getWindowForTarget', { targetId })).bounds.width;
  const before = await widthOf(stranger);
  for (const session of [mine, isolated]) {
    const client = await connectCdp(session.cdpUrl);
    const { windowId } = await client.send('Browser.getWindowForTarget', { targetId: tabOf(session) });
    await client.send('Browser.setWindowBounds', { windowId, bounds: { width: 1111, height: 600 } });
  }
  expect(await widthOf(stranger)).toBe(before);
  expect(await widthOf(tabOf(isolated))).toBe(1111);
});

test("Puppeteer can click in a tab that another session's newer tab has pushed behind", async () => {
  const browser = await connectPuppeteer(mine.cdpUrl, { acceptInsecureCerts: true });
  const [page] = await browser.pages();
  await page.goto(site.page('/button', '<button onclick="this.textContent = `clicked`">go</button>'));
  await outside.send('Target.activateTarget', { targetId: tabOf(theirs) });
  await page.click('button');
  expect(await page.$eval('button', (button) => button.textContent)).toBe('clicked');
});

test('a service worker is seen by the sessions that have a tab on its origin, and by no other', async () => {
  site.script('/worker.js', 'self.onfetch = () => {}');
  const [user, bystander] = await Promise.all([connectPlaywright(mine.cdpUrl), connectPlaywright(theirs.cdpUrl)]);
  await user.page.goto(site.twinUrl('/app'));
  await user.page.evaluate(
    'navigator.serviceWorker.register("/worker.js").then(() => navigator.serviceWorker.ready).then(() => {})',
  );
  const workersOf = ({ context }) => context.serviceWorkers().map((worker) => worker.url());

  await expect.poll(() => workersOf(user)).toEqual([site.twinUrl('/worker.js')]);
  expect(workersOf(bystander)).toEqual([]);
  await bystander.page.goto(site.twinUrl('/app'));
  await expect.poll(() => workersOf(bystander)).toEqual([site.twinUrl('/worker.js')]);
});

test('a tab opened with a modified click belongs to the session that clicked', async () => {
  const { context, page } = await connectPlaywright(mine.cdpUrl);
  await page.goto(site.page('/links', '<a href="/linked">link</a>'));
  const [opened] = await Promise.all([
    context.waitForEvent('page', { timeout: 5000 }),
    page.click('a', { modifiers: ['ControlOrMeta'] }),
  ]);
  await opened.waitForURL(site.url('/linked'));
  await opened.close();
});

test('two clients of one session each run their init script first in a noopener popup', async () => {
  const clients = await Promise.all([connectPlaywright(mine.cdpUrl), connectPlaywright(mine.cdpUrl)]);
  await Promise.all(clients.map(({ context }, index) => context.addInitScript(`window.init${index} = true`)));
  site.page('/popup', '<script>document.title = [window.init0, window.init1]</script>');
  const [{ page, context }] = clients;
  await page.goto(site.page('/opener', '<a href="/popup" target="_blank" rel="noopener">open</a>'));
  const [popup] = await Promise.all([context.waitForEvent('page'), page.click('a')]);
  await popup.waitForLoadState();
  expect(await popup.title()).toBe('true,true');
  await popup.close();
});
