import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { LiveSettings } from './live-settings.ts';
import { DEFAULT_SETTINGS, loadSettings } from './settings.ts';

const folder = mkdtempSync(join(tmpdir(), 'settings-'));
const path = join(folder, 'config.json');
afterAll(() => rmSync(folder, { recursive: true }));

function load(content: string | Buffer, env = {}) {
  writeFileSync(path, content);
  return loadSettings(path, env);
}

function refusal(content: string | Buffer, env = {}) {
  try {
    load(content, env);
  } catch (error) {
    expect(error.code).toBe('bad_config');
    return `${error.message} ${error.fix}`;
  }
  throw new Error('The settings were accepted');
}

test('with no file, the defaults are the documented ones', () => {
  expect(loadSettings(join(folder, 'missing.json'), {})).toMatchObject({
    host: '127.0.0.1',
    pingAfter: 5000,
    deadAfter: 20_000,
    grace: 600_000,
    waitForDaemon: 43_200_000,
    waitForBrowser: 10_000,
    waitForExtension: 35_000,
    heartbeatTimeout: 60_000,
    idleExit: 600_000,
    sessionTtl: 604_800_000,
  });
});

const PLAIN = '{\n  "grace": "90s",\n  "port": 9400,\n  "chromium": "/opt/café/chrome"\n}\n';
test.each([
  ['a byte order mark', `\ufeff${PLAIN}`],
  ['CRLF', PLAIN.replaceAll('\n', '\r\n')],
  ['comments', `// mine\n${PLAIN.replace('9400', '/* not 9339 */ 9400')}`],
  ['a trailing comma', PLAIN.replace('"\n}', '",\n}')],
  ['a quoted number', PLAIN.replace('9400', '"9400"')],
  ['UTF-16 LE', Buffer.from(`\ufeff${PLAIN}`, 'utf16le')],
  ['UTF-16 BE', Buffer.from(`\ufeff${PLAIN}`, 'utf16le').swap16()],
  ['UTF-16 and no mark', Buffer.from(PLAIN, 'utf16le')],
])('a file with %s reads the same', (_, content) => {
  expect(load(content)).toEqual({ ...DEFAULT_SETTINGS, grace: 90_000, port: 9400, chromium: '/opt/café/chrome' });
});

test.each(['', ' \n', '// nothing yet', '{}', '{ "grace": null }'])('%j sets nothing', (content) => {
  expect(load(content)).toEqual(DEFAULT_SETTINGS);
});

test('the environment wins over the file, unless the variable is empty', () => {
  const env = { TABHOLD_DEAD_AFTER: '1.5s', TABHOLD_GRACE: '', TABHOLD_ALLOWED_HOSTS: 'Box.lan, [fd00::1]' };
  expect(load('{ "deadAfter": "1h", "grace": "1m" }', env)).toMatchObject({
    deadAfter: 1500,
    grace: 60_000,
    allowedHosts: ['box.lan', 'fd00::1'],
  });
});

test('TABHOLD_ variables that are not settings are no error', () => {
  expect(load('', { TABHOLD_SESSION: 'k3f9', TABHOLD_TOKEN: 'x', TABHOLD_ANYTHING: '1' })).toEqual(DEFAULT_SETTINGS);
});

test('idleExit and sessionTtl can be off', () => {
  expect(load('{ "idleExit": "off" }', { TABHOLD_SESSION_TTL: 'OFF' })).toMatchObject({
    idleExit: null,
    sessionTtl: null,
  });
});

test('a relative path starts from the file that holds it, or for a variable from the working folder', () => {
  expect(load('{ "tlsCert": "cert.pem", "chromium": "~/bin/chrome" }', { TABHOLD_TLS_KEY: 'key.pem' })).toMatchObject({
    tlsCert: join(folder, 'cert.pem'),
    tlsKey: resolve('key.pem'),
    chromium: join(homedir(), 'bin/chrome'),
  });
  expect(load('{ "chromium": "brave" }').chromium).toBe('brave');
});

