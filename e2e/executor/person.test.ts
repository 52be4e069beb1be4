import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import type { Cdp } from '../support/cdp.ts';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { eventsFrom, openSession, type ScriptedSession } from './scripted-session.ts';

/** Time for many steps of a script that is not held. */
const QUIET_MS = 300;
const CONNECTING_NOTICE_MS = 1000;

let chromium: Chromium;
let direct: Cdp;
let site: Site;
let tabhold: Tabhold;
let session: ScriptedSession;
let key: string;

beforeAll(async () => {
  tabhold = await createTabhold();
  [chromium, site] = await Promise.all([startChromium(), startSite(), tabhold.text('daemon', 'start')]);
  site.page(
    '/counter',
    '<script>count = 0; onkeydown = () => count++</script><button id=add onclick="count++">Add</button>',
  );
  direct = await chromium.cdp();
  key = new URL((await tabhold.api('GET', '/v1/dashboard')).url).hash.slice(1);
});

const inPage = (expression: string) => direct.evaluate(session.tab, expression);

/** As the dashboard does it. Returns the function that gives the session back. */
async function takeOver() {
  const view = new WebSocket(`ws://127.0.0.1:${tabhold.port}/ui/live?session=${session.id}&tab=${session.tab}`, [
    'tabhold',
    key,
  ]);
  defer(() => view.close());
  await once(view, 'message');
  view.send(JSON.stringify({ type: 'takeOver', on: true }));
  await until('the take-over', async () => (await session.view()).person === 'tookOver');
  return async () => {
    view.close();
    await until('the end of the take-over', async () => (await session.view()).person === undefined);
  };
}

/** The step that was under way may land, and no other. */
async function expectStandstill() {
  const before = await inPage('count');
  await sleep(QUIET_MS);
  const after = await inPage('count');
  expect(after - before).toBeLessThanOrEqual(1);
  return after;
}

describe.each(SOAK ? ['local', 'browser'] : ['browser'])('with the %s engine, a take-over holds', (engine) => {
  beforeAll(async () => {
    session = await openSession(tabhold, { attach: chromium.url, ...(engine === 'local' && { engine }) });
  });
  beforeEach(() => session.value(`await page.goto('${site.url('/counter')}')`));

  test('a run that starts during it, as why and status say', async () => {
    const giveBack = await takeOver();
    const run = await session.begin("console.log('.'); await page.evaluate('count++')");
    const [why, status] = await Promise.all([
      tabhold.text('why', '-s', session.id),
      tabhold.text('status'),
      sleep(QUIET_MS),
    ]);
    expect(why).toContain('A person holds the session');
    expect(status).toMatch(new RegExp(`PERSON.*${session.id} +ready +holds the session`, 's'));
    expect(await inPage('count')).toBe(0);
    await giveBack();
    expect((await session.wait(run)).status).toBe('ok');
    expect(await inPage('count')).toBe(1);
  });

  test.runIf(SOAK)(
    "a new executor's first run, which names the person and not the browser as what it waits for",
    async () => {
      await session.post('reset');
      const giveBack = await takeOver();
      const command = tabhold.spawn('exec', '-s', session.id, '-e', "page.evaluate('++count')");
      const run = await until('the run', async () => {
        const [latest] = await tabhold.api('GET', `/v1/runs?session=${session.id}`);
        return latest.status === 'running' && latest;
      });
      await sleep(CONNECTING_NOTICE_MS + QUIET_MS);
      const events = await tabhold.fetch('GET', `/v1/runs/${run.id}/events`);
      expect(await inPage('count')).toBe(0);
      await giveBack();
      const notices = (await eventsFrom(events)).filter(({ type }) => type === 'notice');
      expect(notices[0].message).toContain('Waiting for the person');
      expect(await command.done).toMatchObject({ code: 0, stdout: '1\n' });
    },
  );

  const STEPS = "for (let step = 0; step < 40; step++) await page.evaluate('count++'), await page.waitForTimeout(10)";
  test.each([
    ['a batch', `await batch(async ({ page }) => { ${STEPS} })`],
    ['typing', "await page.keyboard.type('a'.repeat(40), { delay: 10 })"],
    ['what an earlier run left going', `void (async () => { ${STEPS} })()`],
  ])('%s, which then loses no step', async (_, code) => {
    const run = await session.begin(`console.log('.'); ${code}`);
    const giveBack = await takeOver();
    expect(await expectStandstill()).toBeLessThan(40);
    await giveBack();
    await expect.poll(() => inPage('count')).toBe(40);
    expect((await session.wait(run)).status).toBe('ok');
  });

  test("a batch's click that waits for its button, leaves it the dialogs, and lets it be cancelled", async () => {
    await inPage('add.disabled = true');
    const run = await session.begin(`await batch(async ({ page }) => {
      const click = page.click('button');
      await page.title();
      console.log('.');
      await click;
    })`);
    const giveBack = await takeOver();
    await sleep(QUIET_MS);
    await inPage('add.disabled = false');
    await sleep(2 * QUIET_MS);
    expect(await inPage('count')).toBe(0);

    const answer = inPage("confirm('Sure?')");
    await until('the dialog', async () =>
      (await tabhold.api('GET', `/v1/sessions/${session.id}/why`)).causes.some(({ kind }) => kind === 'dialog'),
    );
    expect((await session.cancel(run)).warnings).toEqual([]);
    await giveBack();
    expect(await session.value("page.once('dialog', (dialog) => dialog.accept()); return page.evaluate('count')")).toBe(
      0,
    );
    expect(await answer).toBe(true);
  });
});
