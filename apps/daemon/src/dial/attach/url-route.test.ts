import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { UrlRoute } from './url-route.ts';

const NAMED = '/devtools/browser/0123-4567-89ab';

/** `keptOnes` says what becomes of a connection after its discovery. */
async function startEndpoint({ path = NAMED, keptOnes = 'serve', answer = (id) => ({ id, result: {} }) as any } = {}) {
  const seen = { connections: 0, upgrades: 0, open: new Set<any>() };
  const used = new WeakSet();
  const websockets = new WebSocketServer({ noServer: true });
  const server = createServer((request, response) => {
    used.add(request.socket);
    response.writeHead(200, keptOnes === 'close' ? { connection: 'close' } : {});
    response.end(JSON.stringify({ webSocketDebuggerUrl: `ws://${request.headers.host}${path}` }));
  });
  server.on('connection', (socket) => {
    seen.connections++;
    seen.open.add(socket.on('close', () => seen.open.delete(socket)));
  });
  server.on('upgrade', (request, socket, head) => {
    seen.upgrades++;
    if (keptOnes === 'refuse') return void socket.end('HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n');
    if (keptOnes === 'hang up' && used.has(socket)) return void socket.destroy();
    websockets.handleUpgrade(request, socket, head, (websocket) =>
      websocket.on('message', (data) => websocket.send(JSON.stringify(answer(JSON.parse(`${data}`).id)))),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of seen.open) socket.destroy();
  });
  const context: any = { settings: { pingAfter: 5000, deadAfter: 5000 }, memory: { read() {}, write() {} } };
  const route = new UrlRoute({ url: `http://127.0.0.1:${(server.address() as any).port}/`, headers: {} }, context);
  const { signal } = new AbortController();
  return {
    seen,
    identify: () => route.identify(signal),
    dial: (more = {}) => route.dial({ signal, waiting() {}, ...more }),
  };
}

test.each([
  ['takes the connection of its discovery', {}, { connections: 1, upgrades: 1 }],
  ['takes a new connection if the server keeps none', { keptOnes: 'close' }, { connections: 2, upgrades: 1 }],
  ['is made again if the kept connection is hung up on', { keptOnes: 'hang up' }, { connections: 2, upgrades: 2 }],
  ['that may start a browser is not risked on a kept one', { path: '/new' }, { connections: 2, upgrades: 1 }],
])('an upgrade %s', async (_, behaviour, expected) => {
  const { seen, identify, dial } = await startEndpoint(behaviour);
  await identify();
  expect(await (await dial()).call('Browser.getVersion')).toEqual({});
  expect(seen).toMatchObject(expected);
});

test('an upgrade that is refused on a kept connection is not asked for again', async () => {
  const { seen, dial } = await startEndpoint({ keptOnes: 'refuse' });
  await expect(dial()).rejects.toMatchObject({ code: 'endpoint_forbidden' });
  expect(seen.upgrades).toBe(1);
});

test('a connection that no upgrade follows is closed', async () => {
  const { seen, identify } = await startEndpoint();
  await identify();
  await expect.poll(() => seen.open.size, { timeout: 4000 }).toBe(0);
});

test('a discovered websocket that is no browser fails the dial, or the first question of a caller that asks', async () => {
  const answer = () => 'hello';
  await expect((await startEndpoint({ answer })).dial()).rejects.toMatchObject({ code: 'not_cdp' });
  const wire = await (await startEndpoint({ answer })).dial({ asksWho: true });
  await expect(wire.call('Browser.getVersion')).rejects.toThrow('did not answer as a browser');
});
