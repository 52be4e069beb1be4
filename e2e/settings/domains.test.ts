import { beforeAll, describe, expect, test } from 'vitest';
import { connectPlaywright } from '../support/clients.ts';
import { until } from '../support/until.ts';
import { Stage } from './stage.ts';

const ASK = `(port, url) => new Promise((resolve) => { port.onmessage = ({ data }) => resolve(data); port.postMessage(url) })`;
const FETCH = `(url) => fetch(url, { mode: 'no-cors' }).then(() => 'reached', () => 'blocked')`;
const POLICIES = [
  ['a block list', { blockDomains: ['bad.test'] }],
  ['an allow list', { allowDomains: ['127.0.0.1', 'localhost', 'good.test'] }],
] as const;

describe.each(['keeper', 'direct'] as const)('on a %s link', (mode) => {
  const stage = new Stage(mode);
  const at = (host: string, path: string) => `http://${host}:${stage.site.port}${path}`;
  const bad = (path: string) => at('bad.test', path);
  const leaks = () => stage.site.requests.filter(({ headers }) => /bad\.test/.test(headers.host)).map(({ url }) => url);
  const reached = (path: string) => until(path, () => stage.site.requests.some(({ url }) => url === path));

  beforeAll(() => {
    const { site } = stage;
    site.route('/redirect', ({ url }, response) => response.writeHead(302, { location: url.split('?')[1] }).end());
    site.script(
      '/worker.js',
      `const first = (${FETCH})('${bad('/at-start')}');
       const serve = (port) => { port.onmessage = async ({ data }) => port.postMessage(await first && await (${FETCH})(data)) };
       serve(self); onconnect = ({ ports }) => serve(ports[0]);`,
    );
    site.script(
      '/sw.js',
      `onactivate = () => clients.claim();
       onfetch = (event) => event.respondWith(fetch(event.request));
       onmessage = async ({ data, source }) => source.postMessage(await (${FETCH})(data));`,
    );
  });

  // Neither list depends on the kind of link, so each is paired with one.
  const [name, policy] = POLICIES[mode === 'keeper' ? 1 : 0];

  test(`${name} stops navigations, subresources, redirects and websockets`, async () => {
    await stage.set(policy);
    const { page } = await connectPlaywright(stage.session.cdpUrl);
    await page.goto(stage.site.page('/parts', `<img src="${bad('/img')}"><script src="${bad('/js')}"></script>`));
    const urls = [bad('/fetch'), at('sub.bad.test', '/sub'), at('BAD.test.', '/dot'), `/redirect?${bad('/hop')}`];
    for (const url of urls) expect([url, await page.evaluate(`(${FETCH})('${url}')`)]).toEqual([url, 'blocked']);
    expect(await page.evaluate(`(${FETCH})('/redirect?${at('a.good.test', '/bad.test')}')`)).toBe('reached');
    for (const host of ['bad.test', 'good.test']) {
      await page.evaluate(
        `new Promise((done) => { new WebSocket('ws://${host}:${stage.site.port}/ws').onclose = done })`,
      );
    }
    await reached('/ws');
    for (const url of [bad('/page'), stage.site.url(`/redirect?${bad('/hop')}`)]) {
      const other = await page.context().newPage();
      await expect(other.goto(url)).rejects.toThrow('ERR_BLOCKED_BY_CLIENT');
    }
    expect(leaks()).toEqual([]);
    expect(
      await stage.tabhold.events('request.blocked', { sessionId: stage.session.id, host: 'bad.test' }),
    ).toHaveLength(1);
  });

  test(`${name} holds with no client, for new tabs, popups and cross-site frames`, async () => {
    await stage.set(policy);
    const { site, tabhold, session } = stage;
    const probe = (name: string) =>
      site.page(
        `/${name}`,
        `<script>(${FETCH})('${bad(`/from-${name}`)}').then(() => fetch('/${name}-done'))</script>`,
      );
    probe('frame');
    const opener = site.page(
      '/opener',
      `<iframe src="${site.twinUrl('/frame')}"></iframe><iframe src="${bad('/f')}"></iframe>`,
    );
    const { targetId } = await tabhold.api('POST', `/v1/sessions/${session.id}/tabs`, { url: opener });
    await reached('/frame-done');
    await stage.inTab(`void open('${bad('/popup')}')`, targetId);
    await stage.inTab(`void open('${bad('/noopener')}', '', 'noopener')`, targetId);
    await stage.inTab(`void open('${probe('popup')}')`, targetId);
    await stage.inTab(`void open('${probe('noopener')}', '', 'noopener')`, targetId);
    await tabhold.api('POST', `/v1/sessions/${session.id}/tabs`, { url: bad('/new-tab') });
    await Promise.all([reached('/popup-done'), reached('/noopener-done')]);
    expect(leaks()).toEqual([]);
  });

  test.each(['before', 'after'])(`${name} holds for workers that start %s it is set`, async (when) => {
    if (when === 'after') await stage.set(policy);
    const { page } = await connectPlaywright(stage.session.cdpUrl);
    await page.goto(at(`${when}.localhost`, '/workers'));
    await page.evaluate(`(async () => {
      const controlled = new Promise((resolve) => { navigator.serviceWorker.oncontrollerchange = resolve });
      window.ports = [new Worker('/worker.js'), new SharedWorker('/worker.js').port];
      await Promise.all(ports.map((port) => (${ASK})(port, '/started')));
      await navigator.serviceWorker.register('/sw.js');
      await controlled;
      ports.push({ set onmessage(it) { navigator.serviceWorker.onmessage = it }, postMessage: (url) => navigator.serviceWorker.controller.postMessage(url) });
    })()`);
    if (when === 'before') {
      expect(leaks()).toEqual(['/at-start', '/at-start']);
      stage.site.requests.length = 0;
      expect((await stage.set(policy)).notices).toEqual([]);
    }
    const askAll = (url: string) =>
      page.evaluate(`Promise.all([...ports.map((port) => (${ASK})(port, '${url}')), (${FETCH})('${url}')])`);
    expect(await askAll(bad('/asked'))).toEqual(Array(4).fill('blocked'));
    expect(await askAll(at('good.test', '/asked'))).toEqual(Array(4).fill('reached'));
    expect(leaks()).toEqual([]);
  });

  if (mode === 'direct') return;

  test("it holds beside a client's own routes and offline switch", async () => {
    await stage.set({ allowDomains: ['127.0.0.1', 'test'], blockDomains: ['bad.test'] });
    const { context } = await connectPlaywright(stage.session.cdpUrl);
    await context.route('**/*', (route) => route.continue());
    await context.route('**/mocked', (route) => route.fulfill({ body: 'mock' }));
    for (const page of [context.pages()[0], await context.newPage()]) {
      await page.goto(at('good.test', '/routed'));
      expect(await page.evaluate(`fetch('/mocked').then((reply) => reply.text())`)).toBe('mock');
      expect(await page.evaluate(`(${FETCH})('${bad('/routed')}')`)).toBe('blocked');
      await context.setOffline(true);
      expect(await page.evaluate(`(${FETCH})('/offline')`)).toBe('blocked');
      await context.setOffline(false);
      await page.evaluate(
        `new Promise((done) => { new WebSocket('ws://bad.test:${stage.site.port}/ws').onclose = done })`,
      );
      await expect(page.goto(bad('/routed'))).rejects.toThrow('ERR_BLOCKED_BY_CLIENT');
    }
    expect(leaks()).toEqual([]);
  });

  test("another session's tab is free, also through a service worker that both use", async () => {
    await stage.set({ blockDomains: ['bad.test'] });
    const pages = [];
    for (const { cdpUrl } of [stage.session, await stage.newSession()]) {
      const { page } = await connectPlaywright(cdpUrl);
      await page.goto(at('shared.localhost', '/'));
      await page.evaluate(`navigator.serviceWorker.register('/sw.js')`);
      await page.waitForFunction('navigator.serviceWorker.controller');
      pages.push(page);
    }
    const outcomes = pages.map((page, index) => page.evaluate(`(${FETCH})('${bad(`/${index}`)}')`));
    expect(await Promise.all(outcomes)).toEqual(['blocked', 'reached']);
    expect(leaks()).toEqual(['/1']);
  });

  test('while the link is down, a forbidden navigation waits and is then refused', async () => {
    await stage.set({ blockDomains: ['bad.test'] });
    await stage.inTab(`location = '${stage.site.url('/start')}'`);
    await until('the page', () => stage.inTab(`document.title === '/start'`));
    stage.link.refuse();
    await stage.inTab(
      `window.loaded = new Promise((onload) => document.body.append(Object.assign(document.createElement('iframe'), { src: '${bad('/outage')}', onload }))); fetch('/free').then(() => 1)`,
    );
    await stage.link.restore();
    await stage.inTab('loaded.then(() => 1)');
    expect(leaks()).toEqual([]);
  });
});
