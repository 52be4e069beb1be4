import type { Clock } from '@tabhold/channel/clock';
import { readHeader } from '@tabhold/protocol/cdp/envelope';
import { valueAt } from '@tabhold/protocol/chain/steps';
import type { AheadOrder } from '@tabhold/protocol/keeper/ahead';
import type { Habits } from './habits.ts';
import { History } from './history.ts';
import { AT_ONCE_MS, Offer } from './offer.ts';
import { BARRIER } from './reads.ts';
import { remember } from './remember.ts';
import { objectIn, RELEASE, readResult, resultOf } from './steps.ts';

/** On a faster link, a round trip costs less than a wasted read. */
export const WORTH_WHILE_RTT_MS = 10;
const FRESH_FOR_MS = 2000;
const LARGEST_COMMAND = 1024 * 1024;
const MOST_CDP_SESSIONS = 256;
const MOST_WAITING_RELEASES = 16;
/** After this many triggers with nothing but waste, as when a client drives many tabs at once, only one in so many is tried. */
const PATIENCE = 8;
/** The page answers these in its turn, after the events that came before. It answers input by another way. */
const IN_TURN = /^(DOM\.|Runtime\.(evaluate|callFunctionOn|getProperties|releaseObjectGroup)$|Page\.enable$)/;

/** What the clients of one session share. */
export interface Account {
  readonly habits: Habits;
  hits: number;
  wasted: number;
  /** Counts pipelined input, which is answered before the keeper knows of it. */
  earlyInputs: number;
  roundTripMs(): number;
}

export interface ReaderEffects {
  clock: Clock;
  /** A command may get a second reply, which has to be ignored. */
  deliver(message: string): void;
  release(sessionId: string | undefined, objectId: string): void;
}

export interface Asked {
  id: number;
  method: string;
  sessionId: string | undefined;
  data: { length: number; toString(): string };
  /** Missing from the daemon's own commands. */
  clientId?: number;
}

/** A message of the lane, or with `of` a result that was read ahead. */
type Arrival = { text: string; of?: { triggerId: number; step: number } };

/**
 * The daemon's end of read-ahead on one client's lane. All that the lane carries passes through in its order, and
 * what comes behind a result waits until that is asked for or discarded. So the client sees what a fast link would show.
 */
export class Reader {
  readonly #historyBySession = new Map<string | undefined, History>();
  readonly #arrivals: Arrival[] = [];
  /** Replies to releases, which wait for no result. */
  readonly #early: string[] = [];
  readonly #askerByResult = new Map<string, number>();
  #offer: Offer | undefined;
  #earlyInputs = 0;
  #repliedAt = Number.NEGATIVE_INFINITY;
  #fruitless = 0;
  #cancelExpiry = (): void => {};

  constructor(
    private readonly account: Account,
    private readonly effects: ReaderEffects,
  ) {}

