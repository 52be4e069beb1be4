import type { BrowserContext, Page, WebSocket } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { type Cdp, connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { type Site, startSite } from '../support/site.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
const LOGIN = `<!doctype html><title>Login</title><body style="margin:0;height:300vh;background:#f00">
  <form onsubmit="event.preventDefault(); window.submitted = [user.value, password.value, event.isTrusted]">
    <input id=user style="position:fixed;left:60%;top:60%;width:10%;height:10%"><input id=password type=password>
    <button>Go</button>
  </form>
  <script>log = []; for (const type of ['mousedown', 'keydown', 'keyup']) addEventListener(type, (e) => log.push(type + ' ' + e.key))</script>`;
const NOISE = `<!doctype html><title>Noise</title><canvas id=c width=160 height=120></canvas><script>
  const context = c.getContext('2d'), image = context.createImageData(160, 120);
  setInterval(() => { image.data.forEach((_, i) => image.data[i] = i % 4 == 3 ? 255 : Math.random() * 255); context.putImageData(image, 0, 0) }, 50);
  </script>`;

let tabhold: Tabhold;
let link;
let site: Site;
let direct: Cdp;
let viewers: BrowserContext;
let session;
let address: string;

beforeAll(async () => {
  const chromium = await startChromium();
  [link, site, direct, tabhold] = await Promise.all([
    startLink(chromium),
    startSite(),
    chromium.cdp(),
    createTabhold(),
  ]);
  session = await tabhold.newSession('--attach', link.url, '--name', 'shop');
  address = await tabhold.text('ui');
  // A browser of its own, since Playwright would answer the dialogs of the watched tabs.
  const { browser } = await connectPlaywright((await startChromium()).url);
  viewers = await browser.newContext({ viewport: { width: 1280, height: 1000 } });
  viewers.setDefaultTimeout(15_000);
});

async function openDashboard(url = address) {
  const page = await viewers.newPage();
  defer(() => page.close());
  await page.goto(url);
  return page;
}

async function openTab(path: string, html: string) {
  const { targetId } = await tabhold.api('POST', `/v1/sessions/${session.id}/tabs`, { url: site.page(path, html) });
  defer(() => direct.send('Target.closeTarget', { targetId }).catch(() => {}));
  return { targetId, evaluate: (code: string) => direct.evaluate(targetId, code) };
}

const card = (page: Page, name: string | RegExp) => page.getByRole('region', { name });
const textOf = (page: Page, name: string | RegExp) => expect.poll(() => card(page, name).innerText());
const picture = (page: Page) => page.getByRole('img', { name: 'The watched tab' });

/** The colour in the middle of the live picture, rounded to forgive JPEG. */
const colourOf = (page: Page) =>
  expect.poll(() =>
    picture(page).evaluate((canvas: HTMLCanvasElement) => {
      const [...pixel] = canvas.getContext('2d')!.getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
      return pixel
        .slice(0, 3)
        .map((part) => (part > 127 ? 'f' : '0'))
        .join('');
    }),
  );

async function watch(title: string) {
  const page = await openDashboard();
  await page.getByRole('button', { name: title }).click();
  await picture(page).waitFor();
  return page;
}

async function clickPicture(page: Page, x: number, y: number) {
  await picture(page).scrollIntoViewIfNeeded();
  const box = (await picture(page).boundingBox())!;
  await page.mouse.click(box.x + box.width * x, box.y + box.height * y);
}

test('without its key the page shows nothing, and the key opens nothing but the dashboard', async () => {
  const key = new URL(address).hash.slice(1);
  const page = await openDashboard(`${tabhold.url}/ui#wrong`);
  expect(await page.getByRole('alert').innerText()).toContain('tabhold ui');
  expect(await page.innerText('body')).not.toContain('shop');
  const live = `${tabhold.url.replace('http', 'ws')}/ui/live?session=shop&tab=${session.tabs[0].targetId}`;
  await expect(connectCdp(live)).rejects.toThrow(/401/);
  expect(address).not.toContain(tabhold.token);
  expect((await tabhold.fetch('GET', '/v1/status', undefined, { authorization: `Bearer ${key}` })).status).toBe(401);

  await page.goto(address);
  await textOf(page, 'Sessions').toContain('shop');
  expect(page.url()).not.toContain(key);
  await page.reload();
  await textOf(page, 'Sessions').toContain('shop');
});

test('tabs, clients, runs and closes appear as they happen, as text, with no outside asset', async () => {
  const page = await openDashboard('about:blank');
  const [requested, complaints] = [new Set<string>(), [] as string[]];
  page.on('request', (request) => requested.add(new URL(request.url()).origin));
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  await page.goto(address);

  const tab = await openTab('/title', '<title>Plain</title>');
  await textOf(page, 'Sessions').toContain('Plain');
  await tab.evaluate(`document.title = ${JSON.stringify(MARKUP)}`);
  await textOf(page, 'Sessions').toContain(MARKUP);
  const client = await connectCdp(session.cdpUrl);
  await textOf(page, 'Sessions').toContain('1 client');
  await client.close(4321, MARKUP);
  await textOf(page, 'Closes').toMatch(/shop.*by the client.*4321\s+<img src=x/s);
  await tabhold.run('exec', '--run-id', 'checkout', '-e', `throw new Error(${JSON.stringify(MARKUP)})`);
  await textOf(page, 'Runs').toMatch(/shop\s+checkout\s.*<img src=x.*error/s);

  expect(await page.locator('main img, main b:text("bold")').count()).toBe(0);
  expect(await page.content()).not.toContain(new URL(session.cdpUrl).pathname);
  expect([...requested]).toEqual([tabhold.url]);
  expect(complaints).toEqual([]);
});

test('watching sends no input, and after taking over a person can log in', async () => {
  const tab = await openTab('/login', LOGIN);
  const page = await watch('Login');
  await colourOf(page).toBe('f00');
  await clickPicture(page, 0.65, 0.65);
  await page.keyboard.press('x');
  await tab.evaluate('document.body.style.background = "#00f"');
  await colourOf(page).toBe('00f');
  expect(await tab.evaluate('log')).toEqual([]);

  await page.getByRole('switch', { name: 'Take over' }).check();
  await clickPicture(page, 0.65, 0.65);
  await page.keyboard.type('wrong');
  await page.keyboard.press('Control+a');
  await page.keyboard.type('Ada.L@x!?');
  await page.keyboard.press('Backspace');
  await page.keyboard.press('Tab');
  await page.keyboard.insertText('pässwörd-marker');
  await page.keyboard.press('Enter');
  await expect.poll(() => tab.evaluate('window.submitted')).toEqual(['Ada.L@x!', 'pässwörd-marker', true]);
  await page.mouse.wheel(0, 300);
  await expect.poll(() => tab.evaluate('scrollY')).toBe(300);

  await tab.evaluate(`void setTimeout(() => window.answer = prompt(${JSON.stringify(MARKUP)}))`);
  expect(await page.getByRole('alertdialog').innerText()).toContain(MARKUP);
  await page.getByLabel('Answer').fill('123456');
  await page.getByRole('button', { name: 'Accept' }).click();
  await expect.poll(() => tab.evaluate('window.answer')).toBe('123456');

  await page.getByRole('textbox', { name: 'mouse and keyboard' }).press('Shift+Escape');
  await tabhold.event('takeover.ended', { targetId: tab.targetId });
  await expect.poll(() => tab.evaluate('log.slice(-2)')).toEqual(['keydown Shift', 'keyup Shift']);
  expect(tabhold.log()).not.toContain('marker');

  await direct.send('Target.closeTarget', { targetId: tab.targetId });
  await textOf(page, 'Live view').toContain('The tab was closed.');
});

test("a click lands in the right place when a client has changed the tab's viewport", async () => {
  const tab = await openTab('/login', LOGIN);
  const client = await connectCdp(session.cdpUrl);
  const phone = { width: 400, height: 700, deviceScaleFactor: 2, mobile: false };
  await client.send('Emulation.setDeviceMetricsOverride', phone, await client.attach(tab.targetId));
  const page = await watch('Login');
  await page.getByRole('switch', { name: 'Take over' }).check();
  await clickPicture(page, 0.65, 0.65);
  await expect.poll(() => tab.evaluate('document.activeElement.id')).toBe('user');
  await page.getByRole('button', { name: 'Stop' }).click();
  await tabhold.event('takeover.ended', { targetId: tab.targetId });
  expect(await tab.evaluate('[innerWidth, innerHeight]')).toEqual([400, 700]);
});

test('on a slow link the view ends on the last picture, and streams only while it is watched', async () => {
  const tab = await openTab('/noise', NOISE);
  link.shape({ bytesPerSecond: 100_000 });
  defer(() => link.shape());
  const page = await openDashboard();
  let frames = 0;
  const sockets: WebSocket[] = [];
  page.on('websocket', (socket) => sockets.push(socket.on('framereceived', () => frames++)));
  await page.getByRole('button', { name: 'Noise' }).click();
  await until('a few pictures', () => frames > 3);
  await tab.evaluate('c.hidden = true; document.body.style.background = "#0f0"');
  await colourOf(page).toBe('0f0');

  // Playwright keeps every page visible, so the page is only told otherwise.
  const setHidden = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);
  await setHidden(true);
  await until('the stream to end', () => sockets.every((socket) => socket.isClosed()));
  await tab.evaluate('c.hidden = false');
  const framesBefore = frames;
  await setHidden(false);
  await textOf(page, /^Browser/).toMatch(/From browser\s+[\d.]+ kB\/s/);
  await until('more pictures', () => frames > framesBefore + 1);

  await page.getByRole('button', { name: 'Stop' }).click();
  await textOf(page, /^Browser/).toMatch(/From browser\s+\d+ B\/s/);
});

