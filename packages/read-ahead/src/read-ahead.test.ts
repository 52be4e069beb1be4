import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { type Client, hash, KNOWN, MAIN, OWN, Rig } from '../test/rig.ts';
import { Habits } from './habits.ts';
import { AT_ONCE_MS } from './offer.ts';
import { writeResult } from './steps.ts';

async function trained(work: (client: Client) => Promise<unknown> = (client) => client.click(), rig = new Rig()) {
  const client = rig.connect();
  for (const _ of [1, 2]) await rig.play(() => work(client));
  rig.ran.length = 0;
  Object.assign(rig.account, { hits: 0, wasted: 0 });
  return { rig, client };
}

afterEach(() => vi.useRealTimers());

const ranAhead = (rig: Rig) => rig.ran.filter(({ isAhead }) => isAhead);

test('a click that took seven round trips takes two once it has been seen', async () => {
  const rig = new Rig();
  const client = rig.connect();
  expect([await rig.play(() => client.click()), await rig.play(() => client.click())]).toEqual([7, 2]);
  expect(rig.account).toMatchObject({ hits: 6, wasted: 0 });
});

test('two actions that share a beginning are both fast, in any order', async () => {
  const { rig, client } = await trained((client) => client.click().then(() => client.evaluate()));
  const trips = [];
  for (const action of ['evaluate', 'evaluate', 'click', 'click', 'evaluate', 'click'])
    trips.push(await rig.play(() => client[action]()));
  expect(trips).toEqual([2, 2, 2, 2, 2, 2]);
  expect(rig.objects.size).toBe(0);
});

test('a read that no longer follows is soon no longer run', async () => {
  const { rig, client } = await trained();
  for (let count = 0; count < 10; count++) await rig.play(() => client.evaluate());
  const { wasted } = rig.account;
  await rig.play(() => client.evaluate());
  expect(wasted).toBeGreaterThan(0);
  expect(rig.account.wasted).toBe(wasted);
});

test('on a fast link nothing runs ahead, and nothing is learnt', async () => {
  const { rig, client } = await trained(undefined, new Rig(2));
  await rig.play(() => client.click());
  expect(ranAhead(rig)).toEqual([]);
  expect(rig.account.habits.toJSON()).toEqual({ templates: [], cues: [] });
});

test('nothing runs ahead while the client has its debugger on', async () => {
  const { rig, client } = await trained();
  await rig.play(() => client.send('Debugger.enable').then(() => client.click()));
  expect(ranAhead(rig)).toEqual([]);
  await rig.play(() => client.send('Debugger.disable'));
  expect(await rig.play(() => client.click())).toBe(2);
});

test("a script runs ahead without a user gesture, and in the page's own world only under V8's proof", async () => {
  const both = async (client: Client) => {
    for (const world of [OWN, MAIN]) await client.withElement(world, (id) => client.call(KNOWN, world, id));
  };
  const { rig, client } = await trained(both);
  await rig.play(() => both(client));
  const forms = ranAhead(rig).flatMap(({ params: { functionDeclaration, arguments: _, ...rest } }) =>
    functionDeclaration ? JSON.stringify(rest) : [],
  );
  expect(new Set(forms)).toEqual(
    new Set(['{"uniqueContextId":"1.2"}', '{"uniqueContextId":"1.1","throwOnSideEffect":true}']),
  );
});

test("a read that fails ahead is sent again, and its error is the browser's", async () => {
  const { rig, client } = await trained();
  rig.failing.add('DOM.getContentQuads');
  await expect(rig.play(() => client.click())).rejects.toThrow('DOM.getContentQuads failed');
  const tries = rig.ran.filter(({ method }) => method === 'DOM.getContentQuads');
  expect(tries.map(({ isAhead }) => isAhead)).toEqual([true, false]);
});

test('a read of an object that has been released meanwhile fails', async () => {
  const { rig, client } = await trained();
  const late = async () => {
    const { objectId } = (await client.call('query', OWN)).result;
    await client.send('Runtime.releaseObject', { objectId });
    await client.send('DOM.describeNode', { objectId });
  };
  await expect(rig.play(late)).rejects.toThrow('Could not find object');
});

