import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Doubt } from './doubt.ts';

const TICK_MS = 10;
const PIECE_BYTES = 16_000;
const PACKET_BYTES = 600;

interface Shape {
  /** Each way. */
  delayMs(): number;
  bytesPerSecond?: number;
}

/** One direction of a socket, which keeps order. */
class Way {
  readonly #packets: { at: number; arrive(): void }[] = [];
  #freeAt = 0;

  constructor(private readonly link: Link) {}

  send(bytes: number, arrive: () => void): void {
    const { now, shape } = this.link;
    this.#freeAt = Math.max(this.#freeAt, now) + (1000 * bytes) / (shape.bytesPerSecond ?? 1e9);
    this.#packets.push({ at: this.#freeAt + shape.delayMs(), arrive });
  }

  flush(): void {
    while (this.#packets[0]?.at <= this.link.now) this.#packets.shift().arrive();
  }
}

/** A link that does as its `Doubt` says, and sends an unanswered call again on each new socket. */
class Link {
  now = 0;
  readonly dials: number[] = [];
  moves = 0;
  pings = 0;
  /** Nothing crosses, on any socket. */
  isDown = false;
  readonly doubt: Doubt;
  #socket = this.#open();
  #opensAt: number | null = null;
  #call: { up: number; down: number; thinkMs: number; piecesLeft: number; replyAt?: number } | null = null;
  #pingedAt = 0;

  constructor(public shape: Shape) {
    this.doubt = new Doubt(shape.delayMs() + shape.delayMs());
    this.doubt.connected(0);
  }

  abandon(): void {
    this.#socket.isForgotten = true;
  }

  /** How long the answer took. */
  call(up = 100, down = 100, thinkMs = 0, meanwhile = () => {}): number {
    const began = this.now;
    this.#call = { up, down, thinkMs, piecesLeft: Math.ceil(up / PIECE_BYTES) };
    this.#send();
    while (this.#call) {
      if (this.now - began > 600_000) throw new Error('The call was never answered');
      this.wait(TICK_MS);
      meanwhile();
    }
    return this.now - began;
  }

  wait(ms: number): void {
    for (const end = this.now + ms; this.now < end; ) {
      this.now += TICK_MS;
      if (!this.isDown && !this.#socket.isForgotten)
        for (const way of [this.#socket.up, this.#socket.down]) way.flush();
      if (this.#call?.replyAt <= this.now && !this.#socket.isReplying) this.#reply();
      if (this.now - this.#pingedAt >= 5000) this.#ping();
      this.#obey();
      if (this.#opensAt === null) continue;
      if (this.isDown) this.#opensAt = this.now + this.#handshakeMs();
      else if (this.now >= this.#opensAt) this.#move();
    }
  }

  #obey(): void {
    while (this.now >= this.doubt.dueAt) {
      const step = this.doubt.next(this.now);
      if (step === null) throw new Error('A step was due, but none was named');
      if (step === 'ping') this.#ping();
      else if ((step === 'dial') !== (this.#opensAt === null)) throw new Error(`${step} came out of turn`);
      else this.#opensAt = step === 'dial' ? this.now + this.#handshakeMs() : null;
      if (step === 'dial') this.dials.push(this.now);
    }
  }

  #handshakeMs(): number {
    return [0, 1, 2, 3].reduce((sum) => sum + this.shape.delayMs(), 0);
  }

  #open() {
    return { up: new Way(this), down: new Way(this), isForgotten: false, isReplying: false };
  }

  #move(): void {
    this.moves++;
    this.#opensAt = null;
    this.#socket = this.#open();
    this.doubt.connected(this.now);
    if (this.#call?.piecesLeft) this.#send();
    else this.#socket.up.send(100, () => this.#acknowledge());
  }

  #acknowledge(): void {
    this.#socket.down.send(50, () => {
      this.doubt.heard(50, this.now);
      this.doubt.progressed();
    });
  }

  #send(): void {
    const call = this.#call;
    const bytes = Math.min(call.up, PIECE_BYTES);
    this.doubt.used(this.now);
    for (let piece = call.piecesLeft; piece > 0; piece--) {
      if (this.doubt.wantsPingBefore(bytes)) this.#ping();
      this.doubt.wrote(bytes);
      this.#socket.up.send(bytes, () => {
        if (--call.piecesLeft === 0) call.replyAt = this.now + call.thinkMs;
        this.#acknowledge();
      });
      if (bytes === PIECE_BYTES) this.#ping();
    }
  }

