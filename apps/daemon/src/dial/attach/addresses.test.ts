import { expect, test } from 'vitest';
import { addressOf, asLocalhost, below, checkHeaders, websocketsFor } from './addresses.ts';

const tried = (endpoint, advertised) =>
  websocketsFor(addressOf(new URL(endpoint), {}), new URL(advertised)).map(({ url }) => url);

test.each([
  ['its own loopback', 'http://box:9333', 'ws://127.0.0.1:9222/b/1', ['ws://box:9333/b/1']],
  ['localhost', 'http://box:9333', 'ws://localhost:9222/b/1', ['ws://box:9333/b/1']],
  ['0.0.0.0', 'http://box:9333', 'ws://0.0.0.0:9222/b/1', ['ws://box:9333/b/1']],
  ['no port', 'http://box:9333', 'ws://box/b/1', ['ws://box:9333/b/1']],
  ['no port, on loopback', 'http://127.0.0.1:9333', 'ws://localhost/b/1', ['ws://127.0.0.1:9333/b/1']],
  ['ws:// behind TLS', 'https://box', 'ws://box/b/1', ['wss://box/b/1']],
  ['another host', 'https://box', 'wss://worker/b/1?s=2', ['wss://box/b/1?s=2', 'wss://worker/b/1?s=2']],
  ['no prefix', 'https://box/p', 'wss://box/b/1', ['wss://box/p/b/1', 'wss://box/b/1']],
  ['the prefix', 'https://box/p', 'wss://box/p/b/1', ['wss://box/p/b/1']],
  ['a path that only starts like it', 'https://box/b', 'wss://box/bb', ['wss://box/b/bb', 'wss://box/bb']],
  ['no token', 'https://box?t=a%20b+c', 'wss://box/b?s=1', ['wss://box/b?s=1&t=a%20b+c']],
  ['the token', 'https://box?t=1&x=1&x=2', 'wss://box/b?t=1', ['wss://box/b?t=1&x=1&x=2']],
])('when discovery advertises %s, what was dialled comes first', (_, endpoint, advertised, urls) => {
  expect(tried(endpoint, advertised)).toEqual(urls);
});

test('another host gets none of our credentials, headers or query', () => {
  const base = addressOf(new URL('https://me:pw@box/p?token=1'), { 'X-Key': 'k' });
  expect(websocketsFor(base, new URL('wss://worker/b')).at(-1)).toEqual({
    url: 'wss://worker/b',
    headers: {},
    namedBy: 'box',
  });
});

test('credentials in a URL become one header, decoded, and an explicit header wins', () => {
  const url = new URL('http://me:p%40ss%@box/');
  expect(addressOf(url, {})).toEqual({ url: 'http://box/', headers: { authorization: `Basic ${btoa('me:p@ss%')}` } });
  expect(addressOf(url, { AUTHORIZATION: 'Bearer 1' }).headers).toEqual({ authorization: 'Bearer 1' });
});

test("discovery is asked beside a browser's websocket, not under it", () => {
  const address = addressOf(new URL('ws://box/p/devtools/browser/0123456789?t=1'), {});
  expect(below(address, '/json/version').url).toBe('ws://box/p/json/version?t=1');
});

test("the handshake's own headers are ignored, and the signed ones beside them kept", () => {
  const handshake = {
    Upgrade: 'websocket',
    Connection: 'Upgrade',
    'Sec-WebSocket-Key': 'a',
    'sec-websocket-version': '13',
  };
  expect(checkHeaders({ ...handshake, Host: 'box', 'X-Amz-Date': '1' })).toEqual({ host: 'box', 'x-amz-date': '1' });
});

test('the stand-in host keeps the port', () => {
  expect(asLocalhost({ url: 'http://box:9222/', headers: { a: '1' } }).headers).toEqual({
    a: '1',
    host: 'localhost:9222',
  });
});

test.each([{ 'Bearer SECRET': '1' }, { Key: 'SECRET\r\nHost: x' }, { Key: 'SECRET€' }, { 'Content-Length': 'SECRET' }])(
  'the header %j is refused without being shown',
  (headers) => {
    expect(() => checkHeaders(headers)).toThrow(
      expect.objectContaining({ code: 'bad_endpoint', message: expect.not.stringMatching(/secret/i) }),
    );
  },
);
