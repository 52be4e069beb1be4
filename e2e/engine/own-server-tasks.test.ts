// What the daemon does for an engine must end as it does on Playwright's own server, which does it by itself.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer as createPlainServer, type ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { deflateSync, gzipSync } from 'node:zlib';
import type { APIRequestContext, APIResponse, Browser, Page, Route } from 'playwright-core';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { type Rig, startRig } from '../keeper/rig.ts';
import { connectToOwnServer, startOwnServer } from '../parity/own-server.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { freePort, listen } from '../support/ports.ts';
import { connectToEngine, playwrightUrl } from './connect.ts';

const BODY_DELAY_MS = 300;
const WORDS = 'Früh und spät. '.repeat(200);

let rig: Rig;
let session;
let ours: Browser;
let theirs: Browser;
let secureUrl: string;

beforeAll(async () => {
  const [started, reference] = await Promise.all([startRig(), startOwnServer()]);
  rig = started;
  session = await rig.session();
  ours = (await connectToEngine(await playwrightUrl(rig.tabhold, session))).browser;
  theirs = (await connectToOwnServer(reference)).browser;

  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(scratchFolder(), name));
  const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=shop'.split(' ');
  execFileSync('openssl', [...args, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (_, response) => {
    response.flushHeaders();
    setTimeout(() => response.end('late'), BODY_DELAY_MS);
  });
  secureUrl = `https://localhost:${await listen(server)}/`;
  defer(() => server.close().closeAllConnections());
});

/** The value or the whole message, with its call log, but for what differs from one time to the next. */
function ending(work: Promise<unknown>): Promise<unknown> {
  const steady = (message: string) => stripVTControlCharacters(message).replace(/(date|user-agent): .*/g, '$1');
  return work.catch(({ message }) => `threw ${steady(message)}`);
}

/** Runs `work` in a new context on both, and returns what both gave. */
async function onBoth<Result>(work: (page: Page, folder: string) => Promise<Result>, options = {}): Promise<Result> {
  const run = async (browser: Browser) => {
    const context = await browser.newContext(options);
    return work(await context.newPage(), scratchFolder()).finally(() => context.close());
  };
  const [got, wanted] = await Promise.all([run(ours), run(theirs)]);
  expect.soft(got).toEqual(wanted);
  return got;
}

/** Answers with these very bytes after the status line, and then ends the connection or leaves it open. */
function raw(name: string, head: string, body: Buffer | string = '', then: 'end' | 'stay' = 'end'): string {
  return rig.site.route(`/${name}`, ({ socket }) => {
    socket.write(Buffer.concat([Buffer.from(`HTTP/1.1 ${head.replaceAll('\n', '\r\n')}\r\n\r\n`), Buffer.from(body)]));
    if (then === 'end') socket.end();
  });
}

function encoded(name: string, encoding: string, body: Buffer | string, length = body.length): string {
  return raw(name, `200 OK\nconnection: close\ncontent-encoding: ${encoding}\ncontent-length: ${length}`, body);
}

