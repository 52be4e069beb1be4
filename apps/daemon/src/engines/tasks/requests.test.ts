import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, createServer as createTcpServer } from 'node:net';
import { BODY_PIECE_BYTES } from '@tabhold/protocol/engine/limits';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { Requests } from './requests.ts';

const LIMIT = 2 * BODY_PIECE_BYTES;
/** It answers with the request's body, or with as many bytes as the path says. */
const server = createServer((request, response) =>
  request.url === '/echo' ? request.pipe(response) : response.end(Buffer.alloc(Number(request.url.slice(1)))),
);
let requests: Requests;

const make = (key: number, path: string | number, body = '') => {
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${path}`;
  return requests.make({ key, url, method: 'POST', headers: {}, body, certificates: [] });
};

beforeEach(async () => {
  requests = new Requests({ forbids: () => false }, () => {}, LIMIT);
  await once(server.listen(0, '127.0.0.1'), 'listening');
});

afterEach(() => {
  requests.close();
  server.close().closeAllConnections();
});

test('the pieces of a body are sent in order, and none is taken while requests are closed', async () => {
  requests.addToBody(1, btoa('one, '));
  expect(await make(1, 'echo', btoa('two'))).toMatchObject({ body: btoa('one, two'), more: false });

  requests.close();
  expect(() => requests.addToBody(2, '')).toThrow('the client did not ask');
});

test('bodies under way share one limit, and each that ends makes room', async () => {
  expect(await make(1, LIMIT + 1)).toMatchObject({ more: true });
  await expect(make(2, BODY_PIECE_BYTES + 1)).rejects.toThrow('was sent, but the bodies under way');
  await expect(make(3, 'echo', 'A'.repeat(2 * LIMIT))).rejects.toThrow('did not send the request: the bodies');
  await expect(requests.read(1)).rejects.toThrow('was sent, but the bodies under way');

  const [first, second] = [await make(4, LIMIT - 1), await requests.read(4)];
  expect([atob(first.body).length + atob(second.body).length, second.more]).toEqual([LIMIT - 1, false]);
});

test('a SOCKS 4 proxy is given the IPv4 address of a name', async () => {
  const asked = [];
  const proxy = createTcpServer((socket) => socket.once('data', (bytes) => socket.end(asked.push(bytes) && '')));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const request = { key: 1, url: 'http://localhost:80/', method: 'GET', headers: {}, body: '', certificates: [] };
  await requests
    .make({ ...request, proxy: `socks4://127.0.0.1:${(proxy.address() as AddressInfo).port}` })
    .catch(() => {});
  proxy.close();
  expect(asked.map((bytes) => [...bytes.subarray(0, 8)])).toEqual([[4, 1, 0, 80, 127, 0, 0, 1]]);
});
