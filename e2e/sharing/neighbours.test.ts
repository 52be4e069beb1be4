// Tabs and clients that misbehave, and what connecting does to the tabs of others.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

let chromium, outside, site, tabhold;

beforeAll(async () => {
  [chromium, site, tabhold] = await Promise.all([
    startChromium({ stock: true, args: ['--force-dark-mode', `--load-extension=${discarder()}`] }),
    startSite(),
    createTabhold(),
  ]);
  outside = await chromium.cdp();
  await tabhold.text('daemon', 'start');
  await tabhold.api('POST', '/v1/sessions', { attach: chromium.url, name: 'keeps-the-link' });
});

/** CDP cannot discard a tab, and an extension can. */
function discarder() {
  const folder = scratchFolder();
  const manifest = { manifest_version: 3, name: 'discarder', version: '1', permissions: ['tabs'] };
  writeFileSync(
    join(folder, 'manifest.json'),
    JSON.stringify({ ...manifest, background: { service_worker: 'discarder.js' } }),
  );
  writeFileSync(join(folder, 'discarder.js'), 'setInterval(chrome.runtime.getPlatformInfo, 10_000)');
  return folder;
}

async function newSession(options = {}) {
  const session = await tabhold.api('POST', '/v1/sessions', { attach: chromium.url, ...options });
  defer(() => tabhold.api('DELETE', `/v1/sessions/${session.id}`));
  return session;
}

/** Each has a site, and so a renderer, of its own. */
async function openStranger(name) {
  const url = `http://${name}.test:${site.port}/${name}`;
  const targetId = await outside.openTab(url);
  defer(() => outside.send('Target.closeTarget', { targetId }).catch(() => {}));
  return { url, targetId, sessionId: await outside.attach(targetId) };
}

test.runIf(SOAK)(
  'troubled tabs do not block a connect with --all-tabs, are listed, and join when they recover',
  async () => {
    const [hung, dialog, crashed, frozen] = await Promise.all(
      ['hung', 'dialog', 'crashed', 'frozen'].map(openStranger),
    );
    const send = ({ sessionId }, method, params) => outside.send(method, params, sessionId);
    const held = [];
    const uncommitted = { url: site.route('/uncommitted', (_, response) => held.push(response)) };
    const { targetId } = await outside.send('Target.createTarget', uncommitted);
    defer(() => outside.send('Target.closeTarget', { targetId }));
    await send(dialog, 'Page.enable');
    send(dialog, 'Runtime.evaluate', { expression: 'window.answer = confirm("Keep?")' }).catch(() => {});
    send(hung, 'Runtime.evaluate', { expression: 'for (;;);' }).catch(() => {});
    send(crashed, 'Page.crash').catch(() => {});
    await send(frozen, 'Page.setWebLifecycleState', { state: 'frozen' });
    await Promise.all([outside.event('Page.javascriptDialogOpening'), outside.event('Inspector.targetCrashed')]);

    const session = await newSession({ allTabs: true });
    const [{ context }, puppeteer] = await Promise.all([
      connectPlaywright(session.cdpUrl),
      connectPuppeteer(session.cdpUrl),
    ]);
    const urls = () => context.pages().map((page) => page.url());
    const troubled = [hung, dialog, crashed, uncommitted].map(({ url }) => url);
    expect(urls().filter((url) => troubled.includes(url))).toEqual([]);
    expect(urls()).toContain('about:blank');
    expect((await puppeteer.pages()).map((page) => page.url())).toContain('about:blank');
    const listed = await tabhold.api('GET', `/v1/sessions/${session.id}/tabs`);
    expect(Object.fromEntries(listed.map((tab) => [tab.targetId, tab.trouble]))).toMatchObject({
      ...Object.fromEntries([hung, dialog, crashed, { targetId }].map((tab) => [tab.targetId, expect.any(String)])),
      [frozen.targetId]: null,
      [session.tabs[0].targetId]: null,
    });

    await send(hung, 'Runtime.terminateExecution');
    await send(dialog, 'Page.handleJavaScriptDialog', { accept: true });
    await send(crashed, 'Page.reload');
    await send(frozen, 'Page.setWebLifecycleState', { state: 'active' });
    for (const response of held) response.end('here');
    await expect.poll(urls).toEqual(expect.arrayContaining([...troubled, frozen.url]));
    expect(await outside.evaluate(dialog.targetId, 'answer')).toBe(true);
  },
);

