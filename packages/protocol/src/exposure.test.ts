import { expect, test } from 'vitest';
import { ANY_PORT, allBut, isExposed, loopbackPort } from './exposure.ts';

test.each([
  ['http://localhost:5173/a', 5173],
  ['ws://127.0.0.1:5173', 5173],
  ['http://user:secret@shop.localhost:3000/', 3000],
  ['http://[::1]/', 80],
  ['wss://localhost/', 443],
  ['http://notlocalhost:5173/', undefined],
  ['http://localhost.example.com:5173/', undefined],
  ['http://localhost:5173@example.com/', undefined],
  ['http://example.com/?next=http://localhost:5173/', undefined],
  ['ws+unix://localhost:5173/', undefined],
  ['nonsense', undefined],
])('the loopback port of %s is %s', (url, port) => {
  expect(loopbackPort(url)).toBe(port);
});

test.each([
  [[3000], [3000]],
  [[ANY_PORT], [3000, 9222]],
  [[ANY_PORT, allBut(9222)], [3000]],
  [
    [9222, ANY_PORT, allBut(9222)],
    [3000, 9222],
  ],
])('the list %j exposes %j, and no other host', (list, exposed) => {
  expect([3000, 9222].filter((port) => isExposed(list, `http://localhost:${port}/`))).toEqual(exposed);
  expect(isExposed(list, 'http://example.com:3000/')).toBe(false);
});
