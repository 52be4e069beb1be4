import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { connectPlaywright } from '../support/clients.ts';
import { isAlive } from '../support/program.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { eventsFrom, openSession, type ScriptedSession } from './scripted-session.ts';

const COUNT = "await page.evaluate('++count')";

let chromium: Chromium;
let site: Site;
let tabhold: Tabhold;
let session: ScriptedSession;

beforeAll(async () => {
  tabhold = await createTabhold();
  [chromium] = await Promise.all([startChromium(), tabhold.text('daemon', 'start')]);
  site = await startSite();
  site.page('/counter', '<script>count = 0</script><button hidden onclick="count++">Add</button>');
  session = await openSession(tabhold, { attach: chromium.url });
});

beforeEach(() => session.value(`await page.goto('${site.url('/counter')}'); state.kept = 'kept'`));

/** The page's count, once anything that a stopped script might still do has had its chance. */
const settledCount = () => session.value("await page.waitForTimeout(300); return page.evaluate('count')");

describe('runs', () => {
  test('go one at a time, in order', async () => {
    await session.value('state.order = []');
    const ids = [];
    for (const n of [1, 2, 3]) {
      ids.push(await session.detach(`state.order.push(${n}); await page.waitForTimeout(30); state.order.push(${n})`));
    }
    expect(await session.value('state.order')).toEqual([1, 1, 2, 2, 3, 3]);
    const listed = await tabhold.api('GET', `/v1/runs?session=${session.id}&limit=4`);
    expect(listed.slice(1).map(({ id }: any) => id)).toEqual(ids.reverse());
  });

  test('stream their output, outlive their caller, and are followed again from an offset', async () => {
    const code = `console.log('one'); ${COUNT}; await page.waitForFunction('window.go'); console.log('two'); return 3`;
    const reader = (await session.request(code, { requestId: 'same-request' })).body!.getReader();
    for (let seen = ''; !seen.includes('"one\\n"'); ) seen += Buffer.from((await reader.read()).value!);
    await reader.cancel();

    const again = await session.request(code, { requestId: 'same-request', offset: 4 });
    await (await connectPlaywright(session.cdpUrl)).page.evaluate('window.go = true');
    expect(await eventsFrom(again)).toMatchObject([
      { type: 'accepted', repeat: true },
      { type: 'output', text: 'two\n', offset: 8 },
      { type: 'finished', run: { value: 3 } },
    ]);
    expect(await session.value("page.evaluate('count')")).toBe(1);
  });

  test('with one key run once, also after the result is pruned, and never with other code', async () => {
    const both = await Promise.all([session.run(COUNT, { key: 'pay' }), session.run(COUNT, { key: 'pay' })]);
    expect(both.map(({ id, value }) => [id, value])).toEqual([both[0], both[0]].map(({ id }) => [id, 1]));
    const errorOf = async (code: string) => (await (await session.request(code, { key: 'pay' })).json()).error;
    expect((await errorOf(`${COUNT} // other`)).code).toBe('conflict');

    for (let i = 0; i < 201; i++) await session.value('0');
    expect(await tabhold.api('GET', '/v1/runs?limit=1000')).toHaveLength(200);
    expect(await errorOf(COUNT)).toMatchObject({
      code: 'run_not_found',
      message: expect.stringMatching(/not run again/),
    });
    expect(await session.value("page.evaluate('count')")).toBe(1);
  });

  test('past the limit of the queue are refused, and one that is cancelled in it never runs', async () => {
    const first = await session.begin("console.log('held'); await new Promise(() => {})");
    const queued = await Promise.all(Array.from({ length: 99 }, () => session.detach(COUNT)));
    expect((await (await session.request(COUNT)).json()).error.code).toBe('limit_reached');
    for (const id of queued) expect((await session.cancel(id)).error.message).toMatch(/did not run/);
    await session.cancel(first);
    expect(await session.value("page.evaluate('count')")).toBe(0);
  });
});

