import { EventEmitter } from 'node:events';
import { type Broker, createBroker } from '@tabhold/broker/broker';
import type { Effects } from '@tabhold/broker/effects';
import { UNANSWERED } from '@tabhold/broker/lookout';
import {
  type Address,
  BrokerState,
  type BrowserFacts,
  type CdpSession,
  type Client,
  CONTROL_LANE,
  type Next,
  ROOT,
  type Session,
} from '@tabhold/broker/state';
import type { Trouble } from '@tabhold/broker/troubles';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import {
  CdpError,
  type EventParams,
  type Method,
  type Outcome,
  type Params,
  type Result,
  type TargetInfo,
} from '@tabhold/protocol/cdp/types';
import { Chain } from '@tabhold/protocol/chain/chain';
import { CHAIN } from '@tabhold/protocol/chain/steps';
import type { CloseReason } from '@tabhold/protocol/close-codes';
import type { Receiver } from '@tabhold/protocol/engine/host';
import { TabholdError } from '@tabhold/protocol/errors';
import type { EngineClient, Lane, Link } from '../link/link.ts';
import { loadNewTab } from './blank-tab.ts';
import { readDownloadEvent } from './download-events.ts';
import { KeeperClock } from './keeper-clock.ts';
import { LocalChains } from './local-chains.ts';
import type { CommandWitness, Witness } from './witness.ts';

/** Waits until a blank new tab has what must hold from its first request. Says whether it may load, and never rejects. */
export type TabGate = (targetId: string) => Promise<boolean>;

export interface TabListener {
  bind(info: TargetInfo, opened: boolean): void;
  tabChanged(info: TargetInfo): void;
  tabGone(targetId: string, cause: string): void;
}

/** A session, with what it wants to hear from the broker. It outlives any one broker. */
export interface HostedSession extends Session {
  readonly tabGate: TabGate | undefined;
  readonly witness?: Witness;
  readonly book: TabListener;
  report(type: string, fields: { cause: string }): void;
}

export type { Receiver };

export interface ClientOptions {
  /** Also sees the tabs in contexts that the session's other clients made. */
  allContexts?: boolean;
  /** Makes this target the client's root, as on Chrome's `/devtools/page/<id>`. */
  rootTargetId?: string;
  /** The only folder that it may name for its downloads. */
  downloadFolder?: string;
  /** It is an engine in the link's keeper. */
  inKeeper?: boolean;
  /** Whether its uploads may have this path looked up on the daemon's disk. By default, any. */
  mayName?(path: string): boolean;
  witness?: CommandWitness;
}

export interface ClientHandle extends EngineClient {
  pendingCalls(): number;
  /** Drops the commands that have not reached the browser. Each is answered with an error. */
  withdraw(): void;
  /** Resolves when its pipelined input has been played. */
  drain(): Promise<void>;
}

export interface BrokerHostParts {
  link: Pick<Link, 'openLane' | 'claim' | 'traffic' | 'abilities' | 'engines'>;
  facts: BrowserFacts;
  /** By id, kept up to date by their owner. */
  sessions: ReadonlyMap<string, HostedSession>;
  /** The broker has lost messages of its own, and cannot go on. */
  overflowed(): void;
  fault(thrown: unknown): void;
}

type Events = { event: [BrowserMessage]; cdpSessionClosed: [CdpSession]; contextDisposed: [string] };

/**
 * Runs a broker in the daemon: gives it a link, a clock and its clients' sockets, and gives the daemon promises. It
 * lives as long as the browser keeps our CDP sessions: for one socket on a direct link, and across drops on a keeper.
 */
