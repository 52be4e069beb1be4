import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { connectMcp } from '../agents/mcp-client.ts';
import { connectToEngine, playwrightUrl } from '../engine/connect.ts';
import { ScriptedSession } from '../executor/scripted-session.ts';
import { connectToTab, type Rig, startRig } from '../keeper/rig.ts';
import { connectPlaywright } from '../support/clients.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';
import { Entries, expectInOrder, jsonLines } from './entries.ts';

const PASSWORD = 'correct-horse';

let rig: Rig;
let shop: string;
let cart: string;

async function begin(options: object = {}) {
  const session = await rig.session({ link, ...options });
  const scripts = new ScriptedSession(rig.tabhold, session.id, session.cdpUrl, session.tabs[0].targetId);
  return { session, scripts, entries: new Entries(rig.tabhold, session.id) };
}

let link: 'keeper' | 'direct';

function onLink(mode: typeof link): void {
  beforeAll(async () => {
    link = mode;
    rig = await startRig();
    rig.site.route('/api', (_, response) => response.writeHead(500).end('the body of the error'));
    shop = rig.site.page('/shop', '<input id=word type=password><button id=hidden hidden>Pay</button>');
    cart = rig.site.page(
      '/cart',
      `<script>console.log('größe', 7); fetch('/api?item=1').then(() => setTimeout(() => { window.failed = true; null.total }))</script>`,
    );
  });
}

