// No page may make events faster than the keeper reads them, as every session's messages wait in the same queue.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { defer } from '../support/cleanup.ts';
import { connectPlaywright } from '../support/clients.ts';
import { SOAK } from '../support/soak.ts';
import { connectToTab, type Rig, startRig } from './rig.ts';

const ENDLESS_LOG = `for (let n = 0; ; n++) console.log('line', n)`;

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
});

/** Calls from another session until `flood` has ended. */
async function beside<T>(flood: () => Promise<T>): Promise<T> {
  const other = await connectToTab(await rig.session({ isolated: true }));
  let isOver = false;
  const calls = async () => {
    while (!isOver) {
      expect(await other.evaluate('6 * 7')).toBe(42);
      await sleep(50);
    }
  };
  const [outcome] = await Promise.all([flood().finally(() => (isOver = true)), calls()]);
  expect(await rig.tabhold.events('link.reattached')).toEqual([]);
  return outcome;
}

test.runIf(SOAK)(
  'a page is slowed to what the keeper can read of its websocket feed, and its client misses nothing',
  async () => {
    const frames = SOAK ? 2500 : 1200;
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    defer(() => server.close());
    server.on('connection', async (socket) => {
      for (let sent = 1; sent <= frames; sent++) {
        socket.send('x'.repeat(16 * 1024));
        if (sent % 10 === 0) await sleep(10);
      }
      socket.close();
    });
    await once(server, 'listening');
    const session = await rig.session({ isolated: true });
    const { page } = await connectPlaywright(session.cdpUrl);
    await page.goto(rig.site.url('/feed'));
    let heard = 0;
    page.on('websocket', (socket) => socket.on('framereceived', () => heard++));

    const read = `new Promise((done) => {
    let count = 0;
    const socket = new WebSocket('ws://127.0.0.1:${(server.address() as any).port}');
    Object.assign(socket, { onmessage: () => count++, onclose: () => done(count) });
  })`;

    expect([await beside(() => page.evaluate(read)), heard]).toEqual([frames, frames]);
  },
  60_000,
);

test('a burst of lines arrives whole', async () => {
  const { client, send, evaluate } = await connectToTab(await rig.session({ isolated: true }));
  await send('Runtime.enable');

  await beside(() => evaluate(`for (let n = 0; n < 5000; n++) console.log('line', n)`));

  expect(client.events.filter(({ method }) => method === 'Runtime.consoleAPICalled')).toHaveLength(5000);
});

test.runIf(SOAK)(
  "a script that logs and never yields costs its own client's connection, which is told why",
  async () => {
    const session = await rig.session({ isolated: true });
    const { client, send, evaluate } = await connectToTab(session);
    await send('Runtime.enable');

    const failure = await beside(() => evaluate(ENDLESS_LOG).catch(({ message }) => message));

    expect(failure).toContain('4003 a page flooded the link with Runtime.consoleAPICalled events');
    expect((await client.closed).code).toBe(4003);
    await rig.tabhold.event('tab.flooded', { sessionId: session.id });
  },
);

test.runIf(SOAK)('under a client that intercepts requests, that script is stopped instead', async () => {
  const session = await rig.session({ isolated: true });
  const { page } = await connectPlaywright(session.cdpUrl);
  await page.route('**/routed', (route) => route.fulfill({ body: 'by the route' }));
  await page.goto(rig.site.url('/endless'));

  await expect(beside(() => page.evaluate(ENDLESS_LOG))).rejects.toThrow();

  expect(await page.evaluate(`fetch('/routed').then((response) => response.text())`)).toBe('by the route');
  await rig.tabhold.event('tab.flooded', { sessionId: session.id });
});
