import { Doubt } from '@tabhold/liveness/doubt';
import { DialError, isNetworkFailure } from '../dial/attach/dial-error.ts';
import { endsAttempt } from '../dial/attach/failures.ts';
import type { RouteContext, Twin, Wire, WireObserver } from '../dial/route.ts';
import { onNetworkChange } from '../host/network-changes.ts';

const REFUSED_AT = 'link.secondRefusedAt';
/** A proxy may also refuse for a reason that passes. */
const REFUSAL_LASTS_MS = 3_600_000;

export interface SecondPathOwner {
  /** Of the keeper's page. Without a keeper, nothing could carry on over another socket. */
  keeperId(): string | undefined;
  /** A new socket has spoken before the watched one. */
  opened(wire: Wire): void;
  /** This machine's network has changed while the link is down. */
  retry(): void;
}

/** Dials a keeper again where that costs nothing: beside a socket that is in doubt, or in place of one that has dropped. */
export class SecondPath {
  #twin: Twin | undefined;
  #doubt: Doubt | undefined;
  #wire: Wire | null = null;
  #dialling: AbortController | null = null;
  #timer: { at: number; handle: NodeJS.Timeout } | null = null;
  #stopListening: (() => void) | undefined;
  #hasShortCut = false;
  /** The keeper whose own websocket the endpoint does not serve. */
  #unserved: string | undefined;

  constructor(
    private readonly context: Pick<RouteContext, 'memory' | 'log'>,
    private readonly owner: SecondPathOwner,
  ) {}

  get isFree(): boolean {
    return this.#twin !== undefined && this.owner.keeperId() !== undefined;
  }

  /** Takes the way from a socket that the route has dialled. */
  learn(wire: Wire): void {
    this.#twin = wire.twin;
  }

  /** The browser is at another endpoint from now on. */
  forget(): void {
    this.#twin = undefined;
    this.context.memory.write(REFUSED_AT, null);
  }

  /** `rttMs` is null if the endpoint has answered no ping, and then its silence says nothing. */
  watch(wire: Wire, rttMs: number | null): void {
    if (!this.isFree || rttMs === null) return this.stop();
    this.#doubt ??= new Doubt(rttMs);
    this.#doubt.connected(performance.now());
    this.#unwatch();
    this.#stopListening ??= onNetworkChange(() => this.#changed());
    this.#wire = wire;
    wire.observer = this.#observer(wire, this.#doubt);
    this.#schedule();
  }

  /** The watched socket has ended, and the keeper waits. */
  dropped(): void {
    this.#unwatch();
    this.#hasShortCut = true;
  }

  stop(): void {
    this.#unwatch();
    this.#stopListening?.();
    this.#stopListening = undefined;
  }

  /** Tries the keeper's own websocket, once for each drop: only the route can tell what a failure means. */
  async shortCut(signal: AbortSignal): Promise<Wire | null> {
    const isDue = this.#hasShortCut && this.isFree;
    this.#hasShortCut = false;
    return isDue ? this.#dialPage(signal) : null;
  }

  /** The keeper did not answer on this socket. A proxy may lead every path to the browser's websocket. */
  wasUseless(wire: Wire): void {
    if (wire.isPage && wire.open) this.#unserved = this.owner.keeperId();
  }

  /** The endpoint will not have two connections. */
  wasRefused(): void {
    this.context.log.info('the endpoint refused a second connection');
    this.context.memory.write(REFUSED_AT, Date.now());
  }

  /** The keeper's own websocket spares a round trip. Null if the endpoint does not serve it. */
  async #dialPage(signal: AbortSignal): Promise<Wire | null> {
    const keeperId = this.owner.keeperId();
    if (!this.#twin || keeperId === this.#unserved) return null;
    try {
      return await this.#twin(signal, keeperId);
    } catch (error) {
      if (!(error instanceof DialError) || isNetworkFailure(error) || endsAttempt(error)) throw error;
      if (error.code === 'not_cdp') this.#unserved = keeperId;
      return null;
    }
  }

  #observer(wire: Wire, doubt: Doubt): WireObserver {
    const thenSchedule =
      (note: (value: number) => void) =>
      (value = 0): void => {
        note(value);
        this.#schedule();
      };
    return {
      used: thenSchedule(() => doubt.used(performance.now())),
      progressed: thenSchedule(() => doubt.progressed()),
      pinged: thenSchedule((at) => doubt.pinged(at)),
      ponged: thenSchedule((pingedAt) => doubt.ponged(pingedAt, performance.now())),
      heard: thenSchedule((bytes) => doubt.heard(bytes, performance.now())),
      writing(bytes): void {
        if (doubt.wantsPingBefore(bytes)) wire.ping();
        doubt.wrote(bytes);
      },
    };
  }

  #changed(): void {
    if (!this.#wire) return void (this.isFree && this.owner.retry());
    this.#doubt?.changed(performance.now());
    this.#act();
  }

  /** A timer that turns out to be early is left to run, which spares setting one for each message. */
  #schedule(): void {
    const at = (this.#wire && this.#doubt?.dueAt) ?? Number.POSITIVE_INFINITY;
    if (at >= (this.#timer?.at ?? Number.POSITIVE_INFINITY)) return;
    clearTimeout(this.#timer?.handle);
    const due = (): void => {
      this.#timer = null;
      // After the socket has been read, in case it is the daemon that was held up.
      setImmediate(() => this.#act());
    };
    this.#timer = { at, handle: setTimeout(due, Math.max(0, Math.ceil(at - performance.now()))).unref() };
  }

  #act(): void {
    for (;;) {
      const step = this.#wire && this.#doubt?.next(performance.now());
      if (!step) return this.#schedule();
      if (step === 'ping') this.#wire?.ping();
      else if (step === 'hangUp') this.#dialling?.abort();
      else void this.#dialBeside();
    }
  }

  async #dialBeside(): Promise<void> {
    const refusedAt = this.context.memory.read<number>(REFUSED_AT) ?? 0;
    if (Date.now() - refusedAt < REFUSAL_LASTS_MS) return;
    this.#dialling = new AbortController();
    const { signal } = this.#dialling;
    try {
      const wire = (await this.#dialPage(signal)) ?? (await (this.#twin as Twin)(signal));
      // The old socket may have spoken in this very turn.
      this.#act();
      if (signal.aborted) void wire.close('the first connection spoke first');
      else this.owner.opened(wire);
    } catch (error) {
      if (signal.aborted) return;
      // Whoever cannot be reached has refused nothing.
      if (error instanceof DialError && error.code !== 'endpoint_unreachable') this.wasRefused();
      this.#doubt?.dialFailed();
      this.#schedule();
    }
  }

  #unwatch(): void {
    if (this.#wire) this.#wire.observer = null;
    this.#wire = null;
    this.#dialling?.abort();
    clearTimeout(this.#timer?.handle);
    this.#timer = null;
  }
}
