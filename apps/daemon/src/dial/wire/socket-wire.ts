import type { Socket } from 'node:net';
import type { LivenessLimits, Verdict } from '@tabhold/liveness/liveness';
import type { CloseFrame, CloseReport } from '@tabhold/protocol/api/events';
import { readMessage } from '@tabhold/protocol/cdp/envelope';
import { PendingCalls } from '@tabhold/protocol/cdp/pending-calls';
import { CloseCode } from '@tabhold/protocol/close-codes';
import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import type { WebSocket } from 'ws';
import { type Ending, WatchedSocket } from '../../websocket/watched-socket.ts';
import type { Twin, Wire, WireObserver } from '../route.ts';
import { Fragmenter, type FrameSink } from './fragmenter.ts';
import type { Meter } from './meter.ts';

/** Some providers close a connection that carries only pings. A command goes out after this many `pingAfter`s. */
const KEEP_ALIVE_PINGS = 3;
/** What `ws` reports for a close frame without a code. */
const NO_CODE = 1005;
/** The fragmenter's pings are a byte longer. They wait behind an upload, and so do not time the round trip. */
const TIMED_PING_BYTES = 8;

export interface OpenSocket {
  websocket: WebSocket;
  /** The socket under it. */
  socket: Socket;
  guid: string | null;
  isPage?: boolean;
  /** Removes what was sent to open the socket from a text that the other end wrote. */
  redact(text: string): string;
}

export class SocketWire implements Wire {
  readonly guid: string | null;
  readonly isPage: boolean;
  readonly compressed: boolean;
  twin: Twin | undefined;
  observer: WireObserver | null = null;
  /** What the browser calls itself, once it has been asked. */
  product: string | null = null;
  onmessage: (data: Buffer) => void = () => {};
  onclose: (report: CloseReport) => void = () => {};

  readonly #websocket: WebSocket;
  readonly #watched: WatchedSocket;
  readonly #limits: LivenessLimits;
  readonly #meter: Meter;
  readonly #fragmenter: Fragmenter;
  /** Chromium's own code uses -1 for "no id" in places, so counting starts below it. */
  readonly #calls = new PendingCalls(-2);
  #pingedAt = 0;
  #sentAt = performance.now();

  constructor({ websocket, socket, guid, isPage = false, redact }: OpenSocket, limits: LivenessLimits, meter: Meter) {
    this.guid = guid;
    this.isPage = isPage;
    this.compressed = websocket.extensions !== '';
    this.#websocket = websocket;
    this.#limits = limits;
    this.#meter = meter;
    this.#fragmenter = new Fragmenter(this.#sink(), meter);
    this.#watched = new WatchedSocket(websocket, socket, {
      peer: 'browser',
      badFrame: ({ message }) => this.#abandon('daemon', `the browser sent a bad frame (${message})`),
      explain,
      redact,
      ended: (ending) => {
        this.#fragmenter.clear();
        this.#calls.abandon(linkEnded(ending));
      },
      closed: (report) => {
        meter.retire(this.#watched);
        this.onclose(report);
      },
    });
    meter.add(this.#watched);
    this.#watched.watch(limits, (verdict) => this.#check(verdict));
    websocket.on('message', (data: Buffer) => {
      if (this.#watched.ending || this.#settle(data)) return;
      this.observer?.used();
      this.onmessage(data);
    });
    socket.on('data', ({ length }: Buffer) => this.observer?.heard(length));
    websocket.on('pong', (payload) => this.#measure(payload));
    this.ping();
  }

  get heardAt(): number {
    return this.#watched.heardAt;
  }

  get open(): boolean {
    return this.#watched.open;
  }

  get queued(): number {
    return this.#fragmenter.size;
  }

  send(data: Buffer): () => boolean {
    this.observer?.used();
    return this.#send(data);
  }

  call<Result = unknown>(method: string, params?: object, sessionId?: string): Promise<Result> {
    if (this.#watched.ending) return Promise.reject(linkEnded(this.#watched.ending));
    return new Promise((resolve, reject) => {
      const id = this.#calls.open(({ result, error }) => {
        if (error) reject(new TabholdError('cdp_error', `${method} failed: ${error.message}`));
        else resolve(result as Result);
      }, reject);
      this.#send(Buffer.from(JSON.stringify({ id, method, params, sessionId })));
    });
  }

  close(cause: string): Promise<CloseReport> {
    if (this.open) this.#watched.close(CloseCode.normal, cause);
    return this.#watched.closed;
  }

  abandon(cause: string): CloseReport {
    return this.#abandon('network', cause);
  }

  ping(): void {
    this.#pingedAt = this.#ping(TIMED_PING_BYTES);
  }

  #send(data: Buffer): () => boolean {
    if (this.#watched.ending) return () => true;
    this.#sentAt = performance.now();
    return this.#fragmenter.send(data);
  }

  #sink(): FrameSink {
    const websocket = this.#websocket;
    return {
      get bufferedAmount(): number {
        return websocket.bufferedAmount;
      },
      send: (data, options, written) => {
        this.observer?.writing(data.length);
        websocket.send(data, options, written);
      },
      ping: () => this.#ping(TIMED_PING_BYTES + 1),
    };
  }

