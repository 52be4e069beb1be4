import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { openSession, type ScriptedSession } from './scripted-session.ts';

let chromium: Chromium;
let site: Site;
let link: FaultyLink;
let tabhold: Tabhold;
let session: ScriptedSession;

beforeAll(async () => {
  tabhold = await createTabhold();
  [chromium, site] = await Promise.all([startChromium(), startSite(), tabhold.text('daemon', 'start')]);
  site.page('/counter', '<script>count = 0</script><button onclick="count++">Add</button>');
  link = await startLink(chromium);
});

const inPage = async (expression: string) => (await chromium.cdp()).evaluate(session.tab, expression);

function withEngine(engine: string) {
  beforeAll(async () => {
    session = await openSession(tabhold, { attach: link.url, ...(engine === 'local' && { engine }) });
  });
  beforeEach(() => session.value(`await page.goto('${site.url('/counter')}')`));
}

describe.each(['local', 'browser'])('with the %s engine, a batch', (engine) => {
  withEngine(engine);

  test('takes data, acts on refs, prints, and returns data and bytes', async () => {
    const run = await session.run(`const [, ref] = /ref=(\\w+)/.exec(await snapshot({ interactive: true }));
      const { shot, ...rest } = await batch(async ({ page, context }, { ref, bytes }: any) => {
        await page.locator('aria-ref=' + ref).click();
        console.log('clicked', { bytes: bytes.length });
        const sure = await page.evaluate("confirm('sure?')");
        return { count: await page.evaluate('count'), sure, page, tabs: context.pages().length, shot: await page.screenshot() };
      }, { ref, bytes: Buffer.from('abc') });
      return { ...rest, shot: shot.toString('latin1', 1, 4) }`);
    expect(run).toMatchObject({
      value: { count: 1, sure: false, page: `[Page ${site.url('/counter')}]`, tabs: 1, shot: 'PNG' },
      output: 'clicked { bytes: 3 }\n',
      warnings: [expect.stringContaining('dismissed: confirm')],
    });
  });

  test.each([
    [
      'a variable of the script',
      'return outer',
      /^ReferenceError: outer is not defined\. A batch .*cannot see the script's variables.*script:3:3\n/s,
    ],
    ["one of Node's", 'return process.pid', /^ReferenceError: process is not defined\. A batch/],
    [
      'a step that fails',
      "await page.click('#absent', { timeout: 50 })",
      /^TimeoutError: .*Timeout 50ms.*\n {4}at script:3:14\n.*3 \|/s,
    ],
    ['a file', "await page.screenshot({ path: 'a.png' })", /A batch has no disk/],
  ])('says what is wrong with %s', async (_, step, message) => {
    const run = await session.run(`const outer = 1;\nawait batch(async ({ page }) => {\n  ${step}\n})`);
    expect(run.error).toMatchObject({ code: 'script_error', message: expect.stringMatching(message) });
  });

  test('keeps its routes and dialog handlers to itself', async () => {
    const probe = `page.evaluate(async () => [(await (await fetch('/routed')).text()).slice(0, 6), prompt()])`;
    const code = `const inside = await batch(async ({ page }) => {
        await page.route('**/routed', (route) => route.fulfill({ body: 'routed' }));
        page.on('dialog', (dialog) => dialog.accept('mine'));
        return ${probe};
      });
      return [inside, await ${probe}]`;
    expect(await session.value(code)).toEqual([
      ['routed', 'mine'],
      ['<!doct', null],
    ]);
  });

  test('stops with its run, even if it catches every error', async () => {
    const id = await session.begin(`await batch(async ({ page }) => {
      for (;;) try { await page.click('button'); console.log('.') } catch {}
    })`);
    expect((await session.cancel(id)).error.message).toMatch(/cancelled during batch \(script:1:7\)/);
    const counts = "[await page.evaluate('count'), await page.waitForTimeout(300), await page.evaluate('count')]";
    const [before, , after] = await session.value(counts);
    expect(after).toBe(before);
  });

  test.runIf(SOAK)('in a busy loop is ended, and state is kept', async () => {
    const run = await session.run('state.kept = 1; await batch(() => { for (;;); })', { timeoutMs: 300 });
    expect(run.status).toBe('timeout');
    expect(await session.value("[state.kept, await page.evaluate('count')]")).toEqual([1, 0]);
  });
});

describe('while the link is down, an engine in the browser', () => {
  withEngine('browser');

  const GATED = "console.log('begun'); await page.waitForFunction('window.go')";

  async function duringOutage<T>(work: () => Promise<T>): Promise<T> {
    link.refuse();
    await session.reaches('waiting');
    const result = await work();
    await link.restore();
    await session.reaches('ready');
    return result;
  }

  test('finishes a batch of 50 steps, whose result comes once when the link is back', async () => {
    const id = await session.begin(`batch(async ({ page }) => {
      ${GATED};
      for (let step = 0; step < 50; step++) await page.click('button');
      console.log('done');
      return page.evaluate('count');
    })`);
    await duringOutage(async () => {
      await inPage('go = true');
      await until('all the clicks', async () => (await inPage('count')) === 50);
      expect((await session.show(id)).status).toBe('running');
    });
    expect(await session.wait(id)).toMatchObject({ status: 'ok', value: 50, output: 'begun\ndone\n', warnings: [] });
    expect(await inPage('count')).toBe(50);
  });

  test('cannot hear a cancel, and the run says what may still land', async () => {
    await inPage("document.querySelector('button').hidden = true");
    const id = await session.begin(`const click = page.click('button');
      await page.title();
      console.log('sent');
      while (!require('fs').existsSync('down')) await new Promise((resolve) => setTimeout(resolve, 10));
      setTimeout(() => console.log('held'), 50);
      await Promise.all([click, page.evaluate('count += 100')])`);
    const { error } = await duringOutage(async () => {
      writeFileSync(join(tabhold.folder, 'down'), '');
      await until('the second call', async () => (await session.show(id)).output.includes('held'));
      const run = await session.cancel(id);
      await inPage("document.querySelector('button').hidden = false");
      await until('the click', () => inPage('count'));
      return run;
    });
    expect(error.message).toMatch(/has not confirmed the stop.*sent \(click\) goes on, and may still take effect/s);
    expect(await session.value("page.evaluate('count')")).toBe(1);
  });
});
