import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { connectPlaywright } from '../support/clients.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { openSession, type ScriptedSession } from './scripted-session.ts';

let chromium: Chromium;
let site: Site;
let tabhold: Tabhold;
let session: ScriptedSession;

beforeAll(async () => {
  // A small heap, so that filling it is quick.
  tabhold = await createTabhold({}, { NODE_OPTIONS: '--max-old-space-size=256' });
  [chromium, site] = await Promise.all([startChromium(), startSite(), tabhold.text('daemon', 'start')]);
  session = await openSession(tabhold, { attach: chromium.url });
});

const show = (html: string) => session.value(`await page.goto(${JSON.stringify(site.page('/shown', html))})`);
const refOf = (tree: string, name: string) => tree.match(new RegExp(`"${name}".*?\\[ref=(e\\d+)\\]`))![1];

describe('a script', () => {
  test('drives the tab, prints, returns a value, and leaves state for the next', async () => {
    const run = await session.run(`await page.goto('${site.url('/first')}');
      state.seen = [await page.title()];
      console.log('at %s', state.seen[0]); console.error({ a: { b: { c: { d: 1 } } } });
      return { seen: state.seen };`);
    expect(run).toMatchObject({ status: 'ok', value: { seen: ['/first'] }, warnings: [], error: null });
    expect(run.output).toMatch(/^at \/first\n.*d: 1/s);
    expect(await session.value('state.seen')).toEqual(['/first']);
    expect(await session.run('const nothing = 1')).toMatchObject({ hasValue: false, value: null });
  });

  test("may be TypeScript, and load modules from the caller's folder in every way", async () => {
    writeFileSync(join(tabhold.folder, 'old.cjs'), 'exports.n = 1');
    writeFileSync(join(tabhold.folder, 'new.mjs'), 'export const n = 2');
    const code = `import { basename } from 'node:path';
      import type { Page } from 'playwright';
      const tab: Page = page;
      const sum = require('./old.cjs').n + (await import('./new.mjs')).n;
      return [basename('/a/b'), await tab.evaluate<number>((n: number) => n + 1, sum)];`;
    expect(await session.value(code)).toEqual(['b', 4]);
  });

  test('has its errors located in its own text', async () => {
    const thrown = await session.run('const n: number = 1;\r\n  null.x', { filename: 'job.ts' });
    expect(thrown).toMatchObject({ status: 'error', error: { code: 'script_error' } });
    expect(thrown.error.message).toMatch(/^TypeError: .*\n {4}at job\.ts:2:\d+\n\n {2}2 \| {3}null\.x\n/);
    const failed = await session.run("let a;\nawait page.locator('#absent').click({ timeout: 50 })");
    expect(failed.error.message).toMatch(/locator\.click: Timeout 50ms.*at script:2:31\n/s);
    expect(failed.error.message).not.toMatch(/playwright-core|executor\.c?js/);
    expect((await session.run('let a;\nlet b = ;')).error.message).toMatch(/^SyntaxError: .*script:2:9/s);
    const late = await session.run("await new Promise(() => setTimeout(() => { throw new Error('late') }))");
    expect(late.error.message).toMatch(/^Error: late.*script:1:50/s);
  });

  test("has a URL's password left out of its quoted line, also where that is clipped", async () => {
    const run = await session.run(`const url = 'http://me:${'hunter2'.repeat(30)}@host/'; null.x`);
    expect(run.error.message).toContain('null.x');
    expect(run.error.message).not.toContain('hunter2');
  });

  test("shows Playwright's objects in one line", async () => {
    const url = site.url('/line');
    const run = await session.run(`console.log(page.locator('a'), { page }); return page.goto('${url}')`);
    expect(run.value).toBe(`[Response 200 ${url}]`);
    expect(run.output).toMatch(/^locator\('a'\) \{ page: \[Page \S+\] \}\n$/);
    expect(await session.run("page.route('**/none', () => {})")).toMatchObject({ hasValue: false });
  });

  test('has what is too large to store whole in a file', async () => {
    const run = await session.run(
      "for (let i = 0; i < 5; i++) console.log('é'.repeat(2 ** 20)); return 'v'.repeat(9e6)",
    );
    const [output, value] = run.files;
    expect(run.output).toHaveLength(4 * 2 ** 20 + 1);
    expect(readFileSync(output.path, 'utf8')).toHaveLength(5 * 2 ** 20 + 5);
    expect(readFileSync(value.path, 'utf8')).toHaveLength(9e6);
    expect(run.warnings).toEqual([expect.stringContaining(output.path), expect.stringContaining(value.path)]);
    expect(await session.value("'v'.repeat(2e6)")).toHaveLength(2e6);
  });

  test('is refused if it is too large itself', async () => {
    const response = await session.request(`state.huge = 1 //${'x'.repeat(4 * 2 ** 20)}`);
    expect((await response.json()).error.code).toBe('too_large');
    expect(await session.value("'huge' in state")).toBe(false);
  });

  test('returns bytes, and the files of a caller elsewhere, through the API', async () => {
    const caller = { hostname: 'elsewhere', cwd: tabhold.folder };
    const run = await session.run("page.screenshot({ path: 'shots/a.png' })", { caller });
    expect(run.files).toMatchObject([
      { kind: 'returned', mediaType: 'image/png', path: run.value },
      { kind: 'written', name: 'shots/a.png' },
    ]);
    expect(existsSync(join(tabhold.folder, 'shots'))).toBe(false);
    const bytes = await (await tabhold.fetch('GET', `/v1/runs/${run.id}/files/1`)).arrayBuffer();
    expect(Buffer.from(bytes)).toEqual(readFileSync(run.value));
    expect((await session.run("require('fs').existsSync('shots/a.png')", { caller })).files).toEqual([]);
  });

  test('uploads and downloads files by paths from its folder', async () => {
    mkdirSync(join(tabhold.folder, 'in'));
    writeFileSync(join(tabhold.folder, 'in/up.txt'), 'going up');
    await show(`<input type=file><a href="${site.download('/down.txt', 'coming down')}">get</a>`);
    const uploaded = await session.value(`await page.setInputFiles('input', 'in/up.txt');
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
      await download.saveAs('in/down.txt');
      return page.evaluate(() => document.querySelector('input').files[0].text())`);
    expect(uploaded).toBe('going up');
    expect(readFileSync(join(tabhold.folder, 'in/down.txt'), 'utf8')).toBe('coming down');
  });

  test('is told of what went wrong or was printed between runs', async () => {
    await session.value(`const fs = require('fs');
      const timer = setInterval(() => {
        if (!fs.existsSync('between')) return;
        clearInterval(timer);
        console.log('aside');
        Promise.reject(new Error('unheard'));
        fs.rmSync('between');
      }, 10)`);
    writeFileSync(join(tabhold.folder, 'between'), '');
    await expect.poll(() => existsSync(join(tabhold.folder, 'between'))).toBe(false);
    expect((await session.run('0')).warnings).toEqual([
      expect.stringContaining('nothing awaited failed: Error: unheard'),
      'Printed since the last run:\naside',
    ]);
  });
});

