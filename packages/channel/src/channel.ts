// One end of a channel that delivers each message exactly once, in its lane's order, over a series of sockets.
//
// Messages are cut into frames, which are numbered across all lanes and kept until the peer acknowledges them. Each
// socket has an epoch. On a new one, both ends send again whatever is unacknowledged, and drop what they already
// have. Packets of any other epoch are ignored, so the first ack of an epoch is final: a frame that it does not cover
// never arrived, and never will unless it is sent again. That is what makes it safe to withdraw one.

import { FRAME_SIZE, type Message, Outbox, type OutgoingFrame, OVERHEAD } from './outbox.ts';
import { decodePacket, encodePacket, type Frame, FrameKind } from './packet.ts';
import { RepeatReader } from './repeats/reader.ts';
import { RepeatWriter } from './repeats/writer.ts';
import { SendWindow } from './window.ts';

/** Of all the lanes' unfinished messages together, in characters. */
const MAX_HELD_PIECES = 2 ** 30;
const WINDOW = { smallest: 4 * FRAME_SIZE, largest: 256 * FRAME_SIZE, targetDelayMs: 200 };

export interface ChannelOptions<Tag> {
  /** How many characters a burst may send before it has measured the link. */
  initialWindow: number;
  deliver(lane: number, text: string): void;
  /** A withdrawn message is now known never to reach the peer. */
  dropped(message: Message<Tag>): void;
}

interface Unacked<Tag> {
  frame: OutgoingFrame<Tag>;
  withdrawn: boolean;
  sentAt: number;
  /** How much was in flight once it had been sent. */
  flight: number;
}

interface Socket {
  epoch: number;
  /** Whether a packet has come over it, which tells how far the peer got on earlier sockets. */
  heard: boolean;
  /** How many of the unacknowledged frames have been sent over it, and their size. */
  sent: number;
  inFlight: number;
}

export class Channel<Tag> {
  readonly #options: ChannelOptions<Tag>;
  readonly #outbox = new Outbox<Tag>();
  readonly #window: SendWindow;
  readonly #repeats = { writer: new RepeatWriter<Tag>(), reader: new RepeatReader() };
  readonly #unacked: Unacked<Tag>[] = [];
  #heldPieces = 0;
  readonly #piecesByLane = new Map<number, string>();
  #socket: Socket | null = null;
  #acked = 0;
  #received = 0;
  #owed = 0;

  constructor(options: ChannelOptions<Tag>) {
    this.#options = options;
    this.#window = new SendWindow({ ...WINDOW, initial: options.initialWindow });
  }

  /** The size of what has arrived since the last ack was sent. */
  get owed(): number {
    return this.#owed;
  }

  /** How many messages the peer is not known to have. */
  get undelivered(): number {
    return this.#outbox.count + this.#unacked.filter(({ frame, withdrawn }) => frame.completes && !withdrawn).length;
  }

  /** The number of the first frame that waits for its ack, if any does. */
  get oldestUnacked(): number | null {
    return this.#unacked.length > 0 ? this.#acked : null;
  }

  /** The size of what waits for the window in a lane, leaving out one large message. */
  backlog(lane: number): number {
    return this.#outbox.backlog(lane);
  }

  /** Moves to a new socket. Both ends use the same epoch for it, and no epoch twice. */
  connect(epoch: number): void {
    this.#socket = { epoch, heard: false, sent: 0, inFlight: 0 };
    this.#window.restart();
  }

  disconnect(): void {
    this.#socket = null;
  }

  send(lane: number, text: string, tag: Tag, delivered?: () => void): void {
    this.#outbox.push(this.#repeats.writer.write({ lane, text, tag, delivered }));
  }

