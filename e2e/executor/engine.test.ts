import { readFileSync, statSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { connectMcp } from '../agents/mcp-client.ts';
import { type Chromium, chromiumPath, startChromium } from '../support/chromium.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { repoPath } from '../support/repo.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { eventsFrom, openSession, type ScriptedSession } from './scripted-session.ts';

/** Only a browser's worker has a location. */
const PLACE = "await batch(() => ('location' in globalThis ? 'browser' : 'local'))";

let chromium: Chromium;
let site: Site;
let link: FaultyLink;
let tabhold: Tabhold;

beforeAll(async () => {
  tabhold = await createTabhold();
  [chromium, site] = await Promise.all([startChromium(), startSite(), tabhold.text('daemon', 'start')]);
  link = await startLink(chromium);
});

const open = (options: object = {}) => openSession(tabhold, { attach: link.url, ...options });

test('the first run waits for the code with a progress line and no clock, and --engine local spares it', async () => {
  link.shape({ bytesPerSecond: 30_000 });
  const [waiting, hurried] = [await open(), await open()];
  const [response, run] = [await waiting.request(PLACE, { timeoutMs: 700 }), await hurried.detach('0')];
  const [watched, whole] = response.body.tee();
  let said = '';
  for await (const text of watched.pipeThrough(new TextDecoderStream()).values({ preventCancel: true })) {
    said += text;
    if (said.includes('--engine local')) break;
  }
  expect(said).toMatch(/Sending the engine to the browser, once: [\d.]+ \w+ of [\d.]+ \w+, about \d+.* left/);

  expect((await hurried.cancel(run)).error.message).toContain('The script did not run.');
  await tabhold.text('session', 'set', hurried.id, '--engine', 'local');
  link.shape();
  expect(await hurried.value(PLACE)).toBe('local');
  expect((await eventsFrom(new Response(whole))).at(-1).run).toMatchObject({ value: 'browser', warnings: [] });
  expect(await tabhold.text('status')).toContain(`${waiting.id}: engine browser, as the link has a keeper.`);
});

describe.each([
  { where: 'on a launched browser', place: 'local', request: () => ({}) },
  { where: 'across a keeper link', place: 'browser', request: () => ({ attach: link.url }) },
])('$where', ({ place, request }) => {
  let session: ScriptedSession;

  beforeAll(async () => {
    session = await openSession(tabhold, request());
  });

  test('keys, the pointer and timers last from the first run to the next', async () => {
    const url = site.page(
      '/pad',
      '<button style="margin: 99px" onmousedown="document.title = event.shiftKey">Pad</button>',
    );
    const first = await session.value(`await page.goto('${url}');
      const pad = page.locator('button');
      await page.keyboard.down('Shift');
      await pad.hover();
      const timer = setInterval(() => state.read && (clearInterval(timer), state.read(pad.textContent())), 10);
      return ${PLACE}`);
    const second = await session.run(`await page.mouse.down(); await page.mouse.up(); await page.keyboard.up('Shift');
      return [await page.title(), await new Promise((resolve) => (state.read = resolve)), ${PLACE}]`);
    expect([first, second]).toMatchObject([place, { value: ['true', 'Pad', place], warnings: [] }]);
  });

  test('the timeline names a click by the ref or locator that the script gave', async () => {
    const ref = await session.value(`await page.goto('${site.page('/two', '<button>One</button><a href=#>Two</a>')}');
      const [, ref] = /button.*ref=(\\w+)/.exec(await snapshot());
      await page.locator('aria-ref=' + ref).click();
      await page.locator('a').click();
      return ref`);
    await expect
      .poll(() => tabhold.text('timeline', '-s', session.id))
      .toMatch(RegExp(`click aria-ref=${ref}\\b.*click a\\b`, 's'));
  });

  test('a download is saved with no warning', async () => {
    site.route('/export.csv', (_, response) => response.setHeader('content-disposition', 'attachment').end('a,b'));
    const run = await session.run(`await page.goto('${site.page('/export', '<a href=/export.csv>Export</a>')}');
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('text=Export')]);
      await download.saveAs('${place}.csv');`);
    expect(run).toMatchObject({ status: 'ok', warnings: [] });
    expect(readFileSync(`${tabhold.folder}/${place}.csv`, 'utf8')).toBe('a,b');
  });

  test('an upload from the same disk may have any size', async () => {
    const run = await session.run(`const fs = require('fs');
      fs.mkdirSync('large', { recursive: true });
      fs.writeFileSync('large/sparse.bin', 'head');
      fs.truncateSync('large/sparse.bin', 9 * 2 ** 30);
      await page.goto('${site.page('/upload', '<input id=one type=file><input id=all type=file webkitdirectory>')}');
      await page.locator('#one').setInputFiles('large/sparse.bin');
      await (await page.$('#all')).setInputFiles('large');
      return page.evaluate('Promise.all([one, all].map(async ({ files: [file] }) => [file.size, await file.slice(0, 4).text()]))')`);
    expect(run).toMatchObject({ error: null, value: Array(2).fill([9 * 2 ** 30, 'head']), warnings: [] });
  });

  test("--block-domain stops a script's own requests", async () => {
    let asked = 0;
    site.route('/secret', (_, response) => response.end(String(++asked)));
    const blocked = site.url('/secret').replace(/\/\/[^:]+/, '//blocked.localhost');
    await tabhold.text('session', 'set', session.id, '--block-domain', 'blocked.localhost');
    const said = await session.value(`const said = [await context.request.get('${blocked}').catch(String)];
      await page.route('**/routed', async (route) => {
        said.push(await route.fetch({ url: '${blocked}' }).catch(String));
        await route.fulfill({ body: '' });
      }, { times: 1 });
      await page.goto('${site.url('/routed')}');
      return said`);
    expect(said).toEqual(Array(2).fill(expect.stringContaining('domain policy blocks blocked.localhost')));
    expect(asked).toBe(0);
  });
});

test.runIf(SOAK)('a script can launch a browser of its own', async () => {
  const session = await open();
  const code = `const own = await require('playwright').chromium.launch({ executablePath: ${JSON.stringify(chromiumPath())} });
    try { return await (await own.newPage()).evaluate('6 * 7') } finally { await own.close() }`;
  expect(await session.value(code)).toBe(42);
});

test('mcp makes its session with the engine that --engine names', async () => {
  const command = [process.execPath, repoPath('bin/tabhold.js'), 'mcp', '--attach', link.url, '--engine', 'local'];
  expect(await (await connectMcp(tabhold, command)).text('execute', { code: PLACE })).toMatch(/^local/);
});

test.runIf(SOAK)(
  'a script that exhausts its local engine loses the connection, and neither state nor the daemon',
  async () => {
    const session = await openSession(tabhold, {});
    const daemon = async () => (await tabhold.status()).daemon.pid;
    const before = await daemon();
    const run = await session.run(
      'state.kept = 1; await batch(() => { for (const all = []; ; ) all.push(new Array(3e7).fill(0)) })',
    );
    expect(run.error).toMatchObject({ code: 'outcome_unknown', message: expect.stringContaining('ran out of memory') });
    expect([await session.value(`[state.kept, ${PLACE}]`), await daemon()]).toEqual([[1, 'local'], before]);
  },
);

test('after a restart the code is sent unasked, and a session with a route has its engine in the browser', async () => {
  const session = await open();
  await session.value("await page.route('**/routed', (route) => route.fulfill({ body: 'routed' }))");
  await tabhold.text('daemon', 'restart');
  await until('the code to cross', async () => (await session.view()).engine.why === 'the link has a keeper');
  link.shape();
  const code = `await page.goto('${site.url('/routed')}'); return [await page.textContent('body'), ${PLACE}]`;
  expect(await session.value(code)).toEqual(['routed', 'browser']);
});

test('session set moves the executor at its next run, says what was lost, and outlasts the daemon', async () => {
  const session = await open();
  expect(
    await session.value(
      `await page.exposeFunction('one', () => 1); state.body = await page.$('body'); return ${PLACE}`,
    ),
  ).toBe('browser');
  expect(await tabhold.text('session', 'set', session.id, '--engine', 'local')).toMatch(/engine +local/);
  const moved = await session.run(`[${PLACE}, await page.evaluate('one()')]`);
  expect(moved.value).toEqual(['local', 1]);
  expect(moved.warnings.join('\n')).toMatch(/engine was changed.*1 exposed function.*state\.body/s);
  await tabhold.text('daemon', 'restart');
  expect(await tabhold.text('session', 'show', session.id)).toMatch(/engine +local: the session is set to it/);
});

test("a script's files and requests stay on the daemon's machine", async () => {
  const session = await open();
  const form = site.page('/form', '<title>Form</title><input type=file webkitdirectory>');
  const { video, ...seen } = await session.value(`const fs = require('fs');
    fs.mkdirSync('up/deep', { recursive: true });
    fs.writeFileSync('up/deep/a.txt', 'a');
    const own = await browser.newContext({ recordVideo: { dir: 'videos' }, recordHar: { path: 'own.har' } });
    const tab = await own.newPage();
    await tab.route('**/form', async (route) => route.fulfill({ body: (await (await route.fetch()).text()).replace('Form', 'Changed') }));
    await tab.goto('${form}');
    await tab.setInputFiles('input', 'up');
    const seen = {
      title: await tab.title(),
      uploaded: await tab.evaluate("document.querySelector('input').files[0].webkitRelativePath"),
      status: (await own.request.get('${form}')).status(),
      video: await tab.video().path(),
    };
    await own.close();
    return seen`);
  expect(seen).toEqual({ title: 'Changed', uploaded: 'up/deep/a.txt', status: 200 });
  expect(video).toContain(`${tabhold.folder}/videos/`);
  expect(statSync(video).size).toBeGreaterThan(0);
  expect(readFileSync(`${tabhold.folder}/own.har`, 'utf8')).toContain(form);
});

test.runIf(SOAK)('an evaluate that still waits for its page when the run is stopped never runs', async () => {
  const session = await open();
  let release = () => {};
  const asked = new Promise<void>((resolve) =>
    site.route('/hold', (_, response) => {
      release = () => response.end();
      resolve();
    }),
  );
  // A page that is blocked before Playwright's first evaluate in it holds back the helper that every evaluate needs.
  const blocked = site.page(
    '/blocked',
    "<script>count = 0; held = new XMLHttpRequest(); held.open('GET', '/hold', false); held.send()</script>",
  );
  await session.value(`await page.goto('${blocked}', { waitUntil: 'commit' })`);
  await asked;
  expect((await session.run("page.evaluate('count++')", { timeoutMs: 300 })).status).toBe('timeout');
  release();
  expect(
    await session.value("await page.waitForLoadState(); await page.evaluate('0'); return page.evaluate('count')"),
  ).toBe(0);
});