describe('a snapshot', () => {
  const buttons = (...names: string[]) =>
    `<script>clicks = []</script><h1>Title [ref=e1]</h1>${names.map((name) => `<button onclick="clicks.push('${name}')">${name}</button>`).join('')}`;

  test('has refs that reach elements, in frames too, and keep their names', async () => {
    site.page('/inner', buttons('Two'));
    await show(`${buttons('One')}<iframe src="${site.twinUrl('/inner')}"></iframe>`);
    const { snapshot } = await session.post('snapshot');
    expect(snapshot).toContain('Title [ref=e1]');
    await session.value(`await page.locator('aria-ref=${refOf(snapshot, 'One')}').click();
      await page.getByRef('${refOf(snapshot, 'Two')}').click()`);
    expect(await session.value("Promise.all(page.frames().map((frame) => frame.evaluate('clicks')))")).toEqual([
      ['One'],
      ['Two'],
    ]);
    const interactive = (await session.post('snapshot', { interactive: true })).snapshot;
    expect(interactive.split('\n')).toHaveLength(2);
    expect(refOf(interactive, 'Two')).toBe(refOf(snapshot, 'Two'));
  });

  test.each([
    ['its element is removed', () => session.value("page.evaluate(() => document.querySelector('button').remove())")],
    ['the tab navigates', () => show(buttons('Other'))],
    ['the executor is replaced', () => session.post('reset')],
    ['another tab is selected', () => session.post('tabs', { url: site.page('/other', buttons('Other')) })],
  ])('has refs that fail at once, and hit nothing, after %s', async (name, change) => {
    await session.value(`await page.goto('about:blank'); await page.setContent(${JSON.stringify(buttons('One'))})`);
    const ref = refOf(await session.value('snapshot()'), 'One');
    await change();
    if (!name.includes('removed')) await session.value('snapshot()');
    const run = await session.run(`await page.locator('aria-ref=${ref}').click()`);
    expect(run.error.message).toContain(`The ref ${ref} is stale`);
    expect(await session.value(`[await page.evaluate('clicks'), await page.getByRef('${ref}').count()]`)).toEqual([
      [],
      0,
    ]);
  });

  test('and a screenshot come back from routes of their own', async () => {
    const response = await tabhold.fetch('POST', `/v1/sessions/${session.id}/screenshot`, { type: 'jpeg' });
    expect(response.headers.get('content-type')).toBe('image/jpeg');
    expect(Buffer.from(await response.arrayBuffer()).toString('hex', 0, 3)).toBe('ffd8ff');
  });
});

