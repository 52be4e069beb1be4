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
    for (const type of ['mousemove', 'click', 'keydown', 'keyup']) {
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
  expect(covered.error.message).toMatch('is covered by <p id="cover">');
  expect(await inPage('seen')).toEqual([]);
});

test('a gesture that has begun needs nothing more from the link, and the timeline has it without its text', async () => {
  const id = await session.begin("console.log('.'); await human.fill('#note', 'abcdefghijklmnopqrst', { delay: 30 })");
  await until('the first move', async () => (await seen('mousemove')).length > 0);
  link.blackhole();
  await until('all the keys', async () => (await inPage('note.textContent')) === 'abcdefghijklmnopqrst');
  await link.restore();
  expect((await session.wait(id)).status).toBe('ok');
  expect(await tabhold.text('timeline', '-s', session.id)).toMatch(/human\.fill .*#note.* with 20 characters/);
});

test('a run that is stopped presses no more keys, and leaves none down', async () => {
  const run = await session.run("human.fill('#name', 'A'.repeat(200), { delay: 100 })", { timeoutMs: 2000 });
  expect(run.error.message).toMatch(/during human\.fill.*- typing/s);
  await until('every key up', async () => (await seen('keyup')).length === (await seen('keydown')).length);
  await session.value("await human.type('bc', { delay: 200 })");
  expect(await inPage("document.getElementById('name').value")).toMatch(/^A+bc$/);
  expect((await seen('keydown')).at(-1)).toMatchObject({ key: 'c', shiftKey: false });
});

test("a target may be a ref or in a script's own context, and is waited for as long as the script says", async () => {
  const told = await session.value(`const [ref] = String(await snapshot()).match(/(?<=Send.*ref=)\\w+/);
    await human.click('aria-ref=' + ref);
    const other = await browser.newPage();
    await other.setContent('<button onclick="document.title = confirm()">Go</button>');
    await human.click(other.getByRole('button'));
    other.setDefaultTimeout(100);
    const told = [await other.title(), await human.click(other.locator('#absent')).catch(({ name }) => name)];
    await other.close();
    return [...told, await human.click(other.locator('button')).catch(({ message }) => message)]`);
  expect(told).toEqual(['false', 'TimeoutError', expect.stringContaining('has been closed')]);
  expect(await seen('click')).toMatchObject([{ id: 'send' }]);
});

test('with pipelined input, a run ends only when its keys have been pressed', async () => {
  const piped = await openSession(tabhold, { attach: link.url, pipelineInput: true, engine: 'local' });
  await piped.value(`await page.goto('${site.url('/form')}'); await page.focus('#note')`);
  link.shape({ delayMs: 150 });
  await piped.value("await page.keyboard.type('pipelined')");
  expect(await inPage('note.textContent', piped.tab)).toBe('pipelinedx');
  link.shape();
});