  /** Sees each command before it is sent, and says what it is to bring, or that it need not be sent. */
  ask(command: Asked, isPipelined = false): AheadOrder | 'served' | undefined {
    const { id, method, sessionId, data, clientId } = command;
    if (isPipelined) this.account.earlyInputs++;
    if (this.#earlyInputs !== this.account.earlyInputs) this.discard();
    const history = this.#historyOf(sessionId);
    const roundTripMs = this.account.roundTripMs();
    const isFollowed = roundTripMs >= WORTH_WHILE_RTT_MS && clientId !== undefined && data.length <= LARGEST_COMMAND;
    const params = isFollowed || method === 'Page.enable' ? (JSON.parse(data.toString()).params ?? {}) : {};
    if (method === 'Page.disable') history.hasPageEnabled = false;
    else if (method === 'Page.enable') history.hasPageEnabled = Object.keys(params).length === 0;
    else if (method === 'Debugger.enable' || method === 'Debugger.disable')
      history.isDebugged = method === 'Debugger.enable';
    if (!isFollowed) {
      this.discard();
      history.interrupt();
      return undefined;
    }
    if (method === RELEASE) return this.#release(command, params, history);
    return this.#follow(id, sessionId, { method, params }, history, !isPipelined);
  }

  /** Takes each message that the keeper has sent on the lane. */
  hear(message: string): void {
    const result = readResult(message);
    const text = result?.reply ?? message;
    const offer = this.#offer;
    const id = result || offer ? readHeader(text).id : undefined;
    if (offer && id === offer.triggerId) offer.results[result?.step ?? 0] = resultOf(text);
    this.#arrivals.push({ text, of: result && { triggerId: id as number, step: result.step } });
    this.#flow();
  }

  /** No further result is given for this trigger, or for any. Those that have been asked for still are. */
  discard(triggerId = this.#offer?.triggerId): void {
    if (!this.#offer || this.#offer.triggerId !== triggerId) return;
    this.#offer = undefined;
    this.#cancelExpiry();
    this.#flowSoon();
  }

  #follow(
    id: number,
    sessionId: string | undefined,
    { method, params }: { method: string; params: object },
    history: History,
    mayTrigger = true,
  ): AheadOrder | 'served' | undefined {
    const now = this.effects.clock.now();
    const offer = this.#offer;
    const step = offer?.take(sessionId, method, params, now);
    history.note(id, method, params, now - this.#repliedAt <= AT_ONCE_MS);
    if (offer && step !== undefined) {
      this.#askerByResult.set(`${offer.triggerId}:${step}`, id);
      this.#flowSoon();
      // To wait for the result without sending the command could put it behind the client's later ones.
      return offer.results[step] ? 'served' : { claims: step, triggerId: offer.triggerId };
    }
    this.discard();
    const expected = mayTrigger ? history.expect() : [];
    if (expected.length === 0) return undefined;
    if (this.#fruitless >= PATIENCE && ++this.#fruitless % PATIENCE !== 0) return undefined;
    const freshMs = FRESH_FOR_MS + 2 * this.account.roundTripMs();
    this.#offer = new Offer(id, sessionId, expected, { awake: now + freshMs, wall: Date.now() + freshMs });
    this.#earlyInputs = this.account.earlyInputs;
    return { reads: expected.map(({ ahead }) => ahead) };
  }

  /**
   * It is always sent, but its reply says no more than that the page has caught up. After a command that the page
   * answers in turn, that is known. After another, such as input, a barrier that was read ahead can say so.
   */
  #release({ id, sessionId }: Asked, params: object, history: History): AheadOrder | undefined {
    const { latest } = history;
    const objectId = valueAt(params, ['objectId']);
    this.#offer?.released(objectId);
    if (!latest || typeof objectId !== 'string' || !history.worlds.find(objectId)) return undefined;
    const reply = JSON.stringify({ id, result: {}, sessionId });
    if (!IN_TURN.test(latest.method)) {
      const order = latest.isAnswered ? this.#follow(id, sessionId, BARRIER, history) : undefined;
      return typeof order === 'object' && 'reads' in order ? order : undefined;
    }
    if (latest.isAnswered) {
      this.#early.push(reply);
      this.#flowSoon();
    } else if (latest.releases.length < MOST_WAITING_RELEASES) {
      latest.releases.push(reply);
    }
    return undefined;
  }

  #historyOf(sessionId: string | undefined): History {
    const history = this.#historyBySession.get(sessionId) ?? new History(this.account.habits);
    remember(this.#historyBySession, sessionId, history, MOST_CDP_SESSIONS);
    return history;
  }

  /** The caller may not be ready for a reply yet. */
  #flowSoon(): void {
    void Promise.resolve().then(() => this.#flow());
  }

  #flow(): void {
    for (const reply of this.#early.splice(0)) this.effects.deliver(reply);
    for (let next = this.#arrivals[0]; next; next = this.#arrivals[0]) {
      const { text, of } = next;
      const key = of ? `${of.triggerId}:${of.step}` : '';
      const asker = this.#askerByResult.get(key);
      const offer = of?.triggerId === this.#offer?.triggerId ? this.#offer : undefined;
      if (of && asker === undefined && offer?.mayBeAsked(of.step)) return;
      this.#arrivals.shift();
      if (!of) this.#pass(text);
      else if (asker === undefined) this.#waste(text, of.step);
      else {
        this.#askerByResult.delete(key);
        this.account.hits++;
        this.#fruitless = 0;
        if (offer) this.#awaitNext(offer, of.step);
        this.#pass(text.replace(/\d+/, String(asker)));
      }
    }
  }

  #pass(text: string): void {
    const { id, method, sessionId } = readHeader(text);
    if (id === undefined) {
      if (method?.startsWith('Runtime.executionContext')) this.#historyOf(sessionId).worlds.hear(method, text);
      return this.effects.deliver(text);
    }
    this.#repliedAt = this.effects.clock.now();
    const { releases = [] } = this.#historyBySession.get(sessionId)?.answered(id, text) ?? {};
    if (id === this.#offer?.triggerId) this.#awaitNext(this.#offer, 0);
    for (const [key, asker] of this.#askerByResult) {
      // The keeper ran a claim itself, and so has given up the reads behind it.
      if (asker === id && this.#askerByResult.delete(key)) this.discard(Number.parseInt(key, 10));
    }
    for (const reply of [text, ...releases]) this.effects.deliver(reply);
  }

  #awaitNext(offer: Offer, step: number): void {
    offer.answered(step, this.effects.clock.now());
    this.#cancelExpiry();
    this.#cancelExpiry = this.effects.clock.after(AT_ONCE_MS, () => offer.isCaughtUp && this.discard(offer.triggerId));
  }

  #waste(reply: string, step: number): void {
    this.account.wasted++;
    if (step === 1) this.#fruitless++;
    const objectId = objectIn(reply);
    if (objectId) this.effects.release(readHeader(reply).sessionId, objectId);
  }
}
