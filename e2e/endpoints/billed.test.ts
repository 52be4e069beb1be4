import { beforeAll, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { SOAK } from '../support/soak.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { attach, browserOf, expectWorking, failureOf, startDaemon } from './attaching.ts';
import { type Certificate, createCertificate, type GatewayOptions, startGateway } from './servers.ts';

let chromium: Chromium;
let tabhold: Tabhold;
let tls: Certificate;

beforeAll(async () => {
  tls = createCertificate('browser.test');
  [chromium, tabhold] = await Promise.all([startChromium(), startDaemon({}, { NODE_EXTRA_CA_CERTS: tls.file })]);
});

async function dropped(options: GatewayOptions, breakIt: () => void, path?: string) {
  const gateway = await startGateway(chromium, { ...options, path });
  const session = await attach(tabhold, path ? `ws://127.0.0.1:${gateway.port}${path}` : gateway.url);
  gateway.requests.length = 0;
  breakIt();
  for (const client of gateway.clients) client.terminate();
  return { session, requests: gateway.requests };
}

test('410 from a known browser is the verdict, with no discovery that could start another', async () => {
  let status = 0;
  const { session, requests } = await dropped({ refuse: () => status }, () => (status = 410));
  await expect
    .poll(() => browserOf(tabhold, session))
    .toMatchObject({ state: 'gone', detail: expect.stringContaining('410') });
  expect(requests).toMatchObject([{ kind: 'upgrade' }]);
});

test('a redial waits as long as Retry-After says', async () => {
  let refusals = 0;
  const times: number[] = [];
  const refuse = () => times.push(performance.now()) && refusals-- > 0 && 429;
  const { session, requests } = await dropped({ refuse, retryAfter: '2' }, () => (refusals = 1));
  await expect.poll(() => requests).toMatchObject([{ kind: 'upgrade' }, { kind: 'upgrade' }]);
  expect(times.at(-1) - times.at(-2)).toBeGreaterThan(1900);
  await expectWorking(session);
});

test('a new session that is asked to wait longer than it would is told how long', async () => {
  const gateway = await startGateway(chromium, { refuse: () => 429, retryAfter: '120' });
  expect(await failureOf(tabhold, gateway.url)).toMatchObject({ code: 'endpoint_not_ready', fix: 'Try again in 2m.' });
  expect(gateway.requests).toHaveLength(1);
});

test.runIf(SOAK)('an endpoint that accepts and hangs up is dialled five times, then once for each use', async () => {
  let broken = false;
  const intercept = (_: unknown, daemon: any) => broken && (daemon.terminate() ?? true);
  const { session, requests } = await dropped({ intercept }, () => (broken = true), '/chromium');
  expect(await tabhold.event('link.failed', { browserId: session.browserId })).toMatchObject({
    cause: expect.stringContaining('billed browser'),
  });
  expect(requests).toHaveLength(5);
  expect((await tabhold.fetch('POST', `/v1/sessions/${session.id}/tabs`, {})).status).toBe(503);
  expect(requests).toHaveLength(6);
  broken = false;
  await expectWorking(session);
});

test('the user of a wss:// endpoint is told how long it stays awake, and that the doctor may end it', async () => {
  const gateway = await startGateway(chromium, { tls, path: '/chromium' });
  const endpoint = `wss://browser.test:${gateway.port}/chromium`;
  expect((await attach(tabhold, endpoint)).notices).toEqual([expect.stringMatching(/billed.*unused for 7d.*--ttl/)]);
  expect((await attach(tabhold, endpoint, { ttlMs: 60_000 })).notices).toEqual([]);
  expect((await attach(tabhold, chromium.url)).notices).toEqual([]);
  const { ok, checks } = await tabhold.api('POST', '/v1/doctor', { attach: endpoint });
  expect([ok, checks.at(-1)]).toMatchObject([true, { name: 'keep-alive', status: 'warn' }]);
});
