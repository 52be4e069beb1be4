import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { type Identity, Passwords } from './passwords.ts';
import type { Answer, Outgoing } from './upstream.ts';

const ANN = { username: 'ann', password: 'right' };

/** Gives the status, the passwords that the server saw, and how often the client was asked. */
async function visit(passwords: Passwords, url: string, identity?: Identity, contextId = 'one') {
  const seen: string[] = [];
  let asked = 0;
  const server = async ({ headers: { authorization = '' } }: Outgoing) => {
    seen.push(atob(authorization.slice('Basic '.length)));
    const headers = { 'www-authenticate': 'Negotiate, Basic realm="a, Digest b", charset=UTF-8' };
    return { status: seen.at(-1) === 'ann:right' ? 200 : 401, headers, body: Readable.from([]) } as Answer;
  };
  const request = { url: new URL(url), method: 'GET', headers: {}, content: Buffer.alloc(0) };
  const { status } = await passwords.send(contextId, request, server, async () => {
    asked++;
    return identity;
  });
  return { status, seen, asked };
}

test('a password that has worked is sent unasked below its folder, and elsewhere once the realm asks', async () => {
  const passwords = new Passwords();
  const signed = { status: 200, seen: ['', 'ann:right'] };
  expect(await visit(passwords, 'http://localhost:1/app/a', ANN)).toEqual({ ...signed, asked: 1 });
  expect(await visit(passwords, 'http://localhost:1/app/b')).toEqual({ status: 200, seen: ['ann:right'], asked: 0 });
  expect(await visit(passwords, 'http://localhost:1/other/c')).toEqual({ ...signed, asked: 0 });
});

test('another context or origin never gets it', async () => {
  const passwords = new Passwords();
  await visit(passwords, 'http://ann:right@localhost:1/');
  const refused = { status: 401, seen: [''], asked: 1 };
  expect((await visit(passwords, 'http://localhost:1/')).status).toBe(200);
  expect(await visit(passwords, 'http://localhost:1/', undefined, 'two')).toEqual(refused);
  expect(await visit(passwords, 'http://localhost:2/')).toEqual(refused);
});

test('a client that keeps giving a wrong password is asked five times, and the page gets the 401', async () => {
  const wrong = { username: 'ann', password: 'wrong' };
  expect(await visit(new Passwords(), 'http://localhost:1/', wrong)).toMatchObject({ status: 401, asked: 5 });
});
