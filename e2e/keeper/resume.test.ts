import { createHash, randomBytes } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';
import { connectToTab, type Rig, startRig } from './rig.ts';

const CLICKS = SOAK ? 1000 : 100;
const CLICKS_PER_CUT = 5;

let rig: Rig;
let counter: string;

beforeAll(async () => {
  rig = await startRig({ pingAfter: '300ms', deadAfter: '1500ms' });
  counter = rig.site.page(
    '/counter',
    '<button onclick="console.log(++clicks)">Count</button><script>clicks = 0</script>',
  );
  // Keeps the link and its keeper from one test to the next.
  await rig.session();
});

const digest = (text: string) => createHash('sha256').update(text).digest('hex');
const upTo = (count: number) => Array.from({ length: count }, (_, index) => String(index + 1));

async function openWith(client: string, cdpUrl: string): Promise<any> {
  if (client === 'Playwright') return (await connectPlaywright(cdpUrl)).page;
  return (await (await connectPuppeteer(cdpUrl)).pages())[0];
}

test.each(SOAK ? ['Playwright', 'Puppeteer'] : ['Playwright'])(
  `${CLICKS} clicks by %s, cut in mid-message and blackholed, each land once and log once, in order`,
  { timeout: CLICKS * 600 },
  async (client) => {
    const session = await rig.session();
    const page = await openWith(client, session.cdpUrl);
    const logged: string[] = [];
    page.on('console', (message) => logged.push(message.text()));
    await page.goto(counter);
    const cutsBefore = rig.link.counts.cuts;

    for (let round = 0; round < CLICKS / CLICKS_PER_CUT; round++) {
      if (round % 20 === 10) rig.link.abandon();
      void rig.link.resetAfter(round % 2 ? 'up' : 'down', 1 + ((round * 397) % 2000));
      for (let click = 0; click < CLICKS_PER_CUT; click++) await page.click('button');
    }

    expect(await page.evaluate('clicks')).toBe(CLICKS);
    expect(logged).toEqual(upTo(CLICKS));
    expect(rig.link.counts.cuts - cutsBefore).toBe(CLICKS / CLICKS_PER_CUT);
  },
);

test('handles, routes, exposed functions, emulation, a new context and a call in flight survive an outage', async () => {
  const session = await rig.session();
  const { browser } = await connectPlaywright(session.cdpUrl);
  const context = await browser.newContext({ viewport: { width: 321, height: 456 }, timezoneId: 'Asia/Tokyo' });
  const page = await context.newPage();
  await page.route('**/routed', (route) => route.fulfill({ body: 'from the route' }));
  await page.exposeFunction('double', (value: number) => 2 * value);
  await page.goto(rig.site.url('/survivor'));
  const handle = await page.evaluateHandle(() => ({ kept: true }));
  const inFlight = page.evaluate('new Promise((resolve) => { window.finish = resolve })');
  await page.waitForFunction('window.finish');

  await rig.outage(session, async () => {
    const { targetId } = (await rig.cdp.pages()).find(({ url }) => url.endsWith('/survivor'))!;
    await rig.cdp.evaluate(targetId, 'finish("during the outage")');
  });

  expect(await inFlight).toBe('during the outage');
  expect(await handle.jsonValue()).toEqual({ kept: true });
  expect(await page.evaluate('fetch("/routed").then((response) => response.text())')).toBe('from the route');
  expect(await page.evaluate('double(21)')).toBe(42);
  expect(await page.evaluate('[innerWidth, new Date().getTimezoneOffset()]')).toEqual([321, -540]);
});

