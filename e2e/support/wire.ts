import type { Socket } from 'node:net';

export interface Conditions {
  /** Drawn anew for each packet. */
  delayMs(): number;
  maxDelayMs(): number;
  bytesPerSecond(): number;
  silent(): boolean;
  /** Passes bytes that have crossed on to `to`. */
  deliver(bytes: Buffer, to: Socket): void;
}

type Packet = { dueAt: number } & ({ kind: 'data'; bytes: Buffer } | { kind: 'end' } | { kind: 'reset' });

const MAX_WINDOW = 4 * 1024 * 1024;
const PACKETS_PER_SECOND = 50;

/** One direction of one connection. As in TCP, nothing is lost or reordered, and a full window stops the sender. */
export class Wire {
  readonly #from: Socket;
  readonly #to: Socket;
  readonly #conditions: Conditions;
  #packets: Packet[] = [];
  #bytesInFlight = 0;
  #freeAt: number;
  #timer: NodeJS.Timeout | undefined;

  constructor(from: Socket, to: Socket, conditions: Conditions, opensAt = 0) {
    this.#from = from;
    this.#to = to;
    this.#conditions = conditions;
    this.#freeAt = opensAt;
    from.on('data', (bytes) => this.#send(bytes));
    from.on('end', () => this.#signal('end'));
    from.on('error', () => this.#signal('reset'));
    to.on('drain', () => this.flush());
  }

  flush(): void {
    clearTimeout(this.#timer);
    while (this.#packets.length > 0 && !this.#conditions.silent() && !this.#to.writableNeedDrain) {
      const wait = this.#packets[0].dueAt - performance.now();
      if (wait > 0) {
        this.#timer = setTimeout(() => this.flush(), wait).unref();
        break;
      }
      this.#arrive(this.#packets.shift()!);
    }
    const inTransit = (this.#conditions.bytesPerSecond() * (this.#conditions.maxDelayMs() + 100)) / 1000;
    if (this.#bytesInFlight > Math.min(inTransit, MAX_WINDOW)) this.#from.pause();
    else this.#from.resume();
  }

  #send(chunk: Buffer): void {
    const rate = this.#conditions.bytesPerSecond();
    const size = Math.min(chunk.length, Math.ceil(rate / PACKETS_PER_SECOND));
    for (let start = 0; start < chunk.length; start += size) {
      const bytes = chunk.subarray(start, start + size);
      this.#freeAt = Math.max(this.#freeAt, performance.now()) + (bytes.length / rate) * 1000;
      this.#packets.push({ kind: 'data', bytes, dueAt: this.#freeAt + this.#conditions.delayMs() });
    }
    this.#bytesInFlight += chunk.length;
    this.flush();
  }

  #signal(kind: 'end' | 'reset'): void {
    this.#packets.push({ kind, dueAt: performance.now() + this.#conditions.delayMs() });
    this.flush();
  }

  #arrive(packet: Packet): void {
    if (packet.kind === 'data') this.#bytesInFlight -= packet.bytes.length;
    if (this.#to.destroyed) return;
    if (packet.kind === 'data') this.#conditions.deliver(packet.bytes, this.#to);
    else if (packet.kind === 'end') this.#to.end();
    else abort(this.#to);
  }
}

/** Closes with a TCP reset where the socket can still send one. */
export function abort(socket: Socket): void {
  if (socket.destroyed || socket.connecting || socket.writableEnded) socket.destroy();
  else socket.resetAndDestroy();
}