test('a result is served once', async () => {
  const { rig, client } = await trained();
  await rig.play(async () => {
    const { objectId } = (await client.call('query', OWN)).result;
    await Promise.all([1, 2].map(() => client.send('DOM.describeNode', { objectId })));
  });
  const [first, second] = client.calls.slice(-2);
  expect(first.result.at).toBeLessThan(first.at);
  expect(second.result.at).toBeGreaterThan(second.at);
});

test('the release after a click is answered only behind what the page said as it handled the click', async () => {
  const { rig, client } = await trained();
  rig.slowMs.set('Runtime.releaseObjectGroup', 20);
  const run = rig.toKeeper.bind(rig);
  rig.toKeeper = (from, command) => {
    if (command.method.startsWith('Input.')) rig.after(10, () => rig.change());
    run(from, command);
  };
  expect(await rig.play(() => client.click().then(() => expect(client.events).toBe(1)))).toBe(2);
});

test('releases that are sent together after input all wait for one barrier, and for no round trip', async () => {
  const work = async (client: Client) => {
    const handles = [await client.call('query', OWN), await client.call('query', OWN)];
    await client.send('Input.dispatchMouseEvent');
    await Promise.all(handles.map(({ result: { objectId } }) => client.send('Runtime.releaseObject', { objectId })));
  };
  const { rig, client } = await trained(work);
  expect(await rig.play(() => work(client))).toBe(3);
  expect(ranAhead(rig).map(({ method }) => method)).toEqual(['Runtime.releaseObjectGroup']);
  expect(rig.objects.size).toBe(0);
});

test('Page.enable runs ahead only where it is on', async () => {
  const barrier = async (client: Client) => {
    await client.call('user: stop', OWN);
    await client.send('Page.enable');
  };
  const { rig, client } = await trained(barrier);
  const fresh = rig.connect();
  expect(await rig.play(() => barrier(client))).toBe(1);
  expect(await rig.play(() => barrier(fresh))).toBe(2);
  await rig.play(() => client.send('Page.disable'));
  expect(await rig.play(() => barrier(client))).toBe(2);
});

test.each([
  ["another client's input", (rig: Rig) => rig.toKeeper(rig.connect(), { id: 0, method: 'Input.x', params: {} })],
  ['a navigation', (rig: Rig) => rig.runner.hear('Page.frameNavigated', rig.place)],
  [
    "a cross-site frame's navigation",
    (rig: Rig) => rig.runner.hear('Page.frameNavigated', { ...rig.place, id: 'frame' }),
  ],
  ['a sleep', () => vi.setSystemTime(Date.now() + 3_600_000)],
  ["another client's pipelined input", (rig: Rig) => rig.connect().send('Input.x', {}, true)],
])('%s discards what was read ahead', async (_, disturb) => {
  const { rig, client } = await trained();
  await rig.play(async () => {
    rig.after(rig.roundTripMs / 2 + 4, () => disturb(rig));
    await client.click(() => rig.sleep(5));
  });
  const describing = client.calls.findLast(({ method }) => method === 'DOM.describeNode');
  expect(describing.result.at).toBeGreaterThan(describing.at);
  expect(rig.objects.size).toBe(0);
});

test('results that an outage has held up are not used', async () => {
  const { rig, client } = await trained();
  await rig.play(async () => {
    rig.after(rig.roundTripMs / 2 + 1.5, () => rig.cut(8000));
    await client.click();
  });
  const resolving = client.calls.findLast(({ method }) => method === 'DOM.resolveNode');
  expect(resolving.result.at).toBeGreaterThan(8000);
});

test('a result that comes before the reply to its trigger holds nothing up', async () => {
  const { rig, client } = await trained();
  const deliver = vi.spyOn(client.reader.effects, 'deliver');
  await rig.play(async () => {
    const clicking = client.click();
    client.reader.hear(writeResult(1, JSON.stringify({ id: rig.nextId() - 1, result: {} })));
    client.reader.hear(JSON.stringify({ method: 'Log.entryAdded', params: {} }));
    expect(deliver).toHaveBeenCalledWith(expect.stringContaining('Log.entryAdded'));
    await clicking;
  });
});

