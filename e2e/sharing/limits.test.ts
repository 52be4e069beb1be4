// Past a limit, or with a bad frame, only the offender suffers.

import { once } from 'node:events';
import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { connectCdp } from '../support/cdp.ts';
import { startChromium } from '../support/chromium.ts';
import { SOAK } from '../support/soak.ts';
import { createTabhold } from '../support/tabhold.ts';

const MiB = 2 ** 20;

async function answerTo(client, text) {
  client.socket.send(text);
  return JSON.parse((await once(client.socket, 'message'))[0]);
}

let chromium, tabhold, session, tab, bystander, bystanderTab;

/** A session to offend in, and another whose client must not notice. */
function shareBrowser(link) {
  beforeAll(async () => {
    [chromium, tabhold] = await Promise.all([startChromium(), createTabhold()]);
    session = await tabhold.newSession('--attach', chromium.url, '--link', link);
    tab = session.tabs[0].targetId;
    const other = await tabhold.api('POST', '/v1/sessions', { attach: chromium.url });
    bystander = await connectCdp(other.cdpUrl);
    bystanderTab = other.tabs[0].targetId;
  });

  afterEach(async () => {
    expect(await bystander.evaluate(bystanderTab, '1 + 1')).toBe(2);
    expect((await tabhold.status()).browsers[0].link.drops).toBe(0);
  });
}

describe.each(['direct', 'keeper'])('on a %s link', (link) => {
  shareBrowser(link);
  // The daemon enforces these whatever the link, so the slower keeper repeats them only in the soak.
  const longTest = test.runIf(SOAK || link === 'direct');

  test.each([
    ['malformed JSON', '{"id":1,"method":"Browser.getVersion","params":{"a":}}', { id: 1, error: { code: -32700 } }],
    ['text that is no JSON', 'hello', { error: { code: -32700 } }],
    ['deep nesting', `{"id":2,"method":"A.b","params":{"a":${'['.repeat(100_000)}`, { id: 2, error: { code: -32700 } }],
    [
      'nesting just inside the limit',
      `{"id":2,"method":"Browser.getVersion","params":{"a":${'['.repeat(278)}${']'.repeat(278)}}}`,
      { id: 2, result: {} },
    ],
    [
      'a number out of range',
      '{"id":3,"method":"Browser.getVersion","params":{"a":1e999}}',
      { id: 3, error: { code: -32700 } },
    ],
    [
      'half a surrogate pair',
      '{"id":3,"method":"Browser.getVersion","params":{"a":"\\ud800\\u0000"}}',
      { id: 3, result: {} },
    ],
    ['an id too large', '{"id":4294967296,"method":"Browser.getVersion"}', { error: { code: -32600 } }],
    ['a negative id', '{"id":-2147483648,"method":"Browser.getVersion"}', { id: -2147483648, result: {} }],
    ['the id 0', '{"id":0,"method":"Browser.getVersion"}', { id: 0, result: {} }],
    ['a method that is not ASCII', '{"id":4,"method":"Ünknown.é"}', { id: 4, error: {} }],
    ['an empty method', '{"id":4,"method":""}', { id: 4, error: {} }],
    [
      'params of the wrong types',
      '{"id":5,"method":"Target.createTarget","params":{"url":7}}',
      { id: 5, error: { code: -32602 } },
    ],
    [
      'a filter that is none',
      '{"id":6,"method":"Target.setDiscoverTargets","params":{"discover":true,"filter":[null]}}',
      { id: 6, error: { code: -32602 } },
    ],
  ])('%s gets one answer, and the bridge goes on', async (_, text, answer) => {
    const client = await connectCdp(session.cdpUrl);
    expect(await answerTo(client, text)).toMatchObject(answer);
    expect(await client.evaluate(tab, '6 * 7')).toBe(42);
  });

  test('a repeated id is answered each time', async () => {
    const client = await connectCdp(session.cdpUrl);
    const ids = [];
    client.socket.on('message', (data) => ids.push(JSON.parse(data).id));
    for (let count = 0; count < 3; count++) client.socket.send('{"id":77,"method":"Browser.getVersion"}');
    await expect.poll(() => ids).toEqual([77, 77, 77]);
  });

  test.each([
    ['a binary frame', 1003, (socket) => socket.send(Buffer.from('{}'))],
    ['bad UTF-8', 1007, (socket) => socket.send(Buffer.from([0x22, 0xff, 0x22]), { binary: false })],
    ['a message over 128 MiB', 1009, (socket) => socket.send(Buffer.alloc(128 * MiB + 1, 0x20), { binary: false })],
  ])('%s closes its bridge with %d and a reason, which is recorded', async (_, code, offend) => {
    const client = await connectCdp(session.cdpUrl);
    offend(client.socket);
    const frame = await client.closed;
    expect(frame).toEqual({ code, reason: expect.stringMatching(/\w+ \w+/) });
    expect(await tabhold.event('bridge.closed', { cause: frame.reason })).toMatchObject({
      initiator: 'daemon',
      sent: frame,
    });
  });

  describe('size', () => {
    longTest('a command too large for Chromium is refused before it can close the shared socket', async () => {
      const client = await connectCdp(session.cdpUrl);
      const expression = `"${'x'.repeat(100 * MiB)}".length`;
      await expect(client.send('Runtime.evaluate', { expression }, await client.attach(tab))).rejects.toThrow(
        'at most 100 MiB',
      );
    });

    // At their full sizes these take over a minute in all.
    const commandMiB = SOAK ? 100 : 10;
    const replyMiB = SOAK ? 120 : 10;

    test(`a command of almost ${commandMiB} MiB arrives`, async () => {
      const client = await connectCdp(session.cdpUrl);
      const length = commandMiB * MiB - 2048;
      expect(await client.evaluate(tab, `"${'x'.repeat(length)}".length`)).toBe(length);
    }, 60_000);

    test(`a ${replyMiB} MiB reply arrives`, async () => {
      const client = await connectCdp(session.cdpUrl);
      expect((await client.evaluate(tab, `'x'.repeat(${replyMiB * MiB})`)).length).toBe(replyMiB * MiB);
    }, 60_000);
  });

  longTest('a client that stops reading is closed with 4003 once 64 MiB wait for it', async () => {
    const client = await connectCdp(session.cdpUrl);
    const sessionId = await client.attach(tab);
    client.socket.pause();
    for (let count = 0; count < 20; count++) {
      client.send('Runtime.evaluate', { expression: `'x'.repeat(${4 * MiB})` }, sessionId).catch(() => {});
      // Asked for all at once, they would reach the keeper's own limit first.
      await expect
        .poll(async () => (await tabhold.fetch('GET', '/metrics')).text())
        .toMatch(/^tabhold_pending_calls 0$/m);
    }
    await tabhold.event('bridge.closed', { cause: 'the client left more than 64 MiB unread' });
    client.socket.resume();
    expect((await client.closed).code).toBe(4003);
  });

  longTest(
    'the call after 10,000 unanswered ones is refused, and the client can go on once they are answered',
    async () => {
      const client = await connectCdp(session.cdpUrl);
      const sessionId = await client.attach(tab);
      const evaluate = (expression) => client.send('Runtime.evaluate', { expression, awaitPromise: true }, sessionId);
      await evaluate('void (window.gate = new Promise((resolve) => (window.open = resolve)))');
      const waiting = Array.from({ length: 10_000 }, () => evaluate('gate'));

      await expect(evaluate('1')).rejects.toThrow('10000 calls are already unanswered');
      await (await chromium.cdp()).evaluate(tab, 'open()');
      await Promise.all(waiting);
      expect((await evaluate('1')).result.value).toBe(1);
    },
  );

  test('the 65th client of a session is refused', async () => {
    await expect.poll(async () => (await tabhold.api('GET', `/v1/sessions/${session.id}`)).clients).toBe(0);
    await Promise.all(Array.from({ length: 64 }, () => connectCdp(session.cdpUrl)));
    await expect(connectCdp(session.cdpUrl)).rejects.toThrow('429');
  });
});

