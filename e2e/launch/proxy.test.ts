import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { startDaemon } from '../endpoints/attaching.ts';
import { serve } from '../endpoints/servers.ts';
import { connectToEngine, playwrightUrl } from '../engine/connect.ts';
import { openSession } from '../executor/scripted-session.ts';
import { type Chromium, startChromium, startDisplay } from '../support/chromium.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { freePort } from '../support/ports.ts';
import { SOAK } from '../support/soak.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { type ForwardProxy, startForwardProxy, startSocksProxy } from './forward-proxy.ts';

const CREDENTIALS = 'MARKER-name:MARKER/p@ss#wörd';
/** Names resolve nowhere but at the proxy. */
const NO_NAMES = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--disable-gpu'];

let tabhold: Tabhold;
let chromium: Chromium;
let proxy: ForwardProxy;
let proxyUrl: string;
let site: string;
const leaked: string[] = [];

beforeAll(async () => {
  const server = createServer(({ url, headers }, response) => {
    if (headers['proxy-authorization']) leaked.push(url!);
    const isLocked = url === '/locked' && headers.authorization !== `Basic ${btoa('site:secret')}`;
    if (isLocked) return response.writeHead(401, { 'www-authenticate': 'Basic realm="site"' }).end();
    response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' }).end(`<title>${url}</title>`);
  });
  new WebSocketServer({ server }).on('connection', (socket) => socket.send('hello'));
  const port = await serve(server);
  site = `http://site.test:${port}`;
  proxy = await startForwardProxy({ port }, CREDENTIALS);
  proxyUrl = `http://${CREDENTIALS}@127.0.0.1:${proxy.port}`;
  [tabhold, chromium] = await Promise.all([startDaemon({ logLevel: 'debug' }), startChromium()]);
});

beforeEach(() => {
  proxy.passed.length = 0;
  proxy.turnsAway = '';
});

const visit = (path: string) => `await page.goto('${site}${path}'); return page.title()`;

test('a launched session signs in to its proxy for every client, and leaves their interception alone', async () => {
  const session = await openSession(tabhold, { proxy: proxyUrl, args: NO_NAMES, name: 'p' });
  expect(await session.value(visit('/script'))).toBe('/script');
  expect(await session.value(`(await context.request.get('${site}/node')).text()`)).toBe('<title>/node</title>');
  expect(proxy.passed).toEqual(expect.arrayContaining(['/script', '/CONNECT']));

  const { browser, page } = await connectPlaywright(session.cdpUrl);
  await page.route('**/made-up', (route) => route.fulfill({ body: 'routed' }));
  await page.goto(`${site}/playwright`);
  const inPage = await page.evaluate(async () => {
    const first = (source: WebSocket | Worker) =>
      new Promise((resolve, reject) =>
        Object.assign(source, { onmessage: ({ data }) => resolve(data), onerror: reject }),
      );
    const script = `fetch('${origin}/worker').then((r) => r.text()).then(postMessage)`;
    return [
      await (await fetch('/made-up')).text(),
      await first(new WebSocket(`ws://${location.host}`)),
      await first(new Worker(URL.createObjectURL(new Blob([script])))),
    ];
  });
  expect(inPage).toEqual(['routed', 'hello', '<title>/worker</title>']);

  const other = await (
    await browser.newContext({ httpCredentials: { username: 'site', password: 'secret' } })
  ).newPage();
  await other.goto(`${site}/locked`);
  expect(await other.title()).toBe('/locked');
  await browser.close();

  const [tab] = await (await connectPuppeteer(session.cdpUrl)).pages();
  await tab.authenticate({ username: 'site', password: 'secret' });
  await tab.goto(`${site}/locked`);
  expect(await tab.title()).toBe('/locked');

  const reuse = ['session', 'new', '--name', 'p', '--reuse', '--proxy'];
  expect(await tabhold.text(...reuse, proxyUrl)).toBe(session.id);
  const refusal = await tabhold.error(...reuse, `MARKER:other@127.0.0.1:${proxy.port}`);
  expect(refusal).toMatchObject({ code: 'conflict', message: expect.stringContaining('--proxy') });

  const commands = tabhold.processes().map(({ command }) => command);
  expect(commands.join()).toContain(`--proxy-server=http://127.0.0.1:${proxy.port}`);
  const shown = [commands, refusal, await tabhold.status(), await tabhold.events(), tabhold.log()];
  expect(JSON.stringify([...shown, await tabhold.api('GET', '/v1/sessions')])).not.toContain('MARKER');
  expect(leaked).toEqual([]);
});

test('on an attached browser only the isolated session uses the proxy, also in engines and after a refusal', async () => {
  const { url: attach } = chromium;
  const refusal = async (options: object) =>
    (await (await tabhold.fetch('POST', '/v1/sessions', { attach, ...options })).json()).error;
  const neighbour = await openSession(tabhold, { attach, isolated: true });
  expect(await refusal({ proxy: proxyUrl })).toMatchObject({ message: expect.stringContaining('--isolated') });
  const failures = [
    await refusal({ isolated: true, proxy: `MARKER:wrong@127.0.0.1:${proxy.port}` }),
    await refusal({ isolated: true, proxy: `MARKER:any@127.0.0.1:${await freePort()}` }),
  ];
  expect(failures.map((error) => error?.code)).toEqual(['endpoint_forbidden', 'endpoint_unreachable']);
  expect(JSON.stringify([failures, await tabhold.events()])).not.toContain('MARKER');
  expect(await tabhold.api('GET', '/v1/sessions')).toHaveLength(1);

  const session = await openSession(tabhold, {
    attach,
    isolated: true,
    proxy: proxyUrl,
  });
  const { browser, context, page } = await connectToEngine(await playwrightUrl(tabhold, session));
  await page.goto(`${site}/engine`);
  await (await (await browser.newContext()).newPage()).goto(`${site}/new-context`);
  expect((await context.request.get(`${site}/node`)).status()).toBe(200);
  await (await connectPlaywright(neighbour.cdpUrl)).page.goto(`${site}/neighbour`);
  expect(proxy.passed.filter((path) => path !== '/favicon.ico')).toEqual(['/engine', '/new-context', '/CONNECT']);

  proxy.refuses = '/refused';
  await page.goto(`${site}/refused`).catch(() => {});
  await tabhold.event('proxy.renewed', { sessionId: session.id });
  await page.goto(`${site}/again`);
  expect(await page.title()).toBe('/again');
});

