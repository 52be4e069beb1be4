import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import type { Site } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { NEW_KEY, putRecords, RECORDS, RECORDS_AS_READ, readRecords, startShop, writeFile } from './stage.ts';

/** One test counts the bytes on an idle link, which are otherwise pings. */
const QUIET = { pingAfter: '1h' };
/** Up to five pings of 14 bytes still follow a link's last use. The shortest command is longer than all of them. */
const TRAILING_PINGS = [0, 14, 28, 42, 56, 70];

let chromium: Chromium;
let tabhold: Tabhold;
let site: Site;

beforeAll(async () => {
  [chromium, tabhold, site] = await Promise.all([startChromium(), createTabhold(QUIET), startShop()]);
  await tabhold.text('daemon', 'start');
  // It keeps the link up between tests.
  await tabhold.api('POST', '/v1/sessions', { attach: chromium.url });
});

const ending = (session: any) => {
  defer(() => tabhold.fetch('DELETE', `/v1/sessions/${session.id}`));
  return session;
};
const newSession = async (body: object) =>
  ending(await tabhold.api('POST', '/v1/sessions', { attach: chromium.url, ...body }));
const save = (id: string, body = {}) => tabhold.api('POST', `/v1/sessions/${id}/save`, body);
const pathOf = (name: string) => join(tabhold.folder, name);
const names = (list: { name: string }[]) => list.map(({ name }) => name).sort();

describe('a session that is logged in', () => {
  const TOKEN = '"\\ </script> `x` \u2028 é😀 \ud800';
  let original: any;
  let client: Awaited<ReturnType<typeof connectPlaywright>>;

  beforeAll(async () => {
    original = await tabhold.api('POST', '/v1/sessions', { attach: chromium.url, isolated: true });
    client = await connectPlaywright(original.cdpUrl);
    const { page, context } = client;
    await page.goto(site.twinUrl('/left'));
    await page.evaluate(
      "localStorage.left = 'behind'; navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready).then(() => {})",
      site.script('/worker.js', "onfetch = (event) => event.respondWith(fetch('/from-worker'))"),
    );
    await page.goto(site.url('/login'));
    await page.evaluate(`localStorage.token = ${JSON.stringify(TOKEN)}; sessionStorage.step = '2'`);
    await putRecords(page, RECORDS);
    const chip = {
      name: 'chip',
      value: '1',
      domain: 'widget.test',
      path: '/',
      secure: true,
      sameSite: 'None',
    } as const;
    await context.addCookies([
      { ...chip, partitionKey: 'https://shop.test', expires: Math.floor(Date.now() / 1000) + 999 },
    ]);
    await page.goto(site.url('/app'));
  });

  test('is saved, unnoticed, to an owner-only file that stock Playwright reads', async () => {
    const opened = [];
    client.context.on('page', (page) => opened.push(page));
    writeFileSync(pathOf('login.json'), 'old', { mode: 0o644 });
    await client.page.evaluate('heard.length = 0');
    site.requests.length = 0;
    const saved = await tabhold.json('session', 'save', original.id, 'login.json');
    expect(saved).toMatchObject({ cookies: 2, origins: 2, tabs: 1, notices: [] });
    const requests = site.requests.map(({ url }) => url).filter((url) => url !== '/worker.js');
    expect([requests, opened, await client.page.evaluate('heard')]).toEqual([[], [], []]);
    expect((await tabhold.api('GET', `/v1/sessions/${original.id}`)).tabs).toHaveLength(1);
    expect(await tabhold.events('tab.gone', { sessionId: original.id })).toEqual([]);
    expect(statSync(pathOf('login.json')).mode & 0o777).toBe(0o600);

    const context = await client.browser.newContext({ storageState: pathOf('login.json') });
    expect(await context.cookies()).toEqual(expect.arrayContaining(await client.context.cookies()));
    const page = await context.newPage();
    await page.goto(site.url('/app'));
    expect(await page.evaluate('atStart')).toEqual({ cookie: 'sid=s3cret', token: TOKEN });
    expect(await readRecords(page)).toEqual(RECORDS_AS_READ);
    await context.storageState({ path: pathOf('playwright.json'), indexedDB: true });
    await context.close();
  });

  test('--state has it all in place before the first request, in a context of its own', async () => {
    await tabhold.text('session', 'save', original.id, 'login.json');
    site.requests.length = 0;
    const session = ending(await tabhold.newSession('--attach', chromium.url, '--state', 'login.json'));
    expect(session.loaded).toEqual({ cookies: 2, origins: 2, tabs: 1, expired: 0, invalid: 0 });
    const { page, context } = await connectPlaywright(session.cdpUrl);
    await page.waitForLoadState();
    expect(site.requests.map(({ url }) => url).filter((url) => url !== '/worker.js')).toEqual(['/app']);
    expect(await page.evaluate('[atStart, history.length]')).toEqual([
      { cookie: 'sid=s3cret', token: TOKEN, step: '2' },
      1,
    ]);
    expect(await readRecords(page)).toEqual(RECORDS_AS_READ);
    expect(await context.cookies()).toEqual(expect.arrayContaining(await client.context.cookies()));
    expect((await save(session.id, { domains: ['localhost'] })).state).toEqual({
      cookies: [],
      origins: [{ origin: site.twinUrl(''), localStorage: [{ name: 'left', value: 'behind' }], indexedDB: [] }],
      tabs: [],
    });
    expect((await (await chromium.cdp()).send('Storage.getCookies')).cookies).toEqual([]);
    expect(tabhold.log() + JSON.stringify(await tabhold.events())).not.toContain('s3cret');
  });

  test('--state reads what Playwright wrote', async () => {
    const session = await newSession({ state: readFileSync(pathOf('playwright.json'), 'utf8') });
    const { page } = await connectPlaywright(session.cdpUrl);
    await page.goto(site.url('/app'));
    expect(await page.evaluate('atStart')).toEqual({ cookie: 'sid=s3cret', token: TOKEN });
    expect(await readRecords(page)).toEqual(RECORDS_AS_READ);
  });

  test('--from clones it with its settings, and the two then go their own ways', async () => {
    await tabhold.api('PATCH', `/v1/sessions/${original.id}/settings`, { blockDomains: ['ads.test'] });
    const clone = ending(await tabhold.newSession('--attach', chromium.url, '--from', original.id));
    const { page, context } = await connectPlaywright(clone.cdpUrl);
    await page.waitForLoadState();
    expect(await page.evaluate('atStart')).toEqual({ cookie: 'sid=s3cret', token: TOKEN, step: '2' });
    expect((await tabhold.api('GET', `/v1/sessions/${clone.id}/settings`)).blockDomains).toEqual(['ads.test']);
    await context.clearCookies();
    expect(names(await client.context.cookies())).toEqual(['chip', 'sid']);
  });

  test('a tab behind a dialog costs only its sessionStorage, and a key only its record', async () => {
    await client.page.evaluate(`${NEW_KEY}.then((key) => void (window.key = key))`);
    await putRecords(client.page, '{ zkey: window.key }');
    const shown = client.page.waitForEvent('dialog');
    await client.page.evaluate('setTimeout(alert)');
    const dialog = await shown;
    const { state, notices, lost } = await save(original.id);
    await dialog.accept();
    expect(notices).toEqual([
      expect.stringMatching(/sessionStorage of tab \w+ could not be read/),
      expect.stringContaining('Left out 1 IndexedDB record'),
    ]);
    expect(lost).toEqual([
      expect.stringContaining('sessionStorage'),
      `1 IndexedDB record of ${site.url('')} with a CryptoKey`,
    ]);
    expect(state.origins.find(({ origin }) => origin === site.url('')).indexedDB[0].stores[0].records).toHaveLength(2);
  });
});