// The daemon counts these before any link sees them.
describe.runIf(SOAK)('the limits that take long to reach', () => {
  shareBrowser('direct');

  test('a command past 256 MiB of unanswered ones is refused, and fits once they are answered', {
    timeout: 120_000,
  }, async () => {
    const client = await connectCdp(session.cdpUrl);
    const sessionId = await client.attach(tab);
    const evaluate = (expression) => client.send('Runtime.evaluate', { expression, awaitPromise: true }, sessionId);
    await evaluate('void (window.gate = new Promise((resolve) => (window.open = resolve)))');
    const padded = `gate // ${'x'.repeat(15 * MiB)}`;
    const waiting = Array.from({ length: 17 }, () => evaluate(padded));

    await expect(evaluate(padded)).rejects.toThrow('256 MiB of commands are already unanswered');
    await (await chromium.cdp()).evaluate(tab, 'open(1)');
    await Promise.all(waiting);
    expect((await evaluate(padded)).result.value).toBe(1);
  });

  test('the 501st session is refused, and fits once another has ended', { timeout: 300_000 }, async () => {
    const create = () => tabhold.fetch('POST', '/v1/sessions', { attach: chromium.url });
    const made: string[] = [];
    for (let count = (await tabhold.status()).sessions.length; count < 500; count++) {
      const { id } = await (await create()).json();
      // 500 renderers would need more memory than many machines have.
      await tabhold.api('POST', `/v1/sessions/${id}/tabs/close`);
      made.push(id);
    }

    expect((await (await create()).json()).error).toMatchObject({ code: 'limit_reached' });
    await tabhold.api('DELETE', `/v1/sessions/${made[0]}`);
    expect((await create()).status).toBe(200);
  });
});
