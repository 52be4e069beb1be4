import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { openSession, type ScriptedSession } from './scripted-session.ts';

/** Counts, says so, and answers only when the test lets it. */
const SLOW_CALL = `const answer = page.evaluate(() => {
    count++;
    return (window.answer = new Promise((resolve) => (window.finish = resolve)));
  });
  await page.waitForFunction('window.finish');
  console.log('asked');`;

/** Only the client that has a CDP session can end it, so this speaks in its name. */
const DETACH = `const worlds = require('path').join(JSON.parse(process.argv[2]).folder, 'worlds.json');
  const { sessionId } = JSON.parse(require('fs').readFileSync(worlds)).at(-1);
  const command = { id: 2 ** 31 - 2, method: 'Target.detachFromTarget', params: { sessionId } };
  await batch((_, text) => void postMessage(text), 'c' + JSON.stringify(command));`;

let chromium: Chromium;
let site: Site;
let link: FaultyLink;
let tabhold: Tabhold;
let session: ScriptedSession;

function onLink(request: object) {
  beforeAll(async () => {
    tabhold = await createTabhold({ waitForBrowser: '2s', pingAfter: '100ms' });
    [chromium, site] = await Promise.all([startChromium(), startSite(), tabhold.text('daemon', 'start')]);
    site.page(
      '/counter',
      '<script>count = 0</script><button onclick="count++">Add</button> <a onclick="count--">Take</a>',
    );
    link = await startLink(chromium);
    session = await openSession(tabhold, { attach: link.url, ...request });
  });
}

const freshPage = () => session.value(`await page.goto('${site.url('/counter')}'); state.kept = 'kept'`);
const inPage = async (expression: string) => (await chromium.cdp()).evaluate(session.tab, expression);
const tabCount = async () => (await (await chromium.cdp()).pages()).length;

async function cutAndReturn() {
  link.refuse();
  await session.reaches('waiting');
  await link.restore();
  await session.reaches('ready');
}

describe('on a keeper link', () => {
  onLink({});

  test('an outage longer than the deadline is invisible, and an answer finished during it arrives', async () => {
    await freshPage();
    await session.value("state.button = await page.$('button')");
    const id = await session.begin(`${SLOW_CALL} return answer`, { timeoutMs: 2000 });
    link.refuse();
    await session.reaches('waiting');
    await inPage("new Promise((resolve) => setTimeout(resolve, 2100)).then(() => finish('done'))");
    await link.restore();
    expect(await session.wait(id)).toMatchObject({ status: 'ok', value: 'done', warnings: [] });
    expect(await session.run("await state.button.click(); return page.evaluate('count')")).toMatchObject({
      value: 2,
      warnings: [],
    });
  });

  test.runIf(SOAK)('the clock also stops for a silent link that has not yet been given up', async () => {
    await freshPage();
    const id = await session.begin(`${SLOW_CALL} return answer`, { timeoutMs: 4000 });
    link.blackhole();
    await inPage("new Promise((resolve) => setTimeout(resolve, 4100)).then(() => finish('done'))");
    await link.restore();
    expect(await session.wait(id)).toMatchObject({ status: 'ok', value: 'done' });
  });

  test.each(['auto', 'local'])(
    'with --engine %s, what a cancelled script had queued during an outage is dropped, and its handles still work',
    async (engine) => {
      await tabhold.text('session', 'set', session.id, '--engine', engine);
      await freshPage();
      await session.value("state.button = await page.$('button')");
      const id = await session.begin(`console.log('ready');
      while (!require('fs').existsSync('go-${engine}')) await new Promise((resolve) => setTimeout(resolve, 10));
      const queued = [page.evaluate('count += 100'), page.mouse.click(20, 15), page.locator('a').click()];
      setTimeout(() => console.log('queued'), 100);
      await Promise.all(queued)`);
      link.refuse();
      await session.reaches('waiting');
      writeFileSync(join(tabhold.folder, `go-${engine}`), '');
      await until('the commands', async () => (await session.show(id)).output.includes('queued'));
      expect((await session.cancel(id)).status).toBe('cancelled');
      await link.restore();
      await session.reaches('ready');
      const next = await session.run("await state.button.click(); return page.evaluate('count')");
      expect(next).toMatchObject({ value: 1, warnings: [] });
    },
  );
});

