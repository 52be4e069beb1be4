// What one app sees and does. Each scenario runs on a real localhost and through an exposed port, and both must agree.

import { createHash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { constants, createSecureServer } from 'node:http2';
import { buffer, text } from 'node:stream/consumers';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import type { BrowserContext, BrowserContextOptions, Page } from 'playwright-core';
import { expect } from 'vitest';
import { createCertificate } from '../endpoints/servers.ts';
import { defer } from '../support/cleanup.ts';
import { listen } from '../support/ports.ts';
import type { Site } from '../support/site.ts';
import { until } from '../support/until.ts';
import type { Stage } from './stage.ts';

export interface Scene {
  /** It shows the site's front page, under the name `localhost`. */
  page: Page;
  context: BrowserContext;
  site: Site;
  sockets: Stage['sockets'];
  /** Makes one more port of this machine reachable. */
  expose(port: number): Promise<unknown>;
  /** A port that listens on the browser's own loopback. */
  browserPort: number;
}

export interface Scenario {
  name: string;
  options?: BrowserContextOptions;
  /** Its way depends on where the client's Playwright runs, so it is also tried over CDP. */
  byClient?: boolean;
  run(scene: Scene): Promise<unknown>;
  /** Part of what a real localhost gives, so that two failures do not pass for agreement. */
  gives: object;
}

const read = (url: string, init = {}) =>
  `fetch('${url}', ${JSON.stringify(init)}).then(async (it) => [it.status, await it.text()], String)`;

/** The last request for each path, without the headers that the table of limits names. */
function headersOf(site: Site, paths: string[]): Record<string, unknown> {
  const untold: Record<string, RegExp> = { '/next': /^sec-fetch-user$/, '/worker': /^sec-fetch-(dest|mode)$/ };
  const of = (path: string) =>
    Object.entries(site.requests.findLast(({ url }) => url === path)?.headers ?? {})
      .filter(([name]) => name !== 'sec-fetch-storage-access' && !untold[path]?.test(name))
      .map(([name, value]) => [name, name === 'accept-encoding' ? `${value}`.replace(', zstd', '') : value]);
  return Object.fromEntries(paths.map((path) => [path, Object.fromEntries(of(path))]));
}

/** Answers with the name of who signed in, or else with the challenge. */
function guarded(challenge: string, whoIs: (request: IncomingMessage) => string | undefined) {
  return async (request: IncomingMessage, response: ServerResponse) => {
    const [who, body] = [whoIs(request), await text(request)];
    if (who) response.end(`${who}${body}`);
    else response.writeHead(401, { 'www-authenticate': challenge }).end('who?');
  };
}

const basic = guarded('Basic realm="app"', ({ headers }) =>
  headers.authorization === `Basic ${Buffer.from('ann:sé:cret').toString('base64')}` ? 'ann' : undefined,
);

const digest = guarded('Digest realm="a, b", nonce="n1", qop="auth", opaque="o", algorithm=SHA-256', (request) => {
  const pairs = (request.headers.authorization ?? '').matchAll(/(\w+)=(?:"([^"]*)"|([^,]*))/g);
  const { nc, cnonce, response, opaque } = Object.fromEntries([...pairs].map(([, name, a, b]) => [name, a ?? b]));
  const hash = (...parts: string[]) => createHash('sha256').update(parts.join(':')).digest('hex');
  const right = hash(hash('ann', 'a, b', 'sé:cret'), 'n1', nc, cnonce, 'auth', hash(request.method, request.url));
  return response === right && opaque === 'o' ? 'ann' : undefined;
});

const ANN = { username: 'ann', password: 'sé:cret' };

const MOCKING_WORKER = `importScripts('/mocks.js');
  oninstall = (event) => event.waitUntil(caches.open('app').then((cache) => cache.add('/kept')).then(() => skipWaiting()));
  onactivate = (event) => event.waitUntil(clients.claim());
  onfetch = (event) => event.respondWith(event.request.url.endsWith('/mocked') ? new Response(MOCK) : fetch(event.request));`;

export const REGISTER = `navigator.serviceWorker.register('/sw.js').then(() =>
  navigator.serviceWorker.controller ?? new Promise((resolve) => { navigator.serviceWorker.oncontrollerchange = resolve })
).then(() => ${read('/mocked')}, String)`;

export const UPDATE = `navigator.serviceWorker.ready.then((it) => it.update()).then((it) => it.active.state, String)`;

export function serveWorker(site: Site): void {
  site.script('/sw.js', MOCKING_WORKER);
  site.script('/mocks.js', `const MOCK = 'mock'`);
}

export const SCENARIOS: Scenario[] = [
  {
    name: 'the headers of each kind of request',
    async run({ page, site }) {
      site.page(
        '/all',
        `<link rel=stylesheet href=/style><script src=/classic></script><script type=module src=/module></script>
        <img src=/image><img src=${site.url('/far-image')}><iframe src=/frame></iframe><a href=/next>next</a>`,
      );
      site.script('/worker', `fetch('/from-worker').then(() => postMessage(0))`);
      await page.goto(site.twinUrl('/all'));
      await page.evaluate(`Promise.allSettled([
        fetch('/get'), fetch('/post', { method: 'POST', body: 'a', headers: { 'content-language': 'de' } }),
        fetch('/empty', { method: 'POST' }), fetch('/strict', { mode: 'same-origin', referrerPolicy: 'no-referrer' }),
        fetch('/fresh', { cache: 'no-store' }), fetch('/checked', { cache: 'no-cache' }),
        fetch('/part', { headers: { range: 'bytes=0-1' } }),
        fetch('${site.url('/far')}'), fetch('${site.url('/opaque')}', { mode: 'no-cors' }),
        fetch('${site.url('/preflight')}', { method: 'PUT' }),
        new Promise((onloadend) => { const it = Object.assign(new XMLHttpRequest(), { onloadend }); it.open('GET', '/xhr'); it.send() }),
        new Promise((onerror) => Object.assign(new EventSource('/source'), { onerror })),
        new Promise((onmessage) => Object.assign(new Worker('/worker'), { onmessage })),
        navigator.sendBeacon('/beacon', 'a'),
      ]).then(() => {})`);
      await until('the beacon', () => site.requests.some(({ url }) => url === '/beacon'));
      await Promise.all([page.waitForURL('**/next'), page.evaluate('document.links[0].click()')]);
      const paths = `all style classic module image far-image frame get post empty strict fresh checked part far opaque
        preflight xhr source worker from-worker beacon next`;
      return headersOf(
        site,
        paths.split(/\s+/).map((name) => `/${name}`),
      );
    },
    gives: { '/get': { 'accept-language': expect.stringMatching(/^en/), 'sec-fetch-site': 'same-origin' } },
  },
  {
    name: 'the language of a context, also in a websocket',
    options: { locale: 'de-CH' },
    async run({ page, site, sockets }) {
      await page.evaluate(
        `Promise.all([fetch('/get'), new Promise((onopen) => Object.assign(new WebSocket('/'), { onopen }))]).then(() => {})`,
      );
      const requests = [...site.requests.slice(-2), sockets.at(-1).request];
      return requests.map(({ headers }) => headers['accept-language']?.split(',')[0]);
    },
    gives: ['de-CH', 'de-CH', 'de-CH'],
  },
  {
    name: 'the head and body of a response, in each encoding',
    async run({ page, site }) {
      const packers = { gzip: gzipSync, br: brotliCompressSync, deflate: deflateSync };
      const seen = [];
      for (const [name, pack] of [...Object.entries(packers), ['identity', Buffer.from] as const]) {
        site.route('/packed', (_, response) => {
          response.sendDate = false;
          response.writeHead(201, 'Made', { 'content-encoding': name, 'x-twice': ['a', 'b'] }).end(pack('text'));
        });
        seen.push(
          await page.evaluate(
            `fetch('/packed').then(async (it) => [await it.text(), it.statusText, ...it.headers]).catch(String)`,
          ),
        );
      }
      return seen;
    },
    gives: Array(4).fill(expect.arrayContaining(['text', 'Made'])),
  },
  {
    name: 'a service worker installs, mocks and passes requests on',
    byClient: true,
    async run({ page, site }) {
      serveWorker(site);
      site.route('/echo', async (request, response) => response.end(await buffer(request)));
      const mocked = await page.evaluate(REGISTER);
      await page.goto(site.twinUrl('/again'));
      const passed = await page.evaluate(read('/echo', { method: 'POST', body: 'through' }));
      const update = await page.evaluate(UPDATE);
      return [mocked, await page.title(), passed, await page.evaluate(REGISTER), update];
    },
    gives: [[200, 'mock'], '/again', [200, 'through'], [200, 'mock'], 'activated'],
  },
  {
    name: 'Clear-Site-Data signs the user out',
    async run({ page, site }) {
      site.route('/clear', ({ url }, response) => {
        const kinds = decodeURIComponent(url.split('?')[1]);
        response.writeHead(302, { 'clear-site-data': kinds, 'set-cookie': 'late=1', location: '/who' }).end();
      });
      site.route('/who', ({ headers }, response) => response.end(headers.cookie));
      const after = async (work: string) => {
        await page.evaluate(`document.cookie = 'user=ann'; document.cookie = 'deep=1; path=/who';
          localStorage.a = sessionStorage.a = 1; caches.open('app').then(() => {})`);
        const seen = work.startsWith('/')
          ? await (await page.goto(site.twinUrl(work))).text()
          : await page.evaluate(work);
        await page.goto(site.twinUrl());
        return [
          seen,
          await page.evaluate(`caches.keys().then((it) => [it, localStorage.length, sessionStorage.length])`),
        ];
      };
      return {
        cookies: await after(read('/clear?"cookies"')),
        storage: await after(read('/clear?"cache", "storage"')),
        withoutCredentials: await after(read('/clear?"*"', { credentials: 'omit' })),
        unquoted: await after(read('/clear?cookies')),
        all: await after('/clear?"*"'),
      };
    },
    gives: {
      cookies: [
        [200, ''],
        [['app'], 1, 1],
      ],
    },
  },
  {
    name: 'a password, a slow reply and a logout pass through a service worker',
    options: { httpCredentials: ANN },
    async run({ page, site }) {
      serveWorker(site);
      site.route('/basic', basic);
      let open: ServerResponse;
      site.route('/slow', (_, response) => {
        open = response;
        response.write('a');
      });
      site.route('/out', (_, response) => response.writeHead(200, { 'clear-site-data': '"*"' }).end('out'));
      await page.evaluate(`document.cookie = 'user=ann'; ${REGISTER}`);
      const signed = await page.evaluate(read('/basic'));
      await page.evaluate(`fetch('/slow').then((it) => { reading = it.text() })`);
      open.end('b');
      const slow = await page.evaluate('reading');
      const out = await page.evaluate(read('/out'));
      await page.goto(site.twinUrl());
      return [signed, slow, out, await page.evaluate('document.cookie')];
    },
    gives: [[200, 'ann'], 'ab', [200, 'out'], ''],
  },
  {
    name: 'httpCredentials answer a challenge, and are then sent unasked',
    byClient: true,
    options: { httpCredentials: ANN },
    async run({ page, site, sockets }) {
      for (const path of ['/basic', '/post']) site.route(path, basic);
      const status = (await page.goto(site.twinUrl('/basic'))).status();
      const before = site.requests.length;
      const posted = await page.evaluate(read('/post', { method: 'POST', body: '!' }));
      const requests = site.requests.length - before;
      await page.evaluate(`new Promise((onopen) => Object.assign(new WebSocket('/'), { onopen })).then(() => {})`);
      const omitted = await page.evaluate(read('/post', { credentials: 'omit' }));
      return { status, posted, requests, omitted, socket: sockets.at(-1).request.headers.authorization };
    },
    gives: { status: 200, posted: [200, 'ann!'], requests: 1 },
  },
  {
    name: 'httpCredentials answer a Digest challenge',
    options: { httpCredentials: ANN },
    async run({ page, site }) {
      site.route('/digest', digest);
      return [
        await page.evaluate(read('/digest?a', { method: 'PUT', body: '!' })),
        await page.evaluate(read('/digest')),
      ];
    },
    gives: [
      [200, 'ann!'],
      [200, 'ann'],
    ],
  },
  {
    name: 'a wrong password gets 401, and one in the URL is taken',
    options: { httpCredentials: { username: 'ann', password: 'wrong' } },
    async run({ page, site }) {
      site.route('/basic', basic);
      const wrong = await page.evaluate(read('/basic'));
      const inUrl = await page.goto(Object.assign(new URL(site.twinUrl('/basic')), ANN).href);
      return [wrong, await inUrl.text()];
    },
    gives: [[401, 'who?'], 'ann'],
  },
  {
    name: 'a server that speaks only HTTP/2',
    options: { ignoreHTTPSErrors: true },
    async run({ page, expose }) {
      const sockets = [];
      const server = createSecureServer(createCertificate('localhost'), async (request, response) => {
        const { httpVersion, authority, headers, url } = request;
        response.setHeader('set-cookie', ['a=1', 'b=2']);
        const seen = [httpVersion, authority === `localhost:${port}`, headers.cookie, await text(request)];
        if (url === '/endless') response.write('piece');
        else if (url === '/cancelled') response.write('piece', () => response.stream.close(constants.NGHTTP2_CANCEL));
        else if (url === '/cut')
          response.write('piece', () => setTimeout(() => sockets.map((one) => one.destroy()), 20));
        else response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(seen)));
      });
      server.on('session', (session) => defer(() => session.destroy()));
      server.on('connection', (socket) => sockets.push(socket));
      const port = await listen(server);
      defer(() => void server.close());
      await expose(port);
      return [
        await (await page.goto(`https://localhost:${port}/`)).text(),
        await page.evaluate(read('/', { method: 'POST', body: 'é' })),
        await page.evaluate(`fetch('/').then((it) => it.statusText)`),
        await page.evaluate(`fetch('/endless').then((it) => it.body.getReader().read()).then((it) => it.value.length)`),
        await page.evaluate(`${read('/cancelled')}.catch(String)`),
        await page.evaluate(`${read('/cut')}.catch(String)`),
      ];
    },
    gives: [
      '["2.0",true,null,""]',
      [200, '["2.0",true,"a=1; b=2","é"]'],
      '',
      5,
      ...Array(2).fill('TypeError: Failed to fetch'),
    ],
  },
  {
    name: 'the events of an XMLHttpRequest and its upload',
    async run({ page, site }) {
      site.route('/upload', async (request, response) => response.end(`${(await buffer(request)).length}`));
      const send = (body: string) =>
        page.evaluate(`new Promise((resolve) => {
          const [it, seen] = [new XMLHttpRequest(), []];
          it.onreadystatechange = () => seen.push(it.readyState);
          for (const type of ['loadstart', 'progress', 'load', 'loadend'])
            it.upload['on' + type] = ({ loaded, total, lengthComputable }) => seen.push([type, loaded, total, lengthComputable].join());
          it.onloadend = () => resolve([...seen, it.responseText]);
          it.open('POST', '/upload');
          it.send(${body});
        })`);
      const form = `((form) => (form.append('é', 'a\\nb'), form.append('f', new File(['abc'], 'f.txt')), form))(new FormData())`;
      return {
        text: await send(`'é'`),
        blob: await send('new Blob(["abc"])'),
        form: await send(form),
        none: await send(''),
      };
    },
    gives: { text: expect.arrayContaining(['load,2,2,true']) },
  },
  {
    name: 'a client reads a reply that comes piece by piece, and hears when it ends',
    byClient: true,
    async run({ page, site }) {
      const open: ServerResponse[] = [];
      site.route('/slow', (_, response) => {
        open.push(response.writeHead(200, { 'content-type': 'application/json' }));
        response.write('{"a":');
      });
      const ends: string[] = [];
      page.on('requestfinished', () => ends.push('finished')).on('requestfailed', () => ends.push('failed'));
      const begin = async () => {
        const asking = page.evaluate(
          `fetch('/slow').then((it) => { copy = it.clone(); reading = it.json().catch(({ name }) => name) })`,
        );
        return (await Promise.all([page.waitForResponse('**/slow'), asking]))[0];
      };
      const reading = (await begin()).json().catch(String);
      const early = [await page.evaluate(`[copy.url, copy.type, ...copy.headers.keys()]`), ...ends];
      open[0].end('1}');
      const whole = [await reading, await page.evaluate('reading')];
      await begin();
      open[1].destroy();
      await until('the failure', () => ends.length === 2);
      return { early, whole, broken: await page.evaluate('reading'), ends };
    },
    gives: { whole: [{ a: 1 }, { a: 1 }], ends: ['finished', 'failed'] },
  },
  {
    name: 'a reply of a stated length gives its head while its body stalls',
    async run({ page, site }) {
      let open: ServerResponse;
      site.route('/stalls', (_, response) => {
        open = response.writeHead(200, { 'content-length': 4, 'cache-control': 'max-age=5' });
        open.write('ab');
      });
      const head = await page.evaluate(`fetch('/stalls').then((it) =>
        (reading = it.text(), ['content-length', 'cache-control'].map((name) => it.headers.get(name))))`);
      open.end('cd');
      return [head, await page.evaluate('reading')];
    },
    gives: [['4', 'max-age=5'], 'abcd'],
  },
  {
    name: "a page reaches the browser's other local addresses",
    async run({ page, context, browserPort }) {
      const reach = `fetch('http://127.0.0.1:${browserPort}/json/version', { mode: 'no-cors' }).then((it) => it.type, String)`;
      const first = await page.evaluate(reach);
      await context.grantPermissions(['geolocation']);
      const granted = await page.evaluate(reach);
      await context.clearPermissions();
      await page.reload();
      return [first, granted, await page.evaluate(reach)];
    },
    gives: ['opaque', 'opaque', 'opaque'],
  },
  {
    name: 'policies in the head of a document hold',
    async run({ page, site }) {
      site.page('/strict', '<script>ran = true</script>', {
        'content-security-policy': "script-src 'none'",
        'cross-origin-opener-policy': 'same-origin',
        'cross-origin-embedder-policy': 'require-corp',
        'referrer-policy': 'no-referrer',
      });
      await page.goto(site.twinUrl('/strict'));
      await page.evaluate(read('/get'));
      const seen = await page.evaluate(`[typeof ran, crossOriginIsolated, isSecureContext]`);
      return [seen, site.requests.at(-1).headers.referer];
    },
    gives: [['undefined', true, true], undefined],
  },
  {
    name: 'a context that is offline does not reach the server',
    async run({ page, context }) {
      await context.setOffline(true);
      const offline = await page.evaluate(read('/get'));
      await context.setOffline(false);
      return [offline, ((await page.evaluate(read('/get'))) as unknown[])[0]];
    },
    gives: ['TypeError: Failed to fetch', 200],
  },
  {
    name: 'a server that hangs up gives the same errors',
    async run({ page, site }) {
      site.route('/silent', ({ socket }) => socket.end());
      site.route('/garbled', ({ socket }) => socket.end('HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nabc'));
      site.route('/loop', (_, response) => response.writeHead(302, { location: '/loop' }).end());
      const short = await page.evaluate(`${read('/garbled')}.catch(String)`);
      const failure = async (path: string) => {
        const [request] = await Promise.all([
          page.waitForEvent('requestfailed', (it) => it.url().endsWith(path)),
          page.evaluate(read(path)),
        ]);
        return request.failure().errorText;
      };
      return [short, await failure('/loop')];
    },
    gives: ['TypeError: Failed to fetch', 'net::ERR_TOO_MANY_REDIRECTS'],
  },
];
