import { LOOK_OUT, type LookoutOrders, UNANSWERED } from '@tabhold/broker/lookout';
import { FLOODED, type Flood } from '@tabhold/broker/reach';
import type { Clock } from '@tabhold/channel/clock';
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
  type Made,
  MESSAGE_LIMIT_MIB,
  type Note,
} from '@tabhold/protocol/keeper/contract';
import type { Protocol } from 'devtools-protocol';
import { type Attachment, Attachments, type LaneEnd } from './attachments.ts';
import { type Binding, decode, encode } from './binding.ts';
import { Floods } from './floods.ts';
import { HostedEngines } from './hosting/hosted-engines.ts';
import { InputPlayer } from './input-player.ts';
import type { RelayedCommand } from './input-queue.ts';
import { Lookouts } from './lookouts.ts';
import { Ownership } from './ownership.ts';
import { Releases } from './releases.ts';
import { TargetNews } from './target-news.ts';
import type { Unclaimed } from './unclaimed.ts';

const MESSAGE_LIMIT = MESSAGE_LIMIT_MIB * 2 ** 20;
const TOO_LARGE = `The command ran, but its reply is over ${MESSAGE_LIMIT_MIB} MiB, the most that a keeper link carries. Ask for it in parts.`;

export interface RelayOptions {
  browser: Pick<Binding, 'send' | 'post' | 'call'>;
  /** A message's tag says that the broker needs it even when its client has gone, to clean up after that client. */
  driver: ChannelDriver<boolean>;
  anchorId: string;
  /** The keeper's own, which holds its page and its engines. */
  contextId: string;
  clock: Clock;
  unclaimed: Pick<Unclaimed, 'add' | 'remove'>;
  quit(): void;
}

/** Runs the daemon's commands, and sorts what the browser says into lanes. It parses only `Target` messages, and what lookouts read. */
export class Relay {
  readonly #options: RelayOptions;
  readonly #control: LaneEnd = { id: CONTROL_LANE, open: true };
  readonly #laneById = new Map([[CONTROL_LANE, this.#control]]);
  readonly #sessions = new Attachments(this.#control);
  readonly #ownership = new Ownership();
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
  readonly #floods: Floods;
  readonly #player: InputPlayer;
  readonly #engines: HostedEngines;
  /** Apart, so that a stranger's tab does not delay the news of a session's. */
  readonly #news: Record<'ours' | 'strangers', TargetNews>;
  readonly #releases: Releases;

