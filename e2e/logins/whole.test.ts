// A state arrives whole, or what it lacks is named.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import type { Site } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { getRecord, putRecords, readFile, startShop, writeFile } from './stage.ts';

let chromium: Chromium;
let tabhold: Tabhold;
let site: Site;

beforeAll(async () => {
  [chromium, tabhold, site] = await Promise.all([startChromium(), createTabhold(), startShop()]);
  await tabhold.text('daemon', 'start');
  // It keeps the link up between tests.
  await tabhold.api('POST', '/v1/sessions', { attach: chromium.url, name: 'in-the-profile' });
});

async function newSession(body: object = {}) {
  const session = await tabhold.api('POST', '/v1/sessions', { attach: chromium.url, isolated: true, ...body });
  defer(() => tabhold.fetch('DELETE', `/v1/sessions/${session.id}`));
  return session;
}
const save = (id: string, from = tabhold) => from.api('POST', `/v1/sessions/${id}/save`);
const pairs = (list: { name: string; value: string }[]) => list.map(({ name, value }) => `${name}=${value}`).sort();
const loginOf = (who: string) => ({
  cookies: [{ name: 'sid', value: who, domain: '127.0.0.1' }],
  origins: [{ origin: site.url(''), localStorage: [{ name: 'token', value: who }] }],
  tabs: [{ url: site.url('/app'), sessionStorage: [{ name: 'step', value: who }] }],
});

test.runIf(SOAK)('thousands of items reach each of many origins', async () => {
  const localStorage = Array.from({ length: 5000 }, (_, n) => ({ name: `item-${n}`, value: 'v'.repeat(50) }));
  const hosts = Array.from({ length: SOAK ? 24 : 7 }, (_, n) => (n % 2 ? `http://s${n}.test` : `https://s${n}.test`));
  const { id } = await newSession({ state: { origins: hosts.map((origin) => ({ origin, localStorage })) } });
  const { origins } = (await save(id)).state;
  expect(origins.map((saved) => [saved.origin, saved.localStorage.length])).toEqual(hosts.map((host) => [host, 5000]));
});

const databaseOf = (count: number, length: number) => {
  const records = Array.from({ length: count }, (_, id) => ({ value: { id, text: 'v'.repeat(length) } }));
  return {
    name: 'auth',
    version: 1,
    stores: [{ name: 's', keyPath: 'id', autoIncrement: false, indexes: [], records }],
  };
};
const originsOf = (count: number) =>
  Array.from({ length: count }, (_, n) => ({
    origin: `http://o${n}.shop.test:${site.port}`,
    localStorage: [{ name: 'token', value: `t${n}` }],
    indexedDB: [databaseOf(1, 10)],
  }));

test('among many origins a large one is saved whole, and a cookie that the browser refuses costs no other', async () => {
  const origins = originsOf(8);
  origins[3].indexedDB = [databaseOf(4, 1_000_000)];
  const cookies = [...loginOf('ada').cookies, { name: '__Secure-not', value: 'a;b', domain: 'shop.test' }];
  const { id, loaded, notices } = await newSession({ state: { cookies, origins } });
  expect(loaded).toMatchObject({ cookies: 1, origins: 8, invalid: 1 });
  expect(notices[0]).toBe('Left out 1 cookie: refused by the browser.');
  const { state, lost } = await save(id);
  expect([pairs(state.cookies), lost]).toEqual([['sid=ada'], []]);
  expect(state.origins).toEqual(origins);
});

test.runIf(SOAK)(
  'an origin whose database stays locked is named, and those that waited for its turn are saved',
  async () => {
    const [locked, ...others] = originsOf(8);
    const { id, cdpUrl } = await newSession({ state: { origins: [locked, ...others] } });
    const { page } = await connectPlaywright(cdpUrl);
    await page.goto(`${locked.origin}/app`);
    await page.evaluate(`new Promise((holding) => {
      indexedDB.open('auth').onsuccess = ({ target }) => {
        const store = target.result.transaction('s', 'readwrite').objectStore('s');
        const hold = () => (store.count().onsuccess = () => holding(void hold()));
        hold();
      };
    })`);
    const { state, notices } = await save(id);
    expect(notices).toEqual([`The storage of ${locked.origin} could not be read: the page did not answer.`]);
    expect(state.origins).toEqual(others);
  },
  60_000,
);

