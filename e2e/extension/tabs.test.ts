import { readFile } from 'node:fs/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Cdp, connectCdp } from '../support/cdp.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { newSession, ORIGIN, startUserBrowser, type UserBrowser } from './browser.ts';

let tabhold: Tabhold;
let browser: UserBrowser;
let user: Cdp;
let site: Site;

beforeAll(async () => {
  [tabhold, browser, site] = await Promise.all([createTabhold(), startUserBrowser(), startSite()]);
  await browser.pair(tabhold);
  user = await browser.chromium.cdp();
});

async function session(options: object = {}) {
  const made = await newSession(tabhold, options);
  defer(() => tabhold.fetch('DELETE', `/v1/sessions/${made.id}`));
  return made;
}

async function usersTab(path: string) {
  const targetId = await user.openTab(site.url(path));
  defer(() => user.send('Target.closeTarget', { targetId }));
  return targetId;
}

const tabsOf = async ({ id }: any) =>
  (await tabhold.api('GET', `/v1/sessions/${id}`)).tabs.map((tab: any) => tab.targetId);

describe("a session in the user's browser", () => {
  test('runs a script with the logins that the browser has', async () => {
    await user.evaluate(await usersTab('/login'), 'document.cookie = "user=ada"');
    const id = await tabhold.text('session', 'new', '--backend', 'extension');
    const script = `await page.goto('${site.url('/account')}'); return page.evaluate('document.cookie')`;
    expect(await tabhold.text('exec', '-s', id, '-e', script)).toBe('user=ada');
    await tabhold.text('session', 'end', id);
  });

  test('opens its tabs and popups in the background, in a group named after it, and closes them at its end', async () => {
    const mine = await usersTab('/reading');
    const made = await session({ name: 'research' });
    const { page, context } = await connectPlaywright(made.cdpUrl);
    await page.goto(site.page('/opener', '<a href=/popup target=_blank>open</a>'));
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('a')]);
    expect(await popup.title()).toBe('/popup');
    await context.newPage();
    const opened = await tabsOf(made);
    expect(opened).toHaveLength(3);
    for (const targetId of opened) {
      await expect.poll(() => browser.tab(targetId)).toMatchObject({ group: 'research', active: false });
    }
    expect(await browser.tab(mine)).toEqual({ group: null, active: true, attached: false });
    expect(await browser.inWorker('chrome.tabGroups.query({})')).toHaveLength(1);

    await tabhold.api('DELETE', `/v1/sessions/${made.id}`);
    expect((await user.pages()).filter(({ targetId }) => opened.includes(targetId))).toEqual([]);
  });

  test("cannot see or reach the user's tabs, even with --all-tabs", async () => {
    const mine = await usersTab('/private');
    const made = await session({ allTabs: true });
    const client = await connectCdp(made.cdpUrl);
    expect((await client.pages()).map(({ targetId }) => targetId)).toEqual([made.tabs[0].targetId]);
    await expect(client.attach(mine)).rejects.toThrow();
    const own = await client.attach(made.tabs[0].targetId);
    await expect(client.send('Target.closeTarget', { targetId: mine }, own)).rejects.toThrow();
    expect((await browser.tab(mine)).attached).toBe(false);
  });

  test('adopts a tab with --tab, debugs it only while a client is there, and leaves it where it was', async () => {
    const mine = await usersTab('/inbox');
    const made = await session({ tab: '/inbox' });
    const client = await connectPlaywright(made.cdpUrl);
    expect(await client.page.title()).toBe('/inbox');
    expect(await browser.tab(mine)).toEqual({ group: null, active: true, attached: true });
    await client.browser.close();
    await expect.poll(async () => (await browser.tab(mine)).attached).toBe(false);
    await tabhold.api('DELETE', `/v1/sessions/${made.id}`);
    expect((await browser.tab(mine)).active).toBe(true);
  });

  test("applies the session's settings beside a client's routes, and runs raw commands", async () => {
    const { id, cdpUrl } = await session();
    await tabhold.text('session', 'set', id, '--viewport', '444x333', '--block-domain', 'localhost');
    const { page } = await connectPlaywright(cdpUrl);
    await page.route('**/*', (route) => route.continue());
    await page.goto(site.url('/set'));
    await expect(page.evaluate((url) => fetch(url, { mode: 'no-cors' }), site.twinUrl())).rejects.toThrow(
      'Failed to fetch',
    );
    const { result } = await tabhold.json('cdp', '-s', id, 'Runtime.evaluate', '{"expression":"innerWidth"}');
    expect(result.value).toBe(444);
  });

  test('learns the end of every download, however soon it comes', async () => {
    const { page } = await connectPlaywright((await session()).cdpUrl);
    await page.goto(site.page('/exports', `<a href="${site.download('/tiny.txt', 'done')}">Get</a>`));
    for (let count = 0; count < 25; count++) {
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
      expect(await readFile(await download.path(), 'utf8')).toBe('done');
    }
  });

  test('is refused what an extension cannot or must not do, with the reason, and goes on', async () => {
    const isolated = await tabhold.error('session', 'new', '--backend', 'extension', '--isolated');
    expect(isolated).toMatchObject({ code: 'unsupported', message: expect.stringContaining('browser contexts') });
    const { browser: client, context, page } = await connectPlaywright((await session()).cdpUrl);
    await expect(client.newContext()).rejects.toThrow('an extension cannot make browser contexts');
    await expect(context.grantPermissions(['geolocation'])).rejects.toThrow(
      'not available through the tabhold extension',
    );
    await expect(page.coverage.startJSCoverage()).rejects.toThrow('offers to extensions');
    await expect(page.goto('chrome://version')).rejects.toThrow('cannot drive chrome: pages');
    await expect(page.goto(`${ORIGIN}/popup.html`)).rejects.toThrow('cannot drive chrome-extension: pages');
    await context.addCookies(['kept', 'removed'].map((name) => ({ name, value: '1', url: site.twinUrl() })));
    await expect(context.clearCookies()).rejects.toThrow('sign the user out');
    await context.clearCookies({ name: 'removed' });
    expect(await context.cookies(site.twinUrl())).toMatchObject([{ name: 'kept' }]);
  });
});