describe('a request', () => {
  const read = async (response: APIResponse) => [response.status(), await response.text()];

  test('is timed step by step, also in a HAR', async () => {
    const outcome = await onBoth(async ({ request }, folder) => {
      const path = join(folder, 'calls.har');
      await (request as any).tracing.startHar(path);
      const responses: any[] = [];
      for (const url of [secureUrl, secureUrl, rig.site.url('/plain')]) {
        responses.push(await request.get(url, { ignoreHTTPSErrors: true }));
      }
      await (request as any).tracing.stopHar();
      const inHar = JSON.parse(readFileSync(path, 'utf8')).log.entries.map(({ timings }) => timings);
      const known = (times: object) => Object.keys(times).filter((name) => (times[name] ?? -1) >= 0);
      const { responseStart, responseEnd } = responses[0].timing();
      return {
        steps: responses.map((response) => known(response.timing())),
        inHar: inHar.map(known),
        firstByteIsEarly: [responseEnd - responseStart, inHar[0].receive].map((ms) => ms > BODY_DELAY_MS / 10),
        peers: await Promise.all(responses.flatMap((each) => [each.securityDetails(), each.serverAddr()])),
      };
    });
    expect(outcome.inHar[0]).toEqual(expect.arrayContaining(['dns', 'connect', 'ssl']));
    expect(outcome.firstByteIsEarly).toEqual([true, true]);
  });

  test("has its own context's connections", async () => {
    const isNew = async ({ request }: Page) => ((await request.get(rig.site.url())) as any).timing().connectEnd >= 0;
    const kept = await ours.newPage();
    defer(() => kept.close());
    await isNew(kept);
    expect(await onBoth(async (page) => [await isNew(page), await isNew(page)])).toEqual([true, false]);
  });

  test('ends alike, whatever is wrong with its address or its response', async () => {
    const [zipped, deflated, closed] = [gzipSync(WORDS), deflateSync(WORDS), await freePort()];
    const urls = {
      'a damaged gzip body': encoded('a', 'gzip', 'not gzip'),
      'a damaged brotli body': encoded('b', 'br', 'not brotli at all'),
      'gzip that is cut short': encoded('c', 'gzip', zipped.subarray(0, -8)),
      'deflate that is cut short': encoded('d', 'deflate', deflated.subarray(0, -8)),
      'deflate that is called gzip': encoded('e', 'gzip', deflated),
      'gzip that is called deflate': encoded('f', 'deflate', zipped),
      'an empty deflate body': encoded('g', 'deflate', ''),
      'an unknown encoding': encoded('h', 'compress', 'as it is'),
      'a body that is broken off': encoded('i', 'identity', 'half', 8),
      'a gzip body that is broken off': encoded('j', 'gzip', zipped.subarray(0, 20), 99),
      'a bad chunk': raw('k', '200 OK\ntransfer-encoding: chunked', '2\r\nok\r\nzz\r\n'),
      'a bad status': raw('l', 'fine'),
      'a redirect whose body never ends': raw('m', '302 Found\nlocation: /plain\ncontent-length: 9', '', 'stay'),
      'a redirect whose body is damaged': raw('n', '302 Found\nlocation: /plain\ncontent-encoding: gzip', 'not gzip'),
      'a redirect to ftp': raw('o', '302 Found\nlocation: ftp://127.0.0.1/'),
      'a loop of redirects': raw('p', '302 Found\nconnection: close\nlocation: /p'),
      'early hints before the answer': raw('s', '103 Early Hints\n\nHTTP/1.1 200 OK\nconnection: close', 'late'),
      'headers that are too large': raw('t', `200 OK\nlarge: ${'a'.repeat(2 ** 17)}`),
      'a redirect to no URL': raw('u', '302 Found\nconnection: close\nlocation: http://'),
      'no answer': rig.site.route('/q', ({ socket }) => socket.destroy()),
      'a data: URL': 'data:text/plain,hello',
      'a file: URL': 'file:///nothing',
      'no URL': '/relative',
      'a closed port': `http://127.0.0.1:${closed}/`,
      'a closed port of a name': `http://localhost:${closed}/`,
      'an unknown authority': secureUrl,
    };
    const endings = await onBoth(async ({ request }) => {
      const byCase = {};
      for (const [name, url] of Object.entries(urls)) {
        byCase[name] = await ending(request.get(url, { timeout: 3000, maxRedirects: 2 }).then(read));
      }
      return byCase;
    });
    expect(endings).toMatchObject({
      'a damaged gzip body': expect.stringContaining("failed to decompress 'gzip' encoding"),
      'a data: URL': expect.stringContaining('Protocol "data:" not supported'),
      'a redirect whose body never ends': [200, expect.stringContaining('/plain')],
    });
  });

  test('is sent with the same headers, and a bad one is refused in the same words', async () => {
    const url = rig.site.route('/echo', async (request, response) =>
      response.end(JSON.stringify([request.rawHeaders, await text(request)])),
    );
    const calls = [{ method: 'POST' }, { method: 'DELETE' }, { data: '' }, { form: { a: 'ü' } }, { method: 'a b' }];
    await onBoth(
      ({ request }) =>
        Promise.all(
          [...calls, { headers: { a: 'b\nc' } }, { headers: { 'a b': 'c' } }].map((options) =>
            request.fetch(url, options).then(read, ({ message }) => message.split('\n')[0]),
          ),
        ),
      { userAgent: 'test' },
    );
  });

  test('that is answered late or in part keeps its cookies, and is not sent again', async () => {
    const stalled = raw('stalled', '200 OK\nset-cookie: u=1\ncontent-length: 8', 'half', 'stay');
    const broken = encoded('broken', 'identity', 'half', 8);
    await onBoth(async (page) => [
      await ending(page.request.get(stalled, { timeout: 1000 })),
      (await page.context().cookies()).map(({ name }) => name),
      await ending(page.request.get(broken, { maxRetries: 2 })),
    ]);
    expect(rig.site.requests.filter(({ url }) => url === '/broken')).toHaveLength(2);
  });

  test('ends alike when its proxy, its password or each of its tries fails', async () => {
    const proxy = createPlainServer().on('connect', (_, socket) =>
      socket.end('HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 2\r\n\r\nno'),
    );
    const [refusing, closed] = [await listen(proxy), await freePort()];
    defer(() => proxy.close());
    const plain = rig.site.url('/plain');
    const guarded = raw('guarded', '401 Unauthorized\nconnection: close\nwww-authenticate: Basic', 'no');
    const reset = rig.site.route('/reset', ({ socket }) => socket.resetAndDestroy());
    const cases: [string, object, object?][] = [
      [plain, { proxy: { server: `127.0.0.1:${refusing}` } }],
      [plain, { proxy: { server: `127.0.0.1:${closed}` } }],
      [plain, { proxy: { server: `socks5://127.0.0.1:${closed}` } }],
      [guarded, { httpCredentials: { username: 'zoë', password: 'wrong' } }, { failOnStatusCode: true }],
      [reset, {}, { maxRetries: 1 }],
    ];
    for (const [url, ofContext, ofCall] of cases) {
      const get = ({ request }: Page) => ending(request.get(url, { timeout: 3000, ...ofCall }).then(read));
      expect.soft(String(await onBoth(get, ofContext))).not.toContain('Timeout');
    }
  });

  test('that a route makes fails alike, and its response cannot be used once it is disposed of', async () => {
    const [damaged, plain] = [encoded('v', 'gzip', 'not gzip'), rig.site.url('/plain')];
    await onBoth(async (page) => {
      const routed = new Promise<Route>(
        (resolve) =>
          void page
            .route(plain, resolve)
            .then(() => page.goto(plain))
            .catch(() => {}),
      );
      const route = await routed;
      const failure = await ending(route.fetch({ url: damaged }));
      const response = await route.fetch();
      await response.dispose();
      return [String(failure).split('\n')[0], await ending(route.fulfill({ response }))];
    });
  });

  test.each([
    ['its context closes', (page: Page) => page.context().close(), false],
    ['its context closes with a reason', (page: Page) => page.context().close({ reason: 'Time is up.' }), false],
    ['it is disposed of', (page: Page) => page.request.dispose({ reason: 'Time is up.' }), true],
  ])('ends alike when %s, and so do later calls', async (_, end, isAnswered) => {
    let count = 0;
    const headline = (work: Promise<unknown>) => ending(work).then((said) => String(said).split('\n')[0]);
    await onBoth(async (page) => {
      const request: APIRequestContext = page.request;
      const kept = await request.get(rig.site.url('/kept'));
      let pending!: Promise<unknown>;
      const response = await new Promise<ServerResponse>((heard) => {
        const url = rig.site.route(`/slow-${count++}`, (_, held) => heard(held));
        pending = headline(request.get(url, { timeout: 3000 }).then((answer) => answer.status()));
      });
      await end(page);
      if (isAnswered) response.end();
      const later = [kept.text(), kept.dispose(), request.get(rig.site.url()), request.dispose()];
      return Promise.all([pending, ...later.map(headline)]);
    });
  });

  test('in a batch, across the link, is timed and fails in the same words', async () => {
    const expose = (ports: number[] | null) =>
      rig.tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, { expose: ports });
    await expose([rig.site.port]);
    defer(() => expose(null));
    const code = `batch(async ({ context }) => {
      const { domainLookupEnd, connectEnd } = (await context.request.get('${rig.site.twinUrl()}')).timing();
      const failure = await context.request.get('${encoded('r', 'gzip', 'not gzip')}').catch(({ message }) => message);
      return [domainLookupEnd >= 0, connectEnd >= domainLookupEnd, failure];
    })`;
    const { value } = await rig.tabhold.json('exec', '-s', session.id, '-e', code);
    expect(value).toEqual([true, true, expect.stringContaining("failed to decompress 'gzip' encoding")]);
  });
});

