// Each cause is named, and the step that comes with it is run as it is printed.

import { describe, expect, test } from 'vitest';
import type { ScriptedSession } from '../executor/scripted-session.ts';
import { connectCdp } from '../support/cdp.ts';
import { connectPlaywright } from '../support/clients.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';
import { LINKS, Stage } from './stage.ts';

const stage = new Stage();

const list = (session: ScriptedSession) => session.tabhold.api('GET', `/v1/sessions/${session.id}/tabs`);
const current = async (session: ScriptedSession) => (await list(session)).find((tab) => tab.current);
const later = (session: ScriptedSession, code: string) =>
  session.post('cdp', { method: 'Runtime.evaluate', params: { expression: `setTimeout(() => { ${code} })` } });

/** Runs the command in a fix, which is its first unless `last`. */
function follow({ tabhold }: ScriptedSession, fix: string, last = false): Promise<string> {
  const [, words] = [...fix.matchAll(/`tabhold (.*?)`/g)].at(last ? -1 : 0);
  return tabhold.text(...words.split(' ').map((word) => word.replaceAll("'", '')));
}

async function attachClient({ cdpUrl, tab }: ScriptedSession) {
  const cdp = await connectCdp(cdpUrl);
  const sessionId = await cdp.attach(tab);
  return (method: string, params?: object) => cdp.send(method, params, sessionId);
}

/** A site of its own gives a tab a renderer of its own. */
async function openOn(name: string): Promise<ScriptedSession> {
  const tab = await stage.openStranger(`http://${name}.test:${stage.site.port}/`);
  stage.site.route('/never', () => {});
  const session = await stage.session('keeper', { tab });
  await until('the page', async () => (await current(session)).title === '/');
  return session;
}

test.each<[string, string | null, RegExp, (session: ScriptedSession) => Promise<unknown>]>([
  ['dialog', 'unresponsive', /dialog \(confirm\)/, (session) => later(session, 'confirm("Sure?")')],
  ['busy', 'unresponsive', /running a script/, (session) => later(session, 'for (;;);')],
  ['navigation', 'unresponsive', /to http:\S+\/never has/, (session) => later(session, 'location = "/never?secret"')],
  [
    'intercepted',
    'unresponsive',
    /a client has intercepted/,
    async (session) => {
      await (await attachClient(session))('Fetch.enable');
      await later(session, 'location = "/held"');
    },
  ],
  [
    'breakpoint',
    null,
    /debugger/,
    async (session) => {
      await (await attachClient(session))('Debugger.enable');
      await later(session, 'debugger');
    },
  ],
  [
    'crashed',
    'crashed',
    /crashed/,
    async (session) => void (await attachClient(session))('Page.crash').catch(() => {}),
  ],
])('%s: `tab list` and `cdp` name it, and their step frees the tab', async (kind, trouble, words, cause) => {
  const session = await openOn(kind);
  await cause(session);
  const listed = await until(kind, async () => ((tab) => tab.stuck && tab)(await current(session)));
  expect(listed).toMatchObject({ trouble, stuck: { kind, message: expect.stringMatching(words) } });

  const params = { expression: 'new Promise((resolve) => setTimeout(resolve))', awaitPromise: true };
  const command = { method: 'Runtime.evaluate', params };
  const response = await session.tabhold.fetch('POST', `/v1/sessions/${session.id}/cdp`, {
    ...command,
    timeoutMs: 100,
  });
  const { error } = await response.json();
  expect(error).toMatchObject({ message: expect.stringMatching(words), fix: listed.stuck.fix });

  await follow(session, error.fix);
  await expect.poll(async () => (await current(session)).stuck).toBeNull();
  await session.post('cdp', command);
});