test.each([
  ['{ "dead_after": "5s" }', /"dead_after" in .*config.json is not a setting. Write it as "deadAfter"/],
  ['{ "colour": true }', /"colour" .* is not a setting. The settings are host, port/],
  ['{ "__proto__": {} }', /"__proto__" .* is not a setting/],
  ['{ "grace": 600 }', /"grace" in .* cannot be 600. It must be a duration with a unit/],
  ['{ "grace": "30d" }', /"grace" .* at most 24d/],
  ['{ "pingAfter": "0s" }', /"pingAfter" .* from 1ms/],
  ['{ "deadAfter": "off" }', /"deadAfter" .* cannot be "off"/],
  ['{ "port": 70000 }', /"port" .* from 0 to 65535/],
  ['{ "port": [9400] }', /"port" .* cannot be \[9400\]/],
  ['{ "host": "box:9339" }', /"host" .* no scheme or port/],
  ['{ "privateNetwork": "maybe" }', /"privateNetwork" .* true or false/],
  ['{ "logSize": 10 }', /"logSize" .* a size with a unit/],
  ['{\r\n  "port": 1,\r\n  "port": 2\r\n}', /line 3, column 3: "port" is set twice/],
  ['{\n  "port": 1\n  "grace": "1m"\n}', /line 3, column 3: comma expected/],
  ['{ "chromium": "C:\\Program Files" }', /invalid escape character. Write each backslash/],
  ['{ "tlsKey": "C:\\temp\\new.pem" }', /column 13: .*control character. Write each backslash/],
  ['```json\n{}\n```', /line 1, column 1: invalid symbol, starting with "`"/],
  ['["port"]', /line 1, column 1: this is not an object/],
])('%j is refused by name', (content, words) => {
  expect(refusal(content)).toMatch(words);
});

test('a path in a legacy encoding is refused rather than misread', () => {
  expect(refusal(Buffer.from(PLAIN, 'latin1'))).toMatch(/line 4, column 15: this is not UTF-8/);
});

test('a wrong variable is named', () => {
  expect(refusal('', { TABHOLD_WAIT_FOR_BROWSER: '10' })).toMatch(/^TABHOLD_WAIT_FOR_BROWSER cannot be "10"/);
});

test('a wrong value in the file is refused even while a variable hides it', () => {
  expect(refusal('{ "grace": "soon" }', { TABHOLD_GRACE: '1m' })).toMatch(/"grace"/);
});

test('a URL in the wrong place is not repeated, as it may hold a password', () => {
  expect(refusal('{ "host": "wss://me:hunter2@box" }')).not.toContain('hunter2');
});

test('a config.json that cannot be read is not taken for a missing one', () => {
  mkdirSync(join(folder, 'folder.json'));
  expect(() => loadSettings(join(folder, 'folder.json'), {})).toThrow(/Could not read .*EISDIR/);
});

test.each([
  ['{ "httpsProxy": "me:hunter2/x@box:1" }', /"httpsProxy" .* is not a proxy. It must be an http/],
  ['{ "httpsProxy": "box:1:me:hunter2" }', /"httpsProxy" .* is not a proxy/],
  ['{ "HTTPS_PROXY": "box:1" }', /Write it as "httpsProxy"/],
  ['{ "NODE_EXTRA_CA_CERTS": "ca.pem" }', /Write it as "extraCaCerts"/],
  ['{ "extraCaCerts": "none.pem" }', /none.pem, which cannot be read \(ENOENT\)/],
  ['{ "extraCaCerts": "config.json" }', /holds no PEM certificate/],
])('%j is refused by name, and its password is not repeated', (content, words) => {
  expect(refusal(content)).toMatch(words);
  expect(refusal(content)).not.toContain('hunter2');
});

test("a proxy's setting wins over both spellings of its variable, which are back once it is removed", () => {
  writeFileSync(path, '{ "httpsProxy": "box:3128", "noProxy": "a.test, .b.test" }');
  const env = { https_proxy: 'http://old:1' };
  const live = new LiveSettings(path, env);
  const [proxy, hosts] = ['http://box:3128', 'a.test,.b.test'];
  expect(env).toEqual({ https_proxy: proxy, HTTPS_PROXY: proxy, no_proxy: hosts, NO_PROXY: hosts });
  writeFileSync(path, '{ "grace": "1s" }');
  expect(live.reload()).toEqual({ applied: ['httpsProxy', 'noProxy'], needRestart: ['grace'], overridden: [] });
  expect([env, live.values]).toEqual([{ https_proxy: 'http://old:1' }, DEFAULT_SETTINGS]);
});
