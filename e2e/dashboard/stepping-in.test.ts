import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { connectToEngine, playwrightUrl } from '../engine/connect.ts';
import { ScriptedSession } from '../executor/scripted-session.ts';
import { newSession, startUserBrowser } from '../extension/browser.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';
import {
  address,
  card,
  clickPicture,
  colourOf,
  LOGIN,
  link,
  openDashboard,
  openTab,
  picture,
  session,
  setHidden,
  setStage,
  site,
  tabhold,
  textOf,
  viewers,
  watch,
} from './stage.ts';

let scripts: ScriptedSession;

beforeAll(async () => {
  await setStage();
  scripts = new ScriptedSession(tabhold, session.id, session.cdpUrl, '');
});

async function takeOver(page: Page, targetId: string) {
  await page.getByRole('switch', { name: 'Take over' }).check();
  await tabhold.event('takeover.started', { targetId });
  return page;
}

async function focusField(page: Page, tab) {
  await clickPicture(page, 0.65, 0.65);
  await expect.poll(() => tab.evaluate('document.activeElement.id')).toBe('user');
}

test.each([
  ['a CDP client', () => connectPlaywright(session.cdpUrl)],
  ["an engine's client", async () => connectToEngine(await playwrightUrl(tabhold, session))],
])('%s is held while pages still load through its routes, and goes on when the dashboard goes', async (_, connect) => {
  const tab = await openTab('/login', LOGIN);
  const { context } = await connect();
  const held = context.pages().find((each) => each.url().endsWith('/login'))!;
  await context.route('**/routed', (route) =>
    route.fulfill({ body: '<script>top.postMessage("loaded", "*")</script>', contentType: 'text/html' }),
  );
  const page = await takeOver(await watch('Login'), tab.targetId);

  const answer = held.evaluate('log.push("client")');
  await textOf(page, 'Sessions').toMatch(/client for .*, \d+ pending/);
  const frame = `Object.assign(document.createElement('iframe'), { src: 'http://other.test:${site.port}/routed' })`;
  await tab.evaluate(`onmessage = ({ data }) => log.push(data); void document.body.append(${frame})`);
  await expect.poll(() => tab.evaluate('log')).toEqual(['loaded']);
  await page.close();
  expect(await answer).toBe(2);
});

test("a script is held with its clock stopped, and leaves the page's dialogs to the person", async () => {
  const tab = await openTab('/login', LOGIN);
  await scripts.value('page.title()');
  const page = await watch('Login');
  const run = await scripts.begin(
    `const answered = page.waitForFunction('window.sure'); console.log('waiting');
    await answered; await page.evaluate('log.push("script")')`,
    { timeoutMs: 3000 },
  );
  const began = Date.now();
  await takeOver(page, tab.targetId);
  await tab.evaluate(`void setTimeout(() => window.sure = confirm('Sure?'))`);
  await page.getByRole('alertdialog').waitFor();
  await until("the run's deadline to have passed", () => Date.now() - began > 3500);
  await page.keyboard.press('Enter');
  await expect.poll(() => tab.evaluate('window.sure')).toBe(true);
  expect(await tab.evaluate('log')).not.toContain('script');
  await page.getByRole('switch', { name: 'Take over' }).uncheck();
  expect(await scripts.wait(run)).toMatchObject({ status: 'ok', warnings: [] });
});

test('handoff prints the address of the view, shows its request there, and returns at Done', async () => {
  const tab = await openTab('/login', LOGIN);
  const run = await scripts.begin(`await handoff('Sign in as <b>Ada</b>'); return page.inputValue('#user')`);
  const page = await openDashboard(/^Open (\S+)/m.exec((await scripts.show(run)).output)![1]);
  await textOf(page, 'Live view').toContain('A script asks you: Sign in as <b>Ada</b>');
  await picture(page).waitFor();
  await focusField(await takeOver(page, tab.targetId), tab);
  await page.keyboard.type('ada');
  await page.getByRole('button', { name: 'Done' }).click();
  expect(await scripts.wait(run)).toMatchObject({ status: 'ok', value: 'ada' });

  const given = await scripts.begin(`await handoff('Never mind')`);
  await textOf(page, 'Live view').toContain('Never mind');
  expect((await scripts.cancel(given)).error.message).toContain('waiting for a person');
  await textOf(page, 'Live view').not.toContain('Never mind');
});

