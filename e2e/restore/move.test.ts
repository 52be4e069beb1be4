import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { openSession } from '../executor/scripted-session.ts';
import { startProvider } from '../keeper/provider.ts';
import { connectCdp } from '../support/cdp.ts';
import { type Chromium, startChromium, startDisplay } from '../support/chromium.ts';
import { connectPlaywright } from '../support/clients.ts';
import { startLink } from '../support/faulty-link.ts';
import { freePort } from '../support/ports.ts';
import { type Site, startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold, type Tabhold } from '../support/tabhold.ts';
import { addShop, killLaunched } from './shop.ts';

let chromium: Chromium;
let site: Site;
let tabhold: Tabhold;

const signIn = () => `await page.goto('${site.url('/login')}'); await page.goto('${site.url('/rows?n=1')}'); 0`;

beforeAll(async () => {
  [chromium, site] = await Promise.all([startChromium(), startSite()]);
  tabhold = await createTabhold({ deadAfter: '3s', pingAfter: '1s' }, SOAK ? { DISPLAY: await startDisplay() } : {});
  addShop(site);
  await tabhold.text('daemon', 'start');
});

test('a move takes tabs, logins and state to another browser, and one that fails changes nothing', async () => {
  const session = await openSession(tabhold, { link: 'direct' });
  await session.value(`state.kept = 'yes'; ${signIn()}`);
  const client = await connectCdp(session.cdpUrl);
  const before = await session.view();
  const outside = await chromium.cdp();

  const nobody = `127.0.0.1:${await freePort()}`;
  expect(await tabhold.error('session', 'move', '--attach', nobody)).toMatchObject({ code: 'endpoint_unreachable' });
  const provider = await startProvider(chromium, { refuse: 'Target.createTarget' });
  const refused = session.post('move', { attach: `ws://127.0.0.1:${provider.port}`, link: 'direct' });
  await expect(refused).rejects.toThrow(/Not allowed/);
  expect(await session.view()).toEqual(before);
  expect(await client.pages()).toMatchObject([{ targetId: session.tab }]);
  expect((await outside.send('Target.getBrowserContexts')).browserContextIds).toEqual([]);

  const running = await session.begin(
    "console.log('begun'); state.runs = (state.runs ?? 0) + 1; await page.waitForFunction('false')",
  );
  const queued = await session.detach("[state.kept, state.runs, await page.textContent('h1')]");
  const moved = await tabhold.json('session', 'move', '--attach', chromium.url);
  expect(moved).toMatchObject({ id: session.id, cdpUrl: session.cdpUrl, restoration: { logins: { cookies: 1 } } });
  expect((await client.closed).code).toBe(4002);
  expect(await session.wait(running)).toMatchObject({ status: 'interrupted', error: { code: 'browser_gone' } });
  expect(await session.wait(queued)).toMatchObject({ value: ['yes', 1, 'row 1'] });
  expect((await tabhold.status()).browsers).toMatchObject([{ id: moved.browserId }]);
  expect((await outside.send('Storage.getCookies')).cookies).toEqual([]);
});

test('a session goes back to its tabs if the new browser dies while they load, and else closes them', async () => {
  const session = await openSession(tabhold, { attach: chromium.url, link: 'direct' });
  const page = site.page('/fragile', '<h1>fragile</h1>');
  await session.value(`await page.goto('${page}'); await page.evaluate('memory = 42')`);

  site.route('/fragile', () => killLaunched(tabhold, session));
  await expect(session.post('move', {})).rejects.toThrow(/browser_gone|outcome_unknown/);
  expect(await session.value("page.evaluate('memory')")).toBe(42);

  site.page('/fragile', '<h1>fragile</h1>');
  await session.post('move', {});
  expect((await (await chromium.cdp()).pages()).map(({ url }) => url)).not.toContain(page);
});

test.runIf(SOAK)(
  'waiting sessions resume with their clients through any address that reaches their browser',
  async () => {
    const [lan, vpn, hotel] = await Promise.all([1, 2, 3].map(() => startLink(chromium)));
    const session = await openSession(tabhold, { attach: lan.url });
    const { page } = await connectPlaywright(session.cdpUrl);
    const handle = await page.evaluateHandle('({ calls: 0 })');
    const count = () => handle.evaluate((held: any) => ++held.calls);

    lan.refuse();
    await session.reaches('waiting');
    const waiting = count();
    const second = await openSession(tabhold, { attach: vpn.url });
    expect(await waiting).toBe(1);
    expect((await second.view()).browserId).toBe((await session.view()).browserId);

    // Silent, and not yet known to be dead.
    vpn.blackhole();
    const unanswered = count();
    expect(await session.post('move', { attach: hotel.url })).toMatchObject({ state: 'ready', restoration: null });
    expect(await unanswered).toBe(2);
  },
);

test.runIf(SOAK)(
  'a session goes to a window and back, and keeps its profile',
  async () => {
    const profile = join(tabhold.folder, 'profile');
    const session = await openSession(tabhold, { profile, link: 'direct' });
    const look = "[await page.textContent('h1'), (await page.evaluate('navigator.userAgent')).includes('Headless')]";
    await session.value(signIn());
    expect(await session.post('move', { headed: true })).toMatchObject({ restoration: { isolated: false } });
    expect(await session.value(look)).toEqual(['row 1', false]);
    await session.post('move', {});
    expect(await session.value(look)).toEqual(['row 1', true]);
    expect(tabhold.processes().some(({ command }) => command.includes(`--user-data-dir=${profile}`))).toBe(true);
  },
  60_000,
);
