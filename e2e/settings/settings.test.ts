import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { until } from '../support/until.ts';
import { Stage } from './stage.ts';

const SCRIPT = 'window.runs = (window.runs ?? 0) + 1 // script-marker';
const ALL = {
  viewport: { width: 612, height: 345 },
  pageHeaders: { 'X-Pass': 'header-marker' },
  initScripts: [SCRIPT],
  blockDomains: ['bad.test'],
};
const IN_FORCE = { runs: '1', width: '612', header: 'header-marker', bad: 'blocked' };
const NOT_IN_FORCE = { runs: 'undefined', width: expect.not.stringMatching('612'), header: undefined, bad: 'reached' };

let count = 0;

/** A page whose first script tells the site what it found. */
function witness({ site }: Stage): { url: string; twinUrl: string; seen(): Promise<object> } {
  const path = `/witness-${count++}`;
  const url = site.page(
    path,
    `<script>const first = window.runs;
     fetch('http://bad.test:${site.port}/', { mode: 'no-cors' }).then(() => 'reached', () => 'blocked')
       .then((bad) => fetch('${path}/saw?' + new URLSearchParams({ runs: first, bad, width: innerWidth })))</script>`,
  );
  return {
    url,
    twinUrl: site.twinUrl(path),
    async seen() {
      const report = await until(path, () => site.requests.find(({ url }) => url.startsWith(`${path}/saw`)));
      const header = site.requests.find(({ url }) => url === path).headers['x-pass'];
      return { ...Object.fromEntries(new URL(report.url, url).searchParams), header };
    },
  };
}

async function visit(stage: Stage, targetId = stage.tab): Promise<object> {
  const { url, seen } = witness(stage);
  await stage.inTab(`location = '${url}'`, targetId);
  return seen();
}

/** No client is connected, so only the viewport shows when the settings are back. */
function viewportIsBack(stage: Stage): Promise<unknown> {
  return until('the viewport', () => stage.inTab('innerWidth === 612'));
}

