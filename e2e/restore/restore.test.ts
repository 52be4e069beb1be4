// Sessions on an attached browser that is killed and started again at the same address.

import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { openSession, ScriptedSession } from '../executor/scripted-session.ts';
import { connectCdp } from '../support/cdp.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { connectPlaywright } from '../support/clients.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { addShop, checkpointHolds, filesWith } from './shop.ts';

let chromium: Chromium;
let site: Site;
let tabhold: Tabhold;

const visits = (path: string) => site.requests.filter(({ url }) => url === path).map(({ method }) => method);
const urlsOf = ({ tabs }) => tabs.map(({ url, current }) => (current ? `*${url}` : url));

beforeAll(async () => {
  [chromium, site, tabhold] = await Promise.all([startChromium(), startSite(), createTabhold()]);
  addShop(site);
  await tabhold.text('daemon', 'start');
});

describe('after one restart of the browser', () => {
  let plain: ScriptedSession;
  let named: ScriptedSession;
  let auto: ScriptedSession;
  let poster: ScriptedSession;
  let before: any;
  let closed: Promise<{ code: number }>;
  let whileAway: any[];
  const order = "await page.evaluate(() => fetch('/order', { method: 'POST' })); return ++state.orders";

  beforeAll(async () => {
    const open = (options: object) => openSession(tabhold, { attach: chromium.url, ...options });
    // The first one's URL names the browser that is about to go.
    plain = await open({ attach: chromium.wsUrl, name: 'plain', isolated: true, port: 0 });
    [named, auto, poster] = [await open({ name: 'j' }), await open({ restore: 'auto' }), await open({})];

    await tabhold.api('PATCH', `/v1/sessions/${plain.id}/settings`, { pageHeaders: { 'X-Team': 'blue' } });
    site.page('/private', '', { 'set-cookie': 'own=never-stored' });
    await plain.value(`await page.goto('${site.url('/private')}'); state.rows = [{ page: 1 }]; state.tab = page; 0`);
    await plain.post('tabs', { url: site.url('/second') });
    await plain.post('tabs/select', { tab: '/private' });
    const { browser } = await connectPlaywright(plain.cdpUrl);
    await (await (await browser.newContext()).newPage()).goto(site.url('/of-a-client'));
    closed = (await connectCdp(plain.cdpUrl)).closed;

    await tabhold.api('PATCH', `/v1/sessions/${named.id}/settings`, { allowDomains: ['127.0.0.1'] });
    await named.value(`state.orders = 0; await page.goto('${site.url('/cart')}')`);
    await named.value(order, { key: 'order-1' });

    await auto.value(`await page.goto('${site.url('/login')}'); await page.goto('${site.url('/rows?n=1')}');
      await page.evaluate(() => { localStorage.theme = 'dark-mode'; sessionStorage.step = 'third-step' })`);

    site.route('/sign-in', (_, response) => response.writeHead(303, { location: '/welcome' }).end());
    site.page(
      '/forms',
      `<form method=post action=/pay><button>pay</button></form>
       <form method=post action=/sign-in><button>sign in</button></form>
       <form method=post action=/print target=_blank><button>print</button></form>
       <form action=/search><input name=q value=hats><button>search</button></form>`,
    );
    site.page('/bank', `<form method=post action=${site.url('/paid')} target=_top><button>confirm</button></form>`);
    site.page('/checkout', `<iframe src=${site.twinUrl('/bank')}></iframe>`);
    await poster.value(`
      const checkout = await context.newPage();
      await checkout.goto('${site.url('/checkout')}');
      await checkout.frameLocator('iframe').getByText('confirm').click();
      await checkout.waitForURL('**/paid');
      for (const [tab, button, path] of [[page, 'pay', 'pay'], [null, 'sign in', 'welcome'], [null, 'search', 'search*']]) {
        const at = tab ?? await context.newPage();
        await at.goto('${site.url('/forms')}');
        if (tab) await Promise.all([context.waitForEvent('page').then((p) => p.waitForURL('**/print')), at.click('text=print')]);
        await at.click('text=' + button);
        await at.waitForURL('**/' + path);
      }`);

    await Promise.all(['open-sesame', 'dark-mode', 'third-step'].map((text) => checkpointHolds(tabhold, text)));
    before = await plain.view();
    await chromium.kill();
    await plain.reaches('waiting');
    whileAway = [
      await plain.run('// one row to a page\nstate.rows.map(({ page }) => page)'),
      await plain.run('state.rows.length; await new Promise(() => {})', { timeoutMs: 300 }),
    ];
    await chromium.start();
    await plain.reaches('browser_gone');
  }, 60_000);

  test('a script that uses only state runs with no browser, and one that needs it does not start', async () => {
    expect(whileAway).toMatchObject([{ status: 'ok', value: [1] }, { status: 'timeout' }]);
    for (const code of ['state.rows.push(2); await page.title()', 'state.rows.push(2); await state.tab.title()']) {
      expect((await plain.run(code)).error).toMatchObject({ code: 'browser_gone' });
    }
    expect(await tabhold.text('exec', '-s', 'plain', '-e', 'state.rows.length')).toBe('1');
  });

  test('session restore brings back tabs and settings behind the same URL and port, and says so once', async () => {
    expect((await closed).code).toBe(4002);
    const { id, name, cdpUrl, port } = before;
    const restored = await tabhold.json('session', 'restore', 'plain');
    expect(restored).toMatchObject({ id, name, cdpUrl, port, state: 'ready', restoration: { logins: null } });
    await expect
      .poll(async () => urlsOf(await plain.view()))
      .toEqual([`*${site.url('/private')}`, site.url('/second')]);
    const again = site.requests.findLast(({ url }) => url === '/private')!;
    expect([visits('/private').length, again.headers['x-team'], again.headers.cookie]).toEqual([2, 'blue', undefined]);
    expect(filesWith(tabhold, 'never-stored')).toEqual([]);

    const { context } = await connectPlaywright(`http://127.0.0.1:${port}`);
    expect(context.pages()).toHaveLength(2);
    const first = await plain.run('[page.url(), state.rows]');
    expect(first.value).toEqual([site.url('/private'), [{ page: 1 }]]);
    expect(first.warnings.join('\n')).toMatch(
      /tabs are new ones.*2 tabs.*page memory, form input.*handles.*no checkpoint.*to new tabs.*state\.tab/s,
    );
    expect((await plain.run('page.url()')).warnings).toEqual([]);
    expect((await plain.post('restore')).restoration).toBeNull();
  });

  test('--reuse restores the session, so its run keys and its domain policy hold', async () => {
    const reused = await tabhold.run('session', 'new', '--name', 'j', '--reuse', '--attach', chromium.url);
    expect(reused).toMatchObject({ code: 0, stdout: `${named.id}\n`, stderr: expect.stringContaining('was restored') });
    expect(await named.value(order, { key: 'order-1' })).toBe(1);
    expect(visits('/order')).toEqual(['POST']);
    expect((await named.run(`page.goto('${site.twinUrl('/blocked')}')`)).error.message).toMatch(/BLOCKED/);
    expect(visits('/blocked')).toEqual([]);
  });

  test('--restore auto brings the logins back unasked, and keeps them out of the profile', async () => {
    const event = await tabhold.event('session.restored', { sessionId: auto.id });
    expect(event).toMatchObject({ isolated: true, logins: { cookies: 1 }, checkpointAgeMs: expect.any(Number) });
    const run = await auto.run("page.evaluate('[document.body.innerText, localStorage.theme, sessionStorage.step]')");
    expect(run.value).toEqual(['row 1', 'dark-mode', 'third-step']);
    expect(run.warnings.join('\n')).toMatch(/checkpoint that was \S+ old.*isolated context/s);
    expect((await (await chromium.cdp()).send('Storage.getCookies')).cookies).toEqual([]);

    await tabhold.text('session', 'set', auto.id, '--restore', 'off');
    expect(filesWith(tabhold, 'open-sesame')).toEqual([]);
  });

  test('a page that came from a POST is not requested again, but the page that a POST led to is', async () => {
    const { notices } = await poster.post('restore');
    expect(notices.join('\n')).toContain(`${site.url('/pay')} was left blank`);
    const paths = ['/pay', '/paid', '/print', '/sign-in', '/welcome', '/search?q=hats'];
    expect(paths.map(visits)).toEqual([['POST'], ['POST'], ['POST'], ['POST'], ['GET', 'GET'], ['GET', 'GET']]);
  });
});