export class BrokerHost extends EventEmitter<Events> {
  readonly targets: Broker['targets'];
  /** For the features that add rules. */
  readonly core: Pick<Broker, 'rules' | 'scope' | 'commands' | 'cdpSessions' | 'exchange' | 'keeperTerms'>;
  readonly #state: BrokerState;
  readonly #broker: Broker;
  readonly #lanes = new Map<number, Lane>();
  readonly #receivers = new Map<Client, Receiver>();
  readonly #options = new WeakMap<Client, ClientOptions>();
  readonly #keeperClock = new KeeperClock();
  readonly #chains = new LocalChains((data) => this.#broker.receive(data));
  #alarm: { at: number; timer: NodeJS.Timeout } | undefined;
  #claimsDue = false;
  #closed: CloseReason | undefined;

  constructor(private readonly parts: BrokerHostParts) {
    super();
    this.setMaxListeners(0);
    this.#state = new BrokerState(parts.facts);
    this.#broker = createBroker(this.#state, this.#effects());
    this.core = this.#broker;
    this.targets = this.#broker.targets;
    this.#lanes.set(CONTROL_LANE, parts.link.openLane({ control: true, overflowed: parts.overflowed }));
    for (const session of parts.sessions.values()) this.targets.addSession(session);
  }

  get facts(): BrowserFacts & { sharesDisk: boolean; lanesTakeTurns: boolean } {
    const { facts, link } = this.parts;
    return { ...facts, sharesDisk: link.abilities.sharesDisk, lanesTakeTurns: link.engines !== undefined };
  }

  get roundTripMs(): number {
    return this.parts.link.traffic().rttMs ?? 0;
  }

