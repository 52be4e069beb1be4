// `deadAfter` is longer than a test may take, so whatever mends a silent link here is the second socket.

import { beforeAll, expect, test } from 'vitest';
import { browserOf, clientOf, startDaemon } from '../endpoints/attaching.ts';
import { type GatewayOptions, startGateway, startProxy } from '../endpoints/servers.ts';
import { connectToTab, Rig } from '../keeper/rig.ts';
import { startSshd } from '../ssh/sshd.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { startLink } from '../support/faulty-link.ts';
import { closeLid } from '../support/lid.ts';
import { SOAK } from '../support/soak.ts';
import type { Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

let chromium: Chromium;
let tabhold: Tabhold;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let sshd: Awaited<ReturnType<typeof startSshd>>;

beforeAll(async () => {
  [chromium, proxy, sshd] = await Promise.all([startChromium(), startProxy('me:secret'), startSshd()]);
  const env = { ...sshd.env, http_proxy: `http://me:secret@127.0.0.1:${proxy.port}` };
  tabhold = await startDaemon({ deadAfter: '5m' }, env);
});

const kinds = ({ upgrades }: { upgrades: string[] }) => upgrades.map((path) => path.split('/')[2]);

async function linked(target: { port: number } = chromium, endpoint = (url: string) => url) {
  const link = await startLink(target);
  const rig = new Rig(chromium, link, tabhold, undefined, await chromium.cdp());
  const session = await rig.session({ attach: endpoint(link.url) });
  const tab = await connectToTab(session);
  await tab.evaluate('runs = 0');
  const events = (type: string) => tabhold.events(type, { browserId: session.browserId });
  return { rig, link, session, events, ...tab, count: () => tab.evaluate('++runs') };
}

async function behindGateway(options: GatewayOptions, endpoint?: (url: string) => string) {
  const gateway = await startGateway(chromium, options);
  return { gateway, ...(await linked(gateway, endpoint)) };
}

test('after a silent drop a second socket carries on, and what the first held back does not run again', async () => {
  const { rig, link, session, events, count } = await linked();

  const revive = link.abandon();
  expect(await Promise.all([count(), count()])).toEqual([1, 2]);
  revive();
  await until('the first socket to have closed', () => link.openConnections === 1);

  expect(await count()).toBe(3);
  expect(kinds(link)).toEqual(['browser', 'page']);
  expect(await rig.browser(session)).toMatchObject({ state: 'ready', link: { drops: 1, resumes: 1 } });
  const cause = expect.stringMatching(/^no byte from the browser for .*, and a new connection answered first$/);
  expect(await events('link.closed')).toMatchObject([{ initiator: 'network', cause }]);
  expect(await events('link.resumed')).toMatchObject([{ cause, outageMs: expect.toSatisfy((ms) => ms >= 1000) }]);

  await tabhold.api('DELETE', `/v1/sessions/${session.id}`);
  await expect.poll(() => rig.keeperTargets()).toEqual([]);
  expect((await events('link.closed')).at(-1).initiator).toBe('daemon');
});

test('a first socket that was only held up speaks first, and stays', async () => {
  const { link, events, count } = await linked();

  link.shape({ delayMs: 50 });
  link.blackhole();
  const counted = count();
  await until('a second dial', () => link.counts.websockets === 2);
  await link.restore();

  expect(await counted).toBe(1);
  await until('the second socket to have closed', () => link.openConnections === 1);
  expect(await events('link.closed')).toEqual([]);
});

test('a wake dials at once, though nothing is sent', async () => {
  const own = await startDaemon({ pingAfter: '5m', deadAfter: '5m' });
  const link = await startLink(chromium);
  const session = await own.api('POST', '/v1/sessions', { attach: link.url });
  defer(() => own.fetch('DELETE', `/v1/sessions/${session.id}`));
  link.shape({ delayMs: 50 });

  // The socket lives, so no silence can be the reason.
  await closeLid(own, 1500);

  await until('a second dial', () => link.counts.connections === 2);
  expect(await (await clientOf(session))('6 * 7')).toBe(42);
});

test.each([
  ['crashes', 'hidden', 'the keeper crashed'],
  ['is closed', 'anchor', "the keeper's tab was closed"],
] as const)("on its own websocket, a keeper that %s is replaced over the browser's", async (_, which, cause) => {
  const { rig, link, session, client, count } = await linked();
  link.reset();
  expect(await count()).toBe(1);
  expect(kinds(link)).toEqual(['browser', 'page']);

  const targetId = (await rig.keeper())[which];
  if (which === 'anchor') await rig.cdp.send('Target.closeTarget', { targetId });
  else rig.cdp.send('Page.crash', {}, await rig.cdp.attach(targetId)).catch(() => {});

  expect(await client.closed).toMatchObject({ code: 4001, reason: expect.stringContaining(cause) });
  await rig.reaches(session, 'ready');
  expect(await (await clientOf(session))('++runs')).toBe(2);
});

test.runIf(SOAK)('a keeper that has gone during a silent drop is found out by the second socket', async () => {
  const { rig, link, session, client, count } = await linked();
  const { anchor } = await rig.keeper();

  link.abandon();
  await rig.cdp.send('Target.closeTarget', { targetId: anchor });
  count().catch(() => {});

  expect((await client.closed).code).toBe(4001);
  await rig.reaches(session, 'ready');
  expect(await (await clientOf(session))('++runs')).toBe(1);
});

test("a gateway that serves no page's websocket is asked for one once", async () => {
  const { link, count } = await behindGateway({});
  link.abandon();
  expect(await count()).toBe(1);
  link.reset();
  expect(await count()).toBe(2);
  expect(kinds(link)).toEqual(['browser', 'page', 'browser', 'browser']);
});

test.each(['abandon', 'reset'] as const)(
  "after %s, a gateway that leads the page's path to the browser does not cost the keeper",
  async (fault) => {
    const { link, count } = await behindGateway({ anyPath: true, compress: false });
    link[fault]();
    expect(await count()).toBe(1);
    expect(kinds(link)).toEqual(['browser', 'page', 'browser']);
  },
);

/** Holds everything back for longer than a second dial would take to be due, twice over. */
async function holdUp({ link, session, count }: Awaited<ReturnType<typeof linked>>, restore = link.abandon()) {
  const counted = count();
  await until('a long silence', async () => (await browserOf(tabhold, session)).link.lastByteAgoMs > 2200);
  restore();
  return counted;
}

test('an endpoint whose URL does not name its browser gets no second connection', async () => {
  const rig = await behindGateway({ path: '/chromium' }, (url) => `${url.replace('http', 'ws')}/chromium`);
  expect(await holdUp(rig)).toBe(1);
  expect(rig.link.counts.connections).toBe(1);
});

test.runIf(SOAK).each(['refuses', 'hangs up on'])(
  'an endpoint that %s a second connection is remembered',
  async (how) => {
    let isFull = false;
    let first: unknown;
    const rig = await behindGateway({
      refuse: () => how === 'refuses' && isFull && 429,
      intercept(_, daemon) {
        first ??= daemon;
        return daemon !== first && (daemon.close(1013) ?? true);
      },
    });
    isFull = true;

    expect(await holdUp(rig)).toBe(1);
    const { connections } = rig.link.counts;
    expect(connections).toBeGreaterThan(1);
    expect(await holdUp(rig)).toBe(2);

    expect(rig.link.counts.connections).toBe(connections);
    expect(await rig.events('link.closed')).toEqual([]);
  },
);

test.runIf(SOAK)('the second socket goes through the proxy too', async () => {
  const { link, count } = await linked(chromium, (url) => url.replace('127.0.0.1', 'browser.invalid'));
  const { length } = proxy.tunnels;
  link.abandon();
  expect(await count()).toBe(1);
  expect(proxy.tunnels.slice(length)).toEqual([`browser.invalid:${link.port}`]);
});

test('over ssh a second ssh carries on, and the first is ended', async () => {
  const { session, count } = await linked(chromium, () => `ssh://box/${chromium.port}`);
  await expect.poll(() => sshd.clients()).toHaveLength(1);
  const [first] = sshd.clients();

  sshd.link.abandon();
  expect(await count()).toBe(1);

  await expect.poll(() => sshd.clients()).toEqual([expect.toSatisfy((pid) => pid !== first)]);
  expect((await browserOf(tabhold, session)).link).toMatchObject({ drops: 1, resumes: 1 });
});

test.runIf(SOAK)('a key that its agent asks a person about gets no second ssh', async () => {
  await sshd.startAskingAgent();
  const rig = await linked(chromium, () => `ssh://asking/${chromium.port}`);
  const { connections } = sshd.link.counts;
  expect(await holdUp(rig, sshd.link.abandon())).toBe(1);
  expect(sshd.link.counts.connections).toBe(connections);
});
