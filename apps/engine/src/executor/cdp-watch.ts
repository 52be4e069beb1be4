import type { CdpMessage, CdpTransport } from '@tabhold/playwright/internals';
import type { Pause } from '@tabhold/playwright/pause';
import { CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import { PendingCalls } from '@tabhold/protocol/cdp/pending-calls';
import { isTidyingUp } from '../internals.ts';

/** Playwright counts up from 1. */
const FIRST_OWN_ID = 2 ** 30;

/** The commands through which a script acts. The others keep Playwright in step with the browser. */
const ACTION =
  /^(Input\.(dispatch|insert)|Runtime\.callFunctionOn|DOM\.(setFile|scroll)|Storage\.|Network\.\w+Cookie|Target\.(create|close)|Page\.(navigate|reload|close|capture|print|bring))/;

/** One call may type for minutes. A click is not held half-way, as its guard in the page would swallow the person's. */
const TYPING = /^Input\.(dispatchKeyEvent|insertText)$/;

export interface ServedRun {
  id: string;
  stopped: boolean;
}

/** The run for which Playwright's server half sends a CDP command. `raw` if the script wrote the command itself. */
export interface CommandOrigin {
  run: ServedRun;
  raw: boolean;
}

interface Outgoing {
  command: CdpMessage;
  origin: CommandOrigin | undefined;
}

/** Each is called before Playwright hears of the same thing. */
export interface CdpListener {
  originOf(command: CdpMessage): CommandOrigin | undefined;
  sending(command: CdpMessage, targetId: string): void;
  event(event: CdpMessage, targetId: string): void;
  detached(targetId: string): void;
}

/** Stands between Playwright and the browser. It knows what is unanswered, and holds back a stopped run's actions. */
export class CdpWatch implements CdpTransport {
  onmessage?: (message: CdpMessage) => void;
  onclose?: (reason?: string) => void;
  readonly #unansweredById = new Map<number, Outgoing>();
  readonly #ownCalls = new PendingCalls(FIRST_OWN_ID);
  readonly #tabsBySessionId = new Map<string, string>();

  constructor(
    private readonly inner: CdpTransport,
    private readonly listener: CdpListener,
    private readonly takeOver: Pause,
  ) {
    inner.onmessage = (message) => this.#receive(message);
    inner.onclose = (reason) => this.onclose?.(reason);
  }

  send(command: CdpMessage): void {
    const { id = 0, sessionId } = command;
    const targetId = sessionId && this.#tabsBySessionId.get(sessionId);
    if (targetId) this.listener.sending(command, targetId);
    const outgoing = { command, origin: id < FIRST_OWN_ID ? this.listener.originOf(command) : undefined };
    const { over } = this.takeOver;
    if (over && TYPING.test(command.method ?? '')) void over.then(() => this.#pass(outgoing));
    else this.#pass(outgoing);
  }

  #pass(outgoing: Outgoing): void {
    const { command } = outgoing;
    const { id = 0, sessionId } = command;
    // Aborting a call does not stop the commands that it had already lined up behind an earlier one.
    if (isUnwanted(outgoing)) {
      const refusal = { id, sessionId, error: { code: CdpErrorCode.failed, message: 'The run has ended.' } };
      setImmediate(() => this.onmessage?.(refusal));
      return;
    }
    this.#unansweredById.set(id, outgoing);
    this.inner.send(command);
  }

  close(): void {
    this.inner.close();
  }

  /** A command of our own, on Playwright's CDP sessions. Resolves to whether it succeeded. */
  attempt(method: string, params: object, sessionId?: string): Promise<boolean> {
    const answer = this.#ownCalls.call((id) => this.send({ id, method, params, sessionId }));
    return answer.then(() => true).catch(() => false);
  }

  /** The methods of the commands that were sent for this run and have no answer. */
  unansweredOf(run: ServedRun): string[] {
    const sent = [...this.#unansweredById.values()].filter(({ origin }) => origin?.run === run);
    const methods = new Set(sent.map(({ command }) => command.method ?? ''));
    return [...methods].filter((method) => method !== 'Runtime.releaseObject');
  }

  isAttached(targetId: string): boolean {
    return [...this.#tabsBySessionId.values()].includes(targetId);
  }

  #receive(message: CdpMessage): void {
    const { id, error } = message;
    if (id === undefined) {
      this.#notice(message);
      this.onmessage?.(message);
      return;
    }
    const outgoing = this.#unansweredById.get(id);
    // The daemon withdraws all that the bridge had queued, but only the stopped script's actions are unwanted.
    if (outgoing && error?.code === CdpErrorCode.withdrawn && !isUnwanted(outgoing)) {
      this.inner.send(outgoing.command);
      return;
    }
    this.#unansweredById.delete(id);
    const sessionId = outgoing?.command.sessionId;
    if (error?.code === CdpErrorCode.sessionNotFound && sessionId) this.#sessionMissing(sessionId, message);
    if (id < FIRST_OWN_ID) this.onmessage?.(message);
    else this.#ownCalls.settle(id, error ? { error } : { result: null });
  }

  #sessionMissing(sessionId: string, reply: CdpMessage): void {
    // This reply names no session, so Playwright would wait for another forever.
    reply.sessionId = sessionId;
    const targetId = this.#tabsBySessionId.get(sessionId);
    if (targetId) this.#receive({ method: 'Target.detachedFromTarget', params: { sessionId, targetId } });
  }

  #notice(event: CdpMessage): void {
    const { method, params, sessionId } = event;
    if (sessionId) {
      const targetId = this.#tabsBySessionId.get(sessionId);
      if (targetId) this.listener.event(event, targetId);
    } else if (method === 'Target.attachedToTarget' && params.targetInfo.type === 'page') {
      this.#tabsBySessionId.set(params.sessionId, params.targetInfo.targetId);
    }
    if (method !== 'Target.detachedFromTarget') return;
    for (const [id, { command }] of this.#unansweredById) {
      if (command.sessionId === params.sessionId) this.#unansweredById.delete(id);
    }
    const targetId = this.#tabsBySessionId.get(params.sessionId);
    if (this.#tabsBySessionId.delete(params.sessionId) && targetId) this.listener.detached(targetId);
  }
}

function isUnwanted({ command, origin }: Outgoing): boolean {
  return origin?.run.stopped === true && (origin.raw || (ACTION.test(command.method ?? '') && !isTidyingUp(command)));
}