test('a handoff shows at the top and in the title, also while hidden, and leads a phone to the tab in use', async () => {
  await openTab('/login', LOGIN);
  const page = await openDashboard();
  await page.setViewportSize({ width: 360, height: 740 });
  await card(page, 'Closes').scrollIntoViewIfNeeded();
  await setHidden(page, true);
  const run = await scripts.begin(`
    const bank = await context.newPage();
    await bank.goto('${site.page('/bank', '<title>Bank</title><body bgcolor=lime>')}');
    await handoff('Approve the payment');
    await bank.close()`);
  await expect.poll(() => page.title()).toBe('● shop needs you · tabhold');
  const { tabs } = await scripts.view();
  expect((await scripts.show(run)).output).toContain(`/${tabs.find(({ url }) => url.endsWith('/bank')).targetId} `);

  await setHidden(page, false);
  await textOf(page, 'Waiting for you').toMatch(/shop needs you\s+Approve the payment/);
  expect((await card(page, 'Waiting for you').boundingBox())!.y).toBeGreaterThanOrEqual(0);
  await page.getByRole('button', { name: 'Show the tab' }).click();
  await colourOf(page).toBe('0f0');
  const { y, height } = (await picture(page).boundingBox())!;
  expect(y).toBeGreaterThanOrEqual(0);
  expect(y + height).toBeLessThanOrEqual(740);
  await page.getByRole('button', { name: 'Done' }).click();
  expect((await scripts.wait(run)).status).toBe('ok');
  await expect.poll(() => page.title()).toBe('tabhold');
});

test('a handoff leads to the popup that the script has caused, and to its opener once that has closed', async () => {
  const tab = await openTab('/login', LOGIN);
  const run = await scripts.begin(`
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.evaluate('void open("/login?popup")')]);
    await handoff('Sign in');
    await popup.close();
    await handoff('Check it')`);
  const page = await openDashboard();
  for (const [request, url] of [
    ['Sign in', /\/login\?popup\s/],
    ['Check it', /\/login\s/],
  ] as const) {
    await textOf(page, 'Waiting for you').toContain(request);
    await page.getByRole('button', { name: 'Show the tab' }).click();
    await textOf(page, 'Live view').toMatch(url);
    await page.getByRole('button', { name: 'Done' }).click();
  }
  expect((await scripts.wait(run)).output).toMatch(new RegExp(`Check it\nOpen \\S+/${tab.targetId} `));
});

test('a take-over lasts into a login popup, past its closing, and back', async () => {
  const tab = await openTab('/login', LOGIN);
  const popup = site.page(
    '/popup',
    '<title>Popup</title><body bgcolor=blue onkeydown="opener.log.push(event.key); window.close()">',
  );
  await tab.evaluate(`user.onclick = () => open('${popup}'); 0`);
  const { context } = await connectPlaywright(session.cdpUrl);
  const held = context.pages().find((each) => each.url().endsWith('/login'))!;
  const page = await takeOver(await watch('Login'), tab.targetId);
  const answer = held.evaluate('log.push("client")');
  await clickPicture(page, 0.65, 0.65);
  await page.getByRole('button', { name: 'Watch it' }).click();
  await colourOf(page).toBe('00f');
  await page.getByRole('textbox', { name: 'mouse and keyboard' }).press('y');
  await textOf(page, 'Live view').toContain('The tab was closed. Clients are held');
  await page.getByRole('button', { name: 'Watch it' }).click();
  await colourOf(page).toBe('f00');
  expect(await tab.evaluate('log.slice(1)')).toEqual(['y']);
  await page.getByRole('switch', { name: 'Take over' }).uncheck();
  expect(await answer).toBe(3);
});

test('Done answers only the handoff that was shown, also when it is clicked twice', async () => {
  await openTab('/login', LOGIN);
  const run = await scripts.begin(`await handoff('First'); await handoff('Second')`);
  const page = await watch('Login');
  const done = page.getByRole('button', { name: 'Done' });
  const sent = page.waitForRequest(/\/ui\/done/);
  await done.dblclick();
  await textOf(page, 'Live view').toContain('Second');
  // A slow second click, and the same answer from another dashboard.
  await done.dispatchEvent('click', { detail: 2 });
  await page.request.fetch(await sent);
  expect((await tabhold.json('why')).causes).toMatchObject([{ kind: 'handoff' }]);
  await done.click();
  expect((await scripts.wait(run)).status).toBe('ok');
});

test('a restart of the daemon ends a run that waits for a person, who is no longer asked', async () => {
  await openTab('/login', LOGIN);
  const run = await scripts.begin(`await handoff('Sign in'); await page.title()`);
  const page = await openDashboard();
  await textOf(page, 'Sessions').toContain('Sign in');
  await tabhold.text('daemon', 'restart');
  expect(await scripts.wait(run)).toMatchObject({
    status: 'interrupted',
    error: { message: expect.stringContaining('while the script was waiting for a person') },
  });
  await textOf(page, 'Sessions').not.toContain('Sign in');
  await scripts.reaches('ready');
});

