import fc from 'fast-check';
import { expect, test } from 'vitest';
import { safeUrl } from './redact.ts';

test.each([
  ['https://user:pass@example.com:8443/a/b?token=1#code', 'https://example.com:8443/a/b'],
  ['https://example.com/@someone?mail=a@b.c', 'https://example.com/@someone'],
  ['about:blank#state', 'about:blank'],
  ['chrome://settings/?search=x', 'chrome://settings/'],
  ['file:///home/me/a@b.html?x#y', 'file:///home/me/a@b.html'],
  ['data:text/html,<h1>private</h1>', 'data:…'],
  [' JavaScript:alert(1)', 'javascript:…'],
  ['view-source:data:text/html,private', 'view-source:data:…'],
  ['view-source:https://user:pass@example.com/a?b', 'view-source:https://example.com/a'],
  ['blob:https://example.com/6f1c', 'blob:https://example.com/6f1c'],
  ['user:pass@gpu-box:9222?token=1', 'gpu-box:9222'],
  ['http://user:pa#ss@gpu-box:9222', 'http://…'],
  ['not a\u001b[2J url', 'not a[2J url'],
  ['', ''],
])('%j is shown as %j', (url, shown) => {
  expect(safeUrl(url)).toBe(shown);
});

test('a long URL is cut short', () => {
  expect(safeUrl(`https://example.com/${'a'.repeat(5000)}`)).toHaveLength(201);
});

test('no password, query or fragment is shown, however broken the URL', () => {
  const parts = fc.tuple(
    fc.constantFrom('http://', 'WSS://', '', 'view-source:https://', 'ftp://'),
    fc.constantFrom('', 'me:SECRET@', 'SECRET@', 'me:a@SECRET@', 'me:SECRET/x@', 'me:SECRET?x@'),
    fc.constantFrom('example.com', '[::1]:9', 'bad host', 'example.com:99999', '[::1'),
    fc.constantFrom('', '/', '/a/b'),
    fc.constantFrom('', '?t=SECRET', '#SECRET', '?a@SECRET', '?\nSECRET'),
  );
  fc.assert(
    fc.property(parts, (url) => !/secret/i.test(safeUrl(url.join('')))),
    { seed: 1, numRuns: 2000 },
  );
});