test('a client cannot send a chain, whose steps would pass no rule', async () => {
  const client = await connectCdp((await newSession()).cdpUrl);
  const page = await client.attach((await client.pages())[0].targetId);
  const steps = [{ id: 1, method: 'Target.getTargets' }];
  for (const order of ['chain', 'setTerms', 'lookOut', 'unanswered'])
    await expect(client.send(`Tabhold.${order}`, { steps }, page)).rejects.toThrow('no client may send one');
});

test("blobs and private files are carried, and the files also to and from Playwright's own state", async () => {
  const original = await newSession();
  const { page, browser } = await connectPlaywright(original.cdpUrl);
  await page.goto(site.url('/app'));
  await putRecords(page, "{ a: [new Blob(['é'], { type: 'x/y' }), new File(['f'], 'a.txt', { lastModified: 7 })] }");
  await page.evaluate(writeFile('note', 'kept'));
  const { state, lost } = await save(original.id);
  expect(lost).toEqual([]);

  const { page: copy } = await connectPlaywright((await newSession({ state })).cdpUrl);
  const described =
    'async ([blob, file]) => [await blob.text(), blob.type, await file.text(), file.name, file.lastModified]';
  expect(await copy.evaluate(`${getRecord('a')}.then(${described})`)).toEqual(['é', 'x/y', 'f', 'a.txt', 7]);
  expect(await copy.evaluate(readFile('note'))).toBe('kept');

  const stock = await browser.newContext({ storageState: state });
  const stockPage = await stock.newPage();
  await stockPage.goto(site.url('/app'));
  await putRecords(stockPage, "{ a: new Blob(['dropped']) }");
  const third = await newSession({ state: await stock.storageState({ indexedDB: true, opfs: true }) });
  expect(third.notices).toEqual([expect.stringContaining('lacks a blob or a key in 1 IndexedDB record')]);
  expect((await save(third.id)).state.origins[0].opfs).toEqual([
    { path: 'docs', type: 'directory' },
    { path: 'docs/note', type: 'file', base64: btoa('kept') },
  ]);
});

test('a page that the debugger holds is saved', async () => {
  const { id, cdpUrl } = await newSession();
  const { page, context } = await connectPlaywright(cdpUrl);
  await page.goto(site.url('/app'));
  await page.evaluate("sessionStorage.step = '\\ud800'; localStorage.token = 't'; setInterval(() => {}, 10)");
  await putRecords(page, '{ a: 1 }');
  const cdp = await context.newCDPSession(page);
  await cdp.send('Debugger.enable');
  await Promise.all([new Promise((paused) => cdp.once('Debugger.paused', paused)), cdp.send('Debugger.pause')]);

  const { state, lost } = await save(id);
  expect(lost).toEqual([]);
  expect(state).toMatchObject({
    origins: [{ localStorage: [{ name: 'token', value: 't' }], indexedDB: [{ name: 'auth' }] }],
    tabs: [{ sessionStorage: [{ name: 'step', value: '\ud800' }] }],
  });
});

