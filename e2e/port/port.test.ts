import { once } from 'node:events';
import { get } from 'node:http';
import { createServer } from 'node:net';
import CDP from 'chrome-remote-interface';
import { beforeAll, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { connectPuppeteer } from '../support/clients.ts';
import { freePort, listen } from '../support/ports.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

let chromium: Chromium;
let site: Site;
let tabhold: Tabhold;
let session: any;

beforeAll(async () => {
  [chromium, site, tabhold] = await Promise.all([startChromium(), startSite(), createTabhold()]);
  session = await tabhold.newSession('--attach', chromium.url, '--port', 0);
});

const newSession = (port: number) => tabhold.api('POST', '/v1/sessions', { attach: chromium.url, port });
const json = async (port: number, path: string): Promise<any> => JSON.parse((await ask(port, path)).body);

async function ask(port: number, path: string, options: object = {}): Promise<{ status: number; body: string }> {
  const [response] = await once(get({ host: '127.0.0.1', port, path, agent: false, ...options }), 'response');
  return { status: response.statusCode, body: Buffer.concat(await response.toArray()).toString() };
}

test('chrome-remote-interface drives the current tab, and opens, activates and closes another', async () => {
  const { port } = session;
  const client = await CDP({ port });
  defer(() => client.close());
  await client.Page.enable();
  await Promise.all([client.Page.loadEventFired(), client.Page.navigate({ url: site.url('/driven') })]);
  expect((await client.Runtime.evaluate({ expression: 'document.title' })).result.value).toBe('/driven');

  const opened = await CDP.New({ port, url: site.url('/opened?a=1') });
  const listed = async () => (await CDP.List({ port })).map(({ id, url }) => [id, url]);
  await expect.poll(listed).toEqual([
    [session.tabs[0].targetId, site.url('/driven')],
    [opened.id, site.url('/opened?a=1')],
  ]);
  const second = await CDP({ port, target: opened.id });
  const disconnected = once(second, 'disconnect');
  await CDP.Activate({ port, id: opened.id });
  await CDP.Close({ port, id: opened.id });
  await disconnected;
  expect(await listed()).toHaveLength(1);
  expect((await CDP.Version({ port })).Browser).toBe((await json(chromium.port, '/json/version')).Browser);
});

test("Puppeteer's browserURL reaches the session's tabs and no others", async () => {
  const browser = await connectPuppeteer(`http://127.0.0.1:${session.port}`);
  expect(await browser.pages()).toHaveLength(1);
  const page = await browser.newPage();
  await page.goto(site.url('/puppeteer'));
  expect(await page.title()).toBe('/puppeteer');
  await page.close();
});

test("somebody else's tab cannot be closed, activated or connected to", async () => {
  const observer = await chromium.cdp();
  const stranger = await observer.openTab();
  for (const command of ['close', 'activate']) {
    expect(await ask(session.port, `/json/${command}/${stranger}`)).toEqual({
      status: 404,
      body: `No such target id: ${stranger}`,
    });
  }
  await expect(connectCdp(`ws://127.0.0.1:${session.port}/devtools/page/${stranger}`)).rejects.toThrow('404');
  expect((await observer.pages()).map(({ targetId }) => targetId)).toContain(stranger);
});

test.each([
  ['/json/version', { headers: { host: 'site.test' } }],
  ['/json/version', { headers: { host: 'localhost.site.test:9222' } }],
  ['/json/new', {}],
  ['/json/new', { method: 'POST' }],
  ['/json/close/unknown', {}],
  ['/json/unknown', {}],
])('%s with %j is refused as Chromium refuses it', async (path, options) => {
  const ours = await ask(session.port, path, options);
  expect(ours.status).toBeGreaterThanOrEqual(400);
  expect(ours).toEqual(await ask(chromium.port, path, options));
});

test('a websocket from a web page is refused, and discovery follows the Host that was sent', async () => {
  const { webSocketDebuggerUrl: url } = await json(session.port, '/json/version');
  await expect(connectCdp(url, { origin: site.url() })).rejects.toThrow('403');
  await expect(connectCdp(url, { headers: { host: 'site.test' } })).rejects.toThrow('500');
  const { body } = await ask(session.port, '/json/version/', { headers: { host: 'localhost:1234' } });
  expect(JSON.parse(body).webSocketDebuggerUrl).toBe(url.replace(`127.0.0.1:${session.port}`, 'localhost:1234'));
  expect(body).not.toContain(session.cdpUrl.split('/').at(-1));
});

test.runIf(process.platform === 'linux')('the port is bound on loopback alone', async () => {
  // Linux refuses to bind a second address of a port that is bound on all of them.
  const server = createServer().listen(session.port, '127.0.0.2');
  defer(() => server.close());
  await expect(once(server, 'listening')).resolves.toEqual([]);
});

test('a port that is taken is refused, and leaves no session or tab', async () => {
  const squatter = createServer();
  const taken = await listen(squatter);
  defer(() => squatter.close());
  const tabs = (await (await chromium.cdp()).pages()).length;
  expect(await tabhold.error('session', 'new', '--attach', chromium.url, '--port', taken)).toMatchObject({
    code: 'conflict',
    message: `Port ${taken} is in use by another program.`,
  });
  await expect(newSession(session.port)).rejects.toThrow(`belongs to session ${session.id}`);
  expect(await tabhold.api('GET', '/v1/sessions')).toHaveLength(1);
  expect(await (await chromium.cdp()).pages()).toHaveLength(tabs);
});

test("an ended session frees its port, and its URL does not lead to the port's next session", async () => {
  const port = await freePort();
  const first = await newSession(port);
  const { webSocketDebuggerUrl } = await json(port, '/json/version');
  const client = await connectCdp(webSocketDebuggerUrl);
  await tabhold.api('DELETE', `/v1/sessions/${first.id}`);
  expect((await client.closed).code).toBe(4000);
  await newSession(port);
  await expect(connectCdp(webSocketDebuggerUrl)).rejects.toThrow('404');
});

test('ports and their URLs outlive the daemon, and one that was taken meanwhile is waited for', async () => {
  const [kept, lost] = [await newSession(await freePort()), await newSession(await freePort())];
  const [{ webSocketDebuggerUrl, id }] = await json(kept.port, '/json/list');
  await tabhold.killDaemon();
  const squatter = createServer();
  defer(() => squatter.close());
  // A killed process keeps its sockets until its last thread has gone.
  await until('the port to be free', () => once(squatter.listen(lost.port, '127.0.0.1'), 'listening'));
  await tabhold.text('daemon', 'start');

  const page = await connectCdp(webSocketDebuggerUrl);
  expect((await page.send('Page.getFrameTree')).frameTree.frame.id).toBe(id);
  await tabhold.event('port.failed', { sessionId: lost.id, port: lost.port });
  squatter.close();
  await tabhold.event('port.opened', { sessionId: lost.id });
  expect(await json(lost.port, '/json')).toMatchObject([{ id: lost.tabs[0].targetId }]);
});
