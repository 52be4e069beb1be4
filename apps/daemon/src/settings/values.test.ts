import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forbiddenHost, readDomain, requestsToCheck } from './domains.ts';
import { changed, isEmpty, MAX_DOMAINS, MAX_SCRIPT_BYTES, NO_SETTINGS, viewOf } from './values.ts';

test.each([
  [' Example.COM. ', 'example.com'],
  ['*.example.com', 'example.com'],
  ['.example.com', 'example.com'],
  ['bücher.example', 'xn--bcher-kva.example'],
  ['127.1', '127.0.0.1'],
  ['0:0::1', '[::1]'],
  ['[::1]', '[::1]'],
])('the domain %j is read as %s', (text, domain) => {
  expect(readDomain(text)).toBe(domain);
});

test.each(['', '*', 'a..b', 'a.test:8080', 'https://a.test', 'a.test/path', 'a.test,b.test', 'a b', 'a.*.test', '{a}'])(
  '%j is not a domain',
  (text) => {
    expect(() => readDomain(text)).toThrow('is not a domain');
  },
);

test.each([
  ['https://example.com/', undefined],
  ['https://a.b.example.com:8443/', undefined],
  ['http://example.com./', undefined],
  ['data:text/plain,x', undefined],
  ['https://ads.example.com/', 'ads.example.com'],
  ['wss://x.ads.example.com/', 'x.ads.example.com'],
  ['https://notexample.com/', 'notexample.com'],
  ['https://example.com.other.test/', 'example.com.other.test'],
  ['https://example.com@other.test/example.com', 'other.test'],
  ['https://xn--.test/', expect.stringContaining('.test')],
])('with example.com allowed and ads.example.com blocked, %s forbids %s', (url, host) => {
  expect(forbiddenHost({ allowDomains: ['example.com'], blockDomains: ['ads.example.com'] }, url)).toEqual(host);
});

test('every forbidden URL is among those that the browser is asked to hold', () => {
  const host = fc.array(fc.constantFrom('a', 'b', 'ab'), { minLength: 1, maxLength: 3 }).map((it) => it.join('.'));
  const hosts = fc.array(host, { maxLength: 2 });
  const url = fc
    .tuple(fc.constantFrom('http://', 'https://u:p@'), host, fc.constantFrom('/', './', ':8/a?b'))
    .map((parts) => parts.join(''));
  const holds = fc.property(hosts, hosts, url, (allowDomains, blockDomains, url) => {
    const policy = { allowDomains, blockDomains };
    fc.pre(forbiddenHost(policy, url) !== undefined);
    const globs = requestsToCheck(policy).map(({ urlPattern }) =>
      urlPattern.replaceAll('.', '\\.').replaceAll('*', '.*'),
    );
    return globs.some((glob) => new RegExp(`^${glob}$`).test(url));
  });
  fc.assert(holds, { seed: 1, numRuns: 300 });
});

test('a change keeps what it does not name, and null removes', () => {
  const both = changed(changed(NO_SETTINGS, { viewport: { width: 1, height: 2 } }), {
    blockDomains: ['A.test', 'a.test'],
  });
  expect(both).toMatchObject({ viewport: { width: 1, height: 2 }, blockDomains: ['a.test'] });
  expect(isEmpty(changed(both, { viewport: null }))).toBe(false);
  expect(isEmpty(changed(both, { viewport: null, blockDomains: null }))).toBe(true);
});

test.each([
  [{ 'Bearer secret': '' }, 'not one that HTTP allows'],
  [{ 'X-A': 'secret\r\nX-B: 1' }, 'line break'],
  [{ Host: 'secret' }, 'does not let'],
  [{ 'X-A': 'secret'.repeat(20_000) }, '64 KiB'],
])('a bad header is refused without being quoted (%#)', (pageHeaders, cause) => {
  expect(() => changed(NO_SETTINGS, { pageHeaders })).toThrow(new RegExp(`^(?!.*secret).*${cause}`));
});

test('too much script and too many domains are refused', () => {
  expect(() => changed(NO_SETTINGS, { initScripts: ['x'.repeat(MAX_SCRIPT_BYTES), 'x'] })).toThrow('8 MiB');
  expect(() => changed(NO_SETTINGS, { allowDomains: Array(MAX_DOMAINS + 1).fill('a') })).toThrow('at most');
});

test('a view has no header value and no script text', () => {
  const settings = changed(NO_SETTINGS, { pageHeaders: { Authorization: 'secret' }, initScripts: ['secret'] });
  expect(viewOf(settings, [])).toMatchObject({ pageHeaders: ['Authorization'], initScripts: [{ bytes: 6 }] });
});

test.each([0, -1, 65_536, 80.5])('%d is not a port to expose', (port) => {
  expect(() => changed(NO_SETTINGS, { expose: [5173, port] })).toThrow('is not a port');
});

test.each([
  ['fixtures', 'is not an absolute path'],
  [join(tmpdir(), 'no such folder'), 'does not exist'],
  [process.execPath, 'is not a folder'],
])('%s is no folder for uploads', (path, problem) => {
  expect(() => changed(NO_SETTINGS, { uploadDirs: [path] })).toThrow(problem);
});