  #reply(): void {
    this.#socket.isReplying = true;
    for (let left = this.#call.down; left > 0; left -= PACKET_BYTES) {
      const bytes = Math.min(left, PACKET_BYTES);
      this.#socket.down.send(bytes, () => {
        this.doubt.heard(bytes, this.now);
        if (left > PACKET_BYTES) return;
        this.doubt.used(this.now);
        this.#socket.isReplying = false;
        this.#call = null;
      });
    }
  }

  #ping(): void {
    const { up, down } = this.#socket;
    const at = this.now;
    this.pings++;
    this.#pingedAt = at;
    this.doubt.pinged(at);
    up.send(14, () =>
      down.send(10, () => {
        this.doubt.ponged(at, this.now);
        this.doubt.heard(10, this.now);
      }),
    );
  }
}

const steady = (rttMs: number, bytesPerSecond?: number): Shape => ({ delayMs: () => rttMs / 2, bytesPerSecond });
const between = (min: number, max: number) => fc.integer({ min, max });
const calls = (mostBytes: number) =>
  fc.array(fc.record({ up: between(50, mostBytes), down: between(50, 4 * mostBytes), pauseMs: between(0, 7000) }), {
    minLength: 1,
    maxLength: 12,
    size: 'max',
  });
const check = (property: fc.IProperty<unknown>, numRuns = 100) => fc.assert(property, { seed: 24, numRuns });

function use(link: Link, work: { up: number; down: number; pauseMs: number }[]): void {
  for (const { up, down, pauseMs } of work) {
    link.call(up, down);
    link.wait(pauseMs);
  }
}

test('at a round trip of 100 ms, the first answer after a silent drop takes under 2 s, whatever came before', () => {
  check(
    fc.property(calls(100_000), between(50, 1500), (work, bytes) => {
      const link = new Link(steady(100, 300_000));
      use(link, work);
      link.abandon();
      expect(link.call(bytes)).toBeLessThan(2000);
      expect(link.dials).toHaveLength(1);
    }),
  );
});

test('a large call into a dead socket is dialled for as soon as a small one', () => {
  const link = new Link(steady(100));
  link.wait(20_000);
  link.abandon();
  expect(link.call(200_000)).toBeLessThan(1500);
});

test('on a link that has been seen to be wide, a drop in mid-upload costs under 2 s', () => {
  const link = new Link(steady(100, 1_000_000));
  const undisturbedMs = link.call(1_000_000);
  const dropAt = link.now + 500;
  const ms = link.call(1_000_000, 100, 0, () => link.now === dropAt && link.abandon());
  expect([link.moves, ms - undisturbedMs < 2000]).toEqual([1, true]);
});

test('one drop after another, each in mid-upload, does not make the next slower to notice', () => {
  const link = new Link(steady(100, 1_000_000));
  link.call(100_000);
  for (let drop = 1; drop <= 20; drop++) {
    link.doubt.wrote(3000);
    link.abandon();
    expect(link.call(drop % 5 ? 100 : 40_000)).toBeLessThan(2100);
  }
});

test('a drop while a call is thought over is noticed within the time that the call has taken, and a second', () => {
  check(
    fc.property(between(100, 20_000), (dropMs) => {
      const link = new Link(steady(100));
      link.call(100, 100, 30_000, () => link.now >= dropMs && link.moves === 0 && link.abandon());
      expect(link.dials[0] - dropMs).toBeLessThanOrEqual(Math.min(dropMs + 250, 5000) + 1200);
    }),
    30,
  );
});

