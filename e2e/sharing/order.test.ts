// What one client's messages may not overtake, or wait behind, on a keeper link.

import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { connectToTab, type Rig, startRig } from '../keeper/rig.ts';
import { SOAK } from '../support/soak.ts';
import { until } from '../support/until.ts';

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});

/** Gives the tab text that does not compress, and returns a way to pull it. */
async function loadBallast(targetId, bytes, evaluate) {
  await rig.cdp.evaluate(targetId, `void (ballast = '${randomBytes(bytes).toString('base64')}')`);
  return () => evaluate('ballast');
}

test("a client that leaves in the middle of a long reply no longer holds its tab's requests", async () => {
  const session = await rig.session();
  const [{ targetId }] = session.tabs;
  const { client, send, evaluate } = await connectToTab(session);
  await send('Page.navigate', { url: rig.site.url('/leaving') });
  await send('Fetch.enable');
  const pull = await loadBallast(targetId, 4_000_000, evaluate);
  rig.link.shape({ bytesPerSecond: 100_000 });
  const before = (await rig.browser(session)).link.bytesIn;
  const crossed = async () => (await rig.browser(session)).link.bytesIn - before;
  pull().catch(() => {});
  await until('the reply to begin', async () => (await crossed()) > 30_000);
  client.socket.terminate();
  expect(await rig.cdp.evaluate(targetId, 'fetch("/free").then(({ status }) => status)')).toBe(200);
  expect(await crossed()).toBeLessThan(1_000_000);
});

test('a submit that is sent without waiting for the upload before it has the file', async () => {
  const { send, evaluate } = await connectToTab(await rig.session());
  await send('Page.navigate', { url: rig.site.page('/form', '<input type=file>') });
  await until('the form', () => evaluate('document.querySelector("input") !== null'));
  const { objectId } = (await send('Runtime.evaluate', { expression: 'document.querySelector("input")' })).result;
  const [, names] = await Promise.all([
    send('DOM.setFileInputFiles', { objectId, files: [fileURLToPath(import.meta.url)] }),
    evaluate('[...document.querySelector("input").files].map(({ name }) => name)'),
  ]);
  expect(names).toEqual(['order.test.ts']);
});

test.runIf(SOAK)("a Ctrl-clicked link opens in its session while that client's lane is full", async () => {
  const session = await rig.session();
  const { send, evaluate } = await connectToTab(session);
  await send('Page.enable');
  await send('Page.navigate', {
    url: rig.site.page('/links', '<a href=/linked style="position: fixed; inset: 0">go</a>'),
  });
  await until('the link', () => evaluate('document.links.length'));
  const pull = await loadBallast(session.tabs[0].targetId, 240_000, evaluate);
  rig.link.shape({ bytesPerSecond: 30_000 });
  const click = { x: 50, y: 50, button: 'left', clickCount: 1, modifiers: 2 };
  await Promise.all([
    pull(),
    ...['mousePressed', 'mouseReleased'].map((type) => send('Input.dispatchMouseEvent', { ...click, type })),
  ]);
  await expect
    .poll(async () => (await rig.tabhold.api('GET', `/v1/sessions/${session.id}`)).tabs.map(({ url }) => url))
    .toEqual([rig.site.url('/links'), rig.site.url('/linked')]);
});

test('a command that succeeded in an outage keeps its result, though its tab then crashed', async () => {
  const session = await rig.session();
  const [{ targetId }] = session.tabs;
  const { evaluate } = await connectToTab(session);
  const answer = evaluate('new Promise((resolve) => { finish = resolve })');
  await until('the command to start', () => rig.cdp.evaluate(targetId, 'typeof finish === "function"'));
  await rig.outage(session, async () => {
    // So long that it is still in its lane until after the news of the crash.
    await rig.cdp.evaluate(targetId, `finish('${'x'.repeat(300_000)}')`);
    const sessionId = await rig.cdp.attach(targetId);
    rig.cdp.send('Page.crash', {}, sessionId).catch(() => {});
    await rig.cdp.event('Inspector.targetCrashed');
  });
  expect(await answer).toHaveLength(300_000);
});