// Chromium can keep a frame of ours out of a paused process only in a secure context, which `.localhost` is.
test.each(SOAK ? ['localhost', 'test'] : ['localhost'])(
  'a move and a saved state carry what frames keep apart, under .%s',
  async (ending) => {
    const at = (name: string) => `http://${name}.${ending}:${site.port}`;
    const urls = [`${at('captcha')}/middle`, `${at('shop')}/inner`, `${at('shop')}/outer`, `${at('www.shop')}/inner`];
    const tell = `<script>
    told = [];
    onmessage = ({ data }) => told.push(data);
    const items = [localStorage.who, localStorage.length, sessionStorage.who];
    if (localStorage.who) ${getRecord('a')}.then((record) => top.postMessage([...items, record], '*'));
    else top.postMessage(['nothing', location.href], '*');
  </script>`;
    site.page('/outer', `${tell}<iframe src="${urls[0]}"></iframe><iframe src="${urls[3]}"></iframe>`);
    site.page('/middle', `${tell}<iframe src="${urls[1]}"></iframe>`);
    site.page('/inner', tell);
    const expectAllIn = async (page: Page) => {
      await page.waitForFunction('window.told?.length === 4');
      expect(await page.evaluate('told.sort()')).toEqual(urls.map((url) => [url, 2001, url, url]));
    };
    const { id, cdpUrl } = await newSession();
    const { page } = await connectPlaywright(cdpUrl);
    await page.goto(`${at('shop')}/outer`);
    for (const frame of page.frames()) {
      await frame.evaluate(`for (let n = 0; n < 2000; n++) localStorage[n] = 'v'.repeat(200);
      localStorage.who = sessionStorage.who = location.href`);
      await putRecords(frame, '{ a: location.href }');
    }

    const there = await startChromium();
    await tabhold.api('POST', `/v1/sessions/${id}/move`, { attach: there.url });
    const { page: moved, browser } = await connectPlaywright(cdpUrl);
    await expectAllIn(moved);

    const { state, lost } = await save(id);
    expect(lost).toEqual([]);
    await expectAllIn((await connectPlaywright((await newSession({ state })).cdpUrl)).page);
    const stock = await (await browser.newContext({ storageState: state })).storageState();
    expect(stock.origins.map(({ origin }) => origin).sort()).toEqual([at('shop'), at('www.shop')]);
    expect(site.requests.filter(({ url }) => url === '/.tabhold')).toEqual([]);
    await tabhold.api('DELETE', `/v1/sessions/${id}`);
  },
  60_000,
);

test('thousands of items reach the sessionStorage of a tab, and one that does not fit is named', async () => {
  const fitting = Array.from({ length: 5000 }, (_, n) => ({ name: `item-${n}`, value: 'v'.repeat(200) }));
  const sessionStorage = [{ name: 'huge', value: 'v'.repeat(6 * 2 ** 20) }, ...fitting];
  const { id, notices } = await newSession({
    state: { cookies: [], tabs: [{ url: site.url('/app'), sessionStorage }] },
  });
  expect(notices).toEqual([`Left out 1 item of the sessionStorage of ${site.url('')}, past the quota.`]);
  expect((await save(id)).state.tabs[0].sessionStorage.length).toBe(5000);
});

test('the cookies that each client exports are sent as before, a partitioned one of the top site too', async () => {
  const lines = ['chip=1; Secure; SameSite=None; Partitioned', 'sid=2; HttpOnly; SameSite=Strict', 'z=3; Max-Age=999'];
  site.route('/set', (_, response) => response.writeHead(200, { 'set-cookie': lines }).end());
  const { cdpUrl } = await newSession();
  const browser = await connectPuppeteer(cdpUrl);
  const [page] = await browser.pages();
  await page.goto(site.twinUrl('/set'));
  const exports = {
    'page.cookies': await page.cookies(),
    'browser.cookies': await browser.cookies(),
    'context.cookies': await (await connectPlaywright(cdpUrl)).context.cookies(),
    'Storage.getCookies': (await (await connectCdp(cdpUrl)).send('Storage.getCookies')).cookies,
  };
  for (const [name, cookies] of Object.entries(exports)) {
    await newSession({ state: { cookies, tabs: [{ url: site.twinUrl(`/${name}`) }] } });
    const sent = site.requests.find(({ url }) => url === `/${name}`)?.headers.cookie;
    expect([name, sent?.split('; ').sort()]).toEqual([name, ['chip=1', 'sid=2', 'z=3']]);
  }
});

test('session load signs a live session in, and opens each saved tab once', async () => {
  const { id, cdpUrl } = await newSession({ state: [{ name: 'own', value: '1', domain: 'other.test' }] });
  const { page, context } = await connectPlaywright(cdpUrl);
  for (const who of ['ada', 'bob']) {
    writeFileSync(join(tabhold.folder, 'login.json'), JSON.stringify(loginOf(who)));
    const text = await tabhold.text('session', 'load', id, 'login.json');
    expect(text).toContain('Loaded 1 cookie, the storage of 1 origin and 1 tab from login.json.');
    await page.waitForFunction(`window.atStart?.token === '${who}'`);
    expect(await page.evaluate('atStart')).toEqual({ cookie: `sid=${who}`, token: who, step: who });
  }
  expect([context.pages().length, pairs(await context.cookies())]).toEqual([1, ['own=1', 'sid=bob']]);
  const refusal = await tabhold.error('session', 'load', 'in-the-profile', 'login.json');
  expect(refusal).toMatchObject({ exit: 2, message: expect.stringContaining("browser's own profile") });
});