test('tab restore opens the last URL of a current tab that was closed or has crashed', async () => {
  const session = await openSession(tabhold, { attach: chromium.url });
  await session.value(`await page.goto('${site.url('/draft?id=7')}'); await page.close()`);
  await session.reaches('tab_gone');
  const reopened = await tabhold.text('tab', 'restore', '-s', session.id);
  expect((await session.post('tabs/restore')).targetId).toBe(reopened);

  const outside = await chromium.cdp();
  outside.send('Page.crash', {}, await outside.attach(reopened)).catch(() => {});
  await tabhold.event('tab.crashed', { sessionId: session.id });
  expect((await session.post('tabs/restore')).targetId).not.toBe(reopened);
  expect(await session.value('page.url()')).toBe(site.url('/draft?id=7'));
  expect((await session.view()).tabs).toHaveLength(1);
});

test('the runs of an ended session can be read, files included, until a prune', async () => {
  const { id } = await tabhold.api('POST', '/v1/sessions', { attach: chromium.url, name: 'done' });
  const run = await new ScriptedSession(tabhold, id, '', '').run("Buffer.from('bytes')", { key: 'last' });
  await tabhold.api('DELETE', `/v1/sessions/${id}`);
  await tabhold.event('executor.exited', { sessionId: id });

  expect(await tabhold.api('GET', '/v1/runs?session=done')).toMatchObject([{ id: run.id, status: 'ok' }]);
  const { files } = await tabhold.api('GET', `/v1/runs/last?session=${id}`);
  expect(readFileSync(files[0].path, 'utf8')).toBe('bytes');
  await tabhold.api('POST', '/v1/sessions/prune');
  expect((await tabhold.fetch('GET', `/v1/runs/${run.id}`)).status).toBe(404);
  expect(() => readFileSync(files[0].path)).toThrow(/ENOENT/);
});

test('the tabs that a browser closes as it quits come back, also under another daemon', async () => {
  const session = await openSession(tabhold, { attach: chromium.url });
  await session.post('tabs', { url: site.url('/one') });
  await session.post('tabs/close', { tab: session.tab });
  await session.post('tabs', { url: site.url('/two') });
  await until('both pages', async () => (await session.view()).tabs.every(({ title }) => /^\/(one|two)$/.test(title)));
  await chromium.quit();
  await session.reaches('waiting');
  await Promise.all([chromium.start(), tabhold.text('daemon', 'restart')]);

  const { restoration } = await session.post('restore');
  const urls = restoration.tabs.map(({ url }) => url).filter((url) => url !== 'about:blank');
  expect(urls.sort()).toEqual([site.url('/one'), site.url('/two')]);
  expect(await session.value('page.url()')).toBe(site.url('/two'));
});
