import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { get, upgrade } from './exchange.ts';

/** A server that answers with these bytes and, like Chromium, never hangs up. */
async function answering(bytes) {
  const open = new Set();
  const server = createServer((socket) => {
    open.add(socket);
    socket.on('error', () => {}).on('close', () => open.delete(socket));
    socket.on('data', () => socket.write(bytes));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of open) socket.destroy();
  });
  return { address: { url: `http://127.0.0.1:${server.address().port}/`, headers: {} }, server, open };
}

const options = (changes = {}) => ({ signal: new AbortController().signal, timeoutMs: 4000, ...changes });

for (const request of [get, upgrade]) {
  test.each([
    ['a whole refusal', 'HTTP/1.1 404 Not Found\r\nContent-Length:0\r\n\r\n'],
    ['a body with no end', `HTTP/1.1 404 Not Found\r\n\r\n${'x'.repeat(100_000)}`],
  ])(`${request.name} leaves no socket open after %s`, async (_, bytes) => {
    const { address, open } = await answering(bytes);
    expect(await request(address, options())).toMatchObject({ status: 404 });
    await expect.poll(() => open.size).toBe(0);
  });

  test(`${request.name} leaves no socket open when it is aborted or runs out of time`, async () => {
    const { address, server, open } = await answering('');
    const controller = new AbortController();
    server.once('connection', () => controller.abort());
    await expect(request(address, options({ signal: controller.signal }))).rejects.toThrow('aborted');
    await expect(request(address, options({ timeoutMs: 50 }))).rejects.toMatchObject({ code: 'endpoint_unreachable' });
    await expect.poll(() => open.size).toBe(0);
  });
}
