import { LOOK_OUT, type LookoutOrders, UNANSWERED } from '@tabhold/broker/lookout';
import { SET_TERMS, type Terms } from '@tabhold/broker/own-contexts';
import { FLOODED, type Flood } from '@tabhold/broker/reach';
import type { ChannelDriver } from '@tabhold/channel/driver';
import { CONTROL_LANE, type Message } from '@tabhold/channel/outbox';
import { readHeader, writeFailure } from '@tabhold/protocol/cdp/envelope';
import { isSharedWorker } from '@tabhold/protocol/cdp/targets';
import { ChainRunner } from '@tabhold/protocol/chain/runner';
import { CHAIN } from '@tabhold/protocol/chain/steps';
import {
  type CommandHeader,
  decodeInstruction,
  encodeNote,
  LANE_LIMIT,
  MESSAGE_LIMIT_MIB,
  type Note,
} from '@tabhold/protocol/keeper/contract';
import { NOT_KEPT } from '@tabhold/protocol/keeper/kept-bodies';
import { Runner } from '@tabhold/read-ahead/runner';
import type { Protocol } from 'devtools-protocol';
import { type Attachment, Attachments, type LaneEnd } from './attachments.ts';
import { type Binding, decode, encode } from './binding.ts';
import { DOWNLOAD_BEGINS } from './engine-tabs.ts';
import { Floods } from './floods.ts';
import { HostedEngines } from './hosting/hosted-engines.ts';
import { InputPlayer } from './input-player.ts';
import type { RelayedCommand } from './input-queue.ts';
import { KeptBodies } from './kept-bodies.ts';
import { Lookouts } from './lookouts.ts';
import { paramsOf } from './params.ts';
import { TargetEvents, type TargetEventsParts } from './target-events.ts';

const MESSAGE_LIMIT = MESSAGE_LIMIT_MIB * 2 ** 20;
const TOO_LARGE = `The command ran, but its reply is over ${MESSAGE_LIMIT_MIB} MiB, the most that a keeper link carries. Ask for it in parts.`;

export interface RelayOptions extends Pick<TargetEventsParts, 'anchorId' | 'contextId' | 'clock' | 'unclaimed'> {
  browser: Pick<Binding, 'send' | 'post' | 'call'>;
  /** A message's tag says that the broker needs it even when its client has gone, to clean up after that client. */
  driver: ChannelDriver<boolean>;
  quit(): void;
}