test.runIf(SOAK)('a discarded tab does not block a connect with --all-tabs', async () => {
  const { url } = await openStranger('discarded');
  await outside.send('Target.activateTarget', { targetId: (await openStranger('front')).targetId });
  const worker = await until('the extension', async () =>
    (await outside.targets()).find(({ url }) => url.endsWith('/discarder.js')),
  );
  const discard = `chrome.tabs.query({ url: '${url}' }).then(([{ id }]) => chrome.tabs.discard(id)).then((tab) => tab.discarded)`;
  expect(await outside.evaluate(worker.targetId, discard)).toBe(true);

  const session = await newSession({ allTabs: true });
  const { context } = await connectPlaywright(session.cdpUrl);
  expect(context.pages().map((page) => page.url())).toContain('about:blank');
  expect((await tabhold.api('GET', `/v1/sessions/${session.id}/tabs`)).map((tab) => tab.url)).toContain(url);
});

test.each([
  ['closes', (targetId) => outside.send('Target.closeTarget', { targetId })],
  ['crashes', async (targetId) => void outside.send('Page.crash', {}, await outside.attach(targetId)).catch(() => {})],
])('a call on a tab that %s is answered, and so is the next', async (_, end) => {
  const session = await newSession();
  const client = await connectCdp(session.cdpUrl);
  const sessionId = await client.attach(session.tabs[0].targetId);
  const wait = () =>
    client.send('Runtime.evaluate', { expression: 'new Promise(() => {})', awaitPromise: true }, sessionId);
  const answered = expect(wait()).rejects.toThrow(/closed|crashed/);
  await client.send('Runtime.evaluate', { expression: '1' }, sessionId);
  await end(session.tabs[0].targetId);
  await answered;
  await expect(wait()).rejects.toThrow(/not found|crashed/);
});

test.each(['its client', 'somebody else'])('a crashed tab works again once %s has reloaded it', async (who) => {
  const session = await newSession();
  const { targetId } = session.tabs[0];
  const client = await connectCdp(session.cdpUrl);
  const [own, other] = [await client.attach(targetId), await outside.attach(targetId)];
  outside.send('Page.crash', {}, other).catch(() => {});
  await tabhold.event('tab.crashed', { sessionId: session.id });
  expect(await tabhold.text('tab', 'list', '-s', session.id)).toMatch(/TROUBLE.*crashed/s);

  await (who === 'its client' ? client.send('Page.reload', {}, own) : outside.send('Page.reload', {}, other));
  await expect.poll(async () => (await client.send('Runtime.evaluate', { expression: '1' }, own)).result.value).toBe(1);
});

test.runIf(SOAK)('a stopped client does not keep new tabs, popups and workers paused', async () => {
  const session = await newSession();
  const script = `const browser = await require('playwright-core').chromium.connectOverCDP(process.argv[1]); console.log('connected')`;
  const stopped = new Program([process.execPath, '-e', `(async () => { ${script} })()`, session.cdpUrl], {
    cwd: repoPath('.'),
  });
  const { context, page } = await connectPlaywright(session.cdpUrl);
  await page.goto(site.url('/first'));
  await stopped.printed(/connected/);
  stopped.kill('SIGSTOP');

  site.script('/hello.js', 'postMessage("hello")');
  const worker = page.evaluate(
    () => new Promise((resolve) => new Worker('/hello.js').addEventListener('message', ({ data }) => resolve(data))),
  );
  const tab = context.newPage().then((opened) => opened.goto(site.url('/tab')));
  await page.evaluate(() => void window.open('/popup', '', 'noopener'));
  expect([await worker, (await tab).status()]).toEqual(['hello', 200]);
  await expect.poll(() => site.requests.map(({ url }) => url)).toContain('/popup');
});

