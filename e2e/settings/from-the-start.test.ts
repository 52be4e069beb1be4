// Settings that come with the session or with a client, on a browser that has a localhost of its own.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { connectMcp } from '../agents/mcp-client.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { startChromiumElsewhere } from '../support/own-network.ts';
import { freePort } from '../support/ports.ts';
import { repoPath } from '../support/repo.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

const EARLY = 'globalThis.early = "yes"';

let link: FaultyLink;
let site: Site;
let tabhold: Tabhold;

beforeAll(async () => {
  [link, site, tabhold] = await Promise.all([startChromiumElsewhere().then(startLink), startSite(), createTabhold()]);
  link.shape({ delayMs: 5 });
  site.page('/seen', '<script>document.title = [globalThis.early, innerWidth]</script>');
  writeFileSync(join(tabhold.folder, 'early.js'), EARLY);
  await tabhold.newSession('--attach', link.url);
});

const newSession = (request: object = {}) => tabhold.api('POST', '/v1/sessions', { attach: link.url, ...request });
const settingsOf = ({ id }) => tabhold.api('GET', `/v1/sessions/${id}/settings`);

async function connectEngine({ id }, options = {}) {
  const { url } = await tabhold.api('POST', `/v1/sessions/${id}/playwright`, {});
  const browser = await chromium.connect(url, options);
  defer(() => browser.close());
  return browser;
}

const everyFlag = () =>
  `--viewport 500x400 --page-header X-From:new --init-script early.js --allow-domain 127.0.0.1 --block-domain ads.test
    --expose ${site.port} --upload-dir . --engine local --restore auto --timeline on --record`.split(/\s+/);

test('session new takes each flag of session set, and they hold for the saved tab that it loads', async () => {
  const state = { cookies: [], origins: [], tabs: [{ url: site.url('/seen'), current: true }] };
  writeFileSync(join(tabhold.folder, 'state.json'), JSON.stringify(state));
  const flags = everyFlag();

  const made = await tabhold.newSession('--attach', link.url, '--state', 'state.json', ...flags);

  await expect.poll(async () => (await tabhold.api('GET', `/v1/sessions/${made.id}`)).tabs[0].title).toBe('yes,500');
  expect(site.requests.map(({ headers }) => headers['x-from'])).toEqual(['new']);
  const later = await newSession();
  const expected = await tabhold.json('session', 'set', later.id, ...flags);
  await newSession({ name: 'again' });
  const reused = await tabhold.newSession('--attach', link.url, '--name', 'again', '--reuse', ...flags);
  for (const { id } of [made, reused]) expect(await tabhold.json('session', 'set', id)).toEqual(expected);
  for (const { id } of [made, later, reused]) await tabhold.api('DELETE', `/v1/sessions/${id}`);
});

test('mcp and the library take them all too, and mcp does not ignore one for a session that it is given', async () => {
  const visit = `await page.goto('${site.url('/seen')}'); return page.title()`;
  const mcp = await connectMcp(tabhold, [...tabhold.command, 'mcp', '--attach', link.url, ...everyFlag()]);
  const before = (await tabhold.status()).sessions.map(({ id }) => id);
  expect(await mcp.text('execute', { code: visit })).toContain('yes,500');
  const agents = (await tabhold.status()).sessions.find(({ id }) => !before.includes(id));

  const { connect } = await import(repoPath('library/index.js'));
  const library = await connect({ daemon: tabhold.url, token: tabhold.token });
  const session = await library.sessions.create({
    attach: link.url,
    viewport: { width: 500, height: 400 },
    pageHeaders: { 'X-From': 'new' },
    initScripts: [EARLY],
    allowDomains: ['127.0.0.1'],
    blockDomains: ['ads.test'],
    expose: [site.port],
    uploadDirs: [tabhold.folder],
    engine: 'local',
    restore: 'auto',
    timeline: 'on',
    record: true,
  });
  defer(() => session.end());
  expect(await settingsOf(session)).toEqual(await settingsOf(agents));
  expect(await settingsOf(session)).toMatchObject({ expose: [site.port], engine: 'local', record: true });
  await session.set({ expose: null });
  expect((await settingsOf(session)).expose).toBeUndefined();

  expect(await tabhold.error('mcp', '-s', session.id, '--block-domain', 'ads.test')).toMatchObject({
    code: 'usage',
    message: expect.stringContaining('--block-domain is for a session that mcp makes'),
  });
});

test('they hold for a navigation that comes the moment that the session is made', async () => {
  const { id } = await newSession({
    expose: [site.port],
    initScripts: [`early = 'at once' // ${'x'.repeat(2 ** 20)}`],
  });
  await tabhold.api('POST', `/v1/sessions/${id}/cdp`, { method: 'Page.navigate', params: { url: site.url('/seen') } });
  await expect.poll(async () => (await tabhold.api('GET', `/v1/sessions/${id}`)).tabs[0].title).toMatch(/^at once,/);
});

