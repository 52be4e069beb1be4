import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Channel } from '../channel.ts';
import { encodePacket, FrameKind } from '../packet.ts';
import { MEMORY, MOST_TEXTS, withHeader } from './format.ts';
import { RepeatReader } from './reader.ts';

function noise(seed: number, length: number): string {
  let state = seed + 1;
  const next = () => {
    state = (state * 48_271) % 0x7fffffff;
    return state % 50 === 0 ? '😀' : String.fromCharCode(32 + (state % 95));
  };
  return Array.from({ length }, next).join('');
}

/** Two ends, of which one sends. Its socket carries packets only when it is told to. */
class Pair {
  readonly delivered: [lane: number, text: string][] = [];
  readonly dropped = new Map<number, string>();
  readonly sender = new Channel<number>({
    initialWindow: 64 * 1024,
    deliver() {},
    dropped: ({ tag, text }) => this.dropped.set(tag, text),
  });
  readonly receiver = new Channel({
    initialWindow: 0,
    deliver: (...message) => this.delivered.push(message),
    dropped() {},
  });
  #epoch = 0;
  #now = 0;

  constructor(public rttMs = 100) {
    this.cut();
  }

  /** One round trip, in which only the first `packets` arrive. Returns how many characters those had. */
  carry({ packets = Number.POSITIVE_INFINITY, acked = true } = {}): number {
    const sent = this.sender.flush(this.#now);
    const arrived = sent.slice(0, packets);
    this.#now += this.rttMs;
    for (const packet of arrived) {
      this.receiver.receive(packet, this.#now);
      if (acked) this.sender.receive(this.receiver.acknowledge(), this.#now);
    }
    if (arrived.length < sent.length || !acked) this.cut();
    return arrived.join('').length;
  }

  cut(): void {
    this.sender.connect(++this.#epoch);
    this.receiver.connect(this.#epoch);
  }

  settle(): number {
    this.sender.receive(this.receiver.acknowledge(), this.#now);
    let size = 0;
    for (let more = this.carry(); more > 0; more = this.carry()) size += more;
    return size;
  }

  /** How many characters cross for this text. */
  cost(text: string, lane = 1): number {
    this.sender.send(lane, text, 0);
    const size = this.settle();
    expect(this.delivered.pop()?.[1] === text).toBe(true);
    return size;
  }
}

const PAGES = [20, 9000, 10_000, 40_000, 90_000].map((length, seed) => noise(seed, length));
const LARGE = noise(9, 600_000);

test('across lanes, cuts and withdrawals, each text arrives whole and in order, or is given back whole', () => {
  const lane = fc.nat(2);
  const action = fc.oneof(
    { weight: 6, arbitrary: fc.record({ lane, page: fc.nat(PAGES.length - 1), at: fc.nat(9000), put: fc.string() }) },
    { weight: 1, arbitrary: fc.record({ withdraw: lane }) },
    { weight: 2, arbitrary: fc.record({ packets: fc.nat(6), acked: fc.boolean() }) },
    { weight: 1, arbitrary: fc.constant('settle') },
  );
  const property = fc.property(fc.boolean(), fc.array(action, { maxLength: 40, size: 'max' }), (isFull, actions) => {
    const pair = new Pair();
    // Near its limit, so that texts are forgotten while others are under way.
    for (let n = 0; isFull && n < MOST_TEXTS - 2; n++)
      pair.sender.send(3 + n, String.fromCharCode(256 + n).repeat(8192), -1);
    pair.settle();
    pair.delivered.length = 0;
    const sent: [number, string][] = [];
    for (const step of actions) {
      if (step === 'settle') pair.settle();
      else if ('withdraw' in step) pair.sender.withdraw(step.withdraw);
      else if ('packets' in step) pair.carry(step);
      else {
        const page = PAGES[step.page];
        const text =
          `${step.at % 2 ? '~' : ''}${page.slice(0, step.at)}${step.put}${page.slice(step.at)}`.toWellFormed();
        pair.sender.send(step.lane, text, sent.push([step.lane, text]) - 1);
      }
    }
    pair.settle();
    const inLaneOrder = (messages: [number, string][]) => messages.toSorted(([a], [b]) => a - b).join();
    expect(inLaneOrder(pair.delivered) === inLaneOrder(sent.filter((_, tag) => !pair.dropped.has(tag)))).toBe(true);
    expect([...pair.dropped].every(([tag, text]) => sent[tag][1] === text)).toBe(true);
  });
  fc.assert(property, { seed: 20_270_102, numRuns: 60 });
}, 30_000);

test('a text that has crossed costs next to nothing again: changed, in another lane, and after a cut', () => {
  const pair = new Pair();
  expect(pair.cost(LARGE)).toBeGreaterThan(LARGE.length);
  pair.cut();
  expect(pair.cost(`1234${LARGE}two`, 2)).toBeLessThan(200);
});

test('a text that is sent twice at once crosses once', () => {
  const pair = new Pair();
  for (const end of ['one', 'two']) pair.sender.send(1, LARGE + end, 0);
  expect(pair.settle()).toBeLessThan(1.01 * LARGE.length);
});

test('repeats that wait count in full towards the backlog, as they are held in full', () => {
  const { sender } = new Pair();
  for (let count = 0; count < 4; count++) sender.send(1, LARGE, 0);
  expect(sender.backlog(1)).toBeGreaterThan(3 * LARGE.length);
});

test("one lane's stream of texts pushes out its own, and not another lane's", () => {
  const pair = new Pair();
  pair.cost(LARGE);
  for (let seed = 0; seed < 2 * MOST_TEXTS; seed++) pair.cost(noise(100 + seed * 7919, 8200), 2);
  expect(pair.cost(LARGE)).toBeLessThan(200);
});

test('more than the memory holds arrives all the same, sent one by one or all at once', () => {
  const pair = new Pair();
  const texts = [...'abc'].map((letter) => letter.repeat(0.4 * MEMORY));
  for (const text of texts) pair.cost(text);
  for (const text of Array(4).fill(texts[2])) pair.sender.send(1, text, 0);
  pair.settle();
  expect(pair.delivered.map(([, text]) => text === texts[2])).toEqual([true, true, true, true]);
}, 30_000);

test('a quick link is spared the search through a large text, until it turns slow', () => {
  const pair = new Pair(1);
  pair.cost(LARGE);
  expect(pair.cost(LARGE)).toBeGreaterThan(LARGE.length);
  pair.cost(PAGES[4]);
  expect(pair.cost(PAGES[4])).toBeLessThan(200);
  pair.rttMs = 50;
  pair.cost(PAGES[3]);
  expect(pair.cost(LARGE)).toBeLessThan(200);
});

describe('a peer that lies', () => {
  const BASE = withHeader([1, []], 'a1'.repeat(2 ** 19));
  const whole = (times: number) => Array(times).fill([0, 0, 2 ** 20, []]);

  test.each([
    ['a base that it never sent', [2, [], 7, []], /not kept/],
    ['a copy past the end', [2, [], 1, [[0, 5, 2 ** 20, []]]], /outside/],
    ['a negative length', [2, [], 1, [[-1, 0, 1, []]]], /outside/],
    ['a number that is not there', [2, [], 1, [[0, 0, 4, [2, 1]]]], /not there/],
    ['a shift that is no integer', [2, [], 1, [[0, 0, 4, [0, 'x']]]], /malformed/],
    ['a text of 100 GB', [2, [], 1, whole(100_000)], /longer than can be held/],
  ])('about %s is refused', (_, header, refusal) => {
    const reader = new RepeatReader();
    reader.read(BASE);
    expect(() => reader.read(withHeader(header, ''))).toThrow(refusal);
  });

  test('cannot make the other end keep more than its memory', () => {
    const fill = (message: (id: number) => string) => () => {
      const reader = new RepeatReader();
      reader.read(BASE);
      for (let id = 2; id <= MOST_TEXTS + 1; id++) {
        reader.beginPacket();
        reader.read(message(id));
      }
    };
    expect(fill((id) => withHeader([id, [], 1, whole(8)], ''))).toThrow(/longer than can be held/);
    expect(fill((id) => withHeader([id, []], 'x'))).toThrow(/more texts/);
  });

  test('cannot make one packet stand for more than that either', () => {
    const { receiver, delivered } = new Pair();
    const texts = [BASE, ...Array(1000).fill(withHeader([2, [2], 1, whole(30)], ''))];
    const frames = texts.map((text) => ({ lane: 1, kind: FrameKind.last, text }));
    expect(() => receiver.receive(encodePacket({ epoch: 1, ack: 0, first: 0, frames }), 0)).toThrow(/longer/);
    expect(delivered).toHaveLength(4);
  });
});
