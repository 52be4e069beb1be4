import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, test } from 'vitest';
import { defer } from './cleanup.ts';
import { startLink } from './faulty-link.ts';
import { listen } from './ports.ts';
import { until } from './until.ts';

async function echoLink(shape = {}) {
  const heard = { bytes: 0 };
  const server = createServer((socket) => {
    socket.on('data', (bytes) => (heard.bytes += bytes.length)).on('error', () => {});
    socket.pipe(socket);
  });
  defer(() => server.close());
  return { heard, link: await startLink({ port: await listen(server) }, shape) };
}

async function dial(link) {
  const socket = connect(link.port, '127.0.0.1');
  const chunks = [];
  const failure = new Promise((resolve) => socket.on('error', (error) => resolve(error.code)));
  socket.on('data', (bytes) => chunks.push(bytes));
  defer(() => socket.destroy());
  await once(socket, 'connect');
  await until('the link to accept', () => link.openConnections > 0);
  return { socket, failure, received: () => Buffer.concat(chunks) };
}

test('a slow, jittery link delivers every byte in order, no sooner than its shape allows', async () => {
  const { link } = await echoLink({ delayMs: 25, jitterMs: [0, 40], bytesPerSecond: 200_000 });
  const { socket, received } = await dial(link);
  const sent = randomBytes(60_000);
  const started = performance.now();
  await once(socket.end(sent), 'end');
  expect(performance.now() - started).toBeGreaterThan(300 + 2 * 25);
  expect(received().equals(sent)).toBe(true);
  expect(link.counts).toMatchObject({ connections: 1, up: 60_000, down: 60_000 });
});

test('a capped link makes the sender wait', async () => {
  const { link, heard } = await echoLink({ bytesPerSecond: 100_000 });
  const { socket } = await dial(link);
  socket.write(Buffer.alloc(64_000_000));
  await until('some bytes to cross', () => heard.bytes > 30_000);
  expect(socket.writableLength).toBeGreaterThan(0);
});

test('a one-way blackhole lets a request through and holds its answer until restored', async () => {
  const { link, heard } = await echoLink();
  const { socket, received } = await dial(link);
  link.blackhole('down');
  socket.write('hello');
  await expect.poll(() => heard.bytes).toBe(5);
  expect(link.counts.down).toBe(0);
  await link.restore();
  await expect.poll(() => received().toString()).toBe('hello');
});

test('a refusing link resets its connections and takes no new ones until restored', async () => {
  const { link } = await echoLink();
  const { failure } = await dial(link);
  link.refuse();
  expect(await failure).toBe('ECONNRESET');
  await expect(dial(link)).rejects.toThrow('ECONNREFUSED');
  await link.restore();
  await dial(link);
});

test('a cut can fall on a chosen byte', async () => {
  const { link } = await echoLink();
  const { socket } = await dial(link);
  const cut = link.resetAfter('up', 3);
  socket.write('hello');
  await cut;
  expect(link.counts).toMatchObject({ up: 3, cuts: 1 });
});