test.each(['403 Forbidden', ...(SOAK ? ['502 Bad Gateway'] : [])])(
  'a proxy that answers %s for unknown hosts gets its password with the first real request',
  async (status) => {
    proxy.turnsAway = status;
    const options = { attach: chromium.url, isolated: true, proxy: proxyUrl };
    const session = await openSession(tabhold, { ...options, blockDomains: ['blocked.test'] });
    await session.value(
      `for (const host of ['blocked', 'unknown']) await (await context.newPage()).goto('http://' + host + '.test').catch(() => {})`,
    );
    expect(await session.value(visit('/first'))).toBe('/first');
    expect(proxy.hosts).not.toContain('blocked.test');

    const { browser } = await connectPlaywright(session.cdpUrl);
    const page = await (
      await browser.newContext({ httpCredentials: { username: 'site', password: 'secret' } })
    ).newPage();
    await page.route('**', (route) => route.continue());
    await page.goto(`${site}/locked`);
    expect(await page.title()).toBe('/locked');

    const other = await openSession(tabhold, options);
    await other.post('tabs', { url: `${site}/opened` });
    await expect.poll(() => proxy.passed).toContain('/opened');

    const wrong = await openSession(tabhold, { ...options, proxy: proxyUrl.replace('p@ss', 'x') });
    await wrong.value(`await page.goto('${site}/wrong').catch(() => {})`);
    expect((await tabhold.event('proxy.failed', { sessionId: wrong.id })).cause).toMatch(
      /refused the name and password/,
    );
    expect(leaked).toEqual([]);
  },
);

test('a port that is exposed before such a proxy has asked is served by the daemon, not by the browser', async () => {
  proxy.turnsAway = '403 Forbidden';
  const server = createServer(({ headers }, response) => response.end(headers['accept-encoding']));
  const port = await serve(server);
  const session = await openSession(tabhold, { attach: chromium.url, isolated: true, proxy: proxyUrl });
  await tabhold.text('session', 'set', session.id, '--expose', `${port}`);
  // Both reach this server. Only the browser offers zstd.
  expect(await session.value(`(await page.goto('http://localhost:${port}')).text()`)).toBe('gzip, deflate, br');
});

const browserPid = () =>
  tabhold.processes().find(({ command }) => command.includes('--tabhold-launch') && !command.includes('--type='))!.pid;

test('a restored tab in a kept profile loads through the proxy at its first try', async () => {
  const profile = join(tabhold.folder, 'kept');
  const session = await openSession(tabhold, { proxy: proxyUrl, args: NO_NAMES, profile });
  expect(await session.value(visit('/kept'))).toBe('/kept');
  process.kill(-browserPid(), 'SIGKILL');
  await tabhold.event('browser.gone');
  await tabhold.text('session', 'restore', session.id);
  await expect.poll(() => session.value('page.title()')).toBe('/kept');
  expect(proxy.passed.filter((path) => path === '/kept')).toHaveLength(2);
});

test.runIf(SOAK)(
  'the proxy goes with a session to a window, through a restart, and to an attached browser',
  async () => {
    const desktop = await startDaemon({}, { DISPLAY: await startDisplay() });
    const session = await openSession(desktop, { proxy: proxyUrl, args: NO_NAMES });
    const steps = [
      ['session', 'move', '--headed'],
      ['daemon', 'restart'],
      ['session', 'move', '--attach', (await startChromium()).url],
    ];
    for (const [index, step] of steps.entries()) {
      await desktop.text(...step);
      expect(await session.value(visit(`/step-${index}`))).toBe(`/step-${index}`);
      expect(proxy.passed).toContain(`/step-${index}`);
    }
    expect(await desktop.events('proxy.failed')).toEqual([]);
  },
  90_000,
);

test.runIf(SOAK)('a SOCKS proxy is given names to look up, by pages, scripts and engines', async () => {
  const socks = await startSocksProxy({ port: Number(new URL(site).port) });
  const session = await openSession(tabhold, {
    proxy: `socks5://127.0.0.1:${socks.port}`,
    args: NO_NAMES,
  });
  const { context } = await connectToEngine(await playwrightUrl(tabhold, session));
  for (const use of [
    () => session.value(visit('/page')),
    () => session.value(`(await context.request.get('${site}/script')).status()`),
    () => context.request.get(`${site}/engine`),
  ]) {
    socks.passed.length = 0;
    await use();
    expect(socks.passed).toContain('site.test');
  }
});

test('a clone is seen at the address of its original', async () => {
  const original = await openSession(tabhold, { proxy: proxyUrl, args: NO_NAMES });
  await original.post('tabs', { url: `${site}/account` });
  proxy.passed.length = 0;
  await openSession(tabhold, { from: original.id, args: NO_NAMES });
  expect(proxy.passed).toContain('/account');
});
