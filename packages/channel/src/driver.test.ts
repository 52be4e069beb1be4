import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock } from './clock.ts';
import { ACK_DELAY_MS, ChannelDriver } from './driver.ts';
import { FRAME_SIZE } from './outbox.ts';

const HEARTBEAT_MS = 1000;
const PATIENCE_MS = 60_000;

/** Two drivers, over sockets that each take their own time to carry a packet. End 0 dials. */
class Pair {
  readonly sent: string[][] = [[], []];
  readonly delivered: string[][] = [[], []];
  readonly written = [0, 0];
  readonly ranOut = vi.fn();
  readonly ends = [{ heartbeatMs: HEARTBEAT_MS }, { patience: { ms: PATIENCE_MS, ranOut: this.ranOut } }].map(
    (role, end) =>
      new ChannelDriver({
        ...role,
        clock: systemClock,
        initialWindow: 8 * FRAME_SIZE,
        deliver: (_lane, text) => this.delivered[end].push(text),
        dropped: () => {},
      }),
  );
  #socket = { open: true };

  /** An earlier socket that was not cut goes on delivering. */
  dial(delayMs = 10): void {
    const [near, far] = this.ends;
    const epoch = near.epoch + 1;
    const socket = { open: true };
    const carry = (arrive: () => void) => setTimeout(() => socket.open && arrive(), delayMs);
    const writer = (from: number) => (packets: string[]) => {
      this.written[from] += packets.length;
      for (const packet of packets) carry(() => this.ends[1 - from].receive(packet));
    };
    this.#socket = socket;
    const greeting = near.connect(epoch, writer(0));
    carry(() => {
      if (epoch > far.epoch) writer(1)([far.connect(epoch, writer(1), greeting)]);
      else expect(() => far.connect(epoch, writer(1), greeting)).toThrow('newer socket');
    });
  }

  cut(noticed: boolean): void {
    this.#socket.open = false;
    if (noticed) this.ends[0].disconnect();
  }

  send(from: number, length = 0): void {
    const text = `${this.sent[from].length}:`.padEnd(length, 'abcdefg');
    this.sent[from].push(text);
    this.ends[from].send(1, text, null);
  }

  async wait(ms: number): Promise<void> {
    await vi.advanceTimersByTimeAsync(ms);
  }
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function connected(): Promise<Pair> {
  const pair = new Pair();
  pair.dial();
  await pair.wait(50);
  pair.written.fill(0);
  return pair;
}

test('whatever the cuts, delays and stale sockets, all arrives once and in order, and is acknowledged', async () => {
  const move = fc.oneof(
    { weight: 3, arbitrary: fc.tuple(fc.constant('send'), fc.nat(1), fc.oneof(fc.nat(50), fc.nat(20 * FRAME_SIZE))) },
    { weight: 3, arbitrary: fc.tuple(fc.constant('wait'), fc.nat(300)) },
    { weight: 1, arbitrary: fc.tuple(fc.constant('dial'), fc.integer({ min: 1, max: 400 })) },
    { weight: 1, arbitrary: fc.tuple(fc.constant('cut'), fc.boolean()) },
  );
  const property = fc.asyncProperty(fc.array(move, { maxLength: 40, size: 'max' }), async (schedule) => {
    vi.clearAllTimers();
    const pair = new Pair();
    for (const [name, ...args] of schedule) await pair[name](...args);
    pair.dial();
    await pair.wait(5000);

    expect(pair.delivered.toReversed().join() === pair.sent.join()).toBe(true);
    expect(pair.ends.map(({ channel }) => channel.undelivered)).toEqual([0, 0]);
    expect(pair.ranOut).not.toHaveBeenCalled();
  });
  await fc.assert(property, { seed: 20_261_227, numRuns: 100 });
}, 30_000);

test('messages of one turn share a packet, and a prompt answer carries their ack', async () => {
  const pair = await connected();
  for (let count = 0; count < 5; count++) pair.send(0);
  await pair.wait(20);
  pair.send(1);
  await pair.wait(ACK_DELAY_MS);

  expect(pair.written).toEqual([1, 1]);
  expect(pair.ends[0].channel.undelivered).toBe(0);
});

test.each([
  ['a small message is acknowledged after the delay', 10, ACK_DELAY_MS + 20],
  ['a large one at once', FRAME_SIZE / 2, 20],
])('%s', async (_, length, afterMs) => {
  const pair = await connected();
  pair.send(0, length);
  await pair.wait(afterMs - 1);
  expect(pair.ends[0].channel.undelivered).toBe(1);
  await pair.wait(1);
  expect(pair.ends[0].channel.undelivered).toBe(0);
});

test('heartbeats keep a quiet peer patient, and a lost socket does not', async () => {
  const pair = await connected();
  await pair.wait(2 * PATIENCE_MS);
  expect(pair.written).toEqual([(2 * PATIENCE_MS) / HEARTBEAT_MS, 0]);

  pair.cut(false);
  await pair.wait(PATIENCE_MS - HEARTBEAT_MS);
  expect(pair.ranOut).not.toHaveBeenCalled();
  await pair.wait(HEARTBEAT_MS);
  expect(pair.ranOut).toHaveBeenCalledOnce();
});

test('an end that is never dialled gives up too', async () => {
  const pair = new Pair();
  await pair.wait(PATIENCE_MS);
  expect(pair.ranOut).toHaveBeenCalledOnce();
});
