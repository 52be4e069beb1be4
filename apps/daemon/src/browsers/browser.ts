/**
 * One browser's life, and where recovery from a drop is decided:
 *
 *   idle, failed ── a use ──▶ connecting ──▶ ready ── a drop ──▶ reconnecting ──▶ ready
 *   connecting, reconnecting ── refused for good, or `grace` over ──▶ failed
 *   connecting, reconnecting ── another browser answers, or ours has exited ──▶ gone
 *
 * The broker, and with it every bridge, lasts through `reconnecting` only if the link can resume.
 */

import { EventEmitter } from 'node:events';
import type { CloseReport } from '@tabhold/protocol/api/events';
import type { BrowserState, BrowserView } from '@tabhold/protocol/api/status';
import type { Variables } from '@tabhold/protocol/caller';
import { CdpError } from '@tabhold/protocol/cdp/types';
import type { CloseReason } from '@tabhold/protocol/close-codes';
import type { TabholdError } from '@tabhold/protocol/errors';
import { pEvent } from 'p-event';
import { CommandError } from '../dial/command/command-error.ts';
import { createRoute, describeSource, needsRelease } from '../dial/create-route.ts';
import type { LinkMemory } from '../dial/route.ts';
import { environmentOf } from '../host/environment.ts';
import type { Link, LinkContext } from '../link/link.ts';
import type { EventFields, Events } from '../store/events.ts';
import type { BrowserRecord, Identity, Records } from '../store/records.ts';
import type { AttachedSource, Source } from '../store/source.ts';
import { Attempts, wasHeard } from './attempts.ts';
import { BrokerHost, type HostedSession } from './broker-host.ts';
import { Callers } from './callers.ts';
import { LinkHistory } from './link-history.ts';
import { linkMemory } from './link-memory.ts';
import { Recovery } from './recovery.ts';
import { type Stall, type StallWatch, stallOf, watchStalls } from './stalls.ts';
import { goneError, LINK_LOST, lostBecause, lostMidwayError, unavailableError, unreachableFor } from './verdicts.ts';

/** Bridges that cannot be kept wait this long for a verdict, so that a browser that has gone is reported as gone. */
const VERDICT_MS = 1000;

type Phase =
  | { name: 'idle' }
  | { name: 'connecting' | 'reconnecting'; recovery: Recovery; cause: string }
  | { name: 'ready'; broker: BrokerHost }
  | { name: 'failed'; error: TabholdError }
  | { name: 'gone'; cause: string };

export interface BrowserParts extends Pick<LinkContext, 'settings' | 'home' | 'log'> {
  records: Records;
  events: Events;
  createLink(source: Source, context: LinkContext): Link;
  /** Called before anybody hears of it. */
  gone(browser: Browser): void;
  /** Each is given every new broker, to observe it or add rules. */
  features: ((broker: BrokerHost) => void)[];
}

export class Browser extends EventEmitter<{ state: [BrowserState]; stall: [Stall | null] }> {
  readonly sessions = new Map<string, HostedSession>();
  readonly link: Link;
  readonly #linkContext: LinkContext;
  readonly #history: LinkHistory;
  readonly #attempts: Attempts;
  readonly #callers: Callers;
  #phase: Phase;
  #broker: BrokerHost | null = null;
  #verdictTimer: NodeJS.Timeout | undefined;
  #stalls: StallWatch | undefined;
  /** What clients are told of the latest drop, if the browser turns out to be the same. */
  #lost = LINK_LOST;