  /** The root, on the lane on which a command comes after the start of each monitor so far. */
  get behindMonitors(): Address {
    return { ...ROOT, lane: this.#state.monitors.lane ?? ROOT.lane };
  }

  /** How many commands are under way at the browser. */
  get pending(): number {
    return this.#state.exchange.pendingById.size;
  }

  async start(): Promise<void> {
    this.parts.link.claim(this.targets.claims());
    await this.#result((next) => this.#broker.tabs.list(next));
  }

  mayName(client: Client, path: string): boolean {
    return this.#options.get(client)?.mayName?.(path) ?? true;
  }

  /** What the browser says is input, so a fault in reading it ends nothing. */
  receive(data: Uint8Array): void {
    this.#broker.steps.guard(null, () => this.#receive(data));
  }

  #receive(data: Uint8Array): void {
    if (this.#chains.take(data)) return;
    const download = readDownloadEvent(data);
    if (!download) return this.#broker.receive(data);
    // No client's CDP session has asked the browser for these.
    if (this.#state.cdpSessionsById.has(download.sessionId)) return;
    this.#broker.receive(Buffer.from(JSON.stringify(download)));
  }

  async connect(sessionId: string, receiver: Receiver, options: ClientOptions): Promise<ClientHandle> {
    const { allContexts = false, rootTargetId, downloadFolder, inKeeper } = options;
    const { clients, commands, steps } = this.#broker;
    const client = clients.add({ session: this.#sessionOf(sessionId), allContexts, downloadFolder, inKeeper });
    const leave = (clean: boolean): void => {
      this.#receivers.delete(client);
      steps.guard(null, () => clients.leave(client, clean));
    };
    this.#receivers.set(client, receiver);
    this.#options.set(client, options);
    try {
      const root = this.targets.get(rootTargetId ?? '');
      if (rootTargetId !== undefined && !(root && this.targets.sees(client, root))) {
        throw new TabholdError('tab_not_found', `The session has no target ${rootTargetId}.`);
      }
      await this.#result((next) => steps.guard(client, () => clients.open(client, root?.info, next)));
    } catch (error) {
      leave(false);
      throw this.#closed ? new TabholdError('browser_unavailable', `Not connected: ${this.#closed.reason}.`) : error;
    }
    const lane = this.#lanes.get(client.lane);
    return {
      upstream: lane && { lane, ruled: this.#broker.rules.methods() },
      receive: (command) => steps.guard(client, () => commands.receive(client, command)),
      pendingCalls: () => client.pending.calls,
      withdraw: () => commands.withdraw(client),
      drain: () => this.#drain(client.lane),
      leave,
    };
  }

  /** A command that passes no rule, by default on the broker's own browser-level CDP session. */
  call<M extends Method>(method: M, params?: Params<M>, to: Address = this.#state.control): Promise<Result<M>> {
    return this.#result((next) => this.#broker.exchange.request(to, method, params, next));
  }

  /** Commands that pass no rule and cross the link together, on the lane of `to` and by default for its CDP session. */
  chain(to: Address = this.#state.control): Chain {
    return new Chain((steps) => this.#broker.exchange.chain(to.lane, steps), to);
  }

  async openTab(sessionId: string, params: Params<'Target.createTarget'>): Promise<string> {
    const session = this.#sessionOf(sessionId);
    const open = (next: Next<Outcome>): void => this.#broker.tabs.open(session, this.#state.control, params, next);
    return (await this.#result<{ targetId: string }>(open)).targetId;
  }

  /** Starts or ends the lookouts on a session's tabs, as its witness now wants. */
  review({ tabs }: Session): void {
    for (const targetId of tabs.keys()) this.#broker.monitors.review(targetId);
  }

  /** Resolves when all that a tab has to tell its lookout has arrived, which for a stuck tab may be never. */
  recall(targetId: string): Promise<void> {
    return new Promise((next) => this.#broker.lookouts.recall(targetId, next));
  }

  /** The ids of the requests that a tab's page is waiting for, as far as its lookout knows. */
  async unansweredRequests(targetId: string): Promise<string[]> {
    const post = this.#broker.monitors.of(targetId)?.post;
    if (!post) return [];
    const answer = await this.call((post.lookout ? 'Browser.getVersion' : UNANSWERED) as Method, undefined, post.page);
    return [...(post.lookout?.unanswered ?? (answer as { ids?: string[] }).ids ?? [])];
  }

  refresh(targetId: string): Promise<void> {
    return new Promise((next) => this.#broker.tabs.refresh(targetId, next));
  }

  warm(): Promise<unknown> {
    return this.#result((next) => this.#broker.attachers.warm(next));
  }

  /** The one that a tab shows, if it opened while the tab was watched. */
  dialogOf(targetId: string): EventParams<'Page.javascriptDialogOpening'> | null {
    return this.#broker.monitors.of(targetId)?.dialog ?? null;
  }

  /** Why a tab is stuck. Null if it answers within `patienceMs`, or is gone. */
  troubleOf(targetId: string, patienceMs: number): Promise<Trouble | null> {
    return new Promise((next) => this.#broker.troubles.find(targetId, patienceMs, next));
  }

  /** Waits for an answer from a tab, and says whether it came. A slow link does not count against the tab. */
  answeredWithin(answer: Promise<unknown>, patienceMs: number, via: Address = this.#state.control): Promise<boolean> {
    const { probes } = this.#broker;
    return new Promise((next) => {
      if (this.#closed) return next(false);
      const watch = probes.watch(patienceMs, via, next);
      void Promise.allSettled([answer]).then(() => probes.finish(watch, true));
    });
  }

  /** Records something that went wrong for a session and has no command to fail. */
  report({ id }: Session, type: string, cause: string): void {
    this.parts.sessions.get(id)?.report(type, { cause });
  }

  close(why: CloseReason): void {
    if (this.#closed) return;
    this.#closed = why;
    clearTimeout(this.#alarm?.timer);
    this.#broker.close(why);
  }

  #effects(): Effects {
    const { link, sessions, fault } = this.parts;
    return {
      now: () => performance.now(),
      roundTripMs: () => this.roundTripMs,
      wakeAt: (at) => this.#wakeAt(at),

      openLane: (lane, { pipelineInput }) =>
        this.#lanes.set(lane, link.openLane({ pipelineInput, overflowed: () => this.#broker.overflowed(lane) })),
      send: ({ lane: id, sessionId }, { data, ...command }) => {
        const lane = this.#lanes.get(id);
        if (lane && command.method === CHAIN && !lane.runsChains) this.#chains.start(lane, data);
        else lane?.send({ ...command, sessionId, data: Buffer.from(data.buffer, data.byteOffset, data.length) });
      },
      withdraw: (lane) => this.#lanes.get(lane)?.withdraw(),
      drain: (lane, next) => this.#drain(lane).then(next),
      closeLane: (lane) => {
        this.#chains.closeLane(this.#lanes.get(lane));
        this.#lanes.get(lane)?.close();
        this.#lanes.delete(lane);
      },
      claimsChanged: () => this.#claimSoon(),

      deliver: (client, message) => this.#receivers.get(client)?.send(message),
      end: (client, why) => this.#receivers.get(client)?.close(why),

      tabBound: ({ id }, info, opened) => {
        sessions.get(id)?.witness?.tabBound(info, opened);
        sessions.get(id)?.book.bind(info, opened);
      },
      tabChanged: ({ id }, info) => sessions.get(id)?.book.tabChanged(info),
      tabGone: ({ id }, targetId, cause) => sessions.get(id)?.book.tabGone(targetId, cause),
      loadsTabs: ({ id }) => sessions.get(id)?.tabGate !== undefined,
      loadTab: ({ id }, targetId, url, next) => this.#load(id, targetId, url).then(next, () => next()),
      report: (session, type, cause) => this.report(session, type, cause),

      lookoutFor: ({ id }, targetId) => {
        const orders = sessions.get(id)?.witness?.lookoutFor(targetId);
        if (!orders) return null;
        return { ...orders, inKeeper: link.engines !== undefined, shared: !link.abilities.separateBuffers };
      },
      sighted: ({ id }, targetId, sighting) => {
        const { time, ageMs = 0 } = sighting;
        const toldAt = time === undefined ? Date.now() : this.#keeperClock.ours(time, Date.now());
        sessions.get(id)?.witness?.sighted(targetId, sighting, toldAt - ageMs);
      },
      asked: (command) => this.#options.get(command.client)?.witness?.asked(command),
      answered: (command, answer) => this.#options.get(command.client)?.witness?.answered(command, answer),

      event: (message) => this.emit('event', message),
      cdpSessionClosed: (cdp) => this.emit('cdpSessionClosed', cdp),
      contextDisposed: (contextId) => this.emit('contextDisposed', contextId),
      fault,
    };
  }

  /** Resolves when the navigation has begun. */
  async #load(sessionId: string, targetId: string, url: string): Promise<void> {
    if (await this.parts.sessions.get(sessionId)?.tabGate?.(targetId)) await loadNewTab(this, targetId, url).begun;
  }

  #sessionOf(id: string): Session {
    const session = this.targets.session(id);
    if (session) return session;
    throw new TabholdError('session_not_found', `Session ${id} has ended.`);
  }

  async #drain(lane: number): Promise<void> {
    await this.#lanes.get(lane)?.drain();
  }

  #result<T>(start: (next: Next<Outcome>) => void): Promise<T> {
    return new Promise((resolve, reject) =>
      start(({ result, error }) => (error ? reject(new CdpError(error)) : resolve(result as T))),
    );
  }

  #wakeAt(at: number): void {
    if (this.#closed || (this.#alarm && this.#alarm.at <= at)) return;
    clearTimeout(this.#alarm?.timer);
    const ring = (): void => {
      this.#alarm = undefined;
      this.#broker.steps.tick(performance.now());
    };
    this.#alarm = { at, timer: setTimeout(ring, Math.ceil(at - performance.now())) };
  }

  /** Once for a burst of changes. */
  #claimSoon(): void {
    if (this.#claimsDue) return;
    this.#claimsDue = true;
    queueMicrotask(() => {
      this.#claimsDue = false;
      if (!this.#closed) this.parts.link.claim(this.targets.claims());
    });
  }
}
