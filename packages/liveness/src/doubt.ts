// When to dial a second socket beside one that has gone quiet. It never ends a socket: `Liveness` does that.
//
// Only a ping is sure to draw an answer, so a socket in use is pinged soon after its last byte, and then ever less
// often. It is in doubt once the oldest open ping has drawn no byte at all for a few round trips, or from the moment
// that this machine's network changes. While it is in doubt, one dial after another is due. Any byte ends the doubt.

import { RoundTrips } from './round-trips.ts';

const NEVER = Number.POSITIVE_INFINITY;
/** Of the pauses between pings. Once they would be longer, the socket's own pings are enough. */
const PING_PAUSE_MS = { least: 250, most: 4000 };
/** With more than this beside it, a ping times the link's rate and not its round trip. */
const BULK_BYTES = 2048;
/** A pong says nothing of what was written behind its ping. */
const PONG_BYTES = 11;
/** The most that is written between two pings, and the time that it gets: before the link is known, and at least. */
const PIECE = { bytes: 16_000, firstMs: 2000, leastMs: 500 };
/** What is read this soon after a wake may have waited in the socket since before the sleep. */
const STALE_MS = 50;
/** From the start of one dial to the start of the next. */
const DIAL_PAUSE_MS = { least: 500, most: 2000 };
/** Enough for an ssh login through a jump host. It doubles with each failure, for a new network that is slower. */
const DIAL_LIMIT = { leastMs: 3000, roundTrips: 25 };

/** `hangUp` ends the dial that is under way. */
export type Step = 'ping' | 'dial' | 'hangUp';

interface Ping {
  at: number;
  /** What was written between the ping before and this one, and may not have crossed yet. */
  bytesAhead: number;
  /** How much had been read by then. Null if it waits behind another ping. */
  bytesRead: number | null;
}

/** It lasts over the sockets of one link. The owner reports what happens, and calls `next` from `dueAt` on. */
export class Doubt {
  readonly #roundTrips: RoundTrips;
  #pings: Ping[] = [];
  #bytesAhead = 0;
  #bytesRead = 0;
  #pieceMs = PIECE.firstMs;
  #usedAt = 0;
  #heardAt = 0;
  #pongedAt = 0;
  #change: { at: number; isPinged: boolean } | null = null;
  #dial: { endsAt: number } | null = null;
  #nextDialAt = 0;
  #failures = 0;
  /** Each doubles the patience. A message that is only slow would otherwise start over on one socket after another. */
  #fruitlessMoves = 0;

  constructor(rttMs: number) {
    this.#roundTrips = new RoundTrips(rttMs);
  }

  get dueAt(): number {
    return Math.min(this.#pingAt(), this.#dial?.endsAt ?? this.#dialAt());
  }

  /** The owner must take the step, and report a ping with `pinged`. */
  next(now: number): Step | null {
    if (now >= this.#pingAt()) return 'ping';
    if (this.#dial) {
      if (now < this.#dial.endsAt) return null;
      this.#dial = null;
      return 'hangUp';
    }
    if (now < this.#dialAt()) return null;
    const limitMs = Math.max(DIAL_LIMIT.leastMs, DIAL_LIMIT.roundTrips * this.#roundTrips.meanMs);
    // It counts as failed until a byte is heard.
    const backOff = 2 ** Math.min(this.#failures++, 16);
    this.#dial = { endsAt: now + limitMs * backOff };
    this.#nextDialAt = now + Math.min(DIAL_PAUSE_MS.least * backOff, DIAL_PAUSE_MS.most);
    return 'dial';
  }

  /** The link has another socket from now on. */
  connected(now: number): void {
    this.#fruitlessMoves = this.#dial ? this.#fruitlessMoves + 1 : 0;
    this.#pings = [];
    this.#bytesAhead = 0;
    this.#usedAt = now;
    this.#heardAt = now;
    this.#change = null;
    this.#dial = null;
  }

  /** The peer has taken in more of what it is owed, or is owed nothing. */
  progressed(): void {
    this.#fruitlessMoves = 0;
  }

  dialFailed(): void {
    this.#dial = null;
  }

  /** This machine has woken, or its addresses have changed. A dial under way set out over the old network. */
  changed(now: number): void {
    this.#change = { at: now, isPinged: false };
    this.#failures = 0;
    this.#nextDialAt = now;
    if (this.#dial) this.#dial.endsAt = now;
  }

  /** A message that somebody waits for was sent or received. */
  used(now: number): void {
    this.#usedAt = now;
  }

  /** Whether a ping should go ahead of this many bytes, since one behind them cannot tell a slow link from a dead one. */
  wantsPingBefore(bytes: number): boolean {
    return bytes >= BULK_BYTES && this.#pings.length === 0;
  }

  wrote(bytes: number): void {
    this.#bytesAhead += bytes;
  }

  pinged(now: number): void {
    const bytesRead = this.#pings.length === 0 ? this.#bytesRead : null;
    this.#pings.push({ at: now, bytesAhead: this.#bytesAhead, bytesRead });
    this.#bytesAhead = 0;
    if (this.#change) this.#change.isPinged = true;
  }

  /** A peer may answer only the latest of several pings. */
  ponged(pingedAt: number, now: number): void {
    const index = this.#pings.findIndex(({ at }) => at === pingedAt);
    const ping = this.#pings.splice(0, index + 1).at(-1);
    if (!ping) return;
    const wasAlone = ping.bytesRead !== null && this.#bytesRead - ping.bytesRead < BULK_BYTES;
    if (ping.bytesAhead >= PIECE.bytes) {
      const tookMs = now - Math.max(ping.at, this.#pongedAt);
      this.#pieceMs = Math.max(PIECE.leastMs, this.#pieceMs / 2, 2 * tookMs);
    } else if (ping.bytesAhead < BULK_BYTES && wasAlone) {
      this.#roundTrips.add(now - ping.at);
    }
    this.#pongedAt = now;
    if (this.#change && ping.at >= this.#change.at) this.#change = null;
    this.heard(0, now);
  }

  heard(bytes: number, now: number): void {
    this.#bytesRead += bytes;
    if (this.#change && now < this.#change.at + Math.max(STALE_MS, this.#roundTrips.meanMs / 2)) return;
    this.#change = null;
    this.#heardAt = now;
    this.#failures = 0;
    this.#nextDialAt = 0;
    if (this.#dial) this.#dial.endsAt = now;
    if (this.#pings.length === 0 && bytes > PONG_BYTES) this.#bytesAhead = 0;
  }

  #pingAt(): number {
    if (this.#change && !this.#change.isPinged) return this.#change.at;
    const pauseMs = Math.max(PING_PAUSE_MS.least, this.#heardAt - this.#usedAt);
    return this.#pings.length > 0 || pauseMs > PING_PAUSE_MS.most ? NEVER : this.#heardAt + pauseMs;
  }

  #dialAt(): number {
    if (this.#change) return this.#nextDialAt;
    const [ping] = this.#pings;
    if (!ping) return NEVER;
    const uploadMs = ping.bytesAhead < BULK_BYTES ? 0 : this.#pieceMs * Math.min(1, ping.bytesAhead / PIECE.bytes);
    const overdueMs = (this.#roundTrips.overdueMs + uploadMs) * 2 ** this.#fruitlessMoves;
    return Math.max(Math.max(ping.at, this.#heardAt) + overdueMs, this.#nextDialAt);
  }
}