describe('a timeout', () => {
  test('names the step, and that step is not taken later', async () => {
    const run = await session.run(`\nawait page.locator('button').click().catch(() => {}); ${COUNT}`, {
      timeoutMs: 1500,
    });
    expect(run).toMatchObject({ status: 'timeout', error: { code: 'timeout' } });
    expect(run.error.message).toMatch(/deadline of 1\.5s during locator\.click \(script:2:30\).*not visible/s);
    await session.value("page.evaluate(() => { document.querySelector('button').hidden = false })");
    await session.value('page.waitForTimeout(500)');
    expect(await settledCount()).toBe(0);
  });

  test('says whether a command was unanswered', async () => {
    const waiting = await session.run('page.evaluate(() => new Promise(() => {}))', { timeoutMs: 400 });
    expect(waiting.error.message).toMatch(/page\.evaluate.*still unanswered \(Runtime\./s);
    const idle = await session.run("page.waitForEvent('popup')", { timeoutMs: 100 });
    expect(idle.error.message).toMatch(/during page\.waitForEvent.*No command was unanswered/s);
  });

  test("is the only timer: Playwright's own are off, in new contexts too", async () => {
    const timeouts = await session.value(`const other = await browser.newPage();
      const used = [page, other].map((tab) => tab._timeoutSettings.navigationTimeout({}).timeout);
      await other.close();
      return used`);
    expect(timeouts).toEqual([0, 0]);
  });

  test.each([
    ['at the start', 'for (;;);'],
    ['after a call', 'await page.title(); while (true) page.url();'],
    ['of promises', 'for (;;) await null;'],
    ...(SOAK
      ? [
          ['in a timer', 'await new Promise(() => setTimeout(() => { for (;;); }));'],
          ['in a regular expression', "/(a+)+b/.test('a'.repeat(60))"],
        ]
      : []),
  ])('ends a busy loop %s and keeps state', async (_, code) => {
    const run = await session.run(`console.log('spinning');\n${code}`, { timeoutMs: 400 });
    expect(run).toMatchObject({ status: 'timeout', output: 'spinning\n' });
    expect(run.error.message).toMatch(/in a busy loop \(script:2:\d+\)/);
    expect(await session.run(`[state.kept, ${COUNT}]`)).toMatchObject({ value: ['kept', 1], warnings: [] });
  });

  test.runIf(SOAK)('ends the executor if nothing else will stop its script, and says so', async () => {
    const code = "require('child_process').execFileSync(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'])";
    const run = await session.run(code, { timeoutMs: 50 });
    expect(run).toMatchObject({ status: 'timeout', error: { message: expect.stringContaining('`state` is lost') } });
    expect((await session.run('0')).warnings).toEqual([expect.stringContaining('could not be stopped')]);
    expect(tabhold.processes().filter(({ command }) => command.includes('setTimeout'))).toEqual([]);
  });
});

test.runIf(SOAK)(
  'an executor that is stopped in mid-run is named, then ended, and the next run gets another',
  async () => {
    const id = await session.begin('console.log(process.pid); await new Promise(() => {})', { timeoutMs: 60_000 });
    const pid = Number((await session.show(id)).output);
    const following = await tabhold.fetch('GET', `/v1/runs/${id}/events`);
    process.kill(pid, 'SIGSTOP');
    const events = await eventsFrom(following);
    expect(events).toContainEqual({ type: 'notice', message: `The executor (pid ${pid}) is not answering.` });
    expect(events.at(-1).run).toMatchObject({ status: 'interrupted', error: { code: 'executor_crashed' } });
    expect(await session.run(COUNT)).toMatchObject({ value: 1, warnings: [expect.stringContaining('did not answer')] });
    expect(isAlive(pid)).toBe(false);
  },
);

describe.each(['attached', 'launched'])('a cancelled script on a browser that was %s', (how) => {
  beforeAll(async () => {
    if (how === 'launched') session = await openSession(tabhold, {});
  });

  test.each([
    ['a loop that retries', `for (;;) try { ${COUNT}; console.log('.') } catch {}`],
    ['a timer', `setInterval(async () => { ${COUNT}; console.log('.') }, 5); await new Promise(() => {})`],
    [
      'typing',
      "await page.evaluate('onkeydown = () => count++'); console.log('.'); await page.keyboard.type('a'.repeat(500), { delay: 5 })",
    ],
  ])('sends nothing more from %s', async (_, code) => {
    const run = await session.cancel(await session.begin(code));
    expect(run).toMatchObject({ status: 'cancelled', error: { code: 'cancelled' } });
    const count = await session.value("await page.waitForTimeout(100); return page.evaluate('count')");
    expect(await settledCount()).toBe(count);
    expect(await session.run('state.kept')).toMatchObject({ value: 'kept', output: '', warnings: [] });
  });

  test('leaves going what an earlier run had left going', async () => {
    await session.value("state.later = page.waitForFunction('count === 1').then(() => page.evaluate('++count')); 0");
    await session.cancel(await session.begin("console.log('.'); await page.click('button')"));
    expect(await session.value(`${COUNT}; return state.later`)).toBe(2);
  });
});