test('a cookies.txt loads without its expired and invalid lines, which are counted', async () => {
  const lines = [
    '# Netscape HTTP Cookie File',
    '#HttpOnly_.shop.test\tTRUE\t/\tTRUE\t4102444800\tsid\tabc',
    'shop.test\tFALSE\t/\tFALSE\t0\tempty\t',
    'shop.test\tFALSE\t/\tTRUE\t0\t__Host-id\t1',
    'shop.test\tFALSE\t/\tFALSE\t1000\told\t1',
    'shop.test\tFALSE\t/\tFALSE\t0\t__Secure-not\ta;b',
    'half a line',
  ];
  writeFileSync(pathOf('cookies.txt'), `\ufeff${lines.join('\r\n')}`, 'utf16le');
  const { stdout, stderr } = await tabhold.run('session', 'new', '--attach', chromium.url, '--state', 'cookies.txt');
  expect(stderr).toContain('Skipped 1 expired cookie and 2 invalid entries.');
  const { cookies } = (await save(ending({ id: stdout.trim() }).id)).state;
  expect(names(cookies)).toEqual(['__Host-id', 'empty', 'sid']);
  expect(cookies).toContainEqual(expect.objectContaining({ name: 'sid', domain: '.shop.test', httpOnly: true }));
  expect(cookies).toContainEqual(expect.objectContaining({ name: 'empty', domain: 'shop.test', expires: -1 }));
});

test('what is no saved state is refused with the cause, and leaves no session', async () => {
  const count = async () => (await tabhold.api('GET', '/v1/sessions')).length;
  const before = await count();
  writeFileSync(pathOf('cut.json'), '{"cookies": [{"name": "sid", "value": "s3cret');
  const refusal = { exit: 2, message: 'cut.json is not valid JSON: it is cut short. Nothing was changed.' };
  expect(await tabhold.error('session', 'new', '--state', 'cut.json')).toMatchObject(refusal);
  expect(await tabhold.error('mcp', '--state', 'cut.json')).toMatchObject(refusal);
  await expect(newSession({ state: { name: 'x' } })).rejects.toThrow(/400.*has neither/);
  await expect(newSession({ from: 'nobody' })).rejects.toThrow(/404.*no session/);
  await expect(newSession({ from: '-', state: [] })).rejects.toThrow(/400.*--state and --from/);
  expect(await count()).toBe(before);
});

