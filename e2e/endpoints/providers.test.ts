import { beforeAll, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { attach, browserOf, expectWorking, failureOf, startDaemon } from './attaching.ts';
import { type Certificate, createCertificate, type Seen, startGateway, startProxy } from './servers.ts';

let chromium: Chromium;
let tabhold: Tabhold;
let tls: Certificate;
let proxy: Awaited<ReturnType<typeof startProxy>>;

beforeAll(async () => {
  tls = createCertificate('browser.test', 'browser.invalid');
  proxy = await startProxy('me:MARKER0');
  const env = {
    NODE_EXTRA_CA_CERTS: tls.file,
    http_proxy: `http://me:MARKER0@127.0.0.1:${proxy.port}`,
    HTTPS_PROXY: `http://me:MARKER0@127.0.0.1:${proxy.port}`,
    NO_PROXY: '.test',
  };
  [chromium, tabhold] = await Promise.all([
    startChromium(),
    startDaemon({ pingAfter: '50ms', logLevel: 'debug' }, env),
  ]);
});

const kinds = (requests: Seen[]) => requests.map(({ kind }) => kind);

test.each([
  ['an inner host', (path: string) => `ws://chrome.invalid:9222${path}`],
  ['0.0.0.0', (path: string, port: number) => `ws://0.0.0.0:${port}${path}`],
  ['no port', (path: string) => `ws://localhost${path}`],
  ['no host', (path: string) => `ws://${path}`],
])('discovery that advertises %s is dialled where it was asked', async (_, advertise) => {
  const gateway = await startGateway(chromium, { advertise });
  await expectWorking(await attach(tabhold, gateway.url));
  expect(kinds(gateway.requests)).toEqual(['discovery', 'upgrade']);
});

test('ws:// advertised behind TLS with a private CA is dialled as wss://, under the real host name', async () => {
  const gateway = await startGateway(chromium, { tls, advertise: (path) => `ws://browser.test${path}` });
  await expectWorking(await attach(tabhold, `https://browser.test:${gateway.port}`));
  expect(gateway.requests.map(({ headers }) => headers.host)).toEqual(Array(2).fill([`browser.test:${gateway.port}`]));
});

test('a certificate from an unknown authority, or for another name, is refused before anything is sent', async () => {
  const unknown = await startGateway(chromium, { tls: createCertificate('other.test') });
  const misnamed = await startGateway(chromium, { tls });
  expect(await failureOf(tabhold, `https://other.test:${unknown.port}`)).toMatchObject({
    code: 'endpoint_unreachable',
    fix: expect.stringContaining('NODE_EXTRA_CA_CERTS'),
  });
  expect((await failureOf(tabhold, `wss://other.test:${misnamed.port}`)).fix).toContain('issued for');
  expect([...unknown.requests, ...misnamed.requests]).toEqual([]);
});

test.each([
  ['omits', (path: string) => `ws://127.0.0.1:1${path}`],
  ['repeats', (path: string, port: number) => `ws://127.0.0.1:${port}/team/a${path}?token=a%2Fb`],
])('a prefix, token, password and header reach both requests once, when discovery %s them', async (_, advertise) => {
  const gateway = await startGateway(chromium, { prefix: '/team/a', advertise });
  const endpoint = `http://me:p%40ss@127.0.0.1:${gateway.port}/team/a/?token=a%2Fb`;
  const session = await tabhold.newSession('--attach', endpoint, '--header', 'X-Key: a: b');
  defer(() => tabhold.api('DELETE', `/v1/sessions/${session.id}`));

  const headers = { authorization: [`Basic ${btoa('me:p@ss')}`], 'x-key': ['a: b'] };
  expect(gateway.requests).toMatchObject([
    { url: '/team/a/json/version?token=a%2Fb', headers },
    { url: `/team/a${new URL(chromium.wsUrl).pathname}?token=a%2Fb`, headers },
  ]);
});

test('another host that is really advertised is followed second, without our credentials', async () => {
  const worker = await startGateway(chromium);
  const front = await startGateway(chromium, {
    advertise: (path) => `ws://worker.test:${worker.port}${path}?ticket=1`,
    refuse: ({ kind }) => kind === 'upgrade' && 404,
  });
  const endpoint = `http://me:MARKER1@front.test:${front.port}?token=MARKER2`;
  await expectWorking(await attach(tabhold, endpoint, { headers: { 'X-Key': 'MARKER3' } }));

  expect(kinds(front.requests)).toEqual(['discovery', 'upgrade']);
  expect(worker.requests).toMatchObject([{ url: expect.stringMatching(/\?ticket=1$/) }]);
  expect(JSON.stringify(worker.requests)).not.toMatch(/MARKER|authorization/);
});

test('the proxy variables are honoured, except for NO_PROXY and loopback', async () => {
  const gateway = await startGateway(chromium, { tls });
  const tunnelsFor = async (endpoint: string) => {
    proxy.tunnels.length = 0;
    const session = await attach(tabhold, endpoint);
    await expectWorking(session);
    await tabhold.api('DELETE', `/v1/sessions/${session.id}`);
    return [...new Set(proxy.tunnels)];
  };
  expect(await tunnelsFor(`browser.invalid:${chromium.port}`)).toEqual([`browser.invalid:${chromium.port}`]);
  expect(await tunnelsFor(`https://browser.invalid:${gateway.port}`)).toEqual([`browser.invalid:${gateway.port}`]);
  expect(await tunnelsFor(`browser.test:${chromium.port}`)).toEqual([]);
  expect(await tunnelsFor(chromium.url)).toEqual([]);
});

test('a proxy that refuses is named, and the endpoint is not blamed', async () => {
  const other = await startDaemon({}, { ALL_PROXY: `http://me:wrong@127.0.0.1:${proxy.port}` });
  expect(await failureOf(other, `browser.invalid:${chromium.port}`)).toMatchObject({
    code: 'endpoint_forbidden',
    message: expect.stringContaining(`The proxy 127.0.0.1:${proxy.port} answered 407`),
  });
});

test('a 503 is retried, and a 403 is not', async () => {
  const starting = await startGateway(chromium, { refuse: () => starting.requests.length <= 2 && 503 });
  await expectWorking(await attach(tabhold, starting.url));
  const forbidding = await startGateway(chromium, { refuse: () => 403 });
  expect(await failureOf(tabhold, forbidding.url)).toMatchObject({ code: 'endpoint_forbidden', retryable: false });
  expect(forbidding.requests).toHaveLength(1);
});

test('an idle link carries a cheap command now and then', async () => {
  const methods: string[] = [];
  await attach(tabhold, (await startGateway(chromium, { intercept: ({ method }) => methods.push(method) })).url);
  methods.length = 0;
  await expect.poll(() => methods.filter((method) => method === 'Browser.getVersion').length).toBeGreaterThan(2);
});

test('after a drop the known websocket is dialled first, and discovery only when it has expired', async () => {
  let ticket = 1;
  const gateway = await startGateway(chromium, {
    advertise: (path) => `ws://127.0.0.1:1${path}?ticket=${ticket}`,
    refuse: ({ kind, url }) => kind === 'upgrade' && !url.endsWith(`=${ticket}`) && 403,
  });
  const session = await attach(tabhold, gateway.url);
  const requestsToRecover = async (drops: number) => {
    gateway.requests.length = 0;
    for (const client of gateway.clients) client.terminate();
    await expect.poll(() => browserOf(tabhold, session)).toMatchObject({ state: 'ready', link: { drops } });
    return kinds(gateway.requests);
  };
  // The first asks for the keeper's own websocket, which this gateway does not serve.
  expect(await requestsToRecover(1)).toEqual(['upgrade', 'upgrade']);
  ticket++;
  expect(await requestsToRecover(2)).toEqual(['upgrade', 'discovery', 'upgrade']);
  await expectWorking(session);
});

test('no secret shows in logs, events, status, doctor or errors, even if the provider repeats it', async () => {
  let status: number | false = false;
  const gateway = await startGateway(chromium, { prefix: '/MARKER1', refuse: () => status });
  const endpoint = `http://MARKER2:MARKER3@127.0.0.1:${gateway.port}/MARKER1?token=MARKER4#MARKER5`;
  const headers = { 'X-Key': 'Key MARKER6' };
  const shown: unknown[] = [];
  const doctor = (request: object) => tabhold.api('POST', '/v1/doctor', request);

  const session = await attach(tabhold, endpoint, { headers });
  shown.push(session, await doctor({ attach: endpoint, headers }));
  status = 401;
  for (const client of gateway.clients) client.close(1008, 'bad: MARKER1 MARKER2 MARKER3 token=MARKER4 MARKER6');
  await expect.poll(() => browserOf(tabhold, session)).toMatchObject({ detail: expect.stringContaining('401') });
  for (status of [401, 404, 500, 502]) {
    shown.push(await failureOf(tabhold, `${endpoint.split('#')[0]}&try=${status}`, { headers }));
    shown.push(await doctor({ attach: endpoint.replace('http', 'ws'), headers }));
  }
  shown.push(await tabhold.run('session', 'new', '--attach', endpoint.replace('MARKER3', 'MARKER3/x')));
  shown.push(await doctor({}), await tabhold.status(), await tabhold.events(), tabhold.log());
  status = false;

  expect(await tabhold.events('link.closed', { browserId: session.browserId })).toMatchObject([
    { received: { code: 1008, reason: 'bad: … … … token=… …' } },
  ]);
  expect(JSON.stringify(shown).match(new RegExp(`.{0,80}(MARKER\\d|${btoa('MARKER2:MARKER3')})`, 'gi'))).toBeNull();
});