test('status and events tell of an outage, and of what was replayed', async () => {
  const session = await rig.session();
  const { send, evaluate } = await connectToTab(session);
  await send('Runtime.enable');
  const before = (await rig.browser(session)).link;

  let queued: Promise<unknown>[] = [];
  await rig.outage(session, async () => {
    queued = [evaluate('1'), evaluate('2'), evaluate('3')];
    await rig.cdp.evaluate(session.tabs[0].targetId, 'for (let i = 0; i < 5; i++) console.log(i)');
    await until('the silence to show', async () => (await rig.browser(session)).link.lastByteAgoMs > 200);
  });

  expect(await Promise.all(queued)).toEqual([1, 2, 3]);
  expect((await rig.browser(session)).link).toMatchObject({ drops: before.drops + 1, resumes: before.resumes + 1 });
  const [closed, resumed] = [await rig.tabhold.event('link.closed'), await rig.tabhold.event('link.resumed')];
  expect(closed).toMatchObject({ initiator: 'network', cause: expect.stringContaining('ECONNRESET') });
  expect(resumed.cause).toBe(closed.cause);
  expect(resumed.outageMs).toBeGreaterThan(100);
  expect(resumed.replayed.toBrowser).toBeGreaterThanOrEqual(3);
  expect(resumed.replayed.fromBrowser).toBeGreaterThanOrEqual(5);
});

test('what a blackholed socket held back does not run again when it is let through late', async () => {
  const session = await rig.session();
  const { evaluate } = await connectToTab(session);
  await evaluate('runs = 0');

  rig.link.blackhole();
  const counted = [evaluate('++runs'), evaluate('++runs')];
  await rig.reaches(session, 'reconnecting');
  await rig.link.restore();

  expect(await Promise.all(counted)).toEqual([1, 2]);
  expect(await evaluate('runs')).toBe(2);
});

test('a command that ran, but whose reply was lost on a half-open socket, is answered and not repeated', async () => {
  const session = await rig.session();
  const { evaluate } = await connectToTab(session);
  await evaluate('runs = 0');

  rig.link.blackhole('down');
  const counted = evaluate('++runs');
  await until('the command to run', () => rig.cdp.evaluate(session.tabs[0].targetId, 'runs'));
  rig.link.abandon();
  await rig.link.restore();

  expect(await counted).toBe(1);
  expect(await evaluate('runs')).toBe(1);
});

test('text outside ASCII is split across chunks and cuts, and comes back unchanged', async () => {
  const session = await rig.session();
  const { evaluate } = await connectToTab(session);
  // Its length is odd, so chunks end at every place in it.
  const text = 'é😀日本\u2028\uffff\0"\\\n'.repeat(30_000);

  void rig.link.resetAfter('up', 2000).then(() => rig.link.resetAfter('down', 4000));
  const cutsBefore = rig.link.counts.cuts;

  expect(digest(await evaluate(JSON.stringify(text)))).toBe(digest(text));
  expect(rig.link.counts.cuts - cutsBefore).toBe(2);
});

test('5 MB cross each way on a capped link that is always cut before they could', async () => {
  const session = await rig.session();
  const { evaluate } = await connectToTab(session);
  const text = randomBytes(3_750_000).toString('base64');
  rig.link.shape({ bytesPerSecond: 4_000_000 });

  for (const [direction, expression, expected] of [
    ['up', `(text = "${text}").length`, '5000000'],
    ['down', 'text', text],
  ] as const) {
    const cutsBefore = rig.link.counts.cuts;
    const keepCutting = () => void rig.link.resetAfter(direction, 700_000).then(keepCutting);
    keepCutting();
    expect(digest(String(await evaluate(expression)))).toBe(digest(expected));
    expect(rig.link.counts.cuts - cutsBefore).toBeGreaterThanOrEqual(5);
  }
});

test("a small call overtakes another client's large reply", async () => {
  const session = await rig.session();
  const [greedy, modest] = [await connectToTab(session), await connectToTab(session)];
  await greedy.evaluate(`void (text = "${randomBytes(3_750_000).toString('base64')}")`);
  rig.link.shape({ bytesPerSecond: 1_000_000 });
  const start = rig.link.counts.down;

  const large = greedy.evaluate('text');
  await until('the large reply to be on its way', () => rig.link.counts.down > start + 100_000);
  expect(await modest.evaluate('6 * 7')).toBe(42);

  expect(rig.link.counts.down - start).toBeLessThan(2_500_000);
  rig.link.shape();
  expect(await large).toHaveLength(5_000_000);
});

