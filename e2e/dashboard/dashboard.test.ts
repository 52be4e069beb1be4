import type { WebSocket } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { defer } from '../support/cleanup.ts';
import { Program } from '../support/program.ts';
import { repoPath } from '../support/repo.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';
import {
  address,
  card,
  clickPicture,
  colourOf,
  direct,
  LOGIN,
  link,
  openDashboard,
  openTab,
  session,
  setHidden,
  setStage,
  site,
  tabhold,
  textOf,
  watch,
} from './stage.ts';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
const NOISE = `<!doctype html><title>Noise</title><canvas id=c width=160 height=120></canvas><script>
  const context = c.getContext('2d'), image = context.createImageData(160, 120);
  setInterval(() => { image.data.forEach((_, i) => image.data[i] = i % 4 == 3 ? 255 : Math.random() * 255); context.putImageData(image, 0, 0) }, 50);
  </script>`;

beforeAll(setStage);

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

test.runIf(SOAK)('on a slow link the view ends on the last picture, and streams only while it is watched', async () => {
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

  await setHidden(page, true);
  await until('the stream to end', () => sockets.every((socket) => socket.isClosed()));
  await tab.evaluate('c.hidden = false');
  const framesBefore = frames;
  await setHidden(page, false);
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
  await textOf(page, 'Closes').toMatch(/link.*by the network.*back at \d\d:\d\d:\d\d, after/s);

  await tabhold.api('POST', '/v1/daemon/stop');
  expect(await page.getByRole('alert').innerText()).toContain('does not answer');
  await tab.evaluate('document.body.style.background = "#0f0"');
  await tabhold.text('daemon', 'start');
  await colourOf(page).toBe('0f0');
  await page.getByRole('alert').waitFor({ state: 'detached' });
  await textOf(page, /^Browser/).toContain('No outage since the daemon started');
});