test.runIf(SOAK)(
  'a stall is shown with its time and length, and keys that were typed into it are never played',
  async () => {
    const tab = await openTab('/login', LOGIN);
    const page = await takeOver(await watch('Login'), tab.targetId);
    await focusField(page, tab);
    link.blackhole();
    defer(() => link.restore());
    await page.keyboard.type('late\n');
    await textOf(page, 'Live view').toMatch(/your input was dropped.*The link has stalled/s);
    expect((await tabhold.status()).browsers[0]).toMatchObject({
      state: 'stalled',
      detail: expect.stringMatching(/^no byte has come for \d+s, since \d\d:\d\d:\d\d$/),
    });
    await link.restore();
    await textOf(page, /^Browser/).toMatch(/ready.*1 stall at \d\d:\d\d:\d\d, [\d.]+ s down/s);
    await page.getByRole('textbox', { name: 'mouse and keyboard' }).press('a');
    await expect.poll(() => tab.evaluate('[user.value, window.submitted ?? null]')).toEqual(['a', null]);
  },
);

test('a dialog that opened before the view is marked, shown and answered by keyboard', async () => {
  const tab = await openTab('/login', LOGIN);
  await tab.evaluate(`void setTimeout(() => window.answer = prompt('Your code?'))`);
  const page = await openDashboard();
  await page.getByRole('button', { name: /login.*dialog/is }).click();
  await textOf(page, 'Live view').toContain('Your code?');
  await takeOver(page, tab.targetId);
  await page.keyboard.type('42\n');
  await expect.poll(() => tab.evaluate('window.answer')).toBe('42');
  await page.getByRole('alertdialog').waitFor({ state: 'detached' });
});

test('cut and paste, an input method and a long paste all reach the tab', async () => {
  const tab = await openTab('/login', LOGIN);
  const page = await takeOver(await watch('Login'), tab.targetId);
  await focusField(page, tab);
  for (const key of ['o', 'k', 'Control+a', 'Control+x', 'Control+v', 'Control+v']) await page.keyboard.press(key);
  const keyboard = await viewers.newCDPSession(page);
  await keyboard.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await keyboard.send('Input.insertText', { text: '日本' });
  await expect.poll(() => tab.evaluate('user.value')).toBe('okok日本');

  await tab.evaluate(`user.onbeforeinput = (event) => { window.pasted = event.data.length; return false }; 0`);
  await page.getByRole('textbox', { name: 'mouse and keyboard' }).evaluate((field: HTMLTextAreaElement) => {
    field.value = 'x '.repeat(600_000);
    field.dispatchEvent(new Event('input'));
  });
  await expect.poll(() => tab.evaluate('window.pasted')).toBe(1_200_000);
});

test('on a phone a tap clicks, and a swipe scrolls the tab and not the dashboard', async () => {
  const tab = await openTab('/login', LOGIN);
  const phone = await viewers
    .browser()!
    .newContext({ viewport: { width: 400, height: 700 }, hasTouch: true, isMobile: true });
  defer(() => phone.close());
  const page = await phone.newPage();
  await page.goto(`${address}/${session.id}/${tab.targetId}`);
  await picture(page).waitFor();
  await takeOver(page, tab.targetId);
  await picture(page).scrollIntoViewIfNeeded();
  const box = (await picture(page).boundingBox())!;
  const at = (y: number) => ({ x: box.x + box.width * 0.65, y: box.y + box.height * y });
  await page.touchscreen.tap(at(0.65).x, at(0.65).y);
  await expect.poll(() => tab.evaluate('document.activeElement.id')).toBe('user');

  const [finger, scrolled] = [await phone.newCDPSession(page), await page.evaluate('scrollY')];
  await finger.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [at(0.9)] });
  for (const y of [0.7, 0.4])
    await finger.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [at(y)] });
  await finger.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  await expect.poll(() => tab.evaluate('scrollY / innerHeight')).toBeCloseTo(0.5, 1);
  expect(await page.evaluate('scrollY')).toBe(scrolled);
});

test.runIf(SOAK)('a person can log in on a headed browser, attached to and through the extension', async () => {
  const user = await startUserBrowser({ headed: true });
  const cdp = await user.chromium.cdp();
  for (const open of [
    () => tabhold.api('POST', '/v1/sessions', { attach: user.chromium.url }),
    () => user.pair(tabhold).then(() => newSession(tabhold)),
  ]) {
    const { id } = await open();
    const { targetId } = await tabhold.api('POST', `/v1/sessions/${id}/tabs`, { url: site.page('/login', LOGIN) });
    const page = await openDashboard(`${address}/${id}/${targetId}`);
    await picture(page).waitFor();
    await focusField(await takeOver(page, targetId), { evaluate: (code) => cdp.evaluate(targetId, code) });
    await page.keyboard.type('ada\n');
    await expect.poll(() => cdp.evaluate(targetId, 'window.submitted')).toEqual(['ada', '', true]);
    await tabhold.api('DELETE', `/v1/sessions/${id}`);
  }
});
