import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Cdp, connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { connectPlaywright } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Settings, type Tabhold } from '../support/tabhold.ts';
import { until } from '../support/until.ts';
import { GuardedPage } from './guarded-page.ts';

const keepers = async (cdp: Cdp) =>
  (await cdp.pages()).filter(({ url }) => url.includes('#tabhold-keeper')).map(({ targetId }) => targetId);

async function attached(settings: Settings = {}, ...flags: string[]) {
  const [chromium, tabhold] = await Promise.all([startChromium(), createTabhold(settings)]);
  const link = await startLink(chromium);
  const session = await tabhold.newSession('--attach', link.url, '--name', 'shop', ...flags);
  return { tabhold, session, link, cdp: await chromium.cdp() };
}

async function launched() {
  const tabhold = await createTabhold();
  const session = await tabhold.newSession('--name', 'shop');
  const [port, path] = readFileSync(
    join(tabhold.home, 'profiles', session.browserId, 'DevToolsActivePort'),
    'utf8',
  ).split('\n');
  return { tabhold, session, cdp: await connectCdp(`ws://127.0.0.1:${port}${path}`) };
}

/** Runs what takes the daemon away and brings another, and waits until that has removed the keeper of the last. */
async function throughOutage(cdp: Cdp, outage: () => Promise<unknown>): Promise<void> {
  const [old] = await keepers(cdp);
  await outage();
  await until('the hand-over', async () => {
    const now = await keepers(cdp);
    return now.length === 1 && now[0] !== old;
  });
}

const restart = (tabhold: Tabhold) => async () =>
  expect((await tabhold.json('daemon', 'restart')).notices).toBeUndefined();

describe.each([
  ['on a keeper link', attached],
  ['on a launched browser', launched],
])('%s', (_, start) => {
  test.runIf(SOAK || start === attached)(
    'requests wait through a crash and a restart, none is sent twice, and a stop says what it leaves',
    async () => {
      const { tabhold, session, cdp } = await start();
      const page = await GuardedPage.open(tabhold, session, cdp);
      const { blocked } = page;
      await page.pollBlocked();

      await page.sendSlow('/slow?crash');
      await throughOutage(cdp, async () => {
        await tabhold.killDaemon();
        await Promise.all([page.send('POST', '/waited'), page.send('GET', '/waited')]);
        for (const url of [blocked.url('/popup'), page.url('/allowed')])
          await page.evaluate(`void open('${url}', '', 'noopener')`);
        await cdp.openTab(blocked.url('/stranger'));
        expect(page.received('/waited')).toEqual([]);
        await tabhold.text('daemon', 'start');
      });
      expect([await page.outcomes('/waited'), page.received('/waited')]).toEqual([
        [200, 200],
        ['GET', 'POST'],
      ]);
      expect([await page.outcomes('/slow?crash'), page.received('/slow?crash')]).toEqual([
        ['failed', 'failed'],
        ['GET', 'POST'],
      ]);
      await expect.poll(() => page.received('/allowed')).toEqual(['GET']);

      await page.sendSlow('/slow?restart');
      await throughOutage(cdp, restart(tabhold));
      expect([await page.outcomes('/slow?restart'), page.received('/slow?restart')]).toEqual([
        ['failed', 'failed'],
        ['GET', 'POST'],
      ]);
      const socket = `new Promise((done) => { new WebSocket('${blocked.url('/after').replace('http', 'ws')}').onclose = () => done() })`;
      await page.evaluate(socket);
      expect(page.leaks()).toEqual(['/stranger']);

      await page.sendSlow('/slow?stop');
      expect((await tabhold.json('daemon', 'stop')).notices).toEqual([
        "Session shop is without its domain policy and exposed ports until the daemon is back. Its tabs can reach any host, and reach the browser's own localhost.",
      ]);
      await until('the policy to end', () => page.leaks().includes('/poll'));
      expect([await page.outcomes('/slow?stop'), page.received('/slow?stop')]).toEqual([
        ['failed', 'failed'],
        ['GET', 'POST'],
      ]);
      await expect.poll(() => keepers(cdp)).toEqual([]);
    },
  );
});

test('a launched browser has a keeper only while a session needs one, and its clients do not notice', async () => {
  const { tabhold, session, cdp } = await launched();
  const set = (change: object) => tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, change);
  const { page, context } = await connectPlaywright(session.cdpUrl);
  await set({ viewport: { width: 500, height: 400 } });
  expect(await keepers(cdp)).toEqual([]);
  const guarded = await GuardedPage.open(tabhold, session, cdp);
  expect([(await keepers(cdp)).length, (await tabhold.status()).browsers[0].link.mode]).toEqual([1, 'direct']);
  await context.route('**/mocked', (route) => route.fulfill({ body: 'mock' }));
  for (const tab of [page, await context.newPage()]) {
    await tab.goto(guarded.url('/page'));
    expect(await tab.evaluate(`fetch('/mocked').then((it) => it.text())`)).toBe('mock');
  }
  expect(guarded.received('/mocked')).toEqual([]);

  await set({ blockDomains: null, expose: null });
  await expect.poll(() => keepers(cdp)).toEqual([]);
  await page.goto(guarded.blocked.url('/free'));
});