test('10 minutes at 30 KB/s, with 100 to 500 ms of jitter and large replies, see at most one dial and no move', () => {
  const delays = fc.array(between(100, 500), { minLength: 997, maxLength: 997 });
  check(
    fc.property(delays, calls(75_000), fc.boolean(), (drawn, work, beganFast) => {
      let draws = 0;
      const jittery = { delayMs: () => drawn[draws++ % drawn.length], bytesPerSecond: 30_000 };
      const link = new Link(beganFast ? steady(0) : jittery);
      link.shape = jittery;
      while (link.now < 600_000) use(link, work);
      expect(link.dials.length).toBeLessThanOrEqual(1);
      expect(link.moves).toBe(0);
    }),
    40,
  );
});

test('a link that has become far slower is learnt after a few dials, and never moved', () => {
  const link = new Link(steady(20));
  link.shape = steady(4000);
  for (let call = 0; call < 50; call++) link.call();
  expect(link.dials.length).toBeLessThanOrEqual(3);
  expect(link.moves).toBe(0);
});

test('an upload gets across however narrow the link', () => {
  check(
    fc.property(between(500, 20_000), between(100, 160_000), (bytesPerSecond, bytes) => {
      const link = new Link(steady(50, bytesPerSecond));
      link.call(bytes);
      expect(link.moves).toBeLessThanOrEqual(bytesPerSecond >= 8000 ? 0 : 5);
    }),
    100,
  );
});

test('dials back off during an outage, which does not make the next drop slower to notice', () => {
  const link = new Link(steady(100));
  link.call(100, 100, 0, () => (link.isDown = link.now < 20_000));
  expect(link.dials.slice(1).map((at, index) => at - link.dials[index])).toEqual([3000, 6000]);
  link.abandon();
  expect(link.call()).toBeLessThan(2000);
});

test('dials that fail at once are spaced ever further apart, up to 2 s', () => {
  const doubt = new Doubt(100);
  doubt.pinged(0);
  const times = Array.from({ length: 6 }, () => {
    const at = doubt.dueAt;
    expect(doubt.next(at)).toBe('dial');
    doubt.dialFailed();
    return at;
  });
  expect(times).toEqual([1000, 1500, 2500, 4500, 6500, 8500]);
});

test('sockets that open and then say nothing get ever longer, so that in the end one is found dead', () => {
  const link = new Link(steady(100));
  while (link.now < 60_000) {
    link.abandon();
    link.wait(TICK_MS);
  }
  expect(link.dials).toHaveLength(5);
});

test('after a change of network the answer takes three round trips, though stale bytes are read first', () => {
  const link = new Link(steady(100));
  link.wait(3000);
  link.abandon();
  link.doubt.changed(link.now);
  link.doubt.heard(500, link.now + 1);
  expect(link.call()).toBeLessThanOrEqual(300 + 4 * TICK_MS);
});

test('a socket that outlives a change of network speaks first, and stays', () => {
  check(
    fc.property(between(40, 2000), (rttMs) => {
      const link = new Link(steady(rttMs));
      link.doubt.changed(0);
      link.wait(20_000);
      expect([link.dials.length, link.moves]).toEqual([1, 0]);
    }),
    30,
  );
});

test('an idle link is left to its own pings', () => {
  const link = new Link(steady(100));
  link.wait(10_000);
  const { pings } = link;
  link.wait(50_000);
  expect(link.pings - pings).toBe(10);
});

test('through any mix of faults, one dial at most is under way and every call is answered', () => {
  const fault = fc.constantFrom('abandon', 'change', 'outage', 'slower', 'none');
  check(
    fc.property(fc.array(fc.tuple(fault, between(0, 3000), between(50, 50_000)), { maxLength: 15 }), (steps) => {
      const link = new Link(steady(100));
      for (const [kind, ms, bytes] of steps) {
        const began = link.now;
        if (kind === 'abandon') link.abandon();
        if (kind === 'change') link.doubt.changed(link.now);
        if (kind === 'slower') link.shape = steady(ms, 20_000);
        expect(
          link.call(bytes, bytes, 0, () => (link.isDown = kind === 'outage' && link.now < began + 4 * ms)),
        ).toBeLessThan(120_000);
        link.isDown = false;
      }
    }),
  );
});
