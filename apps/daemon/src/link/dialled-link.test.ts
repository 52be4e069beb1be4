import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { afterEach, expect, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { createRoute } from '../dial/create-route.ts';
import { DEFAULT_SETTINGS } from '../host/settings.ts';
import { DialledLink } from './dialled-link.ts';

const endings = [];
afterEach(() => Promise.all(endings.splice(0).map((end) => end())));

const attempt = (changes = {}) => ({
  signal: new AbortController().signal,
  waiting() {},
  async recognise() {},
  ...changes,
});
const command = (id, padding = '') => ({
  id,
  method: 'A.b',
  sessionId: 'S',
  data: Buffer.from(JSON.stringify({ id, method: 'A.b', params: { padding }, sessionId: 'S' })),
});

/** A link to a websocket server that answers every command, with `id` last as some proxies write it. */
async function linked(settings = {}) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const arrived = [];
  server.on('connection', (socket) => {
    socket.on('message', (data, isBinary) => {
      const { id, method } = JSON.parse(data.toString());
      arrived.push({ id, method, isBinary });
      socket.send(JSON.stringify({ result: {}, id }));
    });
  });
  const replies = [];
  const drops = [];
  const context = {
    settings: { ...DEFAULT_SETTINGS, ...settings },
    memory: { read() {}, write() {} },
    listener: {
      message: (data) => replies.push(JSON.parse(data)),
      dropped: (report, resumable) => drops.push({ ...report, resumable }),
    },
  };
  const source = { kind: 'attached', endpoint: `ws://127.0.0.1:${server.address().port}`, headers: {} };
  const link = new DialledLink(createRoute(source, context), context);
  endings.push(async () => {
    await link.close({ release: true, cause: 'the test ended' });
    server.close();
  });
  await link.connect(attempt());
  return { link, server, replies, drops, arrived, ids: () => arrived.map(({ id }) => id).filter((id) => id > 0) };
}

test("commands go as text, and the wire's own replies are not passed on", async () => {
  const { link, replies, arrived } = await linked();
  link.openLane().send(command(1));
  await expect.poll(() => replies).toEqual([{ id: 1, result: {} }]);
  expect(arrived.map(({ isBinary }) => isBinary)).toEqual([false, false]);
});

test("withdrawing answers the lane's unsent commands with an error, and leaves other lanes alone", async () => {
  const { link, replies, ids } = await linked();
  const [lane, closed, other] = [link.openLane(), link.openLane(), link.openLane()];
  lane.send(command(1, 'x'.repeat(30_000_000)));
  lane.send(command(2));
  closed.send(command(3));
  other.send(command(4));
  lane.withdraw();
  closed.close();
  await expect.poll(() => replies.map(({ id }) => id), { timeout: 10_000 }).toEqual([2, 1, 4]);
  expect(replies[0]).toMatchObject({ error: { message: expect.stringContaining('did not run') }, sessionId: 'S' });
  expect(ids()).toEqual([1, 4]);
}, 15_000);

test('a command that has left is let go of, though the socket is never idle', async () => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const { link, server, ids } = await linked();
  for (const socket of server.clients) socket.on('message', () => ids().length === 2 && socket.pause());
  const lane = link.openLane();
  const send = (id, bytes) => {
    const sent = command(id, 'x'.repeat(bytes));
    lane.send(sent);
    return new WeakRef(sent.data);
  };
  const [first] = [send(1, 20_000_000), send(2, 10), send(3, 30_000_000)];
  await expect.poll(ids).toEqual([1, 2]);

  collectGarbage();

  for (const socket of server.clients) socket.terminate();
  expect(first.deref()?.length).toBeUndefined();
});

test("a browser's close frame is reported, and an old lane cannot write to the next socket", async () => {
  const { link, server, drops, replies, ids } = await linked();
  const stale = link.openLane();
  for (const socket of server.clients) socket.close(1001, 'going away');
  const frame = { code: 1001, reason: 'going away' };
  await expect.poll(() => drops).toMatchObject([{ initiator: 'browser', received: frame, resumable: false }]);
  stale.send(command(1));
  await expect.poll(() => replies).toMatchObject([{ id: 1, error: {} }]);

  await link.connect(attempt());
  stale.send(command(2));
  link.openLane().send(command(3));
  await expect.poll(ids).toEqual([3]);
});

test('a failed attempt closes its own socket and leaves the working one alone', async () => {
  const { link, server, drops, ids } = await linked();
  const lane = link.openLane();
  await expect(link.connect(attempt({ recognise: () => Promise.reject(new Error('other')) }))).rejects.toThrow('other');
  const aborted = new AbortController();
  const recognise = async () => aborted.abort();
  await expect(link.connect(attempt({ signal: aborted.signal, recognise }))).rejects.toThrow('aborted');

  await expect.poll(() => server.clients.size).toBe(1);
  lane.send(command(1));
  await expect.poll(ids).toEqual([1]);
  expect(drops).toEqual([]);
});

test('a socket that ends during an attempt fails that attempt', async () => {
  const { link, server } = await linked();
  link.reset();
  const recognise = async (_guid, call) => {
    for (const socket of server.clients) socket.terminate();
    await call('Target.getTargets').catch(() => {});
  };
  await expect(link.connect(attempt({ recognise }))).rejects.toMatchObject({ code: 'browser_unavailable' });
});

test('closing reports both frames, is no drop, and is harmless twice', async () => {
  const { link, drops } = await linked();
  const frame = { code: 1000, reason: 'done' };
  const close = () => link.close({ release: false, cause: 'done' });
  expect(await close()).toMatchObject({ initiator: 'daemon', cause: 'done', sent: frame, received: frame });
  expect(await close()).toBeNull();
  expect(drops).toEqual([]);
  expect(link.traffic().bytesOut).toBeGreaterThan(0);
});

test('an idle link carries a command now and then, and knows its round trip', async () => {
  const { link, arrived } = await linked({ pingAfter: 20 });
  await vi.waitUntil(() => arrived.filter(({ method }) => method === 'Browser.getVersion').length > 2, 4000);
  expect(link.traffic().rttMs).toBeTypeOf('number');
});