/** What holds whether the lookouts are in the keeper or in the daemon. */
function onEveryLink(): void {
  test('a tab that no client drives has its requests from the first, its console and its error, each once', async () => {
    const { session, scripts, entries } = await begin();
    await scripts.post('tabs', { url: cart.replace('//', `//ada:${PASSWORD}@`).replace('/cart', '/shop') });
    await scripts.post('tabs', { url: cart });
    await entries.lines(/TypeError/);
    // Each client that connects is told of the error again.
    const { context } = await connectPlaywright(session.cdpUrl);
    const page = context.pages().find((one) => one.url() === cart);
    await until('the blank page to be forgotten', async () => (await page.evaluate('history.length')) === 1);

    expect(await entries.lines(/api/, 'requests')).toEqual([
      `request GET ${shop} (200)`,
      `request GET ${cart} (200)`,
      `request GET ${rig.site.url('/api?item=1')} (500)`,
    ]);
    expect(await entries.all('failed')).toMatchObject([{ status: 500, level: 'error' }]);
    const logged = await entries.all('console');
    expect(logged).toMatchObject([
      { type: 'console', text: 'größe 7', source: `${cart}:1` },
      { type: 'exception', text: "Uncaught TypeError: Cannot read properties of null (reading 'total')" },
    ]);
    expect(logged[1].count).toBeUndefined();
  });

  test('exec leaves its actions, dialogs, popups, downloads and failure, and no text that it typed', async () => {
    const { scripts, entries } = await begin();
    const file = rig.site.download('/bill.txt', 'paid');
    const run = await scripts.run(`
      await page.goto('${shop}');
      await page.fill('#word', '${PASSWORD}');
      await page.keyboard.type('abc');
      await page.keyboard.press('Enter');
      await page.evaluate(() => { for (let n = 0; n < 3; n++) console.warn('low stock'); confirm('Sure?') });
      await Promise.all([page.waitForEvent('download'), page.evaluate(() => { location = '${file}' })]);
      await Promise.all([page.waitForEvent('popup'), page.evaluate(() => { open('/help') })]);
      await page.click('#hidden', { timeout: 1000 })`);
    expect(run.error.message).toContain('Timeout 1000ms');
    await entries.lines(/navigation .*\/help/);
    expectInOrder(await entries.lines(/run.finished/), [
      `navigation ${shop} (200)`,
      'fill #word with 13 characters',
      'typed 3 characters',
      'pressed Enter',
      'console low stock',
      'dialog.opened confirm: Sure?',
      'dialog.closed dismissed',
      'download bill.txt (started)',
      'popup',
      'click #hidden failed: Timeout 1000ms',
      'TimeoutError: page.click',
    ]);
    const all = await entries.all();
    expect(all.find(({ text }) => text === 'low stock')).toMatchObject({ count: 3, level: 'warning' });
    expect(all.filter(({ type }) => type === 'command.failed')).toEqual([]);
    expect(JSON.stringify(all)).not.toContain(PASSWORD);
  });

  test("a run's notes show a logged object without its secrets, and say how to answer a file chooser", async () => {
    const { scripts, entries } = await begin();
    const form = rig.site.page(
      '/form',
      `<input type=file id=file hidden><button onclick="file.click()">Attach</button><script>
        for (const status of [402, 402, 409]) console.error('not saved', { status, reason: 'no stock', password: '${PASSWORD}' });
        console.log('after'); throw { code: 'E_STOCK' }</script>`,
    );
    const { notes } = await scripts.run(`await page.goto('${form}'); await page.click('button')`);
    const preview = (status: number) => `not saved {status: ${status}, reason: "no stock", password: …}`;
    expect(notes).toContain(`4 console errors, the first: ${preview(402)}`);
    expect(await entries.all('console')).toMatchObject([
      { text: preview(402), count: 2 },
      { text: preview(409) },
      { text: 'after' },
      { text: 'Uncaught {code: "E_STOCK"}' },
    ]);

    const [, advice] = /1 file chooser: .* like this: (.*)/.exec(notes.join('\n'))!;
    const answer = advice.replace('…', `'button'`).replace(`'report.pdf'`, JSON.stringify(import.meta.filename));
    const answered = await scripts.run(`${answer}; return page.evaluate('file.files[0].name')`);
    expect(answered).toMatchObject({ value: 'timeline.test.ts', notes: [] });
  });

  test('a page cannot tell that it is watched, and one that floods its console is left out for a while', async () => {
    const { session, entries } = await begin();
    const { send, evaluate } = await connectToTab(session);
    const trap = `const noticed = new Set();
      Error.prepareStackTrace = () => void noticed.add('stack');
      console.error(new Error('bait'), Object.create(new Proxy({}, { ownKeys: () => (noticed.add('keys'), []) })))`;
    await send('Page.navigate', { url: rig.site.page('/trap', `<script>${trap}</script>`) });
    await entries.lines(/bait/);
    expect(await evaluate('[...noticed]')).toEqual([]);
    await send('Runtime.enable');
    expect(await evaluate('[...noticed]')).not.toEqual([]);
    await send('Runtime.disable');

    await evaluate(`for (let n = 0; n < ${SOAK ? 100_000 : 5000}; n++) console.log('line', n)`);
    await evaluate(`fetch('/api').then(() => {})`);
    expectInOrder(await entries.lines(/api/), ['bait', 'console.skipped', '(500)']);
    expect((await entries.all('console')).length).toBeLessThan(1500);
  });

  test.runIf(SOAK)(
    'a script that logs and never yields is no longer listened to, and the rest of its tab is still recorded',
    async () => {
      const { session, entries } = await begin();
      const { send, evaluate } = await connectToTab(session);
      const other = await connectToTab((await begin({ isolated: true })).session);
      await send('Page.navigate', { url: rig.site.page('/endless', '<title>Endless</title>') });
      await entries.lines(/endless/);
      const endless = evaluate(`for (let n = 0; ; n++) console.log('line', n)`).catch(() => {});
      await entries.lines(/console.skipped/, 'timeline', 50_000);
      // Every line passes through the browser's main thread, so an answer is near only once they have stopped.
      for (let call = 0; call < 50; call++) expect(await other.evaluate('6 * 7')).toBe(42);
      await send('Runtime.terminateExecution');
      await endless;
      await send('Page.navigate', { url: rig.site.page('/after', '<title>After</title>') });
      await entries.lines(/after/);
    },
    90_000,
  );
}