describe('a dialog', () => {
  const openedBetweenRuns = async () => {
    const cdp = await chromium.cdp();
    const { targetId } = (await session.view()).tabs.find((tab: any) => tab.current);
    const sessionId = await cdp.attach(targetId);
    await cdp.send('Page.enable', {}, sessionId);
    const opening = cdp.event('Page.javascriptDialogOpening');
    const answer = cdp.send('Runtime.evaluate', { expression: "prompt('who?')" }, sessionId);
    await opening;
    return { answer: answer.then(({ result }: any) => result.value), cdp, sessionId };
  };

  test("in a run's way is dismissed, with a warning", async () => {
    const run = await session.run("page.evaluate(() => confirm('sure?'))");
    expect(run).toMatchObject({ value: false, warnings: [expect.stringContaining('dismissed: confirm "sure?"')] });
  });

  test("between runs is left to the session's other clients", async () => {
    const { context } = await connectPlaywright(session.cdpUrl, { noDefaults: true });
    const [page] = context.pages();
    page.on('dialog', async (dialog) => {
      // The executor has heard of it by the time it has done a run.
      await session.value('0');
      await dialog.accept('other client');
    });
    expect(await page.evaluate(() => prompt('who?'))).toBe('other client');
  });

  test('that is already open goes to a handler that a script then sets', async () => {
    const { answer } = await openedBetweenRuns();
    await session.value("page.once('dialog', (dialog) => dialog.accept('script')); await page.title()");
    expect(await answer).toBe('script');
  });
});

describe('an executor', () => {
  test.each([
    ['calls process.exit', "console.log('last words'); process.exit(3)", /process\.exit\(3\).*`state` is kept/, 1],
    [
      'is sent SIGTERM',
      "console.log('last words'); process.kill(process.pid); await new Promise(() => {})",
      /SIGTERM.*`state` is kept/,
      1,
    ],
    [
      'runs out of memory',
      "console.log('last words'); const all = []; for (;;) all.push(new Array(1e6).fill(0.5))",
      /out of memory.*`state` is lost/,
      'lost',
    ],
  ])('whose script %s is replaced, and the next run says what became of state', async (_, code, cause, kept) => {
    await session.value("state.kept = 1; await page.evaluate('window.marker = 7')");
    const crashed = await session.run(code);
    expect(crashed).toMatchObject({
      status: 'interrupted',
      output: 'last words\n',
      error: { code: 'executor_crashed' },
    });
    expect(crashed.error.message).toMatch(cause);
    const next = await session.run("[state.kept ?? 'lost', await page.evaluate('marker')]");
    expect(next).toMatchObject({
      value: [kept, 7],
      warnings: [expect.stringContaining(`\`state\` was ${kept === 1 ? 'kept' : 'lost'}`)],
    });
    expect((await session.run('0')).warnings).toEqual([]);
  });

  test('is replaced by a reset, which cancels its runs and keeps the tabs', async () => {
    const { tabs } = await session.view();
    const running = await session.begin('state.kept = 1; console.log(process.pid); for (;;);');
    const queued = await session.detach('state.kept = 2');
    expect((await session.post('reset')).cancelled).toEqual([running, queued]);
    expect((await session.show(running)).status).toBe('cancelled');
    expect(await session.run('Object.keys(state)')).toMatchObject({ value: [], warnings: [] });
    expect((await session.view()).tabs).toEqual(tabs);
    expect(tabhold.processes().filter(({ command }) => command.includes('executor.cjs'))).toHaveLength(1);
  });
});
