import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { type Rig, startRig } from '../keeper/rig.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { listen } from '../support/ports.ts';
import { SOAK } from '../support/soak.ts';
import { connectToEngine, playwrightUrl } from './connect.ts';

let rig: Rig;
let session;
let url: string;

const reached = (path: string) => rig.site.requests.filter((request) => request.url === path).length;

beforeAll(async () => {
  rig = await startRig({ allowedHosts: 'gpu-box' });
  session = await rig.session();
  url = await playwrightUrl(rig.tabhold, session);
});

test('context.request and route.fetch share the cookies of the tabs, follow redirects and decompress', async () => {
  const { site } = rig;
  const { context, page } = await connectToEngine(url);
  site.route('/login', (_, response) => response.writeHead(307, { location: '/echo', 'set-cookie': 'u=1' }).end());
  site.route('/echo', (request, response) => request.pipe(response.setHeader('x-cookie', request.headers.cookie!)));
  const echo = await context.request.post(site.url('/login'), { data: { name: 'Zoë' } });
  expect([echo.url(), echo.headers()['x-cookie'], await echo.json()]).toEqual([
    site.url('/echo'),
    'u=1',
    { name: 'Zoë' },
  ]);

  const brotli = site.page('/brotli', brotliCompressSync('dense'), { 'content-encoding': 'br' });
  expect(await (await context.request.get(brotli)).text()).toBe('dense');
  expect((await context.request.head(brotli)).status()).toBe(200);

  await page.route('**/zipped', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `${await response.text()} and changed` });
  });
  await page.goto(site.page('/zipped', gzipSync('fetched'), { 'content-encoding': 'gzip' }));
  expect(await page.evaluate('[document.body.innerText, document.cookie]')).toEqual(['fetched and changed', 'u=1']);

  await page.route('**/whole', async (route) => route.fulfill({ response: await route.fetch() }));
  await page.goto(site.page('/whole', 'as it came: é'));
  expect(await page.innerText('body')).toBe('as it came: é');
});

test('a request that times out is broken off, and one that is reset is retried', async () => {
  const { site } = rig;
  const { request } = (await connectToEngine(url)).context;
  const silent = site.route('/silent', () => {});
  await expect(request.get(silent, { timeout: 1000 })).rejects.toThrow('Timeout 1000ms exceeded');
  await expect.poll(() => site.requests.at(-1)!.socket.destroyed).toBe(true);

  site.route('/shaky', ({ socket }, response) => (reached('/shaky') > 1 ? response.end('ok') : socket.destroy()));
  expect(await (await request.get(site.url('/shaky'), { maxRetries: 1 })).text()).toBe('ok');
});

test('a request checks certificates unless told not to, and goes through the proxy of its context', async () => {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(scratchFolder(), name));
  const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=shop'.split(' ');
  execFileSync('openssl', [...args, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (_, response) =>
    response.end('hi'),
  );
  const port = await listen(server);
  let tunnels = 0;
  const proxy = createProxy().on('connect', (_, socket) => {
    tunnels++;
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
  });
  defer(() => [server, proxy].map((each) => each.close().closeAllConnections()));
  const { browser, context } = await connectToEngine(url);
  const secure = `https://127.0.0.1:${port}/`;

  await expect(context.request.get(secure)).rejects.toThrow('self-signed certificate');
  const response = await context.request.get(secure, { ignoreHTTPSErrors: true });
  expect(await response.securityDetails()).toMatchObject({ subjectName: 'shop', protocol: 'TLSv1.3' });

  const proxied = await browser.newContext({ proxy: { server: `127.0.0.1:${await listen(proxy)}` } });
  expect([await (await proxied.request.get(secure, { ignoreHTTPSErrors: true })).text(), tunnels]).toEqual(['hi', 1]);
});

test("a client on another machine cannot have requests sent to the daemon's own, but for exposed ports", async () => {
  for (const headers of [{ host: 'gpu-box' }, { 'x-forwarded-for': '192.0.2.7' }]) {
    const { request } = (await connectToEngine(url, headers)).context;
    for (const target of [rig.site.url('/private'), rig.site.twinUrl('/private')]) {
      await expect(request.get(target)).rejects.toThrow("may not reach the daemon's own");
    }
  }
  expect(reached('/private')).toBe(0);

  const expose = (ports: number[]) =>
    rig.tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, { expose: ports });
  const { request } = (await connectToEngine(url, { host: 'gpu-box' })).context;
  await expose([rig.site.port]);
  for (const target of [rig.site.url('/private'), rig.site.twinUrl('/private')]) await request.get(target);
  await expose([]);
  await expect(request.get(rig.site.twinUrl('/private'))).rejects.toThrow("may not reach the daemon's own");
  expect(reached('/private')).toBe(2);
});

test("the session's settings hold for an engine's tabs, and its domain policy for requests and their redirects", async () => {
  const { site, tabhold } = rig;
  const { browser } = await connectToEngine(url);
  const settings = { blockDomains: ['localhost'], initScripts: ['window.seeded = 1'] };
  await tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, settings);
  const page = await browser.newPage();
  const blocked = site.twinUrl('/blocked');
  const detour = site.route('/detour', (_, response) => response.writeHead(302, { location: blocked }).end());

  for (const target of [blocked, detour]) {
    await expect(page.request.get(target)).rejects.toThrow("the session's domain policy blocks localhost");
  }
  expect(await tabhold.events('request.blocked')).toMatchObject([{ host: 'localhost' }]);
  await page.goto(site.url('/allowed'));
  expect(await page.evaluate('seeded')).toBe(1);
  await expect(page.goto(blocked)).rejects.toThrow('ERR_BLOCKED_BY_CLIENT');
  expect(reached('/blocked')).toBe(0);
});

test.runIf(SOAK)('a response that is too large for one message is fetched, and its body refused', async () => {
  const { request } = (await connectToEngine(url)).context;
  const huge = rig.site.page('/huge', gzipSync(Buffer.alloc(129 * 2 ** 20)), { 'content-encoding': 'gzip' });
  await expect((await request.get(huge)).body()).rejects.toThrow('The body is over 128 MiB');
  expect((await request.get(rig.site.url('/after'))).ok()).toBe(true);
});
