// Spares a channel the bytes that it has carried before. Both ends keep the large texts that have crossed, of whatever
// lane, and a text that is like one of them crosses as a delta.
//
// Lanes overtake each other and messages are withdrawn, so the writer never counts on what it does not know. A base is
// a text that the peer has acknowledged, or one that is ahead in the same lane and cannot be dropped alone. A text is
// kept for as long as it is under way, or one that is based on it. Each header names what the peer is to forget, until
// one of those headers is known to have arrived.

import type { Message } from '../outbox.ts';
import { findDelta } from './find-delta.ts';
import { MARK, MEMORY, MOST_TEXTS, withHeader } from './format.ts';
import { likest } from './likeness.ts';
import { Pace } from './pace.ts';

/** A socket's own compression reaches back over a shorter text. */
const SHORTEST_TEXT = 8 * 1024;
/** A quick link gains only on such as the scripts that clients put into each document. The rest is kept in case it slows. */
const ON_QUICK_LINK = { memory: 8 * 2 ** 20, longestCompared: 512 * 1024 };
/** A text that differs by less than this share is a new version, and takes the place of its base. */
const NEW_VERSION = 1 / 32;

interface Kept {
  id: number;
  lane: number;
  text: string;
  state: 'underWay' | 'withdrawn' | 'arrived';
  /** How many messages under way need it, its own among them. */
  users: number;
}

export class RepeatWriter<Tag> {
  readonly pace = new Pace();
  /** Least recently used first. */
  readonly #kept = new Set<Kept>();
  /** The ids of texts that the peer may still have, and that are no longer kept here. */
  readonly #toForget = new Set<number>();
  readonly #dropByMessage = new WeakMap<Message<Tag>, () => Message<Tag>>();
  #lastId = 0;

  /** The message to send in this one's place. It must in time be either delivered or given to `dropped`. */
  write(original: Message<Tag>): Message<Tag> {
    const { text } = original;
    const written = text.length < SHORTEST_TEXT ? undefined : this.#keep(original);
    if (written || !text.startsWith(MARK)) return written ?? original;
    const escaped = { ...original, text: withHeader([], text) };
    this.#dropByMessage.set(escaped, () => original);
    return escaped;
  }

  /** Any of the lane's messages so far may now be dropped, while later ones are delivered. */
  withdraw(lane: number): void {
    for (const kept of this.#kept) if (kept.lane === lane && kept.state === 'underWay') kept.state = 'withdrawn';
  }

  /** Gives back the message that it was written for. */
  dropped(written: Message<Tag>): Message<Tag> {
    return this.#dropByMessage.get(written)?.() ?? written;
  }

  #keep(original: Message<Tag>): Message<Tag> | undefined {
    const { lane, text } = original;
    const isSlow = this.pace.isSlow();
    const memory = isSlow ? MEMORY : ON_QUICK_LINK.memory;
    // It could never be kept beside its next version.
    if (text.length > memory / 2) return undefined;
    const usable = [...this.#kept].filter(
      (kept) => kept.state === 'arrived' || (kept.state === 'underWay' && kept.lane === lane),
    );
    const base = isSlow || text.length <= ON_QUICK_LINK.longestCompared ? likest(text, usable.reverse()) : undefined;
    if (!this.#makeRoom(memory - text.length, base)) return undefined;

    const own: Kept = { id: ++this.#lastId, lane, text, state: 'underWay', users: 0 };
    const used = base ? [base, own] : [own];
    for (const kept of used) {
      kept.users++;
      this.#kept.delete(kept);
      this.#kept.add(kept);
    }
    const release = (): void => {
      for (const kept of used) kept.users--;
    };
    const forget = [...this.#toForget];
    const packed = pack(own, forget, base);
    const delivered = (): void => {
      release();
      own.state = 'arrived';
      for (const id of forget) this.#toForget.delete(id);
      if (base?.users === 0 && packed.length < NEW_VERSION * text.length) this.#evict(base);
      original.delivered?.();
    };
    const written = { ...original, text: packed, size: text.length, delivered };
    this.#dropByMessage.set(written, () => {
      release();
      this.#kept.delete(own);
      return original;
    });
    return written;
  }

  /** The lane that has the most gives way, so that a stream of pictures does not push out another client's snapshot. */
  #makeRoom(room: number, spared: Kept | undefined): boolean {
    for (;;) {
      const all = [...this.#kept];
      const isCrowded = all.length >= MOST_TEXTS;
      if (!isCrowded && all.reduce((sum, { text }) => sum + text.length, 0) <= room) return true;
      const shareByLane = new Map<number, number>();
      for (const { lane, text } of all)
        shareByLane.set(lane, (shareByLane.get(lane) ?? 0) + (isCrowded ? 1 : text.length));
      const share = ({ lane }: Kept): number => shareByLane.get(lane) ?? 0;
      const [first] = all.filter((kept) => kept.users === 0 && kept !== spared).sort((a, b) => share(b) - share(a));
      if (!first) return false;
      this.#evict(first);
    }
  }

  #evict(kept: Kept): void {
    this.#kept.delete(kept);
    this.#toForget.add(kept.id);
  }
}

function pack({ id, text }: Kept, forget: number[], base: Kept | undefined): string {
  const delta = base && findDelta(base.text, text);
  const packed = delta && withHeader([id, forget, base.id, delta.steps], delta.fresh);
  // Steps deflate less well than the text that they stand for.
  return packed && packed.length < text.length * 0.75 ? packed : withHeader([id, forget], text);
}
