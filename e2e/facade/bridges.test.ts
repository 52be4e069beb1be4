import CDP from 'chrome-remote-interface';
import { beforeAll, describe, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { connectPlaywright } from '../support/clients.ts';
import { createTabhold } from '../support/tabhold.ts';

let chromium;
let tabhold;
beforeAll(async () => {
  [chromium, tabhold] = await Promise.all([startChromium(), createTabhold()]);
  await tabhold.text('daemon', 'start');
});

const newSession = () => tabhold.api('POST', '/v1/sessions', { attach: chromium.url });

describe('discovery under the --http URL', () => {
  let session;
  let base;
  beforeAll(async () => {
    session = await newSession();
    base = await tabhold.text('session', 'url', session.id, '--http');
  });

  test.each(['', '/'])('names the facade and lists only the session’s tabs, with "%s" at the end', async (slash) => {
    const read = async (path) => (await fetch(base + path + slash)).json();
    const real = await (await fetch(`${chromium.url}/json/version`)).json();
    expect(await read('/json/version')).toMatchObject({ Browser: real.Browser, webSocketDebuggerUrl: session.cdpUrl });
    expect(await read('/json/list')).toMatchObject([
      { id: session.tabs[0].targetId, type: 'page', url: 'about:blank' },
    ]);
  });

  test('serves Playwright', async () => {
    const { context, page } = await connectPlaywright(base);
    expect([context.pages().length, await page.evaluate('6 * 7')]).toEqual([1, 42]);
  });

  test('gives a listed tab a websocket of its own', async () => {
    const [tab] = await (await fetch(`${base}/json/list`)).json();
    const client = await CDP({ target: tab.webSocketDebuggerUrl, local: true });
    expect((await client.Runtime.evaluate({ expression: '6 * 7' })).result.value).toBe(42);
    await client.close();
  });

  test('refuses a wrong secret and a web page', async () => {
    const wrong = session.cdpUrl.replace(/.$/, (last) => (last === 'a' ? 'b' : 'a'));
    await expect(connectCdp(wrong)).rejects.toThrow(/40[14]/);
    await expect(connectCdp(session.cdpUrl, { origin: 'http://site.test' })).rejects.toThrow('403');
  });
});

describe('the end of a bridge is stored and logged', () => {
  async function bridge() {
    const { id, cdpUrl, browserId } = await newSession();
    const client = await connectCdp(cdpUrl);
    await client.pages();
    return { id, browserId, client, ending: () => tabhold.event('bridge.closed', { sessionId: id }) };
  }

  test('with both frames, when the client says goodbye', async () => {
    const { browserId, client, ending } = await bridge();
    await client.close(1000, 'all done');

    const event = await ending();
    expect(event).toMatchObject({ browserId, initiator: 'client', linkState: 'ready', pending: 0 });
    expect(event).toMatchObject({ received: { code: 1000, reason: 'all done' }, sent: { code: 1000 } });
    expect(Math.min(event.bytesIn, event.bytesOut, event.cause.length)).toBeGreaterThan(0);
    await expect.poll(() => tabhold.log()).toMatch(/bridge\.closed.*all done|all done.*bridge\.closed/);
  });

  test('with no frames, when the client vanishes', async () => {
    const { client, ending } = await bridge();
    client.socket.terminate();
    expect(await ending()).toMatchObject({ received: null, sent: null });
  });

  test('with 4000, when the session ends', async () => {
    const { id, client, ending } = await bridge();
    await tabhold.text('session', 'end', id);
    const frame = await client.closed;
    expect(frame.code).toBe(4000);
    expect(await ending()).toMatchObject({ initiator: 'daemon', sent: frame });
  });

  test('with 1012, when the daemon restarts, as is the end of the link', async () => {
    const { client, ending } = await bridge();
    await tabhold.text('daemon', 'restart');
    expect((await client.closed).code).toBe(1012);
    expect(await ending()).toMatchObject({ initiator: 'daemon', sent: { code: 1012 } });
    expect(await tabhold.event('link.closed')).toMatchObject({
      initiator: 'daemon',
      sent: { code: expect.any(Number) },
    });
  });
});