test('an outage is marked on the chart, and the view goes on after it and after a restart', async () => {
  const tab = await openTab('/login', LOGIN);
  const page = await watch('Login');
  const chart = page.getByRole('img', { name: 'Round trip over time' }).locator('canvas');
  const redPixels = () =>
    chart.evaluate((canvas: HTMLCanvasElement) => {
      const { data } = canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((red, index) => index % 4 === 0 && data[index + 3] > 200 && red > 2 * data[index + 2]).length;
    });
  await textOf(page, /^Browser/).toMatch(/ready.*Round trip\s+[\d.]+ m?s.*No outage/s);
  expect(await redPixels()).toBe(0);

  link.refuse();
  await textOf(page, /^Browser/).toMatch(/reconnecting.*1 outage/s);
  await textOf(page, 'Live view').toContain('The link is down');
  await expect.poll(redPixels).toBeGreaterThan(0);
  await tab.evaluate('document.body.style.background = "#00f"');
  await link.restore();
  await colourOf(page).toBe('00f');
  await textOf(page, 'Closes').toMatch(/link.*by the network/s);

  await tabhold.api('POST', '/v1/daemon/stop');
  expect(await page.getByRole('alert').innerText()).toContain('does not answer');
  await tab.evaluate('document.body.style.background = "#0f0"');
  await tabhold.text('daemon', 'start');
  await colourOf(page).toBe('0f0');
  await page.getByRole('alert').waitFor({ state: 'detached' });
});