test('on a direct link, no cut, unset port or restart sends a request again, and the restart says what it leaves', async () => {
  const { tabhold, session, link, cdp } = await attached({}, '--link', 'direct');
  const page = await GuardedPage.open(tabhold, session, cdp);
  const set = (expose: number[] | null) =>
    tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, { expose, blockDomains: null });
  const endings = {
    cut: () => link.reset(),
    unset: () => set(null),
    restart: async () =>
      expect((await tabhold.json('daemon', 'restart')).notices).toEqual([
        expect.stringContaining('its link has no keeper'),
      ]),
  };
  for (const [name, end] of Object.entries(endings)) {
    const path = `/slow?${name}`;
    await set([page.site.port]);
    await page.sendSlow(path);
    await end();
    expect([name, await page.outcomes(path), page.received(path)]).toEqual([
      name,
      ['failed', 'failed'],
      ['GET', 'POST'],
    ]);
    await until('the link', async () => (await tabhold.status()).browsers[0].state === 'ready');
  }
});

test.runIf(SOAK)(
  'a hung tab keeps its old guard, in a keeper that has no engine or client left and holds up no other tab',
  async () => {
    const { tabhold, session, link, cdp } = await attached();
    const page = await GuardedPage.open(tabhold, session, cdp);
    await page.pollBlocked();
    const other = await tabhold.newSession('--attach', link.url, '--isolated');
    await tabhold.text('exec', '-s', other.id, '-e', `await page.route('**/*', () => {}); 0`);
    const engines = async () =>
      (await cdp.targets()).filter(({ type, url }) => type === 'iframe' && url.startsWith('blob:null'));
    const oldEngines = (await engines()).map(({ targetId }) => targetId);
    expect(oldEngines).not.toEqual([]);
    const hung = await cdp.attach(page.tab);
    await cdp.send('Runtime.enable', {}, hung);
    cdp.send('Runtime.evaluate', { expression: `console.log('hangs'); for (;;);` }, hung).catch(() => {});
    await cdp.event('Runtime.consoleAPICalled');

    await throughOutage(cdp, async () => {
      await tabhold.killDaemon();
      await tabhold.text('daemon', 'start');
      await tabhold.event('link.reattached');
      await cdp.send('Page.navigate', { url: page.url('/other') }, await cdp.attach(other.tabs[0].targetId));
      await cdp.openTab(page.blocked.url('/stranger'));
      // The new keeper tries an engine of its own.
      const left = (await engines()).filter(({ targetId }) => oldEngines.includes(targetId));
      expect([left, (await keepers(cdp)).length]).toEqual([[], 2]);
      await cdp.send('Runtime.terminateExecution', {}, hung);
    });
    expect(page.leaks()).toEqual(['/stranger']);
  },
);

test.runIf(SOAK)('a keeper whose daemon stays away leaves after `waitForDaemon`, and sends nothing again', async () => {
  const { tabhold, session, cdp } = await attached({ grace: '1s', waitForDaemon: '3s' });
  const page = await GuardedPage.open(tabhold, session, cdp);
  await page.sendSlow('/slow');
  await tabhold.killDaemon();
  await until('the keeper to leave', async () => (await keepers(cdp)).length === 0);
  expect([await page.outcomes('/slow'), page.received('/slow')]).toEqual([
    ['failed', 'failed'],
    ['GET', 'POST'],
  ]);
});

test.runIf(SOAK)(
  'an allow list holds on a slow link through crashes and cuts in the middle of a hand-over',
  async () => {
    const { tabhold, session, link, cdp } = await attached();
    const page = await GuardedPage.open(tabhold, session, cdp);
    await tabhold.api('PATCH', `/v1/sessions/${session.id}/settings`, {
      blockDomains: null,
      allowDomains: ['localhost'],
    });
    await page.pollBlocked();
    link.shape({ delayMs: 30 });
    const isReady = () => until('the link', async () => (await tabhold.status()).browsers[0].state === 'ready');
    await throughOutage(cdp, async () => {
      await tabhold.killDaemon();
      await tabhold.text('daemon', 'start');
      await isReady();
      await tabhold.killDaemon();
      await tabhold.text('daemon', 'start');
      await isReady();
      link.reset();
    });
    await page.send('POST', '/after');
    expect([await page.outcome('POST', '/after'), page.leaks()]).toEqual([200, []]);
  },
);
