import type { SavedCookie } from '@tabhold/protocol/api/logins';
import { expect, test } from 'vitest';
import { Sites, siteOf } from './sites.ts';

test('a site ends at a public suffix', () => {
  const origins = ['https://www.shop.co.uk', 'https://ada.github.io', 'http://localhost:3000', 'http://[::1]:80'];
  expect(origins.map(siteOf)).toEqual(['shop.co.uk', 'ada.github.io', 'localhost', '[::1]']);
});

test.each([
  [{ domain: 'app.shop.test' }, true],
  [{ domain: '.eu.app.shop.test' }, true],
  [{ domain: '.shop.test' }, true],
  [{ domain: 'shop.test' }, false],
  [{ domain: 'myapp.shop.test' }, false],
  [{ domain: 'widget.test', partitionKey: 'https://shop.test' }, true],
  [{ domain: 'widget.test', partitionKey: 'https://bank.test' }, false],
])('the cookie %j belongs to app.shop.test: %s', (cookie, belongs) => {
  expect(new Sites(['app.shop.test']).hasCookie(cookie as SavedCookie)).toBe(belongs);
});
