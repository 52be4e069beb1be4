// A new tab's URL crosses the link with its set-up, and must not overtake any of it.

import { beforeAll, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { connectPlaywright } from '../support/clients.ts';
import { Entries } from '../timeline/entries.ts';
import { type Rig, startRig } from './rig.ts';

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});

const openTab = ({ id }, url: string) => rig.tabhold.api('POST', `/v1/sessions/${id}/tabs`, { url });

test("a new tab's first request and script come after what its clients set up, and are on the timeline", async () => {
  const session = await rig.session();
  const script = `
    await context.addInitScript('globalThis.byScript = 1');
    await context.route('**/first*', (route) => route.continue({ headers: { 'x-routed': 'yes' } }))`;
  await rig.tabhold.text('exec', '-s', session.id, '-e', script);
  const client = await connectCdp(session.cdpUrl);
  await client.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
  const url = rig.site.page(
    '/first',
    '<script>seen = [globalThis.byScript, globalThis.byClient]; console.log("up")</script>',
  );
  rig.link.shape({ delayMs: 25 });

  const opening = openTab(session, url);
  const { sessionId } = await client.event('Target.attachedToTarget', (event) => event.waitingForDebugger);
  // This client is slower than the tab's URL by some round trips.
  for (let trip = 0; trip < 4; trip++) await client.send('Browser.getVersion');
  const source = 'globalThis.byClient = 2';
  await Promise.all([
    client.send('Page.enable', {}, sessionId),
    client.send('Page.addScriptToEvaluateOnNewDocument', { source }, sessionId),
    client.send('Runtime.runIfWaitingForDebugger', {}, sessionId),
  ]);
  const tab = await opening;

  expect(tab).toMatchObject({ url, current: true, stuck: null });
  expect(rig.site.requests.filter((one) => one.url === '/first').map((one) => one.headers['x-routed'])).toEqual([
    'yes',
  ]);
  await expect.poll(() => rig.cdp.evaluate(tab.targetId, 'globalThis.seen')).toEqual([1, 2]);
  const { entries } = await rig.cdp.send('Page.getNavigationHistory', {}, await rig.cdp.attach(tab.targetId));
  expect(entries.map((entry) => entry.url)).toEqual([url]);
  const timeline = new Entries(rig.tabhold, session.id);
  await timeline.lines(/\/first/, 'requests');
  await timeline.lines(/up/, 'console');
});

test('a new tab whose page cannot be had, or asks for a password, is opened all the same', async () => {
  const session = await rig.session();
  const broken = rig.site.route('/broken', (request) => request.socket.destroy());
  const locked = rig.site.route('/locked', (_, response) =>
    response.writeHead(401, { 'www-authenticate': 'Basic' }).end(),
  );
  rig.link.shape({ delayMs: 25 });

  expect(await openTab(session, broken)).toMatchObject({ url: broken, current: true, stuck: null });
  expect(await openTab(session, locked)).toMatchObject({ stuck: { kind: 'authentication' } });
});

test("a new session's tab is on the timeline from the moment that the session is there", async () => {
  rig.link.shape({ delayMs: 25 });
  const session = await rig.session({ isolated: true });
  const [{ targetId }] = session.tabs;
  expect(session.tabs).toMatchObject([{ url: 'about:blank', current: true }]);
  const { page } = await connectPlaywright(session.cdpUrl);
  await page.goto(rig.site.url('/at-once'));
  await new Entries(rig.tabhold, session.id).lines(/\/at-once/, 'requests');
  const { browserContextId } = (await rig.cdp.send('Target.getTargetInfo', { targetId })).targetInfo;

  expect(await rig.tabhold.api('DELETE', `/v1/sessions/${session.id}`)).toMatchObject({ notices: [] });

  expect((await rig.cdp.send('Target.getBrowserContexts')).browserContextIds).not.toContain(browserContextId);
  expect((await rig.cdp.pages()).map((one) => one.targetId)).not.toContain(targetId);
});
