import { systemClock } from '@tabhold/channel/clock';
import { beforeEach, expect, test, vi } from 'vitest';
import { BRAKE_AT, FLOOD_AT, Floods } from './floods.ts';

const EVENT = 16_000;

beforeEach(() => void vi.useFakeTimers());

/** A keeper whose queue the test fills and empties. */
function keeper(underWay = '') {
  const marks: (() => void)[] = [];
  const [post, flooded] = [vi.fn(), vi.fn()];
  const floods = new Floods({
    browser: { call: () => new Promise<any>((resolve) => marks.push(() => resolve({}))), post },
    clock: systemClock,
    isUnderWay: (method) => method === underWay,
    flooded,
  });
  const sessions = { A: { id: 'A', targetId: 'a' }, B: { id: 'B', targetId: 'b' } };
  return {
    read(id: 'A' | 'B', characters: number, method = 'Network.webSocketFrameReceived', each = EVENT) {
      for (let sum = 0; sum < characters; sum += each) floods.count(sessions[id] as any, method, each);
    },
    async catchUp() {
      for (const answer of marks.splice(0)) answer();
      await vi.advanceTimersByTimeAsync(0);
    },
    braked: () => post.mock.calls.map(([, , sessionId]) => sessionId),
    flooded: () => flooded.mock.calls.map(([{ id }, method]) => `${id} ${method}`),
  };
}

test('any amount of events passes freely while the keeper keeps up', async () => {
  const { read, catchUp, braked, flooded } = keeper();
  for (let round = 0; round < 100; round++) {
    read('A', BRAKE_AT / 2);
    await catchUp();
  }
  expect([braked(), flooded()]).toEqual([[], []]);
});

test('the target that fills the queue is slowed and then ended, once, and its neighbour is neither', () => {
  const { read, braked, flooded } = keeper();
  read('A', 2 * BRAKE_AT);
  read('B', 10 * EVENT);
  expect([braked(), flooded()]).toEqual([['A'], []]);
  read('A', 3 * FLOOD_AT);
  read('B', 10 * EVENT);
  expect([braked(), flooded()]).toEqual([['A'], ['A Network.webSocketFrameReceived']]);
});

test('a flood that begins again is ended again', async () => {
  const { read, catchUp, flooded } = keeper();
  read('A', 2 * FLOOD_AT);
  await catchUp();
  await catchUp();
  read('A', 2 * FLOOD_AT);
  expect(flooded()).toHaveLength(2);
});

test('a brake is renewed for as long as the target uses its turns, and no longer', async () => {
  const { read, catchUp, braked } = keeper();
  const pass = async (seconds: number, perTurn: number) => {
    for (let turn = 0; turn < seconds * 10; turn++) {
      await catchUp();
      await vi.advanceTimersByTimeAsync(100);
      read('A', perTurn, 'Log.entryAdded', Math.min(perTurn, EVENT));
    }
    return braked().length;
  };
  read('A', 2 * BRAKE_AT);
  expect(await pass(10, 250_000)).toBeLessThan(await pass(10, 250_000));
  expect(await pass(10, 100)).toBe(await pass(10, 100));
});

test.each([
  ['the past that an enable brings', 'Runtime.consoleAPICalled', EVENT],
  ['a heap snapshot', 'HeapProfiler.addHeapSnapshotChunk', EVENT],
  ['a few huge events', 'Fetch.requestPaused', FLOOD_AT],
])('%s is no flood', (_, method, each) => {
  const { read, flooded } = keeper('Runtime.enable');
  read('A', 4 * FLOOD_AT, method, each);
  expect(flooded()).toEqual([]);
});
