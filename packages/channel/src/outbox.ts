import { type Frame, FrameKind } from './packet.ts';

/** No later message of another lane overtakes one of this lane. */
export const CONTROL_LANE = 0;
/** The most text in a frame, and a lane's share of each round. */
export const FRAME_SIZE = 16 * 1024;
/** What holding a message or a frame costs beside its text, so that tiny ones are bounded too. */
export const OVERHEAD = 32;

export interface Message<Tag> {
  lane: number;
  text: string;
  /** What it counts as in a backlog, if it stands for a longer text. */
  size?: number;
  /** The sender's own; it does not travel. */
  tag: Tag;
  /** Called once the peer has acknowledged all of it. */
  delivered?: () => void;
}

export interface OutgoingFrame<Tag> extends Frame {
  /** The message that this frame completes. */
  completes: Message<Tag> | null;
}

interface Entry<Tag> {
  message: Message<Tag>;
  next: Entry<Tag> | null;
}

interface Queue<Tag> {
  head: Entry<Tag>;
  tail: Entry<Tag>;
  /** How much of the head has been cut into frames. */
  offset: number;
  size: number;
  largest: Entry<Tag> | null;
  spentThisTurn: number;
}

/** Messages that wait for the window, a queue for each lane. It cuts them into frames, and lanes take turns. */
export class Outbox<Tag> {
  /** Only lanes with something to send, in the order of their turns. */
  readonly #queueByLane = new Map<number, Queue<Tag>>();
  #count = 0;

  get count(): number {
    return this.#count;
  }

  /** What waits in a lane, leaving out one large message. */
  backlog(lane: number): number {
    const queue = this.#queueByLane.get(lane);
    return queue ? queue.size - sizeOf(queue.largest) : 0;
  }

  push(message: Message<Tag>): void {
    const entry: Entry<Tag> = { message, next: null };
    const size = sizeOf(entry);
    const queue = this.#queueByLane.get(message.lane);
    this.#count++;
    if (!queue) {
      this.#queueByLane.set(message.lane, {
        head: entry,
        tail: entry,
        offset: 0,
        size,
        largest: entry,
        spentThisTurn: 0,
      });
      return;
    }
    queue.tail.next = entry;
    queue.tail = entry;
    queue.size += size;
    if (size > sizeOf(queue.largest)) queue.largest = entry;
  }

  cut(): OutgoingFrame<Tag> | null {
    const queue: Queue<Tag> | undefined =
      this.#queueByLane.get(CONTROL_LANE) ?? this.#queueByLane.values().next().value;
    if (!queue) return null;
    const { message } = queue.head;
    const { lane } = message;
    const end = frameEnd(message.text, queue.offset);
    const text = message.text.slice(queue.offset, end);
    const last = end === message.text.length;

    queue.offset = end;
    queue.spentThisTurn += text.length + OVERHEAD;
    if (queue.spentThisTurn >= FRAME_SIZE) {
      queue.spentThisTurn = 0;
      this.#queueByLane.delete(lane);
      this.#queueByLane.set(lane, queue);
    }
    if (last) this.#advance(lane, queue);
    return { lane, text, kind: last ? FrameKind.last : FrameKind.more, completes: last ? message : null };
  }

  /** Empties a lane. `begun` says that frames have already been cut from the first of its messages. */
  remove(lane: number): { messages: Message<Tag>[]; begun: boolean } {
    const queue = this.#queueByLane.get(lane);
    const messages: Message<Tag>[] = [];
    for (let entry = queue?.head ?? null; entry; entry = entry.next) messages.push(entry.message);
    this.#queueByLane.delete(lane);
    this.#count -= messages.length;
    return { messages, begun: queue !== undefined && queue.offset > 0 };
  }

  #advance(lane: number, queue: Queue<Tag>): void {
    const { head } = queue;
    this.#count--;
    queue.offset = 0;
    queue.size -= sizeOf(head);
    if (queue.largest === head) queue.largest = null;
    if (head.next) queue.head = head.next;
    else this.#queueByLane.delete(lane);
  }
}

function sizeOf(entry: Entry<unknown> | null): number {
  return entry ? (entry.message.size ?? entry.message.text.length) + OVERHEAD : 0;
}

/** Never between the halves of a surrogate pair: a packet has to survive being written as UTF-8. */
function frameEnd(text: string, start: number): number {
  const end = start + FRAME_SIZE;
  if (end >= text.length) return text.length;
  return (text.charCodeAt(end - 1) & 0xfc00) === 0xd800 ? end - 1 : end;
}
