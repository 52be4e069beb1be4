import { beforeAll, beforeEach, expect, test } from 'vitest';
import { type Chromium, startChromium } from '../support/chromium.ts';
import { type FaultyLink, startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { openSession, type ScriptedSession } from './scripted-session.ts';

const FORM = `<input id=name value=old> <input id=mail type=email value=a@b> <div id=note contenteditable>x</div>
  <div style="height: 2000px"></div><button id=send>Send</button>
  <script>
    seen = [];
    for (const type of ['mousemove', 'click', 'keydown']) {
      addEventListener(type, ({ isTrusted, x, y, key, shiftKey, timeStamp, target }) => {
        seen.push({ type, isTrusted, x, y, key, shiftKey, timeStamp, id: target.id });
      });
    }
  </script>`;

let chromium: Chromium;
let link: FaultyLink;
let site: Site;
let tabhold: Tabhold;
let session: ScriptedSession;

beforeAll(async () => {
  tabhold = await createTabhold();
  [chromium, site] = await Promise.all([startChromium(), startSite(), tabhold.text('daemon', 'start')]);
  site.page('/form', FORM);
  link = await startLink(chromium);
  session = await openSession(tabhold, { attach: link.url });
});

beforeEach(() => session.value(`await page.goto('${site.url('/form')}')`));

const inPage = async (expression: string, tab = session.tab) => (await chromium.cdp()).evaluate(tab, expression);
const seen = async (type: string): Promise<any[]> => (await inPage('seen')).filter((event: any) => event.type === type);

test('fill replaces and type appends, with trusted keys at uneven times', async () => {
  await session.value(`await human.fill('#name', 'Hé, you 🙂!', { delay: 30 });
    await human.type(page.locator('#mail'), '.c', { delay: 10 });
    await human.type('d', { delay: 0 });
    await human.fill('#note', 'y', { delay: 0 })`);
  expect(await inPage("[document.getElementById('name').value, mail.value, note.textContent]")).toEqual([
    'Hé, you 🙂!',
    'a@b.cd',
    'y',
  ]);
  const keys = await seen('keydown');
  expect(keys.every(({ isTrusted }) => isTrusted)).toBe(true);
  expect(keys.filter(({ key }) => key === 'H' || key === 'u').map(({ shiftKey }) => shiftKey)).toEqual([true, false]);
  const gaps = keys.slice(1).map(({ timeStamp }, index) => Math.round(timeStamp - keys[index].timeStamp));
  expect(new Set(gaps).size).toBeGreaterThan(5);
});

test('click scrolls to its target, comes by a curved path, and reaches into frames', async () => {
  await session.value("await human.click('#name'); await page.evaluate('seen = []'); await human.click('#send')");
  expect(await seen('click')).toMatchObject([{ id: 'send', isTrusted: true }]);
  const moves = await seen('mousemove');
  const [from, to] = [moves[0], moves.at(-1)];
  const asides = moves.map(({ x, y }) => Math.abs((to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x)));
  expect(Math.max(...asides) / Math.hypot(to.x - from.x, to.y - from.y)).toBeGreaterThan(3);

  const framed = site.page('/framed', `<iframe style="margin: 90px" src="${site.twinUrl('/form')}"></iframe>`);
  const clicked = await session.value(`await page.goto('${framed}');
    await human.click(page.frameLocator('iframe').locator('#send'));
    return page.frames()[1].evaluate(() => seen.filter(({ type }) => type === 'click').map(({ id }) => id))`);
  expect(clicked).toEqual(['send']);
});

test('nothing is clicked through a cover, or typed into what takes no text', async () => {
  expect((await session.run("human.fill('#send', 'secret')")).error.message).toMatch(/does not take text/);
  await inPage(
    "seen = []; document.body.insertAdjacentHTML('beforeend', '<p id=cover style=\"position: fixed; inset: 0; margin: 0\">')",
  );
  const covered = await session.run("human.click('#send')", { timeoutMs: 800 });
  expect(covered.error.message).toMatch(/during human\.click \(script:1:7\)/);
  expect(await inPage('seen')).toEqual([]);
});

test('keys keep going out while no answer comes back', async () => {
  await session.value("page.focus('#note')");
  const id = await session.begin("console.log('.'); await human.type('abcdefghijklmnopqrst', { delay: 40 })");
  link.blackhole('down');
  await until('all the keys', async () => (await seen('keydown')).length === 20);
  await link.restore();
  expect((await session.wait(id)).status).toBe('ok');
});

test('with pipelined input, a run ends only when its keys have been pressed', async () => {
  const piped = await openSession(tabhold, { attach: link.url, pipelineInput: true, engine: 'local' });
  await piped.value(`await page.goto('${site.url('/form')}'); await page.focus('#note')`);
  link.shape({ delayMs: 150 });
  await piped.value("await page.keyboard.type('pipelined')");
  expect(await inPage('note.textContent', piped.tab)).toBe('pipelinedx');
  link.shape();
});
