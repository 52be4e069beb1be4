import { once } from 'node:events';
import { beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { connectCdp } from '../support/cdp.ts';
import { defer } from '../support/cleanup.ts';
import { isAlive } from '../support/program.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { newSession, ORIGIN, pairedBrowsers } from './browser.ts';
import { connectStandIn, pairStandIn, type StandIn } from './stand-in.ts';

const QUICK = { heartbeatTimeout: '1500ms', reapEvery: '50ms', waitForExtension: '3s' };
const HEARTBEAT = '{"method":"system.heartbeat"}';

let tabhold: Tabhold;

beforeAll(async () => {
  tabhold = await createTabhold(QUICK);
  await tabhold.text('daemon', 'start');
});

async function paired() {
  const identity = await pairStandIn(tabhold);
  defer(() => tabhold.fetch('DELETE', `/v1/extension/pairings/${identity.id}`));
  return identity;
}

const shown = async () => (await tabhold.status()).browsers.map(({ id }: any) => id);

/** Answers as a browser with one tab would, and says nothing unasked. */
function playBrowser({ socket }: StandIn) {
  const tab = { targetId: 'A1', url: 'http://127.0.0.1/', title: '', takenBack: false };
  socket.on('message', (data) => {
    const { id, method } = JSON.parse(data.toString());
    socket.send(JSON.stringify({ id, result: method === 'tabs.watch' ? [tab] : {} }));
  });
}

test('with no browser paired, session new says how to pair one', async () => {
  const error = await tabhold.error('session', 'new', '--backend', 'extension');
  expect(error).toMatchObject({ exit: 3, code: 'no_extension', fix: expect.stringContaining('extension pair') });
});

test.each([undefined, 'http://127.0.0.1:1', `${ORIGIN.slice(0, -1)}a`])('the origin %s is refused', async (origin) => {
  const socket = new WebSocket(`ws://127.0.0.1:${tabhold.port}/extension`, { origin });
  const [error] = await once(socket, 'error');
  expect(error.message).toMatch(/40[13]/);
});

test('an unpaired extension is refused, and so is one with a paired id and another secret', async () => {
  const { installId, key } = await paired();
  for (const identity of [
    { installId: 'stranger', key },
    { installId, key: 'guess' },
  ]) {
    const { welcome, closed } = await connectStandIn(tabhold, identity);
    expect(welcome).toBeUndefined();
    expect(await closed).toEqual({ code: 4401, reason: expect.stringContaining('tabhold extension pair') });
  }
  expect(await shown()).toEqual([]);
});

test.each([
  [0, 'Reload it at chrome://extensions'],
  [2, 'tabhold daemon restart'],
])('protocol version %i is refused with the fix', async (protocol, fix) => {
  const { closed } = await connectStandIn(tabhold, { ...(await paired()), protocol });
  expect(await closed).toEqual({ code: 4426, reason: expect.stringContaining(fix) });
  expect(await pairedBrowsers(tabhold)).toMatchObject([{ connected: false, detail: expect.stringContaining(fix) }]);
});

test('an extension that sends nonsense is dropped, and the daemon goes on', async () => {
  const { socket, closed } = await connectStandIn(tabhold, await paired());
  socket.send('null');
  expect((await closed).code).toBe(4400);
  expect(await shown()).toEqual([]);
});

test("a second connection replaces the first, whose late end leaves it and the session's tab alone", async () => {
  const identity = await paired();
  const first = await connectStandIn(tabhold, identity);
  playBrowser(first);
  const session = await newSession(tabhold, { tab: 'A1' });
  first.socket.pause();
  playBrowser(await connectStandIn(tabhold, identity));
  await tabhold.event('link.reattached', { browserId: identity.id });
  first.socket.resume();
  expect((await first.closed).code).toBe(4409);

  const client = await connectCdp(session.cdpUrl);
  expect(await client.pages()).toMatchObject([{ targetId: 'A1' }]);
  expect(await tabhold.events('extension.disconnected', { browserId: identity.id })).toHaveLength(1);
});

test('a silent extension that sent system.heartbeat is reaped with its bridges, and a silent legacy one is kept', async () => {
  const [modern, legacy] = [await paired(), await paired()];
  await connectStandIn(tabhold, legacy);
  const standIn = await connectStandIn(tabhold, modern);
  playBrowser(standIn);
  const session = await newSession(tabhold, { browser: modern.id, tab: 'A1' });
  const client = await connectCdp(session.cdpUrl);
  standIn.socket.send(HEARTBEAT);

  expect((await standIn.closed).code).toBe(4408);
  expect((await client.closed).code).toBe(4001);
  expect((await tabhold.event('link.closed', { browserId: modern.id })).cause).toContain('heartbeatTimeout');
  expect(await pairedBrowsers(tabhold)).toMatchObject([{ connected: false }, { connected: true }]);
  expect((await tabhold.status()).sessions).toMatchObject([{ state: 'waiting', tabs: [{ targetId: 'A1' }] }]);

  playBrowser(await connectStandIn(tabhold, modern));
  expect(await (await connectCdp(session.cdpUrl)).pages()).toMatchObject([{ targetId: 'A1' }]);
});

test('the bytes of an unfinished message count as life', async () => {
  const [slow, silent] = [await paired(), await paired()];
  const [uploader, witness] = [await connectStandIn(tabhold, slow), await connectStandIn(tabhold, silent)];
  uploader.socket.send(HEARTBEAT);
  const trickle = setInterval(() => uploader.socket.send(' ', { fin: false }), 20);
  defer(() => clearInterval(trickle));
  witness.socket.send(HEARTBEAT);
  await witness.closed;
  expect(await shown()).toEqual([slow.id]);
});

test('with several paired, --browser chooses, and the wait for an absent one is announced and ends', async () => {
  const [one, other] = [await paired(), await paired()];
  const ambiguous = await tabhold.error('session', 'new', '--backend', 'extension');
  expect(ambiguous).toMatchObject({ code: 'usage', message: expect.stringMatching(`${one.id}.*${other.id}`) });
  const { code, stderr } = await tabhold.run('session', 'new', '--backend', 'extension', '--browser', other.id);
  expect(code).toBe(3);
  expect(stderr).toMatch(new RegExp(`Waiting[^]*${other.id} did not connect`));
});

test.runIf(SOAK)('an extension keeps the daemon from idle exit until it is reaped', async () => {
  const idle = await createTabhold({ ...QUICK, idleExit: '2s', heartbeatTimeout: '3500ms' });
  await idle.text('daemon', 'start');
  const { socket, closed } = await connectStandIn(idle, await pairStandIn(idle));
  const pid = await idle.pid();
  socket.send(HEARTBEAT);
  expect((await closed).code).toBe(4408);
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test.runIf(SOAK)('status and doctor do not wait for an extension that a command would wait for', async () => {
  const patient = await createTabhold({ waitForExtension: '10m', waitForBrowser: '10m' });
  await patient.text('daemon', 'start');
  const identity = await pairStandIn(patient);
  playBrowser(await connectStandIn(patient, identity));
  await newSession(patient, { tab: 'A1' });
  await patient.text('daemon', 'restart');
  expect((await patient.json('status')).sessions).toMatchObject([{ state: 'waiting' }]);
  const { checks } = JSON.parse((await patient.run('doctor', '--json')).stdout);
  expect(checks.filter(({ status }: any) => status !== 'ok')).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining(identity.id) }),
  );
});