describe('on a keeper link', () => {
  const stage = new Stage('keeper');

  test('session set applies to the executor, outlives its reset, and shows no secret', async () => {
    const { tabhold, session } = stage;
    writeFileSync(join(tabhold.folder, 'init.js'), SCRIPT);
    const flags = ['--viewport', '612x345', '--page-header', 'X-Pass: header-marker', '--init-script', 'init.js'];
    const shown = await tabhold.text('session', 'set', session.id, ...flags, '--block-domain', 'Bad.Test', '--json');
    expect(JSON.parse(shown)).toMatchObject({ pageHeaders: ['X-Pass'], blockDomains: ['bad.test'] });
    const [first, second] = [witness(stage), witness(stage)];
    const code = `await page.goto('${first.url}'); return (await page.screenshot()).readUInt32BE(16)`;
    expect(await tabhold.text('exec', '-s', session.id, '-e', code)).toBe('612');
    expect(await first.seen()).toEqual(IN_FORCE);
    await tabhold.text('session', 'reset', session.id);
    await tabhold.text('exec', '-s', session.id, '-e', `void await (await context.newPage()).goto('${second.url}')`);
    expect(await second.seen()).toEqual(IN_FORCE);
    expect(shown + tabhold.log() + JSON.stringify(await tabhold.status())).not.toContain('-marker');
  });

  test("they reach a client's popups, frames, workers and contexts before their first script", async () => {
    await stage.set(ALL);
    const { browser, page } = await connectPlaywright(stage.session.cdpUrl);
    const [popup, crossSite, noopener, frame, fresh] = Array.from({ length: 5 }, () => witness(stage));
    stage.site.script('/worker.js', 'fetch("/from-worker")');
    await page.goto(stage.site.page('/host', `<iframe width=612 src="${frame.twinUrl}"></iframe>`));
    await page.evaluate(`void open('${popup.url}')`);
    await page.evaluate(`void open('${crossSite.twinUrl}')`);
    await page.evaluate(`void open('${noopener.url}', '', 'noopener')`);
    await page.evaluate(`void (window.worker = new Worker('/worker.js'))`);
    await (await browser.newPage({ viewport: null })).goto(fresh.url);
    for (const [name, { seen }] of Object.entries({ popup, crossSite, noopener, frame, fresh })) {
      // A cross-site frame learns its size after its first script.
      expect(await seen(), name).toEqual({ ...IN_FORCE, ...(name === 'frame' && { width: expect.anything() }) });
    }
    expect(await page.evaluate('open().runs')).toBe(1);
    const request = await until('the worker', () => stage.site.requests.find(({ url }) => url === '/from-worker'));
    expect(request.headers['x-pass']).toBe('header-marker');
  });

  test('with no client, a new tab and its popups have them from their first request, once', async () => {
    await stage.set(ALL);
    const [tab, popup] = [witness(stage), witness(stage)];
    const opened = await stage.tabhold.api('POST', `/v1/sessions/${stage.session.id}/tabs`, { url: tab.url });
    expect(opened.url).toBe(tab.url);
    expect(await tab.seen()).toEqual(IN_FORCE);
    await expect.poll(() => stage.inTab('history.length', opened.targetId)).toBe(1);
    await stage.inTab(`void open('${popup.url}')`, opened.targetId);
    expect(await popup.seen()).toEqual(IN_FORCE);
    expect(await stage.inTab('open().runs', opened.targetId)).toBe(1);
  });

  test("a client's own viewport wins until it leaves, and its headers add to the session's", async () => {
    await stage.set(ALL);
    const browser = await connectPuppeteer(stage.session.cdpUrl, { defaultViewport: null });
    const [page] = await browser.pages();
    await page.setExtraHTTPHeaders({ 'x-own': '1' });
    expect(await visit(stage)).toEqual(IN_FORCE);
    expect(stage.site.requests.at(-1).headers).toMatchObject({ 'x-own': '1', 'x-pass': 'header-marker' });
    await page.setViewport({ width: 400, height: 300 });
    await expect.poll(() => stage.inTab('innerWidth')).toBe(400);
    await browser.disconnect();
    await viewportIsBack(stage);
  });

  test('a change replaces only what it names, a bad one nothing, and unsetting undoes it', async () => {
    await stage.set(ALL);
    await stage.set({ initScripts: [SCRIPT, 'window.runs *= 7'] });
    await expect(stage.set({ viewport: null, blockDomains: ['https://x.test/a'] })).rejects.toThrow('such as x.test');
    expect(await visit(stage)).toEqual({ ...IN_FORCE, runs: '7' });
    await stage.tabhold.text('session', 'set', stage.session.id, '--unset', 'block-domain');
    expect(await visit(stage)).toEqual({ ...IN_FORCE, runs: '7', bad: 'reached' });
    await stage.set({ viewport: null, pageHeaders: null, initScripts: null });
    expect(await visit(stage)).toEqual(NOT_IN_FORCE);
  });

  test('a tab that --all-tabs only shows is left alone until it is adopted', async () => {
    const session = await stage.newSession({ allTabs: true });
    const stranger = await (await stage.chromium.cdp()).openTab();
    expect((await stage.set(ALL, session)).notices).toEqual([expect.stringContaining('--all-tabs')]);
    expect(await visit(stage, stranger)).toEqual(NOT_IN_FORCE);
    expect(await visit(stage)).toEqual(NOT_IN_FORCE);
    await stage.tabhold.api('POST', `/v1/sessions/${session.id}/tabs/adopt`, { tab: stranger });
    await until('the viewport', () => stage.inTab('innerWidth === 612', stranger));
    expect(await visit(stage, stranger)).toEqual(IN_FORCE);
  });

  test('they are back, once, after the daemon is killed', async () => {
    await stage.set(ALL);
    await stage.tabhold.killDaemon();
    await stage.tabhold.text('daemon', 'start');
    await connectPlaywright(stage.session.cdpUrl);
    expect(await visit(stage)).toEqual(IN_FORCE);
    expect(await stage.tabhold.events('settings.failed')).toEqual([]);
  });
});

describe('on a direct link', () => {
  const stage = new Stage('direct');

  test('they lapse while the link is down, and are back with no client, with what was set meanwhile', async () => {
    await stage.set({ ...ALL, initScripts: null });
    stage.link.refuse();
    await until('the viewport to lapse', () => stage.inTab('innerWidth !== 612'));
    expect(await visit(stage)).toEqual(NOT_IN_FORCE);
    const setting = stage.set({ initScripts: [SCRIPT] });
    const stored = () => stage.tabhold.api('GET', `/v1/sessions/${stage.session.id}/settings`);
    await until('the script to be stored', async () => (await stored()).initScripts.length);
    await stage.link.restore();
    await setting;
    await viewportIsBack(stage);
    expect(await visit(stage)).toEqual(IN_FORCE);

    stage.link.reset();
    await until('a second recovery', async () => (await stage.tabhold.events('link.reattached')).length === 2);
    await viewportIsBack(stage);
    expect(await visit(stage)).toEqual(IN_FORCE);
  });

  test('a tab with an open dialog holds up nothing, and gets them when it answers', async () => {
    const observer = await stage.chromium.cdp();
    const sessionId = await observer.attach(stage.tab);
    await observer.send('Page.enable', {}, sessionId);
    const dialog = observer.send('Runtime.evaluate', { expression: 'alert()' }, sessionId);
    await observer.event('Page.javascriptDialogOpening');
    expect((await stage.set(ALL)).notices).toEqual([expect.stringContaining(stage.tab)]);
    await observer.send('Page.handleJavaScriptDialog', { accept: true }, sessionId);
    await dialog;
    await viewportIsBack(stage);
    expect(await visit(stage)).toEqual(IN_FORCE);
  });
});