/** Runs the daemon's commands, and sorts what the browser says into lanes. It parses only `Target` messages, and what lookouts, chains and read-ahead read. */
export class Relay {
  readonly #options: RelayOptions;
  readonly #control: LaneEnd = { id: CONTROL_LANE, open: true };
  readonly #laneById = new Map([[CONTROL_LANE, this.#control]]);
  readonly #sessions = new Attachments(this.#control);
  readonly #lookouts = new Lookouts(
    (lane, message) => this.#forward(lane, message),
    (session) => this.#detach(session),
    (lane) => this.#options.driver.channel.backlog(lane.id),
  );
  readonly #chains = new ChainRunner<LaneEnd>({
    toBrowser: (lane, header, command) => this.#obey(lane, { type: 'command', ...header }, command),
    reply: (lane, message) => this.#forward(lane, message),
    bytes: { decode, encode },
  });
  readonly #ahead = new Runner<LaneEnd>({
    toBrowser: (command) => this.#options.browser.send(command),
    toDaemon: (lane, message) => this.#forward(lane, message),
    release: (sessionId, objectId) => this.#release(sessionId, objectId),
    spoilt: (lane, triggerId) => this.#note({ type: 'spoilt', lane: lane.id, triggerId }),
  });
  readonly #bodies = new KeptBodies();
  readonly #floods: Floods;
  readonly #player: InputPlayer;
  readonly #engines: HostedEngines;
  readonly #targets: TargetEvents;

  constructor(options: RelayOptions) {
    this.#options = options;
    this.#player = new InputPlayer({
      clock: options.clock,
      run: (command) => this.#run(command),
      refuse: ({ lane, header }, why) => this.#pass(lane, writeFailure(header.id, header.sessionId, why)),
      failed: (lane, sessionId) => this.#note({ type: 'inputFailed', lane: lane.id, sessionId }),
      overflowed: (lane) => this.#overflow(lane),
    });
    this.#targets = new TargetEvents({
      ...options,
      sessions: this.#sessions,
      engines: () => this.#engines,
      isGuarded: () => [...this.#laneById.values()].some(({ intercepts }) => intercepts),
      pass: (lane, message, outlivesClient) => this.#pass(lane, message, outlivesClient),
      sendNews: (message, delivered) => options.driver.send(CONTROL_LANE, message, false, delivered),
    });
    this.#floods = new Floods({
      browser: options.browser,
      clock: options.clock,
      isUnderWay: (method, session) => this.#sessions.isUnderWay(method, session),
      flooded: (session, method) => this.#endFlood(session, method),
    });
    this.#engines = new HostedEngines({
      toDaemon: (lane, text) => this.#forward(lane, text),
      toBrowser: (lane, header, text) => this.#submit(lane, header, text),
      take: (lane, sessionId) => Boolean(this.#sessions.use(sessionId, lane)?.top),
      isOpened: (sessionId) => this.#targets.ownership.isOpened(this.#sessions.get(sessionId)?.top?.targetId),
      note: (note) => this.#note(note),
      arrivals: this.#targets.arrivals,
      toBroker: (event) => this.#forward(this.#control, event),
    });
  }

  fromDaemon(laneId: number, text: string): void {
    const lane = this.#laneById.get(laneId) ?? { id: laneId, open: true };
    this.#laneById.set(laneId, lane);
    const [instruction, body] = decodeInstruction(text);
    switch (instruction.type) {
      case 'command':
        if (!this.#ahead.admit(lane, instruction, this.#sessions.get(instruction.sessionId))) break;
        if (instruction.method === CHAIN) this.#chains.start(lane, body);
        else if (lane.shortCut) lane.shortCut.forwarded(instruction, body);
        else this.#obey(lane, instruction, body);
        break;
      case 'claim':
        this.#targets.ownership.claim(instruction.added, instruction.removed);
        for (const [id] of instruction.added) this.#options.unclaimed.remove(id);
        break;
      case 'drain':
        this.#player.drain(lane, () => this.#note({ type: 'drained', lane: laneId, ticket: instruction.ticket }));
        break;
      case 'release':
        this.#release(instruction.sessionId, instruction.objectId);
        break;
      case 'withdraw':
        this.#player.withdraw(lane);
        break;
      case 'close':
        this.#close(lane);
        this.#laneById.delete(laneId);
        this.#targets.ownership.closedLane(laneId);
        break;
      default:
        this.#engines.obey(lane, instruction, body);
    }
  }

  fromBrowser(message: string, { id, method, sessionId } = readHeader(message)): void {
    const isTooLarge = message.length > MESSAGE_LIMIT;
    if (id !== undefined) this.#onReply(id, isTooLarge ? writeFailure(id, sessionId, TOO_LARGE) : message);
    else if (isTooLarge) this.#overflow(this.#sessions.get(sessionId)?.lane ?? this.#control);
    else if (method !== undefined) this.#onEvent(method, sessionId, message);
    else this.#forward(this.#control, message);
    if (method !== undefined) this.#chains.hear({ method, sessionId }, () => message);
  }

  dropped({ text, tag }: Message<boolean>): void {
    if (tag) this.#forward(this.#control, text);
  }

  /** Whether a tab outside the sessions may depend on this CDP session's target. */
  isPublic(sessionId: string): boolean {
    const top = this.#sessions.get(sessionId)?.top;
    return top ? !this.#targets.ownership.owns(top) || this.#targets.ownership.isPublic(top) : false;
  }

  /** Closes the fullest lane but the broker's own, if all together hold more than this. */
  shed(limit: number): void {
    const backlog = ({ id }: LaneEnd): number => this.#options.driver.channel.backlog(id);
    const lanes = [...this.#laneById.values()].filter((lane) => lane !== this.#control);
    const [fullest] = lanes.sort((one, other) => backlog(other) - backlog(one));
    if (fullest && lanes.reduce((sum, lane) => sum + backlog(lane), 0) > limit) this.#overflow(fullest);
  }

  #obey(lane: LaneEnd, header: CommandHeader, text: string): void {
    if (header.method === LOOK_OUT || header.method === UNANSWERED) this.#lookOut(lane, header, text);
    else if (header.method === SET_TERMS) this.#setTerms(header, text);
    else if (header.method === 'Fetch.fulfillRequest') this.#fulfil(lane, header, text);
    else this.#submit(lane, header, text);
  }

  #fulfil(lane: LaneEnd, header: CommandHeader, text: string): void {
    const whole = this.#bodies.complete(text);
    if (whole) this.#submit(lane, header, whole);
    else this.#forward(lane, writeFailure(header.id, header.sessionId, NOT_KEPT));
  }

  #submit(lane: LaneEnd, header: CommandHeader, text: string): void {
    if (lane.open) this.#player.submit({ lane, session: this.#sessions.use(header.sessionId, lane), header, text });
  }

  #lookOut(lane: LaneEnd, { id, method, sessionId }: CommandHeader, command: string): void {
    const monitor = this.#sessions.use(sessionId, lane);
    if (monitor && method === LOOK_OUT) this.#lookouts.order(monitor, paramsOf<LookoutOrders | undefined>(command));
    const ids = monitor && this.#lookouts.unanswered(monitor);
    const reply = JSON.stringify({ id, result: { ids }, sessionId });
    if (!this.#chains.takeReply(id, () => reply)) this.#forward(lane, reply);
  }

  #setTerms({ id, sessionId }: CommandHeader, command: string): void {
    const home = this.#sessions.get(sessionId);
    const terms = paramsOf<Terms>(command);
    this.#sessions.reserve(terms.control);
    if (home) this.#targets.arrivals.setTerms(home, terms);
    this.#forward(this.#control, JSON.stringify({ id, result: {}, sessionId }));
  }

  #run({ lane, session, header, text }: RelayedCommand): void {
    const releases = session !== undefined && header.method === 'Runtime.runIfWaitingForDebugger';
    if (header.method === 'Fetch.enable') lane.intercepts = true;
    this.#ahead.acted(lane, header.method, session);
    this.#sessions.sent(header.id, { lane, session, method: header.method });
    if (!releases || this.#targets.releases.admits(session)) this.#options.browser.send(text);
    else this.#onReply(header.id, JSON.stringify({ id: header.id, result: {}, sessionId: session.id }));
    if (releases) this.#targets.arrivals.advance();
  }

  #onReply(id: number, message: string): void {
    const { lane = this.#control, method = '', session } = this.#sessions.answered(id) ?? {};
    if (this.#ahead.takeReply(id, message)) return;
    this.#ahead.acted(lane, method, session);
    if (session) this.#lookouts.answered(session, method);
    if (this.#player.takeReply(id, message)) return;
    if (!this.#chains.takeReply(id, () => message)) this.#pass(lane, message);
    this.#targets.answered(method, session, lane, message);
  }

  #onEvent(method: string, sessionId: string | undefined, message: string): void {
    const session = this.#sessions.get(sessionId);
    // An unknown CDP session is the keeper's own, with its page.
    if (sessionId !== undefined && !session) return;
    const lane = session?.lane ?? this.#control;
    if (method === 'Target.detachedFromTarget') return this.#onDetached(message, lane);
    if (this.#targets.take(method, session, lane, message)) return;
    if (method === DOWNLOAD_BEGINS) {
      const { frameId } = paramsOf<Protocol.Browser.DownloadWillBeginEvent>(message);
      for (const { shortCut } of this.#laneById.values()) shortCut?.tabs.setDownloading(frameId, true);
    }
    if (session?.top) this.#floods.count(session, method, message.length);
    // Chromium pauses a worker that starts again under a CDP session, and says so only by this.
    if (method === 'Inspector.targetReloadedAfterCrash' && session?.top && isSharedWorker(session.top)) {
      session.starting = true;
      this.#targets.releases.review(session);
    }
    if (session) this.#ahead.hear(method, session);
    if (session && this.#lookouts.hear(session, method, message)) return;
    this.#pass(lane, message);
    if (session) this.#player.observe(session, method);
  }

  #onDetached(message: string, parentLane: LaneEnd): void {
    const session = this.#sessions.get(paramsOf<Protocol.Target.DetachedFromTargetEvent>(message).sessionId);
    this.#pass(session?.lane ?? parentLane, message, true);
    if (!session) return;
    this.#targets.releases.ending(session);
    this.#targets.arrivals.ending(session);
    for (const ended of this.#sessions.detached(session)) {
      this.#player.ended(ended);
      this.#lookouts.ended(ended);
      this.#ahead.detached(ended);
      this.#chains.detached(ended.id);
    }
    this.#targets.releases.decide();
  }

  /**
   * The browser can end a CDP session without the page, which goes on undisturbed. Where that would let intercepted
   * requests through, the page's script is stopped instead.
   */
  #endFlood(session: Attachment, method: string): void {
    const { id: sessionId, lane } = session;
    const flood: Flood = { sessionId, method, remedy: lane.intercepts ? 'stopScript' : 'detach' };
    this.#forward(this.#control, JSON.stringify({ method: FLOODED, params: flood }));
    if (flood.remedy === 'stopScript') return this.#options.browser.post('Runtime.terminateExecution', {}, sessionId);
    this.#detach(session);
    // The lane of a lookout's console holds no flood, but the news of one, which may still wait behind it.
    if (lane.open && lane !== this.#control && !this.#lookouts.isConsole(session)) this.#overflow(lane);
  }

  #release(sessionId: string | undefined, objectId: string): void {
    this.#options.browser.post('Runtime.releaseObject', { objectId }, sessionId);
  }

  #detach({ id, parent }: Attachment): void {
    this.#options.browser.post('Target.detachFromTarget', { sessionId: id }, parent?.id);
  }

  /** A message of the browser. On an engine's lane, most of them go no further than the engine. */
  #pass(lane: LaneEnd, message: string, outlivesClient = false): void {
    if (!lane.shortCut?.fromBrowser(message)) this.#forward(lane, message, outlivesClient);
  }

  #forward(lane: LaneEnd, message: string, outlivesClient = false): void {
    const { driver } = this.#options;
    if (lane.open) {
      driver.send(lane.id, message, outlivesClient);
      if (driver.channel.backlog(lane.id) > LANE_LIMIT) this.#overflow(lane);
    } else if (outlivesClient) {
      this.#forward(this.#control, message);
    }
  }

  #note(note: Note): void {
    this.#forward(this.#control, encodeNote(note));
  }

  #overflow(lane: LaneEnd): void {
    // Without its own messages the broker no longer knows the browser, so nothing is worth keeping.
    if (lane === this.#control) {
      this.#options.quit();
      return;
    }
    this.#note({ type: 'overflowed', lane: lane.id });
    this.#close(lane);
  }

  #close(lane: LaneEnd): void {
    lane.open = false;
    this.#chains.closeLane(lane);
    this.#ahead.closeLane(lane);
    this.#options.driver.channel.withdraw(lane.id);
    this.#player.withdraw(lane);
  }
}