test("a clone's own settings go over its original's, and --reuse changes only those that it names", async () => {
  await newSession({ name: 'original', blockDomains: ['a.test'], expose: [1000] });
  const clone = await newSession({ from: 'original', expose: [2000] });
  const reused = await newSession({ name: 'original', reuse: true, blockDomains: ['b.test'] });
  expect(await settingsOf(clone)).toMatchObject({ blockDomains: ['a.test'], expose: [2000] });
  expect(await settingsOf(reused)).toMatchObject({ blockDomains: ['b.test'], expose: [1000] });
});

test('a wrong setting is refused before a browser is asked for', async () => {
  const making = ['session', 'new', '--attach-command', 'exit 1'];
  expect(await tabhold.error(...making, '--expose', 70_000)).toMatchObject({
    code: 'usage',
    message: expect.stringContaining('not a port'),
  });
});

test('exposeNetwork lends localhost to the tabs for as long as its client stays', async () => {
  const [session, other] = await Promise.all([newSession(), startSite()]);
  const { page: bystander } = await connectPlaywright(session.cdpUrl);
  const narrow = await connectEngine(session, { exposeNetwork: `localhost:${site.port}` });
  const page = await narrow.newPage();
  await page.goto(site.twinUrl('/lent'));
  await expect((await narrow.newPage()).goto(other.url())).rejects.toThrow('ERR_CONNECTION_REFUSED');

  const wide = await connectEngine(session, { exposeNetwork: '<loopback>' });
  const own = wide.contexts()[0].pages()[0];
  await own.goto(other.url('/any'));
  expect(await own.evaluate("fetch('/posted', { method: 'POST' }).then(({ status }) => status)")).toBe(200);
  expect((await settingsOf(session)).expose).toBeUndefined();
  const remote = { headers: { 'x-forwarded-for': '192.0.2.1' } };
  await expect(connectEngine(session, remote)).rejects.toThrow('one from another machine');
  await expect(chromium.connectOverCDP(session.cdpUrl, remote)).rejects.toThrow('one from another machine');

  await Promise.all([narrow.close(), wide.close()]);
  await expect.poll(async () => (await tabhold.api('GET', `/v1/sessions/${session.id}`)).clients).toBe(1);
  await expect(bystander.goto(site.url('/taken-back'))).rejects.toThrow('ERR_CONNECTION_REFUSED');
  await expect(connectEngine(session, { ...remote, exposeNetwork: '<loopback>' })).rejects.toThrow('is on another');
  await expect(connectEngine(session, { exposeNetwork: '*' })).rejects.toThrow("Give '<loopback>'");
});

test('exposeNetwork leaves out the ports that would hand over another session or a browser, unless it names them', async () => {
  const [session, open, launched] = await Promise.all([newSession(), newSession({ port: 0 }), tabhold.newSession()]);
  const activePort = join(tabhold.home, 'profiles', launched.browserId, 'DevToolsActivePort');
  const ports = [open.port, Number.parseInt(readFileSync(activePort, 'utf8'), 10), Number(new URL(link.url).port)];
  const urls = ports.map((port) => `http://127.0.0.1:${port}/json/version`);
  const wide = await connectEngine(session, { exposeNetwork: '<loopback>' });
  for (const [index, url] of urls.entries())
    await expect((await wide.newPage()).goto(url)).rejects.toThrow(`${session.id} --expose ${ports[index]}\``);

  const named = await connectEngine(session, { exposeNetwork: `<loopback>,localhost:${open.port}` });
  expect((await (await named.newPage()).goto(urls[0]))?.status()).toBe(200);
  await tabhold.api('DELETE', `/v1/sessions/${launched.id}`);
});

test('a refused navigation names --expose for a new tab, a saved tab and an agent, after a redirect and by a link', async () => {
  const port = await freePort();
  const url = `http://localhost:${port}/`;
  const saved = await newSession({ state: { cookies: [], origins: [], tabs: [{ url, current: true }] } });
  expect(saved.notices.join()).toContain(`session set ${saved.id} --expose ${port}`);

  const session = await newSession({ timeline: 'off' });
  const advice = `session set ${session.id} --expose ${port}`;
  expect((await tabhold.run('tab', 'new', url, '-s', session.id)).stderr).toContain(advice);
  const mcp = await connectMcp(tabhold, [...tabhold.command, 'mcp', '-s', session.id]);
  expect((await mcp.call('execute', { code: `await page.goto('${url}')` })).text).toContain(advice);

  const opened = await tabhold.error('open', url, '-s', session.id);
  expect(opened.message).toContain(advice);

  const exposing = await newSession({ expose: [site.port] });
  const linking = site.page('/linking', `<a href="${url}">on</a>`);
  const click = `await page.goto('${linking}'); await page.click('a')`;
  await tabhold.json('exec', '-s', exposing.id, '-e', click);
  await expect.poll(() => tabhold.text('timeline', '-s', exposing.id)).toContain(`needs --expose ${port}`);
  const away = site.route('/away', (_, response) => response.writeHead(302, { location: url }).end());
  const pages = [await (await connectEngine(exposing)).newPage(), (await connectPlaywright(exposing.cdpUrl)).page];
  for (const page of pages) {
    await expect(page.goto(away)).rejects.toThrow(
      `has a localhost of its own; to reach the daemon's, run \`tabhold session set ${exposing.id} --expose ${site.port} --expose ${port}\``,
    );
  }
});