test('a load that cannot write says so, to the next run too, and changes no cookie', async () => {
  const { id, cdpUrl } = await newSession({ state: loginOf('ada') });
  const { page, context } = await connectPlaywright(cdpUrl);
  await page.evaluate("new Promise((done) => { (window.held = indexedDB.open('auth', 1)).onsuccess = () => done() })");
  const origins = [{ origin: site.url(''), indexedDB: [{ name: 'auth', version: 2, stores: [] }] }];
  const loading = tabhold.api('POST', `/v1/sessions/${id}/load`, { state: { ...loginOf('bob'), origins } });
  await expect(loading).rejects.toThrow(/only a part.*keeps an older database open/);
  expect(pairs(await context.cookies())).toEqual(['sid=ada']);
  expect((await tabhold.json('exec', '-s', id, '-e', '1')).warnings.join()).toContain('A load of saved logins failed');
});

test('--reuse loads a state that is new to the session, and of one that it has had only what it lacks', async () => {
  const reuse = (state: object) => newSession({ name: 'job', reuse: true, state });
  const { id, cdpUrl } = await reuse(loginOf('ada'));
  const { page } = await connectPlaywright(cdpUrl);
  const held = () => page.evaluate('[document.cookie, localStorage.token]');
  await page.evaluate("document.cookie = 'sid=renewed'; localStorage.clear()");
  expect((await reuse(loginOf('ada'))).loaded).toMatchObject({ cookies: 0, origins: 1, tabs: 0 });
  await expect.poll(held).toEqual(['sid=renewed', 'ada']);

  const { state } = await save(id);
  await page.evaluate("document.cookie = 'sid=again'");
  await reuse(state);
  expect(await held()).toEqual(['sid=again', 'ada']);

  expect((await reuse(loginOf('bob'))).loaded).toMatchObject({ cookies: 1, origins: 1, tabs: 1 });
  await expect.poll(held).toEqual(['sid=bob', 'bob']);
  await expect(newSession({ name: 'in-the-profile', isolated: undefined, reuse: true, state })).rejects.toThrow(
    /409.*own profile/,
  );
});

const CUTS = ['direct', 'keeper'].flatMap((mode) =>
  ['daemon', 'link'].flatMap((what) => ['logins', 'tabs'].map((step) => ({ mode, what, step }))),
);

test.each(SOAK ? CUTS : CUTS.slice(0, 1))(
  'a load is finished after the $what has died at its $step, on a $mode link',
  async ({ mode, what, step }) => {
    const [own, link] = await Promise.all([createTabhold(), startLink(chromium)]);
    const { id, cdpUrl } = await own.newSession('--attach', link.url, '--link', mode, '--isolated');
    const intent = join(own.home, 'logins', id, 'loading.json');
    link.shape({ delayMs: 30 });
    const loading = own.fetch('POST', `/v1/sessions/${id}/load`, { state: loginOf('ada') }).catch(() => {});
    await until(`the ${step}`, () => readFileSync(intent, 'utf8').includes(step === 'tabs' ? '"placed"' : '"sid"'));
    if (what === 'daemon') await own.killDaemon();
    else link.reset();
    link.shape();
    await loading;
    await own.text('daemon', 'start');

    const { context } = await connectPlaywright(cdpUrl);
    expect(pairs(await context.cookies())).toEqual(['sid=ada']);
    await until('the load to end', () => !existsSync(intent));
    const { origins, tabs } = (await save(id, own)).state;
    expect({ origins, tabs }).toMatchObject({ origins: loginOf('ada').origins, tabs: loginOf('ada').tabs });
    await own.api('DELETE', `/v1/sessions/${id}`);
  },
);