  constructor(
    readonly record: BrowserRecord,
    private readonly parts: BrowserParts,
  ) {
    super();
    this.setMaxListeners(0);
    this.#phase = record.goneCause === null ? { name: 'idle' } : { name: 'gone', cause: record.goneCause };
    this.#callers = new Callers(record, () => this.#save());
    this.#linkContext = this.#contextOfLink();
    this.link = parts.createLink(record.source, this.#linkContext);
    this.#attempts = new Attempts(this.link, parts.settings);
    this.#history = new LinkHistory(this.link, parts.settings, (type, fields) => this.#record(type, fields));
  }

  get id(): string {
    return this.record.id;
  }

  get state(): BrowserState {
    return this.#phase.name;
  }

  /** Whether a new session should be put on it. Providers seldom say that a browser has ended, and a command can make another. */
  get joinable(): boolean {
    const replaceable = this.record.source.kind === 'command' && this.record.identity !== null;
    return this.state !== 'gone' && !(replaceable && this.lastError);
  }

  /** Whether it runs on until we release it. */
  get needsRelease(): boolean {
    return needsRelease(this.record.source, this.memory);
  }

  /** Whether a person has allowed its link, or is being asked for the first time and may yet do so. */
  get consented(): boolean {
    const isFirst = this.state === 'connecting' && this.record.identity === null;
    return this.#attempts.asksUser && (this.state === 'ready' || isFirst);
  }

  get memory(): LinkMemory {
    return this.#linkContext.memory;
  }

  /** Also during an outage that it may survive. */
  get broker(): BrokerHost | null {
    return this.#broker;
  }

  /** When the present outage began, by `Date.now()`. Null while it is ready, or nobody wants it to be. */
  get downSince(): number | null {
    return this.#history.downSince;
  }

  /** Why it is not connected, if an attempt has failed. */
  get lastError(): TabholdError | null {
    const phase = this.#phase;
    if ('recovery' in phase) return phase.recovery.lastError;
    return phase.name === 'failed' ? phase.error : null;
  }

  view(): BrowserView {
    const { source, identity, goneCause } = this.record;
    const waiting = 'recovery' in this.#phase ? this.#phase.recovery.waiting : null;
    const stall = this.#stalls?.current()?.cause;
    return {
      id: this.id,
      endpoint: source.kind === 'extension' ? 'extension' : describeSource(source),
      product: identity?.product ?? null,
      state: stall ? 'stalled' : this.state,
      detail: goneCause ?? waiting ?? this.lastError?.message ?? stall ?? this.link.engines?.stall ?? null,
      link: { mode: this.link.mode, notice: this.link.notice, ...this.link.traffic(), ...this.#history.counts },
    };
  }

  addSession(session: HostedSession): void {
    this.sessions.set(session.id, session);
    this.#broker?.targets.addSession(session);
  }

  removeSession(id: string): void {
    this.sessions.delete(id);
    this.#broker?.targets.removeSession(id);
  }

  /** Logs where it was thrown, and not its message, which could quote a payload. */
  readonly fault = (thrown: unknown): void => {
    const where = (thrown as Error).stack?.split('\n').filter((line) => /^\s+at /.test(line));
    this.parts.log.error({ browserId: this.id, where }, 'a message could not be handled');
  };

  /** A client on this machine uses it, and may have the agent or the proxy that it now needs. */
  calledBy(caller: Variables | undefined): void {
    if (caller) this.#callers.offer(caller, this.state);
  }

  /** Starts connecting, unless it is connected, already trying, or gone. */
  wake(): void {
    if (this.state === 'idle' || this.state === 'failed') this.#recover('connecting', 'the browser was not connected');
  }

  /** Waits for the link: up to `waitForBrowser`, or for a first connection as long as its one attempt takes. */
  async ready(signal?: AbortSignal): Promise<BrokerHost> {
    if (this.#phase.name === 'ready') return this.#phase.broker;
    this.wake();
    const decided = (): boolean => !('recovery' in this.#phase);
    const timeout = this.record.identity ? Math.max(1, this.#patience()) : undefined;
    if (!decided()) await pEvent(this, 'state', { filter: decided, timeout, signal }).catch(() => {});
    signal?.throwIfAborted();
    return this.#readyBroker();
  }

  /** Gives a daemon that has just started a moment to reach it, so that the first answer is not "waiting". */
  async settled(): Promise<void> {
    if (this.state !== 'connecting' || this.lastError) return;
    await pEvent(this, 'state', { timeout: VERDICT_MS }).catch(() => {});
  }

  /** Runs a command's work, and stops waiting for it once the link has been down for `waitForBrowser`. */
  patiently<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const watch = (state: BrowserState): void => {
        if (state === 'reconnecting') this.ready().catch(() => reject(lostMidwayError()));
      };
      const { losses } = this.#history;
      this.on('state', watch);
      work()
        // A broker that closes fails its calls as the browser would, but those may have run.
        .then(resolve, (error) =>
          reject(error instanceof CdpError && this.#history.losses > losses ? lostMidwayError() : error),
        )
        .finally(() => this.off('state', watch));
    });
  }

  /** Dials the same browser at another endpoint from now on. Nothing is closed, so its clients can resume there. */
  reroute(source: AttachedSource): void {
    const route = createRoute(source, this.#linkContext);
    this.parts.records.saveBrowser({ ...this.record, source });
    this.record.source = source;
    this.link.reroute?.(route);
    this.#attempts.restraint.reset();
    this.#record('link.rerouted', { endpoint: describeSource(source) });
    const phase = this.#phase;
    if ('recovery' in phase) this.#recover(phase.name, phase.cause);
  }

  /** After a release it is gone, even if that fails, so that nothing dials or launches it again. */
  async close({ release, closeReason }: { release: boolean; closeReason: CloseReason }): Promise<void> {
    const atClose = this.#atClose();
    this.#closeBroker(closeReason);
    if (this.state !== 'gone') this.#enter(release ? { name: 'gone', cause: closeReason.reason } : { name: 'idle' });
    const report = await this.link.close({ release, cause: closeReason.reason });
    if (report) this.#record('link.closed', { ...report, ...atClose });
  }

  /** A sleeping extension learns of a new daemon only at its next alarm. */
  #patience(): number {
    const { waitForBrowser, waitForExtension } = this.parts.settings;
    const awaitsFirstCall = !this.link.abilities.dials && this.link.traffic().lastByteAgoMs === null;
    return awaitsFirstCall ? waitForExtension : waitForBrowser;
  }

  #readyBroker(): BrokerHost {
    const phase = this.#phase;
    if (phase.name === 'ready') return phase.broker;
    if (phase.name === 'gone') throw goneError(phase.cause);
    const { lastError } = this;
    if (lastError && !this.record.identity) throw lastError;
    const waiting = 'recovery' in phase && phase.recovery.waiting;
    const why = [lastError?.message, waiting && `tabhold is ${waiting}.`].filter(Boolean).join(' ');
    const error = unavailableError(why || null, lastError?.fix);
    throw lastError instanceof CommandError ? lastError.causing(error) : error;
  }

  #recover(name: 'connecting' | 'reconnecting', cause: string): void {
    const isKnown = this.record.identity !== null;
    const series = { isKnown, afterDrop: name === 'reconnecting' };
    const attempt = (own: Recovery): Promise<void> =>
      this.#callers.during(
        () => this.#attempt(own, cause),
        (thrown) => !own.signal.aborted && !wasHeard(thrown),
      );
    const recovery = new Recovery({
      ...this.#attempts.plan(series, attempt),
      failed: (error) => (error.code === 'browser_gone' && isKnown ? this.#gone(error) : this.#fail(error)),
    });
    this.#enter({ name, recovery, cause });
  }

  async #attempt(recovery: Recovery, cause: string): Promise<void> {
    const { signal } = recovery;
    const known = this.record.identity;
    const { identity, ...connected } = await this.#attempts.connect(recovery, {
      known,
      boundTabs: () => [...this.sessions.values()].flatMap(({ tabs }) => [...tabs.keys()]),
      lost: (why) => {
        this.#lost = lostBecause(why);
      },
    });
    signal.throwIfAborted();
    if (connected.resumed && this.#broker) {
      this.#history.resumed(cause, connected.replayed);
      this.#enter({ name: 'ready', broker: this.#broker });
      return;
    }
    // A slow link may take any time over this, so it has no limit, and `status` says what is being waited for.
    const slow = setTimeout(() => {
      recovery.waiting = 'waiting for the browser to list its targets';
    }, this.parts.settings.deadAfter);
    const broker = await this.#startBroker(identity, signal).finally(() => clearTimeout(slow));
    const { mode, notice } = this.link;
    if (known) this.#record('link.reattached', { cause, outageMs: this.#history.outageMs, mode, notice });
    else this.#record('link.opened', { endpoint: this.view().endpoint, product: identity.product, mode, notice });
    this.#enter({ name: 'ready', broker });
  }

  async #startBroker(identity: Identity, signal: AbortSignal): Promise<BrokerHost> {
    this.#closeBroker(this.#lost);
    const { userAgent, defaultContext } = identity;
    const { kind } = this.record.source;
    const personal = kind !== 'launched' && !userAgent.includes('Headless');
    const { drawsBehind, attachesQuietly } = this.link.abilities;
    const broker = new BrokerHost({
      link: this.link,
      facts: { userAgent, defaultContext, personal, drawsBehind, attachesQuietly },
      sessions: this.sessions,
      fault: this.fault,
      overflowed: () => this.#restart(broker, "more events arrived during an outage than the link's buffer holds"),
    });
    for (const addTo of this.parts.features) addTo(broker);
    this.#broker = broker;
    try {
      await broker.start();
      signal.throwIfAborted();
    } catch (error) {
      if (this.#broker === broker) this.#abandon(LINK_LOST);
      throw error;
    }
    this.record.identity = identity;
    this.#save();
    return broker;
  }

  #dropped(report: CloseReport, resumable: boolean, why?: string): void {
    this.#history.dropped(report, this.#atClose());
    // In any other state a broker was still starting, and ending it fails that attempt.
    if (this.state !== 'ready') return this.#abandon(LINK_LOST);
    this.#lost = why ? lostBecause(why) : LINK_LOST;
    if (!resumable) this.#verdictTimer = setTimeout(() => this.#closeBroker(this.#lost), VERDICT_MS);
    this.#recover('reconnecting', report.cause);
  }

  #atClose(): EventFields {
    return { linkState: this.state, pending: this.#broker?.pending ?? 0 };
  }

  #restart(broker: BrokerHost, cause: string): void {
    if (this.#broker !== broker) return;
    this.#abandon(LINK_LOST);
    this.#recover('reconnecting', cause);
  }

  #fail(error: TabholdError): void {
    const { outageMs } = this.#history;
    this.#record('link.failed', { code: error.code, cause: error.message });
    this.#enter({ name: 'failed', error });
    this.#abandon(unreachableFor(outageMs));
  }

  #gone({ message: cause }: TabholdError): void {
    this.record.goneCause = cause;
    this.#save();
    this.#record('browser.gone', { cause });
    this.parts.gone(this);
    this.#enter({ name: 'gone', cause });
  }

  #abandon(closeReason: CloseReason): void {
    this.#closeBroker(closeReason);
    this.link.reset();
  }

  #closeBroker(closeReason: CloseReason): void {
    clearTimeout(this.#verdictTimer);
    const broker = this.#broker;
    this.#broker = null;
    broker?.close(closeReason);
  }

  #enter(phase: Phase): void {
    const left = this.#phase;
    this.#phase = phase;
    if ('recovery' in left && phase.name !== 'ready') left.recovery.cancel();
    if ('recovery' in phase) this.#history.down();
    else if (phase.name !== 'failed') this.#history.up();
    this.#stalls?.stop();
    const look = (): Stall | null => stallOf(this.link, this.parts.settings);
    this.#stalls = phase.name === 'ready' ? watchStalls(look, this.#stalled) : undefined;
    this.emit('state', phase.name);
  }

  readonly #stalled = (stall: Stall, isOver: boolean): void => {
    this.#history.stalled(stall, isOver);
    this.emit('stall', isOver ? null : stall);
  };

  #contextOfLink(): LinkContext {
    const { settings, home, log } = this.parts;
    return {
      browserId: this.id,
      settings,
      home,
      log: log.child({ browserId: this.id }),
      memory: linkMemory(this.parts.records, this.id),
      environment: (base) => environmentOf(this.#callers.variables, settings, base),
      listener: {
        message: (data) => this.#broker?.receive(data),
        dropped: (report, resumable, why) => this.#dropped(report, resumable, why),
        moved: (report, silentSince, replayed) => {
          this.#history.dropped(report, this.#atClose(), silentSince);
          this.#history.resumed(report.cause, replayed);
        },
        retryNow: () => ('recovery' in this.#phase ? this.#phase.recovery.hurry() : this.wake()),
      },
    };
  }

  #save(): void {
    this.parts.records.attempt(() => this.parts.records.saveBrowser(this.record));
  }

  #record(type: string, fields: EventFields): void {
    this.parts.events.record(type, { browserId: this.id, ...fields });
  }
}
