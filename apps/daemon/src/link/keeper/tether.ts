import type { Protocol } from 'devtools-protocol';
import { type KeeperAddress, outletName } from '../../keeper/contract.ts';
import { attach, unwrap } from '../../keeper/page-setup.ts';
import type { Wire } from '../route.ts';
import type { Conduit } from './conduit.ts';

/** Less than this can wait for the next command to carry its ack. */
const ACK_AT_ONCE = 8 * 1024;
const ACK_DELAY_MS = 20;

export interface TetherOptions {
  wire: Wire;
  conduit: Conduit;
  address: KeeperAddress;
  epoch: number;
  heartbeatMs: number;
  /** The keeper has ended, while the socket lives. */
  lost(cause: string): void;
}

export interface Replayed {
  toBrowser: number;
  fromBrowser: number;
}

interface WireEvent {
  method?: string;
  params?: { name?: string; payload?: string; sessionId?: string };
  sessionId?: string;
}

/** Carries a conduit's packets over one websocket: up as calls into the keeper, down as calls of a binding. */
export class Tether {
  readonly #options: TetherOptions;
  #sessionId: string | undefined;
  #state: 'attaching' | 'flowing' | 'untied' = 'attaching';
  #flushQueued = false;
  #ackTimer: NodeJS.Timeout | undefined;
  #heartbeat: NodeJS.Timeout | undefined;
  /** What the keeper turned out to lack, once it has been heard. */
  #toBrowser: number | null = null;
  /** Until the keeper has answered, its loss is a failure to tie. */
  #lose: (cause: string) => void;

  constructor(options: TetherOptions) {
    this.#options = options;
    this.#lose = options.lost;
  }

  /** Two round trips; commands set out after the first. Rejects if the socket ends or the keeper is not there. */
  async tie(): Promise<Replayed> {
    const { wire, address, lost } = this.#options;
    wire.onmessage = (data) => this.#onMessage(data);
    this.#sessionId = await attach(wire.call.bind(wire), address.targetId);
    const fromBrowser = await new Promise<number>((resolve, reject) => {
      this.#lose = (cause) => reject(new Error(cause));
      this.#greet().then(resolve, reject);
    });
    if (this.#state === 'untied') throw new Error('the keeper ended as it was reached');
    if (this.#toBrowser === null) throw new Error('Runtime.bindingCalled events do not come through');
    this.#lose = lost;
    return { toBrowser: this.#toBrowser, fromBrowser };
  }

  untie(): void {
    if (this.#state === 'flowing') this.#options.conduit.channel.disconnect();
    this.#state = 'untied';
    clearTimeout(this.#ackTimer);
    clearInterval(this.#heartbeat);
  }

  async #greet(): Promise<number> {
    const { wire, conduit, epoch, heartbeatMs } = this.#options;
    if (this.#state === 'untied') throw new Error('the attempt was given up');
    this.#state = 'flowing';
    conduit.channel.connect(epoch);
    conduit.onqueued = () => this.#flushSoon();
    this.#heartbeat = setInterval(() => this.#acknowledge(), heartbeatMs).unref();
    // A keeper that has crashed answers nothing, but this reports the crash again.
    wire.call('Inspector.enable', {}, this.#sessionId).catch(() => {});
    const greeted = Promise.all([
      wire.call('Runtime.addBinding', { name: outletName(epoch) }, this.#sessionId),
      this.#call<number>('(epoch,ack)=>tabhold.keeper.greet(epoch,ack)', epoch, conduit.channel.acknowledge()),
    ]);
    // Even with nothing to send, since a packet is what makes the keeper send.
    if (!this.#flush()) this.#acknowledge();
    return (await greeted)[1];
  }

  #onMessage(data: Buffer): void {
    const { method, params, sessionId } = parseEvent(data);
    if (this.#state !== 'flowing' || (sessionId ?? params?.sessionId) !== this.#sessionId) return;
    if (method === 'Runtime.bindingCalled') this.#receive(params?.payload ?? '');
    else if (method === 'Inspector.targetCrashed') this.#fail('the keeper crashed');
    else if (method === 'Target.detachedFromTarget') this.#fail("the keeper's tab was closed");
  }

  #receive(packet: string): void {
    const { channel } = this.#options.conduit;
    if (this.#state !== 'flowing') return;
    try {
      channel.receive(packet, performance.now());
    } catch {
      this.#fail('a packet from the keeper was lost or damaged on the way');
      return;
    }
    this.#toBrowser ??= channel.undelivered;
    this.#flushSoon();
  }

  /** Commands that a client wrote together go in one packet. */
  #flushSoon(): void {
    if (this.#flushQueued) return;
    this.#flushQueued = true;
    queueMicrotask(() => {
      this.#flushQueued = false;
      if (this.#state === 'flowing' && !this.#flush()) this.#acknowledgeInTime();
    });
  }

  #flush(): boolean {
    const packets = this.#options.conduit.channel.flush(performance.now());
    for (const packet of packets) this.#push(packet);
    return packets.length > 0;
  }

  #acknowledgeInTime(): void {
    const { channel } = this.#options.conduit;
    if (channel.owed >= ACK_AT_ONCE) this.#acknowledge();
    if (channel.owed === 0 || this.#ackTimer) return;
    this.#ackTimer = setTimeout(() => {
      this.#ackTimer = undefined;
      if (channel.owed > 0) this.#acknowledge();
    }, ACK_DELAY_MS);
  }

  #acknowledge(): void {
    this.#push(this.#options.conduit.channel.acknowledge());
  }

  #push(packet: string): void {
    this.#call<string | null>('packet=>tabhold.keeper.receive(packet)', packet).then(
      (ack) => ack && this.#receive(ack),
      (error: Error) => this.#options.wire.open && this.#fail(`the keeper no longer answers (${error.message})`),
    );
  }

  /** Not `Runtime.evaluate`, whose scripts pile up in the renderer. */
  async #call<Value>(functionDeclaration: string, ...values: unknown[]): Promise<Value> {
    const { wire, address } = this.#options;
    const { uniqueContextId } = address;
    const params = { functionDeclaration, uniqueContextId, arguments: values.map((value) => ({ value })) };
    return unwrap(
      await wire.call<Protocol.Runtime.EvaluateResponse>('Runtime.callFunctionOn', params, this.#sessionId),
    );
  }

  #fail(cause: string): void {
    if (this.#state !== 'flowing') return;
    this.untie();
    this.#lose(cause);
  }
}

/** A provider's proxy may put in messages of its own. */
function parseEvent(data: Buffer): WireEvent {
  try {
    return JSON.parse(data.toString()) ?? {};
  } catch {
    return {};
  }
}