test('a failed run opens to its error, output and timeline, and runs can be told apart, filtered and paged', async () => {
  await openTab('/login', LOGIN);
  for (let count = 1; count <= 20; count++)
    await (await tabhold.fetch('POST', '/v1/sessions/shop/runs', { code: `'row ${count}'` })).text();
  const code = `console.log('so far'); await page.reload();\nawait page.click('#absent', { timeout: 900 })`;
  await tabhold.run('exec', '--run-id', 'nightly', '-e', code);
  const page = await openDashboard();
  await page.getByRole('button', { name: 'nightly' }).click();
  await textOf(page, 'Runs').toMatch(
    /waiting for locator\('#absent'\).*:2:.*so far.*Timeline up to its end.*\/login.*→ row 20/s,
  );
  await page.getByRole('button', { name: 'Older' }).click();
  await textOf(page, 'Runs').toMatch(/→ row 1\s/);
  await page.getByLabel('Find runs').fill('TIMEOUT 900');
  await expect.poll(() => card(page, 'Runs').locator('.opener').allInnerTexts()).toEqual(['nightly']);
  await page.getByRole('button', { name: 'Timeline' }).click();
  await textOf(page, 'Sessions').toMatch(/#absent.*session\.created name=shop/s);
});

test('runs are found by the name of their session, and one that ends stays chosen in plain sight', async () => {
  const { id } = await tabhold.api('POST', '/v1/sessions', { attach: link.url, name: 'billing' });
  await tabhold.text('exec', '-s', id, '--run-id', 'monthly', '-e', '1');
  const page = await openDashboard();
  const listed = () => expect.poll(() => card(page, 'Runs').locator('.opener').allInnerTexts());
  const chooser = card(page, 'Runs').getByLabel('Session');
  await chooser.selectOption('billing');
  await tabhold.api('DELETE', `/v1/sessions/${id}`);
  await expect.poll(() => chooser.locator(':checked').innerText()).toBe('billing (ended)');
  await listed().toEqual(['monthly']);
  await chooser.selectOption('All sessions');
  await listed().toContain('nightly');
  await page.getByLabel('Find runs').fill('Billing');
  await listed().toEqual(['monthly']);
  await textOf(page, 'Runs').toMatch(/billing\s+monthly/);
});

test('tabs are told apart by their query and can be found, and the view names its tab and a popup, also after a reload', async () => {
  const tab = await openTab('/search', '<title>Results</title>', '?q=tea');
  await openTab('/search', '<title>Results</title>', '?q=cocoa');
  const page = await openDashboard();
  await page.getByLabel('Find tabs').fill('Q=TEA');
  await page.getByRole('button', { name: 'Results' }).click();
  await textOf(page, 'Live view').toMatch(/shop · Results.*\?q=tea/s);
  await direct.send(
    'Runtime.evaluate',
    { expression: `void open('?q=popup')`, userGesture: true },
    await direct.attach(tab.targetId),
  );
  await page.getByRole('button', { name: 'Watch it' }).click();
  await textOf(page, 'Live view').toContain('?q=popup');
  await page.reload();
  await textOf(page, 'Live view').toContain('?q=popup');
  await page.getByRole('button', { name: 'Stop' }).click();
  await page.reload();
  await textOf(page, 'Live view').toContain('Choose a tab');
  await tabhold.api('POST', '/v1/sessions/shop/tabs/close', { tab: 'q=popup' });
});

test('a crashed tab is marked in the list and in the view', async () => {
  const tab = await openTab('/doomed', '<title>Doomed</title>');
  const page = await openDashboard();
  await textOf(page, 'Sessions').toContain('Doomed');
  direct.send('Page.crash', {}, await direct.attach(tab.targetId)).catch(() => {});
  await page.getByRole('button', { name: /doomed.*crashed/is }).click();
  await textOf(page, 'Live view').toContain('The tab has crashed.');
});

test('a script that crashes and a reset are not blamed on the network', async () => {
  const script = `const socket = new (require('ws'))(process.argv[1]).on('open', () => process.kill(process.pid, 9))`;
  await new Program([process.execPath, '-e', script, session.cdpUrl], { cwd: repoPath('.') }).done;
  await tabhold.event('bridge.closed', { role: 'client', initiator: 'client', received: null });
  await openTab('/login', LOGIN);
  await tabhold.text('exec', '-e', 'page.title()');
  await tabhold.text('session', 'reset', 'shop');
  await tabhold.event('bridge.closed', { role: 'executor', initiator: 'daemon', cause: 'the session was reset' });
});

test.each(['light', 'dark'] as const)(
  'on a phone nothing scrolls sideways, and %s pills can be read',
  async (colorScheme) => {
    const page = await openDashboard();
    await page.setViewportSize({ width: 360, height: 740 });
    await page.emulateMedia({ colorScheme });
    await page.locator('.state.bad').first().waitFor();
    const { overflowing, contrasts } = await page.evaluate(() => {
      const paint = new OffscreenCanvas(1, 1).getContext('2d')!;
      const luminance = (...layers: string[]) => {
        for (const fillStyle of layers) Object.assign(paint, { fillStyle }).fillRect(0, 0, 1, 1);
        const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      const pill = document.querySelector('.state')!;
      return {
        overflowing: [...document.querySelectorAll('html, .scroll')].filter((box) => box.scrollWidth > box.clientWidth)
          .length,
        contrasts: ['good', 'wait', 'bad', 'plain'].map((tone) => {
          pill.className = `state ${tone}`;
          const { color, backgroundColor } = getComputedStyle(pill);
          const ratio = luminance(color) / luminance(getComputedStyle(document.body).backgroundColor, backgroundColor);
          return Math.max(ratio, 1 / ratio);
        }),
      };
    });
    expect(overflowing).toBe(0);
    expect(Math.min(...contrasts)).toBeGreaterThan(4.5);
  },
);

test.runIf(SOAK)('the view goes on with a tab of a session that was restored', async () => {
  const chromium = await startChromium();
  const lost = await tabhold.newSession('--attach', chromium.url, '--isolated');
  await tabhold.text('open', site.page('/restored', LOGIN.replace('Login', 'Restored')), '-s', lost.id);
  const page = await watch('Restored');
  await colourOf(page).toBe('f00');

  site.page('/restored', LOGIN.replace('Login', 'Again').replace('#f00', '#00f'));
  await chromium.kill();
  await startChromium({ port: chromium.port });
  await textOf(page, 'Live view').toContain("The session's browser is gone");
  await tabhold.text('session', 'restore', lost.id);
  await page.getByRole('button', { name: 'Again' }).first().click();
  await colourOf(page).toBe('00f');
});
