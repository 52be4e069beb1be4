import { expect, test } from 'vitest';
import { LoginWatch } from './login-watch.ts';

const login = (type: string, at: number, rttMs: number, signingMs: number): [string, number][] => [
  [`debug1: Offering public key: /home/a/.ssh/id ${type} SHA256:abc agent`, at],
  [`debug1: Server accepts key: /home/a/.ssh/id ${type} SHA256:abc agent`, at + rttMs],
  ['Authenticated to box ([10.0.0.2]:22) using "publickey".', at + 2 * rttMs + signingMs],
];

test.each([
  ['a plain key', login('ED25519', 0, 100, 20), false],
  ['a plain key on a slow link', login('RSA', 0, 2000, 20), false],
  ['a security key, however quick', login('ED25519-SK', 0, 100, 20), true],
  ['an agent that asks first', login('ED25519', 0, 100, 900), true],
  ["a jump host's security key", [...login('ECDSA-SK-CERT', 0, 50, 0), ...login('RSA', 500, 100, 0)], true],
  ['a security key that is not accepted', [login('ED25519-SK', 0, 50, 0)[0], ...login('RSA', 50, 50, 0)], false],
  ['no key, behind a jump host', [...login('RSA', 0, 50, 0), login('RSA', 5000, 50, 0)[2]], false],
])('whether a login with %s needs a person', (_, lines, needsPerson) => {
  const watch = new LoginWatch();
  for (const [line, at] of lines) watch.read(line, at);
  expect(watch.needsPerson).toBe(needsPerson);
});

test.each([
  [300, false],
  [3000, true],
])('a login that is given up %i ms after its key was accepted needed a person: %s', (afterMs, needsPerson) => {
  const watch = new LoginWatch();
  for (const [line, at] of login('ED25519', 0, 100, 0).slice(0, 2)) watch.read(line, at);
  watch.ended(100 + afterMs);
  expect(watch.needsPerson).toBe(needsPerson);
});
