import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { defer } from './cleanup.ts';
import { listen } from './ports.ts';
import { type Range, seeded } from './random.ts';
import { abort, type Conditions, Wire } from './wire.ts';

/** `up` is towards the target. */
export type Direction = 'up' | 'down';

/** Each applies to each direction of each connection, so a round trip takes twice `delayMs`. */
export interface Shape {
  delayMs?: number;
  /** A further delay. Order is kept. */
  jitterMs?: Range;
  bytesPerSecond?: number;
}

interface Connection {
  sockets: Socket[];
  wires: Wire[];
  abandoned: boolean;
}

export async function startLink(target: { port: number }, shape: Shape = {}): Promise<FaultyLink> {
  const link = new FaultyLink(target, shape);
  await link.open();
  defer(() => link.close());
  return link;
}

/** A TCP relay to a loopback port that misbehaves on demand. */
export class FaultyLink {
  port = 0;
  /** `connections` counts all that were accepted, and `websockets` those that asked for an upgrade. */
  readonly counts = { connections: 0, websockets: 0, cuts: 0, up: 0, down: 0 };
  /** The path that each websocket asked for. */
  readonly upgrades: string[] = [];
  /** Called once bytes have been passed on. */
  onDelivered: ((direction: Direction) => void) | undefined;
  readonly #server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => this.#accept(socket));
  readonly #connections = new Set<Connection>();
  readonly #silent = new Set<Direction>();
  readonly #jitter = seeded(1);
  #target: { port: number };
  #shape: Shape;
  #tripwire: { direction: Direction; bytesLeft: number; tripped(): void } | undefined;
  #nextCut: NodeJS.Timeout | undefined;

  constructor(target: { port: number }, shape: Shape) {
    this.#target = target;
    this.#shape = shape;
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get openConnections(): number {
    return this.#connections.size;
  }

  /** The same URL, by way of this link. */
  via(url: string): string {
    return Object.assign(new URL(url), { host: `127.0.0.1:${this.port}` }).href;
  }

  /** Replaces the shape for bytes sent from now on. With no argument the link is fast again. */
  shape(shape: Shape = {}): void {
    this.#shape = shape;
  }

  /** Sends new connections elsewhere. */
  retarget(target: { port: number }): void {
    this.#target = target;
  }

  /** Resets every connection at both ends, losing what is on its way. New ones work. */
  reset(): void {
    if (this.#connections.size > 0) this.counts.cuts++;
    for (const { sockets } of this.#connections) sockets.forEach(abort);
    this.#connections.clear();
  }

  /** Resets once `bytes` more have crossed, in the middle of a message if need be. */
  resetAfter(direction: Direction, bytes: number): Promise<void> {
    return new Promise((tripped) => {
      this.#tripwire = { direction, bytesLeft: bytes, tripped };
    });
  }

  /** Resets at seeded intervals until `restore()`. */
  cutRandomly({ seed, everyMs }: { seed: number; everyMs: Range }): void {
    const draw = seeded(seed);
    const schedule = () => {
      this.#nextCut = setTimeout(() => {
        this.reset();
        schedule();
      }, draw(everyMs));
    };
    clearTimeout(this.#nextCut);
    schedule();
  }

  /** Resets, and refuses new connections until `restore()`. */
  refuse(): void {
    this.#server.close();
    this.reset();
  }

  /** Holds back every byte and every close, on new connections too, until `restore()` or `reset()`. */
  blackhole(direction?: Direction): void {
    for (const silenced of direction ? [direction] : (['up', 'down'] as const)) this.#silent.add(silenced);
  }

  /**
   * Today's connections stay open and silent, as when a router forgets them. New ones work. The returned function brings
   * the old ones back to life, with all that they held back.
   */
  abandon(): () => void {
    const abandoned = [...this.#connections].filter((connection) => !connection.abandoned);
    for (const connection of abandoned) connection.abandoned = true;
    return () => {
      for (const connection of abandoned) {
        connection.abandoned = false;
        for (const wire of connection.wires) wire.flush();
      }
    };
  }

  /** Ends refusal, blackhole and planned cuts. The shape stays. */
  async restore(): Promise<void> {
    clearTimeout(this.#nextCut);
    this.#tripwire = undefined;
    this.#silent.clear();
    for (const { wires } of this.#connections) for (const wire of wires) wire.flush();
    if (!this.#server.listening) await once(this.#server.listen(this.port, '127.0.0.1'), 'listening');
  }

  async open(): Promise<void> {
    this.port = await listen(this.#server);
  }

  close(): void {
    clearTimeout(this.#nextCut);
    this.refuse();
  }

  #accept(near: Socket): void {
    const far = connect({ host: '127.0.0.1', port: this.#target.port, allowHalfOpen: true, noDelay: true });
    const connection: Connection = { sockets: [near, far], wires: [], abandoned: false };
    // The TCP handshake costs a round trip before the first byte can leave.
    const opensAt = performance.now() + 2 * (this.#shape.delayMs ?? 0);
    // An upgrade may follow other requests on its connection.
    const readRequest = (bytes: Buffer) => {
      const text = bytes.toString('latin1');
      if (/^upgrade: websocket/im.test(text)) this.counts.websockets = this.upgrades.push(text.split(' ')[1]);
      else if (text.startsWith('GET ')) return;
      near.off('data', readRequest);
    };
    near.on('data', readRequest);
    connection.wires.push(
      new Wire(near, far, this.#conditions('up', connection), opensAt),
      new Wire(far, near, this.#conditions('down', connection)),
    );
    for (const socket of connection.sockets) {
      socket.on('close', () => near.destroyed && far.destroyed && this.#connections.delete(connection));
    }
    this.#connections.add(connection);
    this.counts.connections++;
  }

  #conditions(direction: Direction, connection: Connection): Conditions {
    return {
      delayMs: () => (this.#shape.delayMs ?? 0) + this.#jitter(this.#shape.jitterMs ?? [0, 0]),
      maxDelayMs: () => (this.#shape.delayMs ?? 0) + (this.#shape.jitterMs?.[1] ?? 0),
      bytesPerSecond: () => this.#shape.bytesPerSecond ?? Number.POSITIVE_INFINITY,
      silent: () => connection.abandoned || this.#silent.has(direction),
      deliver: (bytes, to) => this.#deliver(direction, bytes, to),
    };
  }

  #deliver(direction: Direction, bytes: Buffer, to: Socket): void {
    const tripwire = this.#tripwire?.direction === direction ? this.#tripwire : undefined;
    const allowed = bytes.subarray(0, tripwire?.bytesLeft);
    this.counts[direction] += allowed.length;
    to.write(allowed);
    this.onDelivered?.(direction);
    if (!tripwire) return;
    tripwire.bytesLeft -= allowed.length;
    if (tripwire.bytesLeft > 0) return;
    this.#tripwire = undefined;
    this.reset();
    tripwire.tripped();
  }
}