describe('two clients on one tab', () => {
  test('a late one sees the frames and workers that are there, and outlives the first', async () => {
    const { cdpUrl } = await session();
    const first = await connectPlaywright(cdpUrl);
    site.script('/worker.js', 'self.answer = 42');
    const html = `<input><iframe src="${site.twinUrl('/inner')}"></iframe><script>w = new Worker('/worker.js')</script>`;
    await Promise.all([first.page.waitForEvent('worker'), first.page.goto(site.page('/outer', html))]);

    const second = await connectPlaywright(cdpUrl);
    const [third] = await (await connectPuppeteer(cdpUrl, { defaultViewport: null })).pages();
    await first.page.fill('input', 'from the first');
    expect(await third.$eval('input', (input) => input.value)).toBe('from the first');
    await first.browser.close();

    expect(await second.page.inputValue('input')).toBe('from the first');
    expect(await second.page.frameLocator('iframe').locator('h1').textContent()).toBe('/inner');
    // Playwright never lists a worker that was there before it connected, with any link.
    expect(await third.workers()[0].evaluate('answer')).toBe(42);
    await second.page.reload();
    expect(await second.page.frameLocator('iframe').locator('h1').textContent()).toBe('/inner');
  });

  test("both one's routes apply, and what one had set ends when it leaves", async () => {
    const { cdpUrl } = await session();
    const [stays, leaves] = [await connectPlaywright(cdpUrl), await connectPlaywright(cdpUrl)];
    site.route('/header', (request, response) => response.end(request.headers['x-from'] ?? 'none'));
    const observe = async () => {
      await stays.page.goto(site.url('/observed'));
      return stays.page.evaluate(async () => {
        const texts = ['/stays', '/leaves', '/header'].map(async (path) => (await fetch(path)).text());
        return [...(await Promise.all(texts)), (globalThis as any).marked ?? false, innerWidth === 333];
      });
    };
    site.page('/leaves', 'served');
    await stays.page.route('**/stays', (route) => route.fulfill({ body: 'routed' }));
    await leaves.page.route('**/leaves', (route) => route.fulfill({ body: 'routed' }));
    await leaves.page.setExtraHTTPHeaders({ 'x-from': 'leaves' });
    await leaves.page.addInitScript('marked = true');
    await leaves.page.setViewportSize({ width: 333, height: 333 });
    expect(await observe()).toEqual(['routed', 'routed', 'leaves', true, true]);

    await leaves.browser.close();
    await expect.poll(observe).toEqual(['routed', 'served', 'none', false, false]);
  });
});

