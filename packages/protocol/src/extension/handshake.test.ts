import { expect, test } from 'vitest';
import { derive, pairingUrl, readInvitation } from './handshake.ts';
import { isDrivable } from './messages.ts';

const invitation = { address: '127.0.0.1:9339', id: 'a'.repeat(8), key: 'b'.repeat(32) };
const read = (changes: object) => readInvitation(new URL(pairingUrl({ ...invitation, ...changes })).hash);

test('a pairing link reads back as what it was made from', () => {
  expect(read({})).toEqual(invitation);
});

test.each(['example.test:9339', '127.0.0.1.example.test:9339', '127.0.0.1:1@example.test:9339', '10.0.0.1:9339'])(
  'a link to the daemon at %s is not accepted',
  (address) => expect(read({ address })).toBeNull(),
);

test('a link that was cut short is not accepted', () => {
  expect(read({ key: 'b'.repeat(31) })).toBeNull();
});

test('a proof serves one side, one key and one handshake', async () => {
  const hello = { protocol: 1, installId: 'install', nonce: 'theirs' };
  const values = await Promise.all([
    derive('daemon', 'key', { hello, nonce: 'ours' }),
    derive('extension', 'key', { hello, nonce: 'ours' }),
    derive('secret', 'key', { hello, nonce: 'ours' }),
    derive('daemon', 'other', { hello, nonce: 'ours' }),
    derive('daemon', 'key', { hello, nonce: 'other' }),
    derive('daemon', 'key', { hello: { ...hello, nonce: 'other' }, nonce: 'ours' }),
    derive('daemon', 'key', { hello: { ...hello, installId: 'other' }, nonce: 'ours' }),
  ]);
  expect(new Set(values).size).toBe(values.length);
});

test("web pages can be driven, and the browser's and extensions' own cannot", () => {
  const web = ['https://a.test/', 'about:blank', 'about:blank#x', 'data:,', 'file:///a', 'blob:https://a.test/1'];
  const own = [
    'chrome://version',
    'about:version',
    'chrome-extension://a/',
    'blob:chrome-extension://a/1',
    'view-source:a',
  ];
  expect([...web, ...own].filter(isDrivable)).toEqual(web);
});