test('in a shared profile only the visited sites are saved, unless others are asked for', async () => {
  const cookies = ['.shop.test', 'api.shop.test', 'bank.test'].map((domain) => ({ name: domain, value: '1', domain }));
  const browser = await chromium.cdp();
  await browser.send('Storage.setCookies', { cookies });
  defer(() => browser.send('Storage.clearCookies'));
  const { id, cdpUrl } = await newSession({});
  const { page } = await connectPlaywright(cdpUrl);
  await page.goto(`http://www.shop.test:${site.port}/`);
  await page.goto('about:blank');
  const saved = async (body: object) => names((await save(id, body)).state.cookies);
  expect(await saved({})).toEqual(['.shop.test', 'api.shop.test']);
  expect(await saved({ domains: ['bank.test', 'www.shop.test'] })).toEqual(['.shop.test', 'bank.test']);
  expect(await saved({ allSites: true })).toHaveLength(3);
});

test.runIf(SOAK)('a large state crosses whole, but for a database past the limit', async () => {
  const cookies = Array.from({ length: 2000 }, (_, n) => ({
    name: `c${n}`,
    value: 'v'.repeat(200),
    domain: `s${n % 40}.test`,
  }));
  const database = (name: string, count: number, length: number) => {
    const records = Array.from({ length: count }, (_, id) => ({ value: { id, text: 'é'.repeat(length) } }));
    return { name, version: 1, stores: [{ name: 's', keyPath: 'id', autoIncrement: false, indexes: [], records }] };
  };
  const localStorage = [{ name: 'big', value: '"'.repeat(2_000_000) }];
  const kept = { origin: site.url(''), localStorage, indexedDB: [database('small', 1001, 10)] };
  const origins = [{ ...kept, indexedDB: [database('cache', 18, 1_000_000), ...kept.indexedDB] }];
  writeFileSync(pathOf('large.json'), JSON.stringify({ cookies, origins }));
  const session = ending(await tabhold.newSession('--attach', chromium.url, '--state', 'large.json'));
  expect(session.loaded).toMatchObject({ cookies: 2000, origins: 1, invalid: 0 });
  const { state, notices } = await save(session.id);
  expect([state.cookies.length, state.origins]).toEqual([2000, [kept]]);
  expect(notices).toEqual([expect.stringContaining('Left out 1 database')]);
});

test.runIf(SOAK)(
  'a checkpoint follows each kind of change, rests when the session does, and ends with it',
  async () => {
    const plain = await newSession({ isolated: true, state: [{ name: 'a', value: 'unkept', domain: 'shop.test' }] });
    const { id, cdpUrl } = await newSession({ isolated: true, restore: 'auto' });
    const folder = join(tabhold.home, 'logins', id);
    const files = () => (existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : []);
    const text = () =>
      files()
        .map((name) => readFileSync(join(folder, name), 'utf8'))
        .join();
    const kept = (...marks: string[]) => until(marks.join(), () => marks.every((mark) => text().includes(mark)));
    const sent = async () => (await tabhold.status()).browsers[0].link.bytesOut;
    /** So that a change is not picked up by a round that an earlier one has caused. */
    const atRest = () =>
      until('no round for longer than one takes to come', async () => {
        const before = text();
        await sleep(1300);
        return text() === before;
      });

    const { page, context, browser } = await connectPlaywright(cdpUrl);
    await page.goto(site.url('/login'));
    await putRecords(page, "{ a: 'first-record' }");
    await kept('s3cret', 'first-record', '/login');
    const refresh = site.page('/refresh', '', { 'set-cookie': 'sid=by-header; HttpOnly' });
    await atRest();
    await page.evaluate(`fetch('${refresh}'); localStorage.a = 'local-item'; sessionStorage.a = 'session-item'`);
    await kept('by-header', 'local-item', 'session-item');
    await atRest();
    await page.evaluate("document.cookie = 'a=by-script'");
    await putRecords(page, "{ b: 'second-record' }");
    await kept('by-script', 'second-record');
    await atRest();
    await context.addCookies([{ name: 'b', value: 'by-client', url: 'https://shop.test' }]);
    await kept('by-client');
    await page.evaluate(writeFile('note', 'in-a-file'));
    await kept(btoa('in-a-file'));
    await browser.close();

    await atRest();
    const before = await sent();
    await sleep(2200);
    expect(TRAILING_PINGS).toContain((await sent()) - before);
    expect(files().map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
    expect(await tabhold.events('checkpoint.incomplete')).toEqual([]);
    expect(existsSync(join(tabhold.home, 'logins', plain.id, 'cookies.json'))).toBe(false);
    await tabhold.api('DELETE', `/v1/sessions/${id}`);
    expect(existsSync(folder)).toBe(false);
  },
);
