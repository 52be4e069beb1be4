// An engine may run on somebody else's machine, so these send what Playwright never would.

import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { isOwnMachine } from '../../host/own-machine.ts';
import { EngineFolder } from './engine-folder.ts';
import { Tasks } from './tasks.ts';

let root: string;
let folder: string;
let tasks: Tasks;

const failureOf = async (method: string, params: object) =>
  JSON.parse(await tasks.run(JSON.stringify({ id: 1, method, params }))).error?.message;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'tabhold-tasks-'));
  folder = join(root, 'engine');
  mkdirSync(folder);
  writeFileSync(join(folder, 'own'), 'own');
  writeFileSync(`${folder}-token`, 'secret');
  tasks = new Tasks({ folder, ffmpeg: join(root, 'ffmpeg'), forbids: () => true });
});

afterEach(async () => {
  await tasks.close();
  rmSync(root, { recursive: true });
});

test('no task reaches a file outside the folder, which goes at the end', async () => {
  const own = join(folder, 'own');
  for (const path of [`${folder}-token`, `${folder}/../engine-token`]) {
    const attempts: [string, object][] = [
      ...['mkdir', 'remove'].map((name): [string, object] => [name, { path }]),
      ['read', { path, position: 0 }],
      ['write', { path, data: '', encoding: 'utf8', append: false }],
      ['copy', { from: path, to: own }],
      ['copy', { from: own, to: path }],
      ['zip', { path, entries: [] }],
      ['zip', { path: own, entries: [{ name: 'a', path }] }],
      ['serveStream', { guid: 'a', path, callId: 1 }],
      ['acceptStream', { guid: 'b', path }],
    ];
    for (const attempt of attempts) expect(await failureOf(...attempt)).toMatch('no file outside its own folder');
  }
  await tasks.close();
  expect([existsSync(folder), readFileSync(`${folder}-token`, 'utf8')]).toEqual([false, 'secret']);
});

test('on Windows the folder keeps its drive, and the same path on another drive is outside', () => {
  const files = new EngineFolder('D:\\tabhold\\engines\\a', undefined, '\\');
  expect(files.path).toBe('D:/tabhold/engines/a');
  expect(files.inside('D:/tabhold/engines/a/upload\\one.txt')).toBe('D:/tabhold/engines/a/upload/one.txt');
  const outside = ['C:/tabhold/engines/a/x', '/tabhold/engines/a/x', 'D:/tabhold/engines/a/..\\..\\token'];
  expect(outside.filter((path) => files.holds(path))).toEqual([]);
});

test.each([
  ['-f matroska -i other.mkv', 'the option -i'],
  ['-f matroska -i pipe:0 second.webm', 'the option second.webm'],
  ['-f matroska -i pipe:0 -vf movie=other.mkv', 'the option -vf'],
  ['-f concat -i pipe:0', 'the option -f'],
  ['-i pipe:0', 'of a stated format'],
  ['-f matroska -i pipe:0', 'ENOENT'],
])('a video with the options %s fails with "%s"', async (options, cause) => {
  const path = join(folder, 'film.webm');
  await failureOf('startVideo', { path, options: options.split(' ') });
  await failureOf('endVideo', { path, framesLost: false });
  expect(await failureOf('serveStream', { guid: 'a', path, callId: 1 })).toMatch(cause);
});

test('a request is refused while requests are closed, and needs a web URL', async () => {
  const request = { key: 1, url: 'http://site.invalid/', method: 'GET', headers: {}, body: '', certificates: [] };
  tasks.requests.close();
  expect(await failureOf('request', request)).toMatch('the client did not ask');
  tasks.requests.open();
  expect(await failureOf('request', request)).toMatch('domain policy');
  expect(await failureOf('request', { ...request, url: `file://${folder}/own` })).toMatch('not take this url');
  expect(await failureOf('request', { ...request, proxy: `pac+file://${folder}/own` })).toMatch('not take this proxy');
});

test('what is no task ends the engine', async () => {
  for (const text of ['{', '{"id":1,"method":"constructor"}'])
    await expect(tasks.run(text)).rejects.toThrow('malformed');
});

test('a full folder takes more once something is removed, and gives out no file that it cut short', async () => {
  const files = new EngineFolder(folder, 2 ** 20);
  const write = (name: string) => files.write(join(folder, name), Buffer.alloc(600_000), false);
  await write('first');
  await expect(write('second')).rejects.toThrow('at most');
  await expect(files.write(join(folder, 'own'), Buffer.alloc(600_000), true)).rejects.toThrow('at most');
  await expect(files.open(join(folder, 'own'))).rejects.toThrow('at most');
  await Promise.all([files.remove(join(folder, 'first')), write('second')]);
  expect(readdirSync(folder)).toEqual(['own', 'second']);
});

test("loopback and link-local addresses are the machine's own, however they are written", () => {
  const own = ['127.8.0.1', '0.0.0.0', '::', '::1', '::ffff:7f00:1', '169.254.7.7', 'fe80::7'];
  expect(own.filter(isOwnMachine)).toEqual(own);
  expect(['203.0.113.7', '2001:db8::7'].filter(isOwnMachine)).toEqual([]);
});