describe('on a direct link', () => {
  onLink({ link: 'direct' });

  test('a call that is cut has an unknown outcome, is not repeated, and leaves the tab and state as they were', async () => {
    await freshPage();
    await inPage("window.marker = 'mine'");
    const tabs = await tabCount();
    const id = await session.begin(`${SLOW_CALL}
      await answer.catch(() => {});
      await page.evaluate('count++')`);
    link.refuse();
    const cut = await session.wait(id);
    expect(cut).toMatchObject({ status: 'interrupted', error: { code: 'outcome_unknown', retryable: false } });
    expect(cut.error.message).toMatch(/during page\.evaluate \(script:1:21\)/);

    await inPage("finish('finished in the outage')");
    const refused = await session.run("page.evaluate('count++')", { key: 'again' });
    expect(refused.error).toMatchObject({ code: 'browser_unavailable', retryable: true });
    await link.restore();
    await session.reaches('ready');
    const next = await session.run('[state.kept, ...await page.evaluate(async () => [marker, count, await answer])]');
    expect(next.value).toEqual(['kept', 'mine', 1, 'finished in the outage']);
    expect(next.warnings).toEqual([expect.stringContaining('lost its connection')]);
    expect(await tabCount()).toBe(tabs);
    // Nothing was sent under that key, so it is still good.
    expect(await session.value("page.evaluate('count++')", { key: 'again' })).toBe(1);
  });

  test.each([
    ['a reset of the session', () => session.post('reset'), 'cancelled'],
    ['a drop', () => link.reset(), 'outcome_unknown'],
  ])('a click that %s cuts in the middle does not block later clicks elsewhere', async (_, cut, code) => {
    await freshPage();
    await inPage('void (onmousemove = () => (window.approached = true))');
    // A trial holds Playwright's guard against stray clicks in place for as long as the delay.
    const id = await session.detach("page.click('button', { trial: true, delay: 60_000 })");
    await until('the pointer', () => inPage('window.approached'));
    await cut();
    expect((await session.wait(id)).error.code).toBe(code);
    expect(await session.value("await page.click('a'); return page.evaluate('count')", { timeoutMs: 5000 })).toBe(-1);
  });

  describe('what scripts set', () => {
    const probe = () =>
      session.run(`state.heard = [];
      await page.goto('${site.url('/probe')}');
      const seen = await page.evaluate(async () => ({
        inits,
        width: innerWidth,
        media: ['(prefers-color-scheme: dark)', '(prefers-reduced-motion)'].map((query) => matchMedia(query).matches),
        exposed: [typeof removed, await title()],
        bodies: await Promise.all(['/a', '/b', '/spent', '/removed'].map(async (path) => (await (await fetch(path)).text()).slice(0, 9))),
      }));
      return { ...seen, heard: state.heard }`);
    const expected = {
      inits: ['context', 'page'],
      width: 612,
      media: [true, true],
      exposed: ['undefined', '/probe'],
      bodies: ['newer', 'context', '<!doctype', '<!doctype'],
      heard: ['load'],
    };

    test('is put back once, less what was removed, and the run says what was and was not', async () => {
      await freshPage();
      await session.value(`const init = (name) => (window.inits ??= []).push(name);
        const answer = (body) => (route) => route.fulfill({ body });
        const hear = (name) => () => state.heard.push(name);
        state.heard = [];
        await context.addInitScript(init, 'context');
        await page.addInitScript(init, 'page');
        state.laterRemoved = await page.addInitScript(init, 'removed later');
        await (await page.addInitScript(init, 'removed')).dispose();
        await page.exposeFunction('title', () => page.title());
        await (await page.exposeFunction('removed', () => {})).dispose();
        await page.setExtraHTTPHeaders({ 'x-mark': 'set' });
        await page.setViewportSize({ width: 612, height: 400 });
        await page.emulateMedia({ colorScheme: 'dark' });
        await page.emulateMedia({ reducedMotion: 'reduce' });
        await page.route('**/a', answer('older'));
        await page.route('**/a', answer('newer'));
        await context.route('**/b', answer('context'));
        await page.route('**/spent', answer('spent'), { times: 1 });
        await page.route('**/removed', answer('removed'));
        await page.unroute('**/removed');
        await page.evaluate(() => fetch('/spent'));
        const removed = hear('removed');
        page.on('load', hear('load')).on('close', hear('close')).on('load', removed).off('load', removed);
        page.once('console', hear('spent'));
        await page.evaluate(() => console.log('now'));
        await context.newCDPSession(page);
        Object.assign(state, { tab: page, found: { button: page.locator('button'), handles: [await page.$('a')] } });`);
      await cutAndReturn();

      const first = await session.run('await state.laterRemoved.dispose(); return [state.tab === page, state.heard]');
      expect(first.value).toEqual([true, ['spent']]);
      const warnings = first.warnings.join('\n');
      expect(warnings).toContain(
        '3 init scripts, 3 routes, 1 exposed function, 2 event listeners, extra headers, viewport, media emulation',
      );
      expect(warnings).toContain('Routes were off during the gap');
      expect(warnings).toMatch(
        /Not restored.*state\.found\.button \(Locator\), state\.found\.handles\[0\] \(ElementHandle\), CDP sessions/,
      );
      expect(await probe()).toMatchObject({ value: expected, warnings: [] });
      expect(site.requests.findLast(({ url }) => url === '/probe')!.headers['x-mark']).toBe('set');
    });

    test('survives drops in the middle of being put back', async () => {
      await cutAndReturn();
      const before = link.counts.up;
      await session.value('0');
      const restoreBytes = link.counts.up - before;
      for (const share of [0.2, 0.5, 0.7, 0.9]) {
        await cutAndReturn();
        const cut = link.resetAfter('up', Math.round(share * restoreBytes));
        expect(await session.value('(state.runs = (state.runs ?? 0) + 1)')).toBeTypeOf('number');
        await cut;
      }
      expect(await session.value('state.runs')).toBe(4);
      expect((await probe()).value).toEqual(expected);
    });

    test("is put back when only the tab's CDP session goes", async () => {
      const run = await session.run(`${DETACH}
        await page.waitForTimeout(5000)`);
      expect(run.error?.code).toBe('outcome_unknown');
      const next = await session.run("page.evaluate('inits')");
      expect(next.value).toEqual(expected.inits);
      expect(next.warnings[0]).toContain('lost its CDP session');
      expect((await probe()).value).toEqual(expected);
    });
  });

  test('a script that closes the browser only disconnects', async () => {
    await freshPage();
    expect((await session.run('await browser.close()')).status).toBe('ok');
    expect(await session.value("[state.kept, await page.evaluate('count')]")).toEqual(['kept', 0]);
  });

  test.runIf(SOAK)('a tab that does not answer is waited for, named, and used once it does', async () => {
    await freshPage();
    await cutAndReturn();
    const cdp = await chromium.cdp();
    const sessionId = await cdp.attach(session.tab);
    await cdp.send('Page.enable', {}, sessionId);
    const opening = cdp.event('Page.javascriptDialogOpening');
    const answered = cdp.send('Runtime.evaluate', { expression: "alert('wait')" }, sessionId);
    await opening;
    expect((await session.run('1')).error).toMatchObject({
      code: 'browser_unavailable',
      message: expect.stringContaining('dialog'),
    });
    await cdp.send('Page.handleJavaScriptDialog', { accept: true }, sessionId);
    await answered;
    expect(await session.value("page.evaluate('inits')")).toEqual(['context', 'page']);
  });

  test('a closed tab is reported, and no other is used until one is selected', async () => {
    const other = await session.post('tabs', { url: site.url('/other') });
    await session.post('tabs/select', { tab: session.tab });
    const id = await session.begin("console.log('waiting'); await page.waitForFunction('false')");
    await (await chromium.cdp()).send('Target.closeTarget', { targetId: session.tab });
    expect((await session.wait(id)).error.code).toBe('tab_gone');
    expect((await session.run('page.url()')).error).toMatchObject({
      code: 'tab_gone',
      fix: expect.stringContaining('tab select'),
    });
    await session.post('tabs/select', { tab: other.targetId });
    expect(await session.value('[state.kept, page.url()]')).toEqual(['kept', site.url('/other')]);
  });
});