test('a dialog from before the tab was adopted is closed by the first step, and a held tab by the last', async () => {
  const outside = await stage.chromium.cdp();
  const tab = await outside.openTab(`http://earlier.test:${stage.site.port}/`);
  const sessionId = await outside.attach(tab);
  await outside.send('Page.enable', {}, sessionId);
  // The page stays busy until its successor is ready, so that what was sent to it meanwhile goes to that.
  const script = 'setTimeout(() => { alert("earlier"); for (const end = Date.now() + 300; Date.now() < end; ); })';
  await outside.send('Runtime.evaluate', { expression: script }, sessionId);
  await outside.event('Page.javascriptDialogOpening', ({ message }) => message === 'earlier');
  const session = await stage.session('direct', { tab });
  const { stuck } = await current(session);
  expect(stuck.kind).toBe('blocked');
  await follow(session, stuck.fix);
  await expect.poll(async () => (await current(session)).stuck).toBeNull();

  stage.site.route('/never', () => {});
  await later(
    session,
    `const request = new XMLHttpRequest(); request.open('GET', '/never?held', false); request.send()`,
  );
  await until('the request', () => stage.site.requests.some(({ url }) => url === '/never?held'));
  expect((await current(session)).stuck).toEqual(stuck);
  await follow(session, stuck.fix, true);
  expect(await list(session)).toEqual([]);
});

test('`tab list` prints the cause and the step for a dialog that opens with no client listening', async () => {
  const session = await stage.session('keeper');
  await session.post('tabs', { url: `http://greeting.test:${stage.site.port}/` });
  await later(session, 'alert("hello")');
  await until('the dialog', async () => (await current(session)).stuck);
  expect(await session.tabhold.run('tab', 'list', '-s', session.id)).toMatchObject({
    stdout: expect.stringContaining(' dialog '),
    stderr: expect.stringMatching(/dialog \(alert\).*Page.handleJavaScriptDialog/),
  });
});

test('a page behind HTTP authentication says 401, and opens with a password in its URL', async () => {
  const session = await stage.session('keeper');
  const url = stage.site.route('/private', ({ headers }, response) =>
    headers.authorization
      ? response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Welcome</h1>')
      : response.writeHead(401, { 'www-authenticate': 'Basic realm="private"' }).end('No'),
  );
  expect((await session.tabhold.run('tab', 'new', url, '-s', session.id)).stderr).toContain('401');
  expect((await session.tabhold.run('snapshot', '-s', session.id)).stderr).toContain('401');

  const opened = await session.post('tabs', { url: url.replace('//', '//name:hunter2@') });
  expect([opened.stuck, JSON.stringify(await list(session)).includes('hunter2')]).toEqual([null, false]);
  expect(await session.run(`page.textContent('h1')`)).toMatchObject({ value: 'Welcome', warnings: [] });
});

describe.each(LINKS)('on a %s link', (link) => {
  test("a run's timeout names the cause, and its step frees the tab", async () => {
    const session = await stage.session(link);
    await session.value(`await page.goto('http://run-${link}.test:${stage.site.port}/')`);
    const { error } = await session.run(`await page.evaluate('for (;;);')`, { timeoutMs: 500 });
    expect(error).toMatchObject({ code: 'timeout', message: expect.stringContaining('busy running a script') });
    await follow(session, error.fix);
    expect(await session.value('page.title()')).toBe('/');
  });
});

describe('an answer to a route that is too large for Chromium fails the request, with an event', () => {
  async function fetchHuge(page, url: string): Promise<string> {
    await page.goto(url);
    await page.route('**/huge', (route) => route.fulfill({ body: Buffer.alloc(85 * 2 ** 20) }));
    return page.evaluate(`fetch('/huge').then(() => 'answered', (error) => error.name)`);
  }

  const fetchByScript = (session, url) => session.value(`(${fetchHuge})(page, '${url}')`, { timeoutMs: 50_000 });

  test.each([
    ['from Playwright', async ({ cdpUrl }, url) => fetchHuge((await connectPlaywright(cdpUrl)).page, url)],
    ...(SOAK ? [['from the engine in the browser', fetchByScript]] : []),
  ])('%s', async (_, drive) => {
    const session = await stage.session('keeper');
    expect(await drive(session, stage.site.url())).toBe('TypeError');
    const { cause } = await session.tabhold.event('request.failed', { sessionId: session.id });
    expect(cause).toMatch(/Fetch.fulfillRequest is over the 100 MiB/);
  });
});
