import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import WebSocket from 'ws';
import { type Rig, startRig } from '../keeper/rig.ts';
import { defer, scratchFolder } from '../support/cleanup.ts';
import { freePort } from '../support/ports.ts';
import { SOAK } from '../support/soak.ts';
import { connectToEngine, playwrightUrl } from './connect.ts';

let rig: Rig;
let session;
let url: string;

beforeAll(async () => {
  rig = await startRig();
  session = await rig.session();
  url = await playwrightUrl(rig.tabhold, session);
});

describe('an engine is a client like any other', () => {
  test("it sees its session's tabs, and no other session's or client's", async () => {
    const other = await rig.session();
    const [one, two] = await Promise.all([connectToEngine(url), connectToEngine(url)]);
    await one.page.goto(rig.site.url('/shared'));
    await two.browser.newPage();

    const cdp = await one.browser.newBrowserCDPSession();
    const { targetInfos } = await cdp.send('Target.getTargets');
    expect(targetInfos.map(({ targetId }) => targetId)).toEqual([session.tabs[0].targetId]);
    await expect(cdp.send('Target.closeTarget', { targetId: other.tabs[0].targetId })).rejects.toThrow('No target');
    const exposed = cdp.send('Target.exposeDevToolsProtocol', { targetId: session.tabs[0].targetId });
    await expect(exposed).rejects.toThrow('tabhold');
    expect(await two.page.title()).toBe('/shared');
  });

  test('it is counted, its ending is on record, and it ends with its session', async () => {
    const own = await rig.session();
    const ownUrl = await playwrightUrl(rig.tabhold, own);
    const [leaver, stayer] = await Promise.all([connectToEngine(ownUrl), connectToEngine(ownUrl)]);
    expect(await rig.tabhold.api('GET', `/v1/sessions/${own.id}`)).toMatchObject({ clients: 2 });
    await leaver.browser.close();
    await rig.tabhold.event('bridge.closed', { sessionId: own.id, initiator: 'client', pending: 0 });

    const waiting = expect(stayer.page.evaluate('new Promise(() => {})')).rejects.toThrow(/session/);
    await stayer.page.title();
    await rig.tabhold.api('DELETE', `/v1/sessions/${own.id}`);
    await waiting;
    const ending = await rig.tabhold.event('bridge.closed', { sessionId: own.id, initiator: 'daemon' });
    expect(ending).toMatchObject({ sent: { code: 4000 }, pending: 1 });
    await expect(connectToEngine(ownUrl)).rejects.toThrow('No session has this URL');
    expect(rig.tabhold.log()).not.toContain(ownUrl.split('/').at(-1));
  });

  test("closing the session's context disconnects the client, and keeps the tabs", async () => {
    const { browser, context } = await connectToEngine(url);
    await context.close();
    await expect.poll(() => browser.isConnected()).toBe(false);
    expect((await rig.tabhold.api('GET', `/v1/sessions/${session.id}`)).state).toBe('ready');
  });

  test.each([
    { message: 'not JSON', code: 1007 },
    { message: '{"id":1,"guid":"","method":"initialize", and no more', code: 4005 },
  ])('the message $message ends its own bridge with $code, and no other', async ({ message, code }) => {
    const { page } = await connectToEngine(url);
    const socket = new WebSocket(url);
    defer(() => socket.terminate());
    await once(socket, 'open');
    socket.send(message);
    expect((await once(socket, 'close'))[0]).toBe(code);
    expect(await page.evaluate('1 + 1')).toBe(2);
  });

  test.runIf(SOAK)('one that hangs is ended with the cause, and no other', { timeout: 60_000 }, async () => {
    const [stuck, sound] = await Promise.all([connectToEngine(url), connectToEngine(url)]);
    await stuck.page.route(/(a+)+b/, (route) => route.continue());
    await expect(stuck.page.goto(rig.site.url(`/${'a'.repeat(60)}`))).rejects.toThrow('did not answer for 30s');
    expect(await (await sound.context.newPage()).evaluate('1 + 1')).toBe(2);
  });
});

describe('whoever has only the URL', () => {
  test("cannot make the session's CDP URL of it, or the reverse", async () => {
    const secret = session.cdpUrl.split('/').at(-1);
    expect(url).not.toContain(secret);
    await expect(connectToEngine(url.replace(/[^/]+$/, secret))).rejects.toThrow('No session has this URL');
  });

  test("cannot name a place on the daemon's disk, or start a program or a server", async () => {
    const outside = join(scratchFolder(), 'outside');
    const { browser, context, page } = await connectToEngine(url);
    const cdp = await browser.newBrowserCDPSession();
    const redirected = cdp.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: outside });
    await expect(redirected).rejects.toThrow('in a folder of its own');

    await context.tracing.start({ name: `${'../'.repeat(20)}${outside}` });
    await expect(context.tracing.stop({ path: `${outside}.zip` })).rejects.toThrow('no file outside its own folder');
    expect([outside, `${outside}.trace`, `${outside}.network`].filter((path) => existsSync(path))).toEqual([]);

    const { chromium } = (page as any)._connection.getObjectWithKnownName('Playwright');
    await expect(chromium._channel.launch({ executablePath: outside }, {})).rejects.toThrow('not allowed');
    await expect(browser.bind('shared', { port: await freePort() })).rejects.toThrow("on its daemon's own port");
  });
});
