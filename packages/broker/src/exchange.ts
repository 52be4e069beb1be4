import {
  type BrowserMessage,
  type CdpFailure,
  readMessage,
  TARGET_CLOSED,
  writeCommand,
  writeFailure,
} from '@tabhold/protocol/cdp/envelope';
import type { EventName, EventParams, Method, Outcome, Params, Result } from '@tabhold/protocol/cdp/types';
import { bytesOf, textOf } from '@tabhold/protocol/cdp/utf8';
import type { ChainSender } from '@tabhold/protocol/chain/chain';
import { CHAIN } from '@tabhold/protocol/chain/steps';
import type { Effects } from './effects.ts';
import type { Address, BrokerState, Next, Pending } from './state.ts';
import { Part } from './steps.ts';

// Ten digits leave room to write any client's id over ours, so that no reply has to be copied.
const FIRST_ID = 1_000_000_000;
const LAST_ID = 2 ** 31 - 1;

/** Unanswered, these would leave behind a tab or a CDP session that belongs to nobody. */
const MUST_BE_ANSWERED = /^Target\.(createTarget|attachToBrowserTarget)$/;

/** Owns the link's lanes, its command ids and the commands under way. */
export class Exchange extends Part<{
  state: BrokerState['exchange'];
  link: Pick<Effects, 'openLane' | 'send' | 'closeLane'>;
}> {
  openLane(options = { pipelineInput: false }): number {
    const lane = ++this.uses.state.lastLane;
    this.uses.state.lanes.set(lane, 'open');
    this.uses.link.openLane(lane, options);
    return lane;
  }

  isOpen(lane: number): boolean {
    return this.uses.state.lanes.get(lane) === 'open';
  }

  /** `next` runs exactly once, as the reply is read, so that it acts before any later message. */
  send(
    to: Address,
    method: string,
    params: Uint8Array | undefined,
    next?: Next<BrowserMessage>,
    clientId?: number,
  ): void {
    const id = this.#nextId();
    const { lane, sessionId } = to;
    this.uses.state.pendingById.set(id, { lane, sessionId, method, next: next && this.steps.keep(next) });
    if (this.isOpen(lane))
      this.uses.link.send(to, { id, method, clientId, data: writeCommand({ id, method, sessionId, params }) });
    else this.#fail([id], 'The link to the browser is closed; the command was not sent.');
  }

  /** Like `send`, for commands whose reply the broker reads. */
  request<M extends Method>(to: Address, method: M, params?: Params<M>, next?: Next<Outcome<Result<M>>>): void {
    const encoded = params && bytesOf(JSON.stringify(params));
    this.send(to, method, encoded, next && (({ data }) => next(JSON.parse(textOf(data)))));
  }

  /** Each step is under way like any command, and is answered by itself. */
  chain(lane: number, list: Parameters<ChainSender>[0]): void {
    const to = { lane, sessionId: undefined };
    const steps = list.map(({ step, next }) => {
      const id = this.#nextId();
      const read = this.steps.keep<BrowserMessage>(({ data }) => next(JSON.parse(textOf(data))));
      this.uses.state.pendingById.set(id, { ...to, method: step.method, next: read });
      return { ...step, id };
    });
    this.send(to, CHAIN, bytesOf(JSON.stringify({ steps })), ({ data }) => {
      const { error } = JSON.parse(textOf(data)) as Outcome;
      if (error) for (const { id } of steps) this.#fail([id], error);
    });
  }

  attach(via: Address, targetId: string, next: Next<Outcome<{ sessionId: string }>>): void {
    this.request(via, 'Target.attachToTarget', { targetId, flatten: true }, next);
  }

  /** Goes on once all that the browser has said so far on this lane has arrived. Time cannot tell that. */
  catchUp(to: Address, next: Next<Outcome>): void {
    this.request(to, 'Browser.getVersion', undefined, next);
  }

  answer(reply: BrowserMessage): void {
    const pending = this.uses.state.pendingById.get(reply.id as number);
    if (!pending) return;
    this.uses.state.pendingById.delete(reply.id as number);
    pending.next?.(reply);
    if (this.uses.state.lanes.get(pending.lane) === 'closing') this.closeLane(pending.lane);
  }

  /** Fails what is now under way on a CDP session and will get no answer, after the answers that are on their way. */
  failUnanswered(sessionId: string, message: string, via?: Address): void {
    const ids = this.#idsOf((pending) => pending.sessionId === sessionId);
    const last = this.uses.state.pendingById.get(ids.at(-1) ?? 0);
    if (last) this.catchUp(via ?? last, () => this.#fail(ids, message));
  }

  /**
   * Chromium never answers the commands that a CDP session took with it. But one that crossed the detach on its way
   * gets -32001, the only proof that it did not run.
   */
  detached(sessionId: string): void {
    this.failUnanswered(sessionId, TARGET_CLOSED);
  }

  /** With `lost`, the link has given the lane up already, and no answer can be waited for. */
  closeLane(lane: number, lost = false): void {
    if (!this.uses.state.lanes.has(lane)) return;
    this.uses.state.lanes.set(lane, 'closing');
    if (!lost && this.#idsOf((one) => one.lane === lane && MUST_BE_ANSWERED.test(one.method)).length > 0) return;
    this.uses.state.lanes.delete(lane);
    this.uses.link.closeLane(lane);
    const ids = this.#idsOf((pending) => pending.lane === lane);
    this.#fail(ids, 'The client left before the browser answered.');
  }

  close(): void {
    this.uses.state.lanes.clear();
    this.#fail([...this.uses.state.pendingById.keys()], 'The link to the browser was lost; the command may have run.');
  }

  #idsOf(matches: (pending: Pending) => boolean): number[] {
    return [...this.uses.state.pendingById].filter(([, pending]) => matches(pending)).map(([id]) => id);
  }

  #fail(ids: number[], why: CdpFailure | string): void {
    for (const id of ids) {
      const pending = this.uses.state.pendingById.get(id);
      if (pending) this.answer(readMessage(bytesOf(writeFailure(id, pending.sessionId, why))));
    }
  }

  #nextId(): number {
    const { state } = this.uses;
    do state.lastId = state.lastId < FIRST_ID || state.lastId === LAST_ID ? FIRST_ID : state.lastId + 1;
    while (state.pendingById.has(state.lastId));
    return state.lastId;
  }
}

export function eventParams<E extends EventName>(event: BrowserMessage): EventParams<E> {
  return JSON.parse(textOf(event.data)).params;
}
