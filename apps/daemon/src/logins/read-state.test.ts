import { entriesOf } from '@tabhold/protocol/state-file';
import { expect, test } from 'vitest';
import { readState } from './read-state.ts';

const read = (input: unknown) => readState(entriesOf(input, 'f'));
const SID = {
  name: 'sid',
  value: 'a b',
  domain: '.shop.test',
  path: '/',
  expires: 4102444800,
  httpOnly: true,
  secure: true,
};
const { expires: _, ...TIMELESS } = SID;
const LINE = '#HttpOnly_.shop.test\tTRUE\t/\tTRUE\t4102444800\tsid\ta b';

test.each([
  ['a storage state', JSON.stringify({ cookies: [SID], origins: [] })],
  ["Puppeteer's array", [{ ...SID, size: 6, session: false, priority: 'Medium', sourcePort: 443 }]],
  [
    "an extension's array",
    [
      {
        ...TIMELESS,
        domain: 'shop.test',
        hostOnly: false,
        expirationDate: 4102444800,
        sameSite: 'unspecified',
        partitionKey: null,
      },
    ],
  ],
  ["WebDriver's array", [{ ...TIMELESS, expiry: 4102444800 }]],
  ['an expiry in milliseconds', [{ ...SID, expires: 4102444800000 }]],
  ['an expiry as a date', [{ ...SID, expires: '2100-01-01T00:00:00Z' }]],
  ['a cookies.txt', `# Netscape HTTP Cookie File\n\n${LINE}\n`],
  ['one with a BOM and CRLF', `\ufeff# comment\r\n${LINE}\r\n`],
  ['one with spaces for tabs', LINE.replaceAll('\t', '    ')],
  ['one with both', LINE.replace('\t', ' ')],
  ['one with lower-case flags and no dot', LINE.replaceAll('TRUE', 'true').replace('_.shop', '_Shop')],
])('%s gives the same cookie', (_, input) => {
  expect(read(input)).toEqual({ state: { cookies: [SID], origins: [], tabs: [] }, invalid: 0, notices: [] });
});

test.each([
  [{ expires: 0 }, { expires: -1 }],
  [{ session: true }, { expires: -1 }],
  [{ hostOnly: true }, { domain: 'shop.test' }],
  [{ domain: '.127.0.0.1' }, { domain: '127.0.0.1' }],
  [{ domain: 'bücher.test' }, { domain: 'xn--bcher-kva.test' }],
  [{ domain: undefined, url: 'https://a.test/x' }, { domain: 'a.test' }],
  [{ sameSite: 'no_restriction' }, { sameSite: 'None' }],
  [{ sameSite: 'None', secure: false }, { secure: false }],
  [
    { partitionKey: { sourceOrigin: 'https://a.test', hasCrossSiteAncestor: false } },
    { partitionKey: 'https://a.test', _crHasCrossSiteAncestor: false },
  ],
  ...[
    ['https://shop.test', false],
    ['https://other.test', true],
    ['http://shop.test', true],
  ].flatMap(([partitionKey, _crHasCrossSiteAncestor]) => [
    [{ partitionKey }, { partitionKey, _crHasCrossSiteAncestor }],
    [{ partitionKey: { topLevelSite: partitionKey } }, { partitionKey, _crHasCrossSiteAncestor }],
  ]),
  [{ domain: 'localhost.local' }, { domain: 'localhost' }],
  [{ domain: '::1' }, { domain: '[::1]' }],
])('%j is read as %j', (written, meant) => {
  expect(read([{ ...SID, ...written }]).state.cookies).toEqual([{ ...SID, ...meant }]);
});

test('a line may lack its value or its expiry, and may begin with an IPv6 address', () => {
  expect(read('[::1]\tFALSE\t/\tFALSE\t\ta\t1\na.test FALSE / FALSE 0 b').state.cookies).toMatchObject([
    { domain: '[::1]', name: 'a', value: '1', expires: -1 },
    { domain: 'a.test', name: 'b', value: '', expires: -1 },
  ]);
});

test.each(['4,102,444,800', '4 102 444 800', '#DIV/0!', 'about 0'])('the expiry %s is not guessed at', (expiry) => {
  expect(read(`${LINE}\na.test\tFALSE\t/\tFALSE\t${expiry}\tempty\t`)).toMatchObject({
    state: { cookies: [SID] },
    invalid: 1,
  });
});

test('each wrong entry is counted, and the rest are kept', () => {
  const { state, invalid } = read({
    cookies: [SID, null, { name: 'a', value: 'no domain' }, { ...SID, expires: 'soon' }],
    origins: [
      { origin: 'https://a.test/', localStorage: [{ name: 'k', value: 'v' }, 7], indexedDB: [{}] },
      { origin: 'null' },
    ],
    tabs: [{ url: 'https://a.test/' }, { url: 'file:///tmp/x' }, { url: 'javascript:1' }],
  });
  expect(invalid).toBe(8);
  expect(state).toEqual({
    cookies: [SID],
    origins: [{ origin: 'https://a.test', localStorage: [{ name: 'k', value: 'v' }], indexedDB: [] }],
    tabs: [{ url: 'https://a.test/', current: false, sessionStorage: [] }],
  });
});

test('what a file holds beside logins is named, and never quoted', () => {
  const records = [{ valueEncoded: ['o', 'key', ['o']] }, { valueEncoded: ['o', 'at', { d: '2020' }, 'none', ['o']] }];
  const indexedDB = [{ name: 'd', version: 1, stores: [{ name: 's', records }] }];
  const { state, notices } = read({
    cookies: [{ ...SID, partitionKeyOpaque: true }],
    origins: [{ origin: 'https://a.test', indexedDB, sessionStorage: [{ name: 'a', value: 's3cret' }], caches: [] }],
    credentials: [{ id: 's3cret' }],
    's3cret-1': true,
  });
  expect(state.cookies).toEqual([]);
  expect(notices).toEqual([
    'Not loaded from the state: passkeys, other fields, "sessionStorage".',
    'The state lacks a blob or a key in 1 IndexedDB record of https://a.test, as Playwright saves neither.',
  ]);
});

test.each([
  [' \n', 'f is empty'],
  ['{"cookies": [\n{"value": "s3cret" 1}]}', 'not valid JSON on line 2'],
  ['{"cookies": s3cret}', 'not valid JSON'],
  ['{"cookies": [', 'cut short'],
  ['{"cookies": {}}', '"cookies" is not an array'],
  ['{"token": "s3cret"}', 'neither "cookies" nor "origins"'],
  ['["s3cret"]', 'none of its entries'],
  ['sid=s3cret; a=1', 'Cookie header'],
  ['// s3cret\n[]', 'other text before its JSON'],
  ['<html>s3cret', 'seven fields'],
  [JSON.stringify({ cookies: [], tabs: Array(1001).fill(0) }), 'more than 1000 tabs'],
])('refusal %# names the cause and quotes nothing', (text, cause) => {
  expect(() => read(text)).toThrow(cause);
  expect(() => read(text)).not.toThrow('s3cret');
});
