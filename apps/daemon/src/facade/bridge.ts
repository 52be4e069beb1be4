import type { Socket } from 'node:net';
import { CloseCode, type CloseReason } from '@tabhold/protocol/close-codes';
import { formatDuration } from '@tabhold/protocol/duration';
import pTimeout from 'p-timeout';
import type { ClientHandle } from '../browsers/broker-host.ts';
import type { CallWitness, ClientWitness } from '../browsers/witness.ts';
import type { Settings } from '../host/settings.ts';
import { isLoopback } from '../server/guards.ts';
import type { OpenBridge, Session } from '../sessions/session.ts';
import { type Ending, WatchedSocket } from '../websocket/watched-socket.ts';
import type { ClientSocket } from './client-socket.ts';
import { HeldCalls } from './held-calls.ts';

/** What a client may leave unread, besides its one largest message. */
const MAX_BACKLOG_BYTES = 64 * 2 ** 20;
const MAX_DEFERRED_BYTES = 256 * 2 ** 20;
/** How long the record of a close waits for the client's own close frame. */
const ECHO_MS = 1000;
const TEXT = { binary: false };

export type Role = 'client' | 'executor';
export type BridgeSettings = Pick<Settings, 'pingAfter' | 'clientDeadAfter'>;

export interface BridgeInit {
  session: Session;
  client: ClientHandle;
  role: Role;
  protocol: OpenBridge['protocol'];
  webSocket: ClientSocket;
  socket: Socket;
  settings: BridgeSettings;
  witness: ClientWitness | undefined;
}

/** One client's websocket to a session's facade. However it ends, the ending is recorded once. */
export class Bridge {
  readonly role: Role;
  readonly protocol: OpenBridge['protocol'];
  readonly openedAt = Date.now();
  readonly #session: Session;
  readonly #client: ClientHandle;
  readonly #webSocket: ClientSocket;
  readonly #watched: WatchedSocket;
  /** CDP is witnessed in the broker, which has read each command already. */
  readonly #calls: CallWitness | undefined;
  readonly #held: HeldCalls;
  /** What would have passed, in either direction, while the session's clients were held for a move. */
  readonly #deferred = { passages: [] as (() => void)[], bytes: 0 };
  #largestUnread = 0;
  #recorded = Promise.resolve();

  constructor({ session, client, role, protocol, webSocket, socket, settings, witness }: BridgeInit) {
    this.role = role;
    this.protocol = protocol;
    this.#session = session;
    this.#client = client;
    this.#webSocket = webSocket;
    this.#calls = protocol === 'playwright' ? witness?.calls : undefined;
    this.#held = new HeldCalls(protocol);
    const noNetwork = isLoopback(socket.remoteAddress ?? '');
    this.#watched = new WatchedSocket(webSocket, socket, {
      peer: 'client',
      textOnly: webSocket.textOnly,
      badFrame: ({ message }) =>
        this.#watched.end({
          initiator: 'daemon',
          cause: webSocket.refusal?.reason ?? message,
          sent: webSocket.refusal,
        }),
      noNetwork,
      explain: (frame) => {
        if (frame) return 'the client closed the connection';
        return noNetwork
          ? 'the client exited, crashed or hung up, without a close frame'
          : 'the connection ended without a close frame';
      },
      ended: (ending) => {
        witness?.left(ending.cause);
        this.#recorded = this.#record(ending);
      },
    });
    webSocket.on('message', (data: Buffer, isBinary) => {
      if (isBinary) void this.close({ code: CloseCode.binaryFrame, reason: 'CDP messages must be text frames' });
      if (this.#watched.ending) return;
      this.#calls?.fromClient(data);
      this.#pass(data.length, () => this.#receive(data));
    });
    session.person.on('change', this.#releaseCalls);
    session.on('released', this.#passDeferred);
    // A script may keep the executor busy for as long as its run allows, and the daemon watches that process anyway.
    if (role === 'client' && webSocket.mayBePinged) this.#watch(settings);
    session.bridges.add(this);
    session.touch();
    witness?.joined();
    session.report('bridge.opened', { role });
  }

  pending(): number {
    return this.#client.pendingCalls() + this.#held.size;
  }

  /** Drops the commands that have not reached the browser. Each is answered with an error. */
  withdraw(): void {
    this.#client.withdraw();
  }

  /** Resolves when its pipelined input has been played. */
  drain(): Promise<void> {
    return this.#client.drain();
  }

  send(message: Uint8Array | string): void {
    this.#pass(message.length, () => this.#write(message));
  }

  /** An answer is held too: it would acknowledge a change that the session's copy lacks. */
  #pass(bytes: number, passage: () => void): void {
    if (!this.#session.isHeld) return passage();
    this.#deferred.passages.push(passage);
    this.#deferred.bytes += bytes;
    if (this.#deferred.bytes > MAX_DEFERRED_BYTES)
      void this.close({ code: CloseCode.tooSlow, reason: 'more than 256 MiB waited during a move of the session' });
  }

  readonly #passDeferred = (): void => {
    this.#deferred.bytes = 0;
    for (const passage of this.#deferred.passages.splice(0)) if (!this.#watched.ending) passage();
  };

  /** The link is shared and is never paused, so a client that does not keep up has to go. */
  #write(message: Uint8Array | string): void {
    if (this.#watched.ending) return;
    if (typeof message === 'string') this.#calls?.toClient(message);
    const unread = this.#webSocket.bufferedAmount;
    this.#largestUnread = Math.max(unread === 0 ? 0 : this.#largestUnread, message.length);
    if (unread + message.length - this.#largestUnread <= MAX_BACKLOG_BYTES) this.#webSocket.send(message, TEXT);
    else void this.close({ code: CloseCode.tooSlow, reason: 'the client left more than 64 MiB unread' });
  }

  /** Resolves when its ending is on record. */
  close({ code, reason }: CloseReason): Promise<void> {
    this.#watched.close(code, reason);
    return this.#recorded;
  }

  /** An executor holds its scripts' calls itself, as it must still be able to stop them. */
  #receive(call: Buffer): void {
    const isHeld = this.role === 'client' && this.#session.person.tookOver && this.#held.hold(call);
    if (!isHeld) this.#client.receive(call);
    else if (this.#held.overflowed)
      void this.close({ code: CloseCode.tooSlow, reason: 'the client sent more than 256 MiB during a take-over' });
  }

  readonly #releaseCalls = (): void => {
    if (!this.#session.person.tookOver) for (const call of this.#held.release()) this.#client.receive(call);
  };

  #watch({ pingAfter, clientDeadAfter }: BridgeSettings): void {
    const reason = `the client answered no ping for ${formatDuration(clientDeadAfter)} (clientDeadAfter)`;
    this.#watched.watch({ pingAfter, deadAfter: clientDeadAfter }, (verdict) => {
      if (verdict === 'ping') this.#webSocket.ping();
      if (verdict === 'dead') void this.close({ code: CloseCode.tooSlow, reason });
    });
  }

  async #record(ending: Ending): Promise<void> {
    const session = this.#session;
    const atTheEnd = {
      linkState: session.browser.state,
      durationMs: Date.now() - this.openedAt,
      pending: this.pending(),
    };
    session.bridges.delete(this);
    session.person.off('change', this.#releaseCalls);
    session.off('released', this.#passDeferred);
    session.touch();
    void this.#client.leave(ending.initiator === 'client');

    await pTimeout(this.#watched.closed, { milliseconds: ECHO_MS, message: false });
    session.report('bridge.closed', { role: this.role, ...this.#watched.report(ending), ...atTheEnd });
  }
}