  /** Takes back a lane's messages so far. Each one is either reported as dropped, now or later, or delivered. */
  withdraw(lane: number): void {
    for (const unacked of this.#unacked) if (unacked.frame.lane === lane) unacked.withdrawn = true;
    this.#repeats.writer.withdraw(lane);
    const { messages, begun } = this.#outbox.remove(lane);
    if (begun) this.#unacked.push({ frame: voidFrame(lane), withdrawn: false, sentAt: 0, flight: 0 });
    for (const message of messages) this.#options.dropped(this.#repeats.writer.dropped(message));
  }

  /** The packets to write now. Call it after `connect`, `send` and `receive`. */
  flush(now: number): string[] {
    const packets: string[] = [];
    const socket = this.#socket;
    if (!socket) return packets;
    // Until the peer has been heard, whatever is sent again may be a waste of the link.
    const limit = socket.heard ? this.#window.size : FRAME_SIZE;
    while (socket.inFlight < limit) {
      const first = this.#acked + socket.sent;
      const frames = this.#fillPacket(socket, now);
      if (frames.length === 0) break;
      packets.push(this.#encode(socket, first, frames));
    }
    return packets;
  }

  /** A standalone ack, for when `flush` had nothing to carry one. */
  acknowledge(): string {
    if (!this.#socket) throw new Error('The channel has no socket to acknowledge on');
    return this.#encode(this.#socket, 0, []);
  }

  /** Says whether the packet came over the current socket. Throws if the socket has lost or mangled something. */
  receive(encoded: string, now: number): boolean {
    const { epoch, ack, first, frames } = decodePacket(encoded);
    const socket = this.#socket;
    if (socket?.epoch !== epoch) return false;
    if (first > this.#received) throw new Error(`Frame ${first} arrived before frame ${this.#received}`);
    socket.heard = true;
    if (ack > this.#acked) this.#release(socket, ack - this.#acked, now);
    this.#repeats.reader.beginPacket();
    for (const frame of frames.slice(this.#received - first)) this.#accept(frame);
    return true;
  }

  #fillPacket(socket: Socket, now: number): Frame[] {
    const frames: Frame[] = [];
    // A burst opens with small packets, so that some of it gets across however soon the socket is cut.
    const full = socket.inFlight + Math.max(FRAME_SIZE, Math.min(socket.inFlight, this.#window.size / 8));
    while (socket.inFlight < full) {
      const next = this.#unacked[socket.sent] ?? this.#cut();
      if (!next || (next.withdrawn && !socket.heard)) break;
      if (next.withdrawn) this.#erase(next);
      next.sentAt = now;
      socket.sent++;
      socket.inFlight += sizeOf(next.frame);
      next.flight = socket.inFlight;
      frames.push(next.frame);
    }
    return frames;
  }

  #cut(): Unacked<Tag> | null {
    const frame = this.#outbox.cut();
    if (!frame) return null;
    const unacked = { frame, withdrawn: false, sentAt: 0, flight: 0 };
    this.#unacked.push(unacked);
    return unacked;
  }

  /** The frame keeps its number, so that the count stays whole. */
  #erase(unacked: Unacked<Tag>): void {
    const { lane, completes } = unacked.frame;
    unacked.frame = voidFrame(lane);
    if (completes) this.#options.dropped(this.#repeats.writer.dropped(completes));
  }

  #encode({ epoch }: Socket, first: number, frames: Frame[]): string {
    this.#owed = 0;
    return encodePacket({ epoch, ack: this.#received, first, frames });
  }

  #release(socket: Socket, count: number, now: number): void {
    const released = this.#unacked.splice(0, count);
    const sentHere = released.slice(0, socket.sent);
    const newest = sentHere.at(-1);
    this.#acked += count;
    socket.sent -= sentHere.length;
    const size = sentHere.reduce((sum, { frame }) => sum + sizeOf(frame), 0);
    socket.inFlight -= size;
    const waiting = this.#outbox.count > 0 || this.#unacked.length > socket.sent;
    if (!waiting && socket.inFlight < FRAME_SIZE) this.#window.restart();
    else if (newest) this.#window.acknowledged(newest.flight, now - newest.sentAt);
    if (newest) this.#repeats.writer.pace.acknowledged(size, newest.flight, now - newest.sentAt);
    for (const { frame } of released) frame.completes?.delivered?.();
  }

  #accept(frame: Frame): void {
    const { lane, kind } = frame;
    const before = this.#piecesByLane.get(lane) ?? '';
    const text = kind === FrameKind.last ? this.#repeats.reader.read(before + frame.text) : before + frame.text;
    const held = this.#heldPieces + (kind === FrameKind.more ? frame.text.length : -before.length);
    if (held > MAX_HELD_PIECES) throw new Error('The peer has begun more messages than can be held');
    this.#heldPieces = held;
    this.#received++;
    this.#owed += sizeOf(frame);
    if (kind === FrameKind.more) this.#piecesByLane.set(lane, text);
    else this.#piecesByLane.delete(lane);
    if (kind === FrameKind.last) this.#options.deliver(lane, text);
  }
}

function voidFrame(lane: number): OutgoingFrame<never> {
  return { lane, kind: FrameKind.void, text: '', completes: null };
}

function sizeOf(frame: Frame): number {
  return frame.text.length + OVERHEAD;
}