test('a client whose reads are always discarded has few of them run', async () => {
  const { rig, client } = await trained();
  // The habits stay, as they do when they are right about each tab of a client that drives many.
  rig.account.habits.learn = () => {};
  for (let count = 0; count < 40; count++) await rig.play(() => client.call('query', OWN));
  expect(ranAhead(rig).filter(({ method }) => method === 'DOM.describeNode').length).toBeLessThan(16);
});

test("stored habits make the next run fast, and hold no word of the user's", async () => {
  const { rig } = await trained((client) => client.evaluate());
  const stored = JSON.stringify(rig.account.habits);
  const next = new Rig(300, new Habits(hash, JSON.parse(stored)));
  expect(await next.play(() => next.connect().evaluate())).toBe(2);
  expect(stored).not.toMatch(/secret|query/);
});

test('a stored function that this build does not know never runs', async () => {
  const { rig } = await trained();
  const stored = JSON.stringify(rig.account.habits).replaceAll(KNOWN, 'user: planted');
  const next = new Rig(300, new Habits(hash, JSON.parse(stored)));
  await next.play(() => next.connect().click());
  expect(JSON.stringify(next.ran)).not.toContain('planted');
});

const pause = fc.oneof({ weight: 12, arbitrary: fc.constant(0) }, fc.constantFrom(5, 20, 30, 400));
const script = fc.array(fc.tuple(fc.constantFrom('click', 'evaluate'), fc.array(pause, { maxLength: 4 })), {
  maxLength: 8,
});
const mishap = fc.tuple(fc.nat(40), fc.nat(30), fc.constantFrom('change', 'change', 'navigate', 'cut'));

test('whatever clients, the page and the link do, a client sees only what a fast link could show', async () => {
  let hits = 0;
  const property = fc.asyncProperty(
    fc.record({
      roundTripMs: fc.constantFrom(12, 40, 300),
      lagMs: fc.constantFrom(0, 15, 100),
      slowMs: fc.constantFrom(1, 30, 500),
      scripts: fc.tuple(script, script),
      mishaps: fc.array(mishap, { maxLength: 25 }),
    }),
    async ({ roundTripMs, lagMs, slowMs, scripts, mishaps }) => {
      const rig = new Rig(roundTripMs);
      const clients = [rig.connect(lagMs), rig.connect()];
      rig.slowMs.set('DOM.describeNode', slowMs);
      const paused = new Set<object>();
      await rig.play(async () => {
        for (const [half, ms, what] of mishaps) rig.after((half * roundTripMs) / 2 + ms, () => rig[what](3000));
        const acting = clients.map(async (client, index) => {
          for (const [action, pauses] of scripts[index]) {
            const left = [...pauses];
            const between = async () => {
              const ms = left.shift() ?? 0;
              await rig.sleep(ms);
              const next = client.calls.length;
              if (ms > AT_ONCE_MS) rig.after(0, () => paused.add(client.calls[next]));
            };
            await client[action](between).catch((error) => expect(error.message).toMatch(/^Could not find/));
          }
        });
        await Promise.all(acting);
      });

      const isWrite = ({ method, params }) =>
        method.startsWith('Input.') || /^(user|query)/.test(params.functionDeclaration);
      const calls = clients.flatMap((client) => client.calls);
      expect(rig.ran.filter(isWrite).map(({ isAhead }) => isAhead)).toEqual(calls.filter(isWrite).map(() => false));
      for (const call of calls.filter(({ result }) => result?.method)) {
        const { method, params, result, told, at } = call;
        expect([result.method, result.objectId]).toEqual([method, params.objectId ?? params.arguments?.[0].objectId]);
        if (paused.has(call)) expect(result.at).toBeGreaterThan(at);
        expect(result.version).toBeGreaterThanOrEqual(told);
      }
      for (const { versions, events } of clients) {
        expect(versions).toEqual(versions.toSorted((a, b) => a - b));
        expect(events).toBe(mishaps.filter(([, , what]) => what !== 'cut').length);
      }
      expect([...rig.objects]).toEqual([]);
      hits += rig.account.hits;
    },
  );
  await fc.assert(property, { seed: 20_270_102, numRuns: 200 });
  expect(hits).toBeGreaterThan(1000);
});