test('a half-open client on another machine is noticed, and what it held is released', async () => {
  const own = await createTabhold({ pingAfter: '100ms', clientDeadAfter: '1s' });
  const session = await own.newSession('--attach', chromium.url);
  const link = await startLink(own);
  const client = await connectCdp(link.via(session.cdpUrl), { headers: { 'x-forwarded-for': 'laptop' } });
  const { browserContextId } = await client.send('Target.createBrowserContext');
  link.blackhole();

  expect(await own.event('bridge.closed')).toMatchObject({
    initiator: 'daemon',
    received: null,
    sent: { code: 4003, reason: expect.stringContaining('clientDeadAfter') },
  });
  await expect
    .poll(async () => (await outside.send('Target.getBrowserContexts')).browserContextIds)
    .not.toContain(browserContextId);
  await own.text('session', 'end', session.id);
});

describe('connecting', () => {
  test("does not dismiss another session's dialog", async () => {
    const asking = await newSession();
    const client = await connectCdp(asking.cdpUrl);
    const sessionId = await client.attach(asking.tabs[0].targetId);
    await client.send('Page.enable', {}, sessionId);
    await connectPlaywright((await newSession({ allTabs: true })).cdpUrl);
    const answer = client.send('Runtime.evaluate', { expression: 'confirm("Sure?")' }, sessionId);
    await client.event('Page.javascriptDialogOpening');

    const { page } = await connectPlaywright((await newSession()).cdpUrl);
    await page.evaluate('1');
    await client.send('Page.handleJavaScriptDialog', { accept: true }, sessionId);
    expect((await answer).result.value).toBe(true);
  });

  test("leaves a stranger's colour scheme alone, also with --all-tabs, until a script asks", async () => {
    const { url, targetId } = await openStranger('dark');
    const isDark = () => outside.evaluate(targetId, 'matchMedia("(prefers-color-scheme: dark)").matches');
    expect(await isDark()).toBe(true);
    const { context } = await connectPlaywright((await newSession({ allTabs: true })).cdpUrl);
    expect(await isDark()).toBe(true);

    await context
      .pages()
      .find((page) => page.url() === url)
      .emulateMedia({ colorScheme: 'light' });
    expect(await isDark()).toBe(false);
  });

  test("to a person's browser does not take their tab from the front, and ending does not close the browser", async () => {
    const headed = await startChromium({ headed: true });
    const person = await headed.cdp();
    const [{ targetId: front }] = await person.pages();
    const session = await tabhold.api('POST', '/v1/sessions', { attach: headed.url });
    const { context } = await connectPlaywright(session.cdpUrl);
    const page = await context.newPage();
    await page.goto(site.page('/button', '<button>go</button>'));
    await page.click('button');
    expect(await person.evaluate(front, 'document.visibilityState')).toBe('visible');

    await person.send('Target.closeTarget', { targetId: front });
    await expect.poll(async () => (await person.pages()).map(({ targetId }) => targetId)).not.toContain(front);
    await tabhold.api('DELETE', `/v1/sessions/${session.id}`);
    await expect.poll(async () => (await person.pages()).map(({ url }) => url)).toEqual(['about:blank']);
  });

  test.each(['keeper', 'direct'])(
    'on a %s link, an end that crosses the news of their last tab leaves their browser open',
    async (mode) => {
      const headed = await startChromium({ headed: true });
      const [person, link] = await Promise.all([headed.cdp(), startLink(headed)]);
      const [{ targetId: front }] = await person.pages();
      const session = await tabhold.api('POST', '/v1/sessions', { attach: link.url, link: mode });

      link.shape({ delayMs: 200 });
      await person.send('Target.closeTarget', { targetId: front });
      await tabhold.api('DELETE', `/v1/sessions/${session.id}`);

      const isSpare = ({ targetId, url }) => url === 'about:blank' && targetId !== session.tabs[0].targetId;
      await expect.poll(async () => (await person.pages()).map(isSpare)).toEqual([true]);
    },
  );
});