test('a client that leaves during an outage leaves its unsent commands unrun', async () => {
  const session = await rig.session();
  const [leaver, stayer] = [await connectToTab(session), await connectToTab(session)];
  await stayer.evaluate('ran = []');

  rig.link.abandon();
  leaver.evaluate('ran.push("lost on the socket")').catch(() => {});
  const kept = stayer.evaluate('ran.push("kept")');
  await rig.outage(session, async () => {
    leaver.evaluate('ran.push("queued")').catch(() => {});
    await leaver.client.close();
    await rig.tabhold.event('bridge.closed', { sessionId: session.id });
  });

  await kept;
  expect(await stayer.evaluate('ran')).toEqual(['kept']);
});

test.runIf(SOAK)(
  'a client that overflows its buffer in an outage is closed with 4003, and the other loses nothing',
  async () => {
    const [loud, quiet] = [await rig.session(), await rig.session()];
    const [chatty, calm] = [await connectToTab(loud), await connectToTab(quiet)];
    await chatty.send('Runtime.addBinding', { name: 'say' });
    await calm.send('Runtime.enable');

    await rig.outage(loud, async () => {
      await rig.cdp.evaluate(quiet.tabs[0].targetId, 'console.log("1")');
      await rig.cdp.evaluate(loud.tabs[0].targetId, 'for (let i = 0; i < 68; i++) say("x".repeat(2 ** 20))');
      await rig.cdp.evaluate(quiet.tabs[0].targetId, 'console.log("2")');
      await rig.cdp.evaluate((await rig.keeper()).hidden, '"has taken all that came before"');
    });

    expect((await chatty.client.closed).code).toBe(4003);
    await calm.evaluate('console.log("3")');
    const logged = calm.client.events.filter(({ method }) => method === 'Runtime.consoleAPICalled');
    expect(logged.map(({ params }) => params.args[0].value)).toEqual(upTo(3));
    expect(await (await connectToTab(loud)).evaluate('1 + 1')).toBe(2);
  },
);

test.each([false, true])("strangers' tabs, popups and workers run during an outage (all tabs: %s)", async (allTabs) => {
  const { site, cdp } = rig;
  const tag = `/stranger-${allTabs}`;
  for (const kind of ['worker', 'shared', 'service']) site.script(`${tag}/${kind}.js`, `fetch('${tag}/ran/${kind}')`);
  for (const kind of ['tab', 'popup', 'noopener', 'frame'])
    site.page(`${tag}/${kind}`, `<script>fetch('${tag}/ran/${kind}')</script>`);
  const session = await rig.session({ allTabs });
  const earlier = await cdp.openTab(site.url(tag));
  await connectPlaywright(session.cdpUrl);

  await rig.outage(session, async () => {
    await cdp.send('Target.createTarget', { url: site.url(`${tag}/tab`) });
    await cdp.evaluate(
      earlier,
      `new Worker('${tag}/worker.js'); new SharedWorker('${tag}/shared.js');
       navigator.serviceWorker.register('${tag}/service.js');
       document.body.append(Object.assign(document.createElement('iframe'), { src: '${site.twinUrl(`${tag}/frame`)}' }));
       void open('${tag}/popup')`,
    );
    await cdp.evaluate(earlier, `void open('${tag}/noopener', '', 'noopener')`);
    const ran = () => site.requests.flatMap(({ url }) => url!.split(`${tag}/ran/`).slice(1)).sort();
    await expect.poll(ran).toEqual(['frame', 'noopener', 'popup', 'service', 'shared', 'tab', 'worker']);
  });

  for (const { targetId, url } of await cdp.pages())
    if (url.includes(tag)) await cdp.send('Target.closeTarget', { targetId });
});

test("a session's own popup waits through an outage for its init script", async () => {
  const session = await rig.session();
  const { context, page } = await connectPlaywright(session.cdpUrl);
  await context.addInitScript('window.prepared = true');
  await page.goto(rig.site.url('/opener'));
  const url = rig.site.page('/patient', '<script>document.title = window.prepared</script>');
  const opened = context.waitForEvent('page');

  await rig.outage(session, () => rig.cdp.evaluate(session.tabs[0].targetId, `open('${url}', '', 'noopener')`));

  const popup = await opened;
  await popup.waitForURL(url);
  expect(await popup.title()).toBe('true');
});