describe('the user', () => {
  test('shares a tab from the popup and takes it back, after which only they can share it again', async () => {
    const made = await session({ name: 'helper' });
    const { context } = await connectPlaywright(made.cdpUrl);
    const mine = await usersTab('/draft');
    const popup = await browser.openPopup();
    defer(popup.close);
    await expect.poll(popup.text).toMatch(/Connected[\s\S]*helper/);

    const [page] = await Promise.all([context.waitForEvent('page'), popup.click('Share this tab')]);
    expect(await page.title()).toBe('/draft');
    await Promise.all([page.waitForEvent('close'), popup.click('Stop sharing', '/draft')]);
    expect((await tabhold.event('tab.gone', { targetId: mine })).cause).toBe('the user stopped sharing it');
    expect((await browser.tab(mine)).attached).toBe(false);
    expect(await tabhold.error('tab', 'adopt', mine, '-s', made.id)).toMatchObject({ code: 'conflict' });

    const [again] = await Promise.all([context.waitForEvent('page'), popup.click('Share this tab')]);
    expect(await again.title()).toBe('/draft');
  });

  test("takes a session's tab to one of the browser's own pages and back, and the session still has it", async () => {
    const { id, tabs } = await session();
    const goTo = async (url: string) => {
      const sessionId = await user.attach(tabs[0].targetId);
      await user.send('Page.navigate', { url }, sessionId);
      await expect.poll(async () => (await tabhold.api('GET', `/v1/sessions/${id}`)).tabs[0].url).toBe(url);
      await user.send('Target.detachFromTarget', { sessionId });
    };
    await tabhold.text('exec', '-s', id, '-e', 'state.kept = 1');
    await goTo('chrome://version/');
    const error = await tabhold.error('cdp', '-s', id, 'Page.getFrameTree');
    expect(error.message).toContain('cannot debug the page');
    await goTo(site.url('/back'));
    expect(await tabhold.json('exec', '-s', id, '-e', '[await page.title(), state.kept]')).toMatchObject({
      value: ['/back', 1],
    });
  });

  test('dismisses the debugging banner, which takes back every tab and is reported', async () => {
    const [busy, idle] = [await session(), await session()];
    const [{ targetId }] = busy.tabs;
    const { page } = await connectPlaywright(busy.cdpUrl);
    // A headless browser has no banner to click, so this raises the event that the click does.
    const click = `chrome.debugger.onDetach.dispatch({ targetId: '${targetId}' }, 'canceled_by_user')`;
    await Promise.all([page.waitForEvent('close'), browser.inWorker(click)]);

    for (const { id } of [busy, idle])
      expect((await tabhold.event('tab.gone', { sessionId: id })).cause).toContain('banner');
    const error = await tabhold.error('exec', '-s', busy.id, '-e', 'page.title()');
    expect(error).toMatchObject({ code: 'tab_gone', message: expect.stringContaining('banner') });
    await expect.poll(() => browser.tab(targetId)).toMatchObject({ attached: false, group: null });
  });
});
