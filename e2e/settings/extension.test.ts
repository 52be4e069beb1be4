import CDP from 'chrome-remote-interface';
import { beforeAll, expect, test } from 'vitest';
import { newSession, startUserBrowser } from '../extension/browser.ts';
import { defer } from '../support/cleanup.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { isByBrowser } from './guarded-page.ts';

let tabhold: Tabhold;
let site: Site;
let session: any;

beforeAll(async () => {
  const browser = await startUserBrowser();
  [tabhold, site] = await Promise.all([createTabhold(), startSite()]);
  await browser.pair(tabhold);
  session = await newSession(tabhold, { port: 0 });
});

const post = (path: string, body: object) => tabhold.api('POST', `/v1/sessions/${session.id}/${path}`, body);

test('through the extension, settings hold in a new tab, as cdp sees it', async () => {
  await tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, {
    viewport: { width: 612, height: 345 },
    pageHeaders: { 'x-pass': '1' },
    initScripts: ['window.runs = (window.runs ?? 0) + 1'],
    blockDomains: ['bad.test'],
  });
  await post('tabs', { url: `http://bad.test:${site.port}/navigation` });
  await post('tabs', { url: site.url('/page') });
  const expression = `fetch('http://bad.test:${site.port}/fetch', { mode: 'no-cors' }).catch(() => [document.title, runs, innerWidth])`;
  const read = { method: 'Runtime.evaluate', params: { expression, awaitPromise: true, returnByValue: true } };
  await expect.poll(async () => (await post('cdp', read)).result.result.value).toEqual(['/page', 1, 612]);
  expect(site.requests.map(({ url, headers }) => [url, headers['x-pass']])).toEqual([['/page', '1']]);
  expect(await tabhold.events('settings.failed')).toEqual([]);
});

test('through the extension, the daemon carries the requests and streams of an exposed port', async () => {
  const exposed = await startSite();
  exposed.route('/events', (_, response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: carried\n\n'),
  );
  const url = exposed.page(
    '/',
    '<script>new EventSource("/events").onmessage = ({ data }) => (window.seen = data)</script>',
  );
  await tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, { expose: [exposed.port] });
  await post('tabs', { url });
  const read = { method: 'Runtime.evaluate', params: { expression: 'window.seen' } };
  await expect.poll(async () => (await post('cdp', read)).result.result.value).toBe('carried');
  // The browser's own network stack would have added these.
  expect(exposed.requests.map(isByBrowser)).toEqual([false, false]);
});

test('through the extension, chrome-remote-interface works on --port', async () => {
  const client = await CDP({ port: session.port });
  defer(() => client.close());
  expect((await client.Runtime.evaluate({ expression: '6 * 7' })).result.value).toBe(42);
});