describe('a file', () => {
  /** Each step runs after the one before, however that ended. */
  async function inTurn(steps: Record<string, () => Promise<unknown>>): Promise<Record<string, unknown>> {
    const endings = {};
    for (const [name, step] of Object.entries(steps)) endings[name] = await ending(step());
    return endings;
  }

  async function download(page: Page, url: string) {
    await page.setContent(`<a href="${url}">Get</a>`);
    return (await Promise.all([page.waitForEvent('download'), page.click('a')]))[0];
  }

  const saved = (source: { saveAs(path: string): Promise<void> }, folder: string) => async () => {
    await source.saveAs(join(folder, 'saved'));
    return statSync(join(folder, 'saved')).size > 0;
  };

  test('that is downloaded can be read, left, deleted and outlived alike', async () => {
    const url = rig.site.download('/large.bin', Buffer.alloc(3 * 2 ** 20));
    await onBoth(async (page, folder) => {
      const [first, second] = [await download(page, url), await download(page, url)];
      const whole = async () => (await text(await first.createReadStream())).length;
      const open = await second.createReadStream();
      return inTurn({
        'a stream that is left': async () => void (await once((await first.createReadStream()).destroy(), 'close')),
        'a whole stream': whole,
        'a late cancel': () => first.cancel(),
        save: saved(first, folder),
        path: () => first.path(),
        delete: () => first.delete(),
        'a second delete': () => first.delete(),
        'a save after that': saved(first, folder),
        'a stream after that': whole,
        close: () => page.context().close(),
        'a save after the close': saved(second, folder),
        'the failure after the close': () => second.failure(),
        'an open stream after the close': async () => (open as any)._channel.read({}, {}).then(() => 'read'),
      });
    });
  });

  test('whose download is cancelled, broken off or overtaken by a close fails alike', async () => {
    const head =
      '200 OK\ncontent-type: application/octet-stream\ncontent-disposition: attachment\ncontent-length: 99999';
    const [stalled, other] = ['stalled.bin', 'other.bin'].map((name) => raw(name, head, WORDS, 'stay'));
    const broken = raw('broken.bin', head, WORDS);
    await onBoth(async (page, folder) => {
      const [cancelled, cut, overtaken] = [
        await download(page, stalled),
        await download(page, broken),
        await download(page, other),
      ];
      const waiting = [cancelled, overtaken].map((each) => ending(saved(each, folder)()));
      return inTurn({
        cancel: () => cancelled.cancel(),
        'its waiting save': () => waiting[0],
        'its failure': () => cancelled.failure(),
        'its stream': () => cancelled.createReadStream(),
        'a broken one': () => cut.failure(),
        'its save': saved(cut, folder),
        close: () => page.context().close(),
        'the save that waited': () => waiting[1],
      });
    });
  });

  test('that is uploaded is refused alike', async () => {
    await onBoth(async (page, folder) => {
      const [one, two] = ['ü #1.txt', 'two'].map((name) => join(folder, name));
      for (const path of [one, two]) writeFileSync(path, 'words');
      await page.setContent('<input type=file><p>Text</p>');
      const names = () => page.$eval('input', ({ files }: any) => [...files].map(({ name, type }) => [name, type]));
      const set = (selector: string, files: string[]) => () => page.setInputFiles(selector, files).then(names);
      return inTurn({
        one: set('input', [one]),
        again: set('input', [one]),
        'with no type': set('input', [two]),
        'too many': set('input', [one, two]),
        'a folder': set('input', [folder]),
        'no input': set('p', [one]),
        none: set('input', []),
      });
    });
  });

  test('of a trace or a HAR is made alike, also out of turn', async () => {
    const entriesOf = (path: string) => [
      ...new Set(readFileSync(path, 'latin1').match(/(trace|har)\.[a-z]+(?=UT|PK)/g)),
    ];
    await onBoth(async (page, folder) => {
      const path = join(folder, 'out.zip');
      const stepsOf = (tracing: any, work: () => Promise<unknown>) => ({
        'a stop before the start': () => tracing.stop({ path }),
        'a chunk before the start': () => tracing.startChunk(),
        start: () => tracing.start({ snapshots: true, name: 'first' }).then(work),
        'a second start': () => tracing.start(),
        chunk: () => tracing.stopChunk({ path }).then(() => entriesOf(path)),
        'a chunk with a new name': () => tracing.startChunk({ name: 'ü second' }).then(work),
        stop: () => tracing.stop({ path }).then(() => entriesOf(path)),
        'a second stop': () => tracing.stop(),
        'a HAR that was not started': () => tracing.stopHar(),
        HAR: () => tracing.startHar(path).then(work),
        'its end': () => tracing.stopHar().then(() => entriesOf(path)),
        'a trace that is left open': () => tracing.start().then(work),
      });
      const { tracing } = page.request as any;
      const url = rig.site.url('/traced');
      return [
        await inTurn(stepsOf(page.context().tracing, async () => void (await page.goto(url)))),
        await inTurn(stepsOf(tracing, async () => void (await page.request.get(url)))),
        await inTurn({ close: () => page.context().close(), 'a late stop': () => tracing.stop({ path }) }),
      ];
    });
  });

  test("of a context's HAR has the requests that failed or never ended, and can be played back", async () => {
    const urls = [raw('endless', '200 OK\ncontent-length: 9', 'half', 'stay'), encoded('w', 'gzip', 'not gzip')];
    const url = rig.site.page('/recorded', '<title>Recorded</title>');
    await onBoth(async (page, folder) => {
      const [context, path] = [page.context(), join(folder, 'visit.har')];
      await context.routeFromHAR(path, { update: true, updateMode: 'full', url: /recorded|endless|\/w$/ });
      await page.goto(url);
      await page.evaluate((each) => fetch(each).then(({ status }) => status), urls[0]);
      await ending(context.request.get(urls[1]));
      await context.close();
      const { entries } = JSON.parse(readFileSync(path, 'utf8')).log;
      const again = await context.browser()!.newPage();
      await again.routeFromHAR(path);
      await again.goto(url);
      const title = await again.title().finally(() => again.close());
      return [title, entries.map(({ request, response }) => [request.url, response.status, !!response.content._file])];
    });
  });

  test('of a video is saved alike: early, twice, late and after its deletion', async () => {
    // The reference runs in this process, and would look only for an ffmpeg that it has downloaded.
    const { registry } = createRequire(import.meta.url)('playwright-core/lib/coreBundle').registry;
    const found = vi.spyOn(registry.findExecutable('ffmpeg'), 'executablePathOrDie').mockReturnValue('ffmpeg');
    defer(() => found.mockRestore());
    const recordVideo = { dir: scratchFolder(), size: { width: 101, height: 75 } };
    const endings = await onBoth(
      async (page, folder) => {
        const video = page.video()!;
        const early = ending(saved(video, folder)());
        const { screencast } = page as any;
        const path = join(folder, 'cast.webm');
        return inTurn({
          'a cast that was not started': () => screencast.stop(),
          cast: () => screencast.start({ path }).then(() => {}),
          'a second cast': () => screencast.start({ path }),
          'its end': () => screencast.stop().then(() => statSync(path).size > 0),
          close: () => page.close(),
          early: () => early,
          again: saved(video, folder),
          path: () => video.path(),
          delete: () => video.delete(),
          'a save after that': saved(video, folder),
        });
      },
      { recordVideo },
    );
    expect(endings).toMatchObject({ early: true, again: true });
  });
});
