import { createHash, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { createCertificate } from '../endpoints/servers.ts';
import { startChromium } from '../support/chromium.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { freePort, listen } from '../support/ports.ts';
import { startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';
import { startViteApp } from '../support/vite-app.ts';
import { Stage } from './stage.ts';

const CONTENT = randomBytes(700_000);
const digest = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

/** Code for a page or a worker: what an echoing websocket says, or `closed` and the code. */
const echo = (port: number) => `new Promise((resolve) => {
  const socket = new WebSocket('ws://localhost:${port}/');
  socket.onopen = () => socket.send('echo');
  socket.onmessage = ({ data }) => resolve(data);
  socket.onclose = ({ code }) => resolve('closed ' + code);
})`;
const fetched = (url: string) => `fetch('${url}', { mode: 'no-cors' }).then(() => 'reached', () => 'failed')`;

describe('a browser with another network', () => {
  const stage = new Stage('keeper');

  async function openPage(path = '/') {
    const session = await stage.newSession(undefined, { isolated: true });
    const { page, context } = await connectPlaywright(session.cdpUrl);
    await page.goto(stage.site.twinUrl(path));
    return { session, page, context };
  }

  test('pages, redirects, cookies, CORS and compressed bodies work under both names', async () => {
    const { site } = stage;
    site.route('/login', (_, response) =>
      response.writeHead(302, { location: '/home', 'set-cookie': ['a=1; HttpOnly', 'b=2'] }).end(),
    );
    site.route('/home', ({ headers }, response) => response.end(`${headers.host} ${headers.cookie}`));
    site.page('/packed', gzipSync('unpacked'), { 'content-encoding': 'gzip', 'access-control-allow-origin': '*' });
    site.route('/odd', async (request, response) => response.writeHead(599, '').end(await buffer(request)));
    const { page } = await openPage('/login');
    expect(page.url()).toBe(site.twinUrl('/home'));
    expect(await page.innerText('body')).toBe(`localhost:${site.port} a=1; b=2`);
    expect(await page.evaluate('document.cookie')).toBe('b=2');
    const read = (url: string, init = {}) =>
      page.evaluate(
        `fetch('${url}', ${JSON.stringify(init)}).then(async (it) => [it.status, await it.text()], String)`,
      );
    expect(await read(site.url('/packed'))).toEqual([200, 'unpacked']);
    expect(await read(site.url('/home'))).toContain('Failed to fetch');
    expect(await read('/odd', { method: 'DELETE', body: 'é' })).toEqual([599, 'é']);
    expect(site.requests.at(-1)?.headers).not.toHaveProperty('content-language');
    await page.goto(site.url('/home'));
    expect(await page.innerText('body')).toBe(`127.0.0.1:${site.port} undefined`);

    site.download('/data.bin', CONTENT);
    const [download] = await Promise.all([page.waitForEvent('download'), page.evaluate('location = "/data.bin"')]);
    expect(digest(await buffer(await download.createReadStream()))).toBe(digest(CONTENT));
  });

  test('a POST sets cookies and follows redirects as it would without the daemon, and an unset port fails what is under way', async () => {
    const { site } = stage;
    const { session, page } = await openPage();
    site.route('/app/to', ({ url }, response) =>
      response.writeHead(Number(url.slice(-3)), { location: 'landed', 'set-cookie': `by=${url.slice(-3)}` }).end(),
    );
    site.route('/app/landed', async (request, response) => {
      const { origin, cookie } = request.headers;
      response.end(JSON.stringify([request.method, origin, cookie, `${await buffer(request)}`]));
    });
    const post = (code: number) =>
      page.evaluate(`fetch('/app/to?${code}', { method: 'POST', body: 'text' }).then((it) => it.json())`);
    const { origin } = new URL(page.url());
    expect(await post(303)).toEqual(['GET', null, 'by=303', '']);
    expect(await post(307)).toEqual(['POST', origin, 'by=307', 'text']);
    await page.setContent('<form method=post action="/app/to?308"><button name=a value=b>go</button></form>');
    await Promise.all([page.waitForURL('**/app/landed'), page.click('button')]);
    expect(JSON.parse(await page.innerText('body'))).toEqual(['POST', origin, 'by=308', 'a=b']);

    site.route('/never', () => {});
    const waiting = page.evaluate(fetched('/never'));
    await until('the request', () => site.requests.some(({ url }) => url === '/never'));
    await stage.set(session, { expose: null });
    expect(await waiting).toBe('failed');
    await stage.tabhold.event('expose.failed', {
      sessionId: session.id,
      cause: `a request to localhost:${site.port} failed on the daemon's machine: its port is no longer exposed`,
    });
  });

  test('a file from the disk arrives whole, by form, by FormData and as a body, up to the limit', async () => {
    const { site } = stage;
    const path = join(scratchFolder(), 'picture.bin');
    writeFileSync(path, CONTENT);
    site.route('/receive', async (request, response) => {
      const [body, type = ''] = [await buffer(request), request.headers['content-type']];
      const form =
        type.includes('multipart') && (await new Response(body, { headers: { 'content-type': type } }).formData());
      const file = form ? (form.get('file') as File) : new File([body], 'body');
      response.end(`${file.name} ${digest(Buffer.from(await file.arrayBuffer()))}`);
    });
    site.page(
      '/form',
      '<form method=post action=/receive enctype=multipart/form-data><input type=file name=file><input type=file name=none></form>',
    );
    const browser = await connectPuppeteer((await stage.newSession()).cdpUrl);
    const page = await browser.newPage();
    await page.goto(site.twinUrl('/form'));
    await (await page.$('input')).uploadFile(path);
    const post = (body: string) =>
      page.evaluate(`{ const [form] = document.forms, [file] = form.file.files;
        fetch('/receive', { method: 'POST', body: ${body} }).then((it) => it.text(), String) }`);
    const arrived = `picture.bin ${digest(CONTENT)}`;
    expect(await post('file')).toBe(`body ${digest(CONTENT)}`);
    expect(await post('new FormData(form)')).toBe(arrived);
    expect(await post('((data) => (data.append("file", file), data))(new FormData())')).toBe(arrived);
    const whole = `fetch(new Request('/receive', { method: 'POST', body: new FormData(document.forms[0]) }))`;
    expect(await page.evaluate(`${whole}.then((it) => it.text())`)).toBe(arrived);

    const tooLarge = 'new Blob([new Uint8Array(33 * 2 ** 20)])';
    expect(await post(tooLarge)).toContain('limited to 32 MiB');
    const byXhr = `{ const it = new XMLHttpRequest(); it.open('POST', '/receive'); it.send(${tooLarge}) }`;
    await expect(page.evaluate(byXhr)).rejects.toThrow('limited to 32 MiB');
    await Promise.all([page.waitForNavigation(), page.evaluate('document.forms[0].requestSubmit()')]);
    expect(await page.evaluate('document.body.innerText')).toBe(arrived);
  });

  test('workers of every kind, cross-site frames and popups have requests and websockets', async () => {
    const { site } = stage;
    const work = `Promise.all([${fetched(site.twinUrl('/x'))}, ${echo(site.port)}])`;
    const expected = ['reached', 'echo'];
    site.script('/worker.js', `${work}.then(postMessage)`);
    site.script(
      '/shared.js',
      `const done = ${work}; onconnect = async ({ ports }) => ports[0].postMessage(await done)`,
    );
    site.script(
      '/service.js',
      `const done = ${work}; onmessage = async ({ source }) => source.postMessage(await done)`,
    );
    site.page('/inner', `<script>${work}.then((done) => (opener ?? parent).postMessage(done, '*'))</script>`);
    const { page } = await openPage();
    const heard = (from: string) =>
      page.evaluate(`new Promise((resolve) => { (${from}).onmessage = ({ data }) => resolve(data) })`);
    expect(await heard('new Worker("/worker.js")')).toEqual(expected);
    expect(await heard('new SharedWorker("/shared.js").port')).toEqual(expected);
    const frame = `Object.assign(document.createElement('iframe'), { src: '${site.url('/inner')}' })`;
    expect(await heard(`document.body.append(${frame}), window`)).toEqual(expected);
    expect(await heard('open("/inner"), window')).toEqual(expected);
    await page.evaluate('navigator.serviceWorker.register("/service.js").then(() => {})');
    const ask = 'navigator.serviceWorker.ready.then(({ active }) => active.postMessage(0))';
    expect(await heard(`${ask}, navigator.serviceWorker`)).toEqual(expected);
  });

  test('a websocket keeps its handshake, the order and kinds of its messages, and its close code', async () => {
    const { page, context } = await openPage();
    await context.addCookies([{ name: 'secret', value: '1', url: stage.site.twinUrl(), httpOnly: true }]);
    const seen = await page.evaluate(`new Promise((resolve) => {
      class Own extends WebSocket {}
      const socket = Object.assign(new Own('/path?query', ['chat']), { binaryType: 'arraybuffer' });
      const seen = [socket instanceof WebSocket && socket instanceof Own, socket.readyState];
      socket.addEventListener('open', () => {
        seen.push(socket.protocol);
        for (const data of [new Blob(['ab']), 'é😀', new Uint8Array([0, 255, 7]).subarray(1), 'last']) socket.send(data);
      });
      socket.onmessage = ({ data }) => {
        seen.push(typeof data === 'string' ? data : [...new Uint8Array(data)]);
        if (data === 'last') socket.close(4001, 'bye');
      };
      socket.onclose = ({ code, reason, wasClean }) => resolve([...seen, code, reason, wasClean, socket.readyState]);
    })`);
    expect(seen).toEqual([true, 0, 'chat', [97, 98], 'é😀', [255, 7], 'last', 4001, 'bye', true, 3]);
    expect(stage.sockets.at(-1).request).toMatchObject({
      url: '/path?query',
      headers: { host: `localhost:${stage.site.port}`, origin: stage.site.twinUrl(''), cookie: 'secret=1' },
    });

    await page.goto(stage.site.url());
    expect(await page.evaluate(echo(stage.site.port))).toBe('echo');
    const { socket, request } = stage.sockets.at(-1);
    expect([request.headers.origin, request.headers.cookie]).toEqual([stage.site.url(''), undefined]);
    await page.goto('about:blank');
    await until('the socket to end with its page', () => socket.readyState === socket.CLOSED);
  });

  test('event streams and slow bodies arrive piece by piece, and end with their reader', async () => {
    const { site } = stage;
    const open: { request: IncomingMessage; response: ServerResponse }[] = [];
    const stream = (path: string, type: string, first: string) =>
      site.route(path, (request, response) => {
        open.push({ request, response });
        response.writeHead(200, { 'content-type': type }).write(first);
      });
    stream('/events', 'text/event-stream', 'retry: 10\nid: 7\ndata: one\n\n');
    stream('/lines', 'application/x-ndjson', 'one');
    const { page } = await openPage();
    await page.evaluate(`seen = []; source = new EventSource('/events');
      source.onmessage = ({ data }) => seen.push(data);
      source.addEventListener('named', ({ data }) => seen.push(data))`);
    await expect.poll(() => page.evaluate('seen')).toEqual(['one']);
    open[0].response.end('event: named\ndata: two\n\n');
    await expect.poll(() => page.evaluate('seen')).toEqual(['one', 'two', 'one']);
    expect(open[1].request.headers['last-event-id']).toBe('7');
    await page.evaluate('source.close()');
    await until('the event stream to end', () => open[1].response.destroyed);

    await page.evaluate(
      `fetch('/lines').then(({ body }) => { reader = body.pipeThrough(new TextDecoderStream()).getReader() })`,
    );
    expect(await page.evaluate('reader.read()')).toEqual({ done: false, value: 'one' });
    open[2].response.end('two');
    expect(await page.evaluate('reader.read()')).toEqual({ done: false, value: 'two' });
    expect(await page.evaluate('reader.read()')).toEqual({ done: true });

    site.route('/never', (request, response) => open.push({ request, response }));
    await page.evaluate(`asking = new AbortController(); void fetch('/never', asking).catch(() => {})`);
    await until('the request', () => open[3]);
    await page.evaluate('asking.abort()');
    await until('the request to be given up', () => open[3].response.destroyed);
  });

  test('only the named ports, only in that session, within the domain policy, and until they are unset', async () => {
    const { site } = stage;
    const other = await startSite();
    const session = await stage.newSession();
    const { page } = await connectPlaywright(session.cdpUrl);
    const { page: stranger } = await connectPlaywright((await stage.newSession({ expose: [other.port] })).cdpUrl);
    await Promise.all([page.goto(site.twinUrl()), stranger.goto(other.twinUrl())]);
    const both = (port: number) => `Promise.all([${fetched(`http://localhost:${port}/x`)}, ${echo(port)}])`;
    const unreachable = ['failed', 'closed 1006'];
    expect(await page.evaluate(both(site.port))).toEqual(['reached', 'echo']);
    const { socket } = stage.sockets.at(-1);
    const counts = () => [site.requests.length, stage.sockets.length, other.requests.length];
    const before = counts();
    expect(await page.evaluate(both(other.port))).toEqual(unreachable);
    expect(await stranger.evaluate(both(site.port))).toEqual(unreachable);
    const message = { type: 'open', url: `ws://localhost:${other.port}/`, protocols: [], userAgent: '' };
    await page.evaluate(
      `__tabholdExposure('{'); __tabholdExposure(JSON.stringify(${JSON.stringify({ id: -1, message })}))`,
    );
    expect((await stage.tabhold.event('expose.failed', { sessionId: session.id })).cause).toContain('do not allow');

    const { notices } = await stage.set(session, { allowDomains: ['example.test'] });
    expect(notices).toEqual([expect.stringContaining('blocks localhost')]);
    await until('the open socket to be cut', () => socket.readyState === socket.CLOSED);
    expect(await page.evaluate(both(site.port))).toEqual(unreachable);
    await stage.set(session, { allowDomains: null, expose: null });
    expect(await page.evaluate(both(site.port))).toEqual(unreachable);
    expect(counts()).toEqual(before);

    await stage.set(session, { expose: [site.port] });
    expect(await page.evaluate(both(site.port))).toEqual(['reached', 'echo']);
  });

  test('an HTTPS server with a certificate of its own is reached, also by websocket', async () => {
    const server = createHttpsServer(createCertificate('localhost'), (_, response) => response.end('secure'));
    new WebSocketServer({ server }).on('connection', (socket) => socket.send('echo'));
    const port = await listen(server);
    defer(() => server.close().closeAllConnections());
    const { page } = await connectPlaywright((await stage.newSession({ expose: [port] })).cdpUrl);
    await page.goto(`https://127.0.0.1:${port}/`);
    expect([await page.innerText('body'), await page.evaluate(echo(port).replace('ws:', 'wss:'))]).toEqual([
      'secure',
      'echo',
    ]);
  });

  test("a service worker stops using the port while it also serves another session's tab", async () => {
    const { site } = stage;
    site.script('/relay.js', `onmessage = async ({ source }) => source.postMessage(await ${fetched('/x')})`);
    const [{ page }, { page: stranger }] = [
      await connectPlaywright((await stage.newSession()).cdpUrl),
      await connectPlaywright((await stage.newSession({})).cdpUrl),
    ];
    await page.goto(site.twinUrl('/scope/'));
    await page.evaluate('navigator.serviceWorker.register("/relay.js", { scope: "/scope/" }).then(() => {})');
    const ask = `new Promise((resolve) => {
      navigator.serviceWorker.onmessage = ({ data }) => resolve(data);
      navigator.serviceWorker.ready.then(({ active }) => active.postMessage(0));
    })`;
    expect(await page.evaluate(ask)).toBe('reached');
    await stranger.route('**/scope/', (route) => route.fulfill({ body: 'its own' }));
    await stranger.goto(site.twinUrl('/scope/'));
    expect(await stranger.evaluate(ask)).toBe('failed');
  });

  test('a refused navigation names --expose to every kind of client, and the advice works', async () => {
    const { site, tabhold } = stage;
    const session = await stage.newSession({});
    const url = site.twinUrl('/wanted');
    const advice = `tabhold session set ${session.id} --expose ${site.port}`;
    const script = ['exec', '-s', session.id, '-e', `await page.goto('${url}'); return page.title()`];
    expect((await tabhold.error(...script)).message).toContain(advice);
    const engine = await chromium.connect(await tabhold.text('session', 'url', session.id, '--playwright'));
    defer(() => engine.close());
    const pages = [
      await engine.newPage(),
      await (await connectPlaywright(session.cdpUrl)).browser.newPage(),
      await (await connectPuppeteer(session.cdpUrl)).newPage(),
    ];
    for (const page of pages) await expect(page.goto(url)).rejects.toThrow(advice);

    const silent = await freePort();
    const shown = await tabhold.text(...advice.split(' ').slice(1), '--expose', `http://localhost:${silent}/`);
    expect(shown).toMatch(new RegExp(`^expose +${site.port}, ${silent}$`));
    expect((await tabhold.json(...script)).value).toBe('/wanted');
    for (const page of pages) {
      await page.goto(url);
      expect(await (page as any).evaluate(echo(site.port))).toBe('echo');
      await expect(page.goto(`http://localhost:${silent}/`)).rejects.toThrow('where nothing listens');
    }
  });

  test("on a browser with the daemon's network, a refused navigation keeps Chromium's words", async () => {
    const { page } = await connectPlaywright(
      (await stage.newSession({}, { attach: (await startChromium()).url })).cdpUrl,
    );
    const url = `http://localhost:${await freePort()}/`;
    await expect(page.goto(url)).rejects.toThrow(`net::ERR_CONNECTION_REFUSED at ${url}`);
  });

  test.each(['before', 'after'])('the routes of a client that came %s the setting go first', async (when) => {
    const { site } = stage;
    site.route('/header', ({ headers }, response) => response.end(headers['x-added']));
    site.route('/moved', (_, response) => response.writeHead(302, { location: '/there' }).end());
    const exposing = { expose: [site.port] };
    const session = await stage.newSession(when === 'after' ? exposing : {});
    const { page, context } = await connectPlaywright(session.cdpUrl);
    await stage.set(session, exposing);
    await context.route('**/mocked', (route) => route.fulfill({ body: 'mock' }));
    await context.route('**/aborted', (route) => route.abort());
    await context.route('**/header', (route) => route.continue({ headers: { 'x-added': 'added' } }));
    for (const tab of [page, await context.newPage()]) {
      await tab.goto(site.twinUrl());
      const read = (path: string) => tab.evaluate(`fetch('${path}').then((it) => it.text(), () => 'failed')`);
      expect([await tab.title(), await read('/mocked'), await read('/aborted')]).toEqual(['/', 'mock', 'failed']);
      expect(await read('/moved')).toContain('/there');
      if (when === 'after') expect(await read('/header')).toBe('added');
    }
  });

  test('a Vite app loads and hot-reloads, also across a cut, and comes back when Vite is restarted', async () => {
    const app = await startViteApp();
    const { page } = await connectPlaywright((await stage.newSession({ expose: [app.port] })).cdpUrl);
    const shown = () => page.locator('h1, output').allInnerTexts().catch(String);
    const connected = page.waitForEvent('console', (line) => line.text() === '[vite] connected.');
    await Promise.all([page.goto(app.url), connected]);
    await page.click('button');
    app.setHeading('second');
    await expect.poll(shown).toEqual(['second', '1']);

    // Vite's watcher drops a change to a file that comes within 50 ms of the last.
    await sleep(100);
    stage.link.refuse();
    app.setHeading('third');
    await stage.link.restore();
    await expect.poll(shown).toEqual(['third', '1']);

    await app.stop();
    app.setHeading('fourth');
    await app.start();
    await expect.poll(shown).toEqual(['fourth', '0']);
  });

  test.runIf(SOAK)(
    'a body over the limit reaches fetch, and fails elsewhere with the cause',
    { timeout: 120_000 },
    async () => {
      const bytes = 65 * 2 ** 20;
      stage.site.page('/huge', Buffer.alloc(bytes));
      const { page, session } = await openPage();
      expect(await page.evaluate(`fetch('/huge').then((it) => it.blob()).then(({ size }) => size)`)).toBe(bytes);
      await expect(page.goto(stage.site.twinUrl('/huge'))).rejects.toThrow('ERR_FAILED');
      expect((await stage.tabhold.event('expose.failed', { sessionId: session.id })).cause).toContain('over 64 MiB');
    },
  );
});

describe('on a direct link', () => {
  const stage = new Stage('direct');

  test('a Vite app reloads by itself after a cut and after a restart of the daemon, and hot-reloads again', async () => {
    const app = await startViteApp();
    const session = await stage.newSession({ expose: [app.port] });
    const observer = await stage.chromium.cdp();
    const inTab = (code: string) => observer.evaluate(session.tabs[0].targetId, code).catch(String);
    const shown = () => inTab(`[...document.querySelectorAll('h1, output')].map((it) => it.textContent).join()`);
    await inTab(`location = '${app.url}'`);
    await expect.poll(shown).toBe('first,0');
    const outages = {
      cut: async () => stage.link.reset(),
      restart: () => stage.tabhold.text('daemon', 'restart'),
    };
    for (const [name, outage] of Object.entries(outages)) {
      await inTab(`document.querySelector('button').click()`);
      let edits = 0;
      // An edit reaches the page only once its socket is open.
      const edit = () => {
        app.setHeading(`${name} ${++edits}`);
        return shown();
      };
      await expect.poll(edit, { interval: 200 }).toMatch(new RegExp(`^${name} \\d+,1$`));
      await outage();
      await expect.poll(shown).toBe(`${name} ${edits},0`);
    }
  });
});
