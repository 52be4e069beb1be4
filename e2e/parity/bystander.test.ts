// Auto-attach pauses every new target of the browser, whoever owns it. None of them may stay paused.

import { beforeAll, describe, expect, test } from 'vitest';
import { type Rig, startRig } from '../keeper/rig.ts';
import { connectCdp } from '../support/cdp.ts';
import { connectPlaywright, connectPuppeteer } from '../support/clients.ts';
import { startSite } from '../support/site.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';

const ROUNDS = SOAK ? 6 : 2;
const PAUSE_NEW_TARGETS = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

/** Each ends when its target has run and said so. A popup or frame of another site has a process of its own. */
const STARTS = {
  worker: `new Worker('/worker.js').onmessage = done`,
  'shared worker': `new SharedWorker('/shared.js', String(Math.random())).port.onmessage = done`,
  'service worker': `navigator.serviceWorker.onmessage = done;
    navigator.serviceWorker.register('/service.js', { scope: '/in/' + round + '/' })`,
  'stopped service worker': `onmessage = done;
    document.body.append(Object.assign(document.createElement('iframe'), { src: '/in/' + round + '/page' }))`,
  frame: `onmessage = done; document.body.append(Object.assign(document.createElement('iframe'), { src: twin }))`,
  popup: `onmessage = done; open(twin)`,
  'noopener popup': `new BroadcastChannel('popup').onmessage = done; open('/greeter', '', 'noopener')`,
};

let rig: Rig;
beforeAll(async () => {
  rig = await startRig({ pingAfter: '500ms' });
});

/** A site of its own, since a worker is seen by every session that has had a tab on its origin. */
async function startWorkerSite() {
  const site = await startSite();
  site.script('/worker.js', 'postMessage(1)');
  site.script('/shared.js', 'onconnect = ({ ports }) => ports[0].postMessage(1)');
  site.script(
    '/service.js',
    `onactivate = async () => (await clients.matchAll({ includeUncontrolled: true })).forEach((page) => page.postMessage(1));
    onfetch = (event) => event.respondWith(new Response('<script>parent.postMessage(1)</script>', { headers: { 'content-type': 'text/html' } }))`,
  );
  const greeting = `(opener ?? parent).postMessage(1, '*'); new BroadcastChannel('popup').postMessage(1); close()`;
  site.page('/greeter', `<script>${greeting}</script>`);
  return site;
}

function runs(targetId: string, start: string): Promise<boolean> {
  return rig.cdp.evaluate(targetId, `new Promise((done) => { setTimeout(done, 8000, null); ${start} }).then(Boolean)`);
}

/** Starts every kind of target from a tab, past tabhold, and returns the kinds that did not run. */
async function hungKinds(targetId: string, site): Promise<string[]> {
  const tab = await rig.cdp.attach(targetId);
  await rig.cdp.send('ServiceWorker.enable', {}, tab);
  const hung = [];
  for (let round = 0; round < ROUNDS && hung.length === 0; round++) {
    for (const [kind, start] of Object.entries(STARTS)) {
      if (kind === 'stopped service worker') await rig.cdp.send('ServiceWorker.stopAllWorkers', {}, tab);
      const script = `const round = ${round}, twin = '${site.twinUrl('/greeter')}'; ${start}`;
      if (!(await runs(targetId, script))) hung.push(kind);
    }
  }
  return hung;
}

async function hungForStranger(): Promise<string[]> {
  const site = await startWorkerSite();
  const targetId = await rig.cdp.openTab(site.url('/'));
  return hungKinds(targetId, site).finally(() => rig.cdp.send('Target.closeTarget', { targetId }));
}

async function sessionAt(link: string, site) {
  const session = await rig.session({ link });
  const { targetId } = session.tabs[0];
  await rig.cdp.send('Page.navigate', { url: site.url('/') }, await rig.cdp.attach(targetId));
  await until('the page', () => rig.cdp.evaluate(targetId, `document.title === '/'`));
  return { session, targetId };
}

describe.each(['keeper', 'direct'])('on a %s link, every kind of target runs', (link) => {
  test("in a tab that is no session's, with clients connected and during an outage", async () => {
    const session = await rig.session({ link });
    expect((await rig.browser(session)).link.mode).toBe(link);
    await Promise.all([connectPlaywright(session.cdpUrl), connectPuppeteer(session.cdpUrl)]);
    expect(await hungForStranger()).toEqual([]);
    await rig.outage(session, async () => expect(await hungForStranger()).toEqual([]));
  });

  test("in a session's tab that has no client", async () => {
    const site = await startWorkerSite();
    const { targetId } = await sessionAt(link, site);
    expect(await hungKinds(targetId, site)).toEqual([]);
  });

  test('when the client that was handed a paused worker leaves', async () => {
    const site = await startWorkerSite();
    const { session, targetId } = await sessionAt(link, site);
    const client = await connectCdp(session.cdpUrl);
    await client.send('Target.setAutoAttach', PAUSE_NEW_TARGETS);
    const running = runs(targetId, STARTS['shared worker']);
    await client.event('Target.attachedToTarget', ({ waitingForDebugger }) => waitingForDebugger);
    await client.close();
    expect(await running).toBe(true);
  });
});

test.runIf(SOAK)("in an outage, a worker of a session's site still starts for a tab that is no session's", async () => {
  const site = await startWorkerSite();
  const { session } = await sessionAt('keeper', site);
  const stranger = await rig.cdp.openTab(site.url('/'));
  await rig.outage(session, async () => expect(await runs(stranger, STARTS['shared worker'])).toBe(true));
});
