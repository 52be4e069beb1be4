// Settings that come with the session or with a client, on a browser that has a localhost of its own.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { connectMcp } from '../agents/mcp-client.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { startChromiumElsewhere } from '../support/own-network.ts';
import { freePort } from '../support/ports.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';

let link: FaultyLink;
let site: Site;
let tabhold: Tabhold;

beforeAll(async () => {
  [link, site, tabhold] = await Promise.all([startChromiumElsewhere().then(startLink), startSite(), createTabhold()]);
  link.shape({ delayMs: 5 });
  site.page('/seen', '<script>document.title = [globalThis.early, innerWidth]</script>');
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

test('session new takes each flag of session set, and they hold for the saved tab that it loads', async () => {
  writeFileSync(join(tabhold.folder, 'early.js'), 'globalThis.early = "yes"');
  const state = { cookies: [], origins: [], tabs: [{ url: site.url('/seen'), current: true }] };
  writeFileSync(join(tabhold.folder, 'state.json'), JSON.stringify(state));
  const flags = `--viewport 500x400 --page-header X-From:new --init-script early.js --allow-domain 127.0.0.1
    --block-domain ads.test --expose ${site.port} --upload-dir . --engine local --restore auto`.split(/\s+/);

  const made = await tabhold.newSession('--attach', link.url, '--state', 'state.json', ...flags);

  await expect.poll(async () => (await tabhold.api('GET', `/v1/sessions/${made.id}`)).tabs[0].title).toBe('yes,500');
  expect(site.requests.map(({ headers }) => headers['x-from'])).toEqual(['new']);
  const later = await newSession();
  expect(await tabhold.json('session', 'set', made.id)).toEqual(
    await tabhold.json('session', 'set', later.id, ...flags),
  );
  for (const { id } of [made, later]) await tabhold.api('DELETE', `/v1/sessions/${id}`);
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

test('a refused navigation names --expose for a new tab, a saved tab and an agent, and after a redirect', async () => {
  const port = await freePort();
  const url = `http://localhost:${port}/`;
  const saved = await newSession({ state: { cookies: [], origins: [], tabs: [{ url, current: true }] } });
  expect(saved.notices.join()).toContain(`session set ${saved.id} --expose ${port}`);

  const session = await newSession({ timeline: 'off' });
  const advice = `session set ${session.id} --expose ${port}`;
  expect((await tabhold.run('tab', 'new', url, '-s', session.id)).stderr).toContain(advice);
  const mcp = await connectMcp(tabhold, [...tabhold.command, 'mcp', '-s', session.id]);
  expect((await mcp.call('execute', { code: `await page.goto('${url}')` })).text).toContain(advice);

  const exposing = await newSession({ expose: [site.port] });
  const away = site.route('/away', (_, response) => response.writeHead(302, { location: url }).end());
  const pages = [await (await connectEngine(exposing)).newPage(), (await connectPlaywright(exposing.cdpUrl)).page];
  for (const page of pages) {
    await expect(page.goto(away)).rejects.toThrow(
      `has a localhost of its own; to reach the daemon's, run \`tabhold session set ${exposing.id} --expose ${site.port} --expose ${port}\``,
    );
  }
});