  constructor(options: RelayOptions) {
    this.#options = options;
    this.#player = new InputPlayer({
      clock: options.clock,
      run: (command) => this.#run(command),
      refuse: ({ lane, header }, why) => this.#pass(lane, writeFailure(header.id, header.sessionId, why)),
      failed: (lane, sessionId) => this.#note({ type: 'inputFailed', lane: lane.id, sessionId }),
      overflowed: (lane) => this.#overflow(lane),
    });
    this.#releases = new Releases({
      browser: options.browser,
      clock: options.clock,
      ownership: this.#ownership,
      isCreating: () => this.#sessions.isUnderWay('Target.createTarget'),
      isGuarded: () => [...this.#laneById.values()].some(({ intercepts }) => intercepts),
    });
    this.#floods = new Floods({
      browser: options.browser,
      clock: options.clock,
      isUnderWay: (method, session) => this.#sessions.isUnderWay(method, session),
      flooded: (session, method) => this.#endFlood(session, method),
    });
    const news = (): TargetNews =>
      new TargetNews(options.clock, (message, delivered) =>
        options.driver.send(CONTROL_LANE, message, false, delivered),
      );
    this.#news = { ours: news(), strangers: news() };
    this.#engines = new HostedEngines({
      toDaemon: (lane, text) => this.#forward(lane, text),
      toBrowser: (lane, header, text) => this.#submit(lane, header, text),
      take: (lane, sessionId) => Boolean(this.#sessions.use(sessionId, lane)?.top),
      isOpened: (sessionId) => this.#ownership.isOpened(this.#sessions.get(sessionId)?.top?.targetId),
      note: (note) => this.#note(note),
    });
  }

  fromDaemon(laneId: number, text: string): void {
    const lane = this.#laneById.get(laneId) ?? { id: laneId, open: true };
    this.#laneById.set(laneId, lane);
    const [instruction, body] = decodeInstruction(text);
    switch (instruction.type) {
      case 'command':
        if (instruction.method === CHAIN) this.#chains.start(lane, body);
        else if (lane.shortCut) lane.shortCut.forwarded(instruction, body);
        else this.#obey(lane, instruction, body);
        break;
      case 'claim':
        this.#ownership.claim(instruction.added, instruction.removed);
        for (const [id] of instruction.added) this.#options.unclaimed.remove(id);
        break;
      case 'drain':
        this.#player.drain(lane, () => this.#note({ type: 'drained', lane: laneId, ticket: instruction.ticket }));
        break;
      case 'withdraw':
        this.#player.withdraw(lane);
        break;
      case 'close':
        this.#close(lane);
        this.#laneById.delete(laneId);
        this.#ownership.closedLane(laneId);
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
    return top ? !this.#ownership.owns(top) || this.#ownership.isPublic(top) : false;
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
    else this.#submit(lane, header, text);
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

  #run({ lane, session, header, text }: RelayedCommand): void {
    if (session && header.method === 'Runtime.runIfWaitingForDebugger') session.starting = false;
    if (header.method === 'Fetch.enable') lane.intercepts = true;
    this.#sessions.sent(header.id, { lane, session, method: header.method });
    this.#options.browser.send(text);
  }

  #onReply(id: number, message: string): void {
    const { lane = this.#control, method = '', session } = this.#sessions.answered(id) ?? {};
    if (session) this.#lookouts.answered(session, method);
    if (this.#player.takeReply(id, message)) return;
    if (!this.#chains.takeReply(id, () => message)) this.#pass(lane, message);
    if (method !== 'Target.createTarget' && method !== 'Target.createBrowserContext') return;

    const { result } = JSON.parse(message) as { result?: Made };
    if (result && 'targetId' in result) this.#ownership.infer(result.targetId);
    else if (result) this.#ownership.infer(result.browserContextId, lane.id);
    // What the daemon makes at the root is not meant for a session.
    if (result && session && lane === this.#control) this.#options.unclaimed.add(result, session.id);
    this.#releases.decide();
  }

  #onEvent(method: string, sessionId: string | undefined, message: string): void {
    const session = this.#sessions.get(sessionId);
    // An unknown CDP session is the keeper's own, with its page.
    if (sessionId !== undefined && !session) return;
    const lane = session?.lane ?? this.#control;
    switch (method) {
      case 'Target.attachedToTarget':
        this.#onAttached(message, session);
        break;
      case 'Target.detachedFromTarget':
        this.#onDetached(message, lane);
        break;
      case 'Target.targetCreated':
      case 'Target.targetInfoChanged': {
        const { targetInfo } = paramsOf<Protocol.Target.TargetCreatedEvent>(message);
        this.#ownership.observe(targetInfo);
        // The broker would hide the anchor by its URL, but it loses that for a moment if it is forced to navigate.
        if (targetInfo.targetId === this.#options.anchorId) break;
        if (targetInfo.browserContextId === this.#options.contextId) this.#engines.observe(targetInfo);
        else if (method === 'Target.targetCreated' || lane !== this.#control) this.#pass(lane, message);
        else this.#tellChange(targetInfo, sessionId, message);
        break;
      }
      case 'Target.targetCrashed':
        this.#engines.crashed(paramsOf<Protocol.Target.TargetCrashedEvent>(message).targetId);
        this.#pass(lane, message);
        break;
      case 'Target.targetDestroyed': {
        const { targetId } = paramsOf<Protocol.Target.TargetDestroyedEvent>(message);
        this.#ownership.destroyed(targetId);
        this.#options.unclaimed.remove(targetId);
        for (const news of Object.values(this.#news)) news.forget(targetId);
        this.#pass(lane, message);
        break;
      }
      default:
        if (session?.top) this.#floods.count(session, method, message.length);
        // Chromium pauses a worker that starts again under a CDP session, and says so only by this.
        if (method === 'Inspector.targetReloadedAfterCrash' && session?.top && isSharedWorker(session.top)) {
          session.starting = true;
          this.#releases.review(session);
        }
        if (session && this.#lookouts.hear(session, method, message)) break;
        this.#pass(lane, message);
        if (session) this.#player.observe(session, method);
    }
  }

  #tellChange(target: Protocol.Target.TargetInfo, sessionId: string | undefined, message: string): void {
    const { ours, strangers } = this.#news;
    const [news, other] = this.#ownership.owns(target) ? [ours, strangers] : [strangers, ours];
    other.forget(target.targetId);
    news.changed(target.targetId, sessionId, message);
  }

  #onAttached(message: string, parent: Attachment | undefined): void {
    const event = paramsOf<Protocol.Target.AttachedToTargetEvent>(message);
    const session = this.#sessions.attached(event, parent);
    this.#ownership.observe(event.targetInfo);
    this.#releases.review(session);
    // Of a worker the broker has to see the release answered, before it detaches.
    const released = event.waitingForDebugger && !session.starting && !isSharedWorker(event.targetInfo);
    const told = released ? message.replace(/("waitingForDebugger"\s*:\s*)true/, '$1false') : message;
    this.#pass(session.lane, told, true);
  }

  #onDetached(message: string, parentLane: LaneEnd): void {
    const session = this.#sessions.get(paramsOf<Protocol.Target.DetachedFromTargetEvent>(message).sessionId);
    this.#pass(session?.lane ?? parentLane, message, true);
    if (!session) return;
    for (const ended of this.#sessions.detached(session)) {
      this.#player.ended(ended);
      this.#lookouts.ended(ended);
      this.#chains.detached(ended.id);
    }
    this.#releases.decide();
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
    if (lane.open && lane !== this.#control) this.#overflow(lane);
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
    this.#options.driver.channel.withdraw(lane.id);
    this.#player.withdraw(lane);
  }
}

function paramsOf<Params>(message: string): Params {
  return (JSON.parse(message) as { params: Params }).params;
}