  /** Says whether it answered a command of the wire's own, which alone have negative ids. */
  #settle(data: Buffer): boolean {
    try {
      const { id = 0 } = this.#calls.size > 0 ? readMessage(data) : {};
      const reply = id < 0 && JSON.parse(data.toString());
      // A server that only echoes sends the command back.
      return reply && !('method' in reply) && this.#calls.settle(id, reply);
    } catch {
      return false;
    }
  }

  #check(verdict: Verdict): void {
    const { pingAfter, deadAfter } = this.#limits;
    if (verdict === 'dead') {
      const silence = formatDuration(Math.max(0, Date.now() - this.#watched.heardAt));
      this.#abandon('network', `no byte from the browser for ${silence} (deadAfter is ${formatDuration(deadAfter)})`);
      return;
    }
    const now = performance.now();
    // A busy link needs no ping to prove life, but its round trip is still worth knowing.
    if (verdict === 'ping' || now - this.#pingedAt >= pingAfter) this.ping();
    if (now - this.#sentAt >= KEEP_ALIVE_PINGS * pingAfter) this.call('Browser.getVersion').catch(() => {});
  }

  /** The ping carries its time, which the pong echoes. */
  #ping(bytes: number): number {
    const now = performance.now();
    const payload = Buffer.alloc(bytes);
    payload.writeDoubleBE(now);
    this.#websocket.ping(payload);
    this.observer?.pinged(now);
    return now;
  }

  #measure(payload: Buffer): void {
    if (payload.length < TIMED_PING_BYTES) return;
    const pingedAt = payload.readDoubleBE();
    this.observer?.ponged(pingedAt);
    const rtt = payload.length === TIMED_PING_BYTES ? performance.now() - pingedAt : Number.NaN;
    if (rtt >= 0) this.#meter.rttMs = rtt < 10 ? Math.round(rtt * 10) / 10 : Math.round(rtt);
  }

  #abandon(initiator: Ending['initiator'], cause: string): CloseReport {
    const ending = this.#watched.end({ initiator, cause, sent: null });
    this.#websocket.terminate();
    return this.#watched.report(ending);
  }
}

function explain(frame: CloseFrame | null, errorCode: string | null): string {
  if (frame) return `the browser closed the websocket${frame.code === NO_CODE ? '' : ` with code ${frame.code}`}`;
  return `the connection ${errorCode ? `broke (${errorCode})` : 'ended without a close frame'}`;
}

function linkEnded({ cause }: Ending): TabholdError {
  return new TabholdError('browser_unavailable', `The link to the browser ended: ${cause}.`, {
    fix: 'Run `tabhold status` to see whether it is back.',
  });
}