describe('on a keeper link', () => {
  onLink('keeper');
  onEveryLink();

  const clients = {
    connectOverCDP: { connect: (session) => connectPlaywright(`${session.cdpUrl}?name=night`), name: 'night #1' },
    connect: {
      connect: async (session) => connectToEngine(await playwrightUrl(rig.tabhold, session)),
      name: 'Playwright #1',
    },
  };
  test.each(Object.keys(clients))("one command tells a stock script's night in order, by %s", async (way) => {
    const { session, entries } = await begin({ name: way });
    const { browser, page } = await clients[way].connect(session);
    await page.goto(shop);
    await rig.outage(session, () => {});
    await page.goto(cart);
    await page.waitForFunction('window.failed');
    // What happens during an outage is told afterwards, and belongs inside it.
    await rig.outage(session, () => rig.cdp.evaluate(session.tabs[0].targetId, `console.error('in the dark')`));
    await expect(page.getByRole('button', { name: 'Buy' }).click({ timeout: 1500 })).rejects.toThrow('Timeout');
    await browser.close();
    await entries.lines(/client.left/);
    await rig.tabhold.api('DELETE', `/v1/sessions/${session.id}`);

    const printed = await rig.tabhold.text('timeline', '-s', way);
    expectInOrder(printed.split('\n'), [
      `${clients[way].name}: connected`,
      `${shop} (200)`,
      'the link went down',
      'the link is back',
      `${cart} (200)`,
      '/api?item=1 (500)',
      'TypeError',
      'the link went down',
      'in the dark',
      'the link is back',
      way === 'connect'
        ? 'click role=button[name="Buy"i] failed: Timeout 1500ms'
        : 'gave up on role=button[name="Buy"i]',
      'client.left',
      'session.ended',
    ]);
    const elsewhere = JSON.stringify([await rig.tabhold.events(), await rig.tabhold.status(), rig.tabhold.log()]);
    expect(elsewhere).not.toMatch(/in the dark|item=1|TypeError/);
  });

  test('over MCP, one call after opening a page gives its error and its failed request', async () => {
    const { session, entries } = await begin();
    const mcp = await connectMcp(rig.tabhold, [...rig.tabhold.command, 'mcp', '-s', session.id]);
    await mcp.text('tabs', { action: 'new', url: cart });
    await until('the page to fail', async () =>
      rig.cdp.evaluate(
        (await rig.tabhold.api('GET', `/v1/sessions/${session.id}`)).tabs.at(-1).targetId,
        'window.failed',
      ),
    );
    expectInOrder((await mcp.text('timeline')).split('\n'), [`${cart} (200)`, '(500)', 'TypeError']);
    expect(await entries.all('pictures')).toEqual([]);
  });

  test('why names what each client waits for, and an element, a route, a dialog or the link as the cause', async () => {
    const { session } = await begin();
    const causes = (kind: string) =>
      until(`the cause to be ${kind}`, async () => {
        const { clients } = await rig.tabhold.api('GET', `/v1/sessions/${session.id}/why`);
        return clients.every(({ cause }) => cause?.kind === kind) && clients;
      });
    const { page } = await connectToEngine(await playwrightUrl(rig.tabhold, session));
    const { page: same } = await connectPlaywright(session.cdpUrl);
    for (const one of [page, same]) one.on('dialog', () => {});
    await page.goto(shop);
    for (const one of [page, same]) one.click('#missing').catch(() => {});
    const waits = (await causes('element')).map(({ waitingFor }) => waitingFor[0].what);
    expect(waits).toEqual(['click #missing', '#missing']);

    for (const one of [page, same]) {
      const routes = [];
      await one.route('**/held', (route) => routes.push(route));
      await one.evaluate(() => void fetch('/held'));
      await causes('intercepted');
      await (await until('the route', () => routes[0])).fulfill({ body: '' });
      await one.unrouteAll();
      await causes('element');
    }

    page.evaluate('alert(1)').catch(() => {});
    await causes('dialog');
    expect(await rig.tabhold.text('why', '-s', session.id)).toMatch(
      /#1 waits for click #missing .*\n.*a dialog \(alert\)/,
    );
    await rig.outage(session, () => causes('link'));
  });

  test('replay writes one page with the pictures, in which what a page said stays text', async () => {
    const { session, scripts, entries } = await begin();
    await rig.tabhold.text('session', 'set', session.id, '--record');
    const markup = '<img src=x onerror=alert(1)></table><script>alert(2)</script>';
    await scripts.post('tabs', { url: shop });
    await scripts.post('cdp', { method: 'Runtime.evaluate', params: { expression: `console.error('${markup}')` } });
    const { targetId } = (await scripts.view()).tabs.find(({ current }) => current);
    await until('a picture', async () => (await entries.all('pictures')).some((one) => one.targetId === targetId));
    const path = await rig.tabhold.text('replay', '-s', session.id, 'bug.html');
    expect(readFileSync(join(rig.tabhold.folder, 'bug.html'), 'utf8')).not.toContain('<script');

    const tab = await rig.cdp.openTab(pathToFileURL(path).href);
    expect(await rig.cdp.evaluate(tab, 'document.body.innerText')).toContain(markup);
    expect(
      await rig.cdp.evaluate(tab, 'document.images[0].decode().then(() => document.images[0].naturalWidth)'),
    ).toBeGreaterThan(100);
  });

  test('a replay leads to a quick failure, beside a picture of the page that the script had opened', async () => {
    const { session, scripts } = await begin({ record: true });
    await scripts.run(`
      const opened = await context.newPage();
      await opened.goto('${rig.site.page('/blue', '<body bgcolor=blue>')}');
      await opened.evaluate(() => { document.body.bgColor = 'red' });
      throw new Error('Out of stock')`);
    const path = await rig.tabhold.text('replay', '-s', session.id, 'quick.html');
    const tab = await rig.cdp.openTab(pathToFileURL(path).href);
    const jump = `(async () => {
      document.querySelector('nav a').click();
      const row = document.querySelector(':target');
      const paint = new OffscreenCanvas(1, 1).getContext('2d');
      const picture = row.closest('section').querySelector('img');
      await picture.decode();
      paint.drawImage(picture, 0, 0, 1, 1);
      return [row.innerText, [...paint.getImageData(0, 0, 1, 1).data].map((part) => part > 127)];
    })()`;
    expect(await rig.cdp.evaluate(tab, jump)).toEqual([
      expect.stringContaining('Out of stock'),
      [true, false, false, true],
    ]);
  });

  test('it can be off, outlives a restart without telling anything twice, and is followed to its end', async () => {
    const { tabhold } = rig;
    const { session, scripts, entries } = await begin({ timeline: 'off' });
    await scripts.post('tabs', { url: rig.site.url('/unseen') });
    expect((await tabhold.run('timeline', '-s', session.id)).stderr).toContain('The timeline is off');
    expect(await tabhold.error('session', 'set', session.id, '--record')).toMatchObject({ code: 'usage' });
    await tabhold.text('session', 'set', session.id, '--timeline', 'on');
    await scripts.post('tabs', { url: cart });
    await entries.lines(/TypeError/);
    const before = await entries.all('console');
    expect((await entries.lines(/api/, 'requests')).join()).not.toContain('unseen');

    const follower = tabhold.spawn('console', '-s', session.id, '--follow', '--json');
    await until('the past', () => follower.stdout.includes('TypeError'));
    await tabhold.text('daemon', 'restart');
    await scripts.post('cdp', { method: 'Runtime.evaluate', params: { expression: `console.log('again')` } });
    await until('the new line', () => follower.stdout.includes('again'));
    expect(await entries.all('console')).toHaveLength(before.length + 1);
    await tabhold.api('DELETE', `/v1/sessions/${session.id}`);
    const { code, stdout } = await follower.done;
    expect([code, jsonLines(stdout)]).toEqual([0, [...before, expect.objectContaining({ text: 'again' })]]);
    expect(await tabhold.error('timeline', '-s', session.id, '--since', 'lately')).toMatchObject({ code: 'usage' });
  });
});

describe('on a direct link', () => {
  onLink('direct');
  onEveryLink();
});
