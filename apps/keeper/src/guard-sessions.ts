import type { MessageHeader } from '@tabhold/protocol/cdp/envelope';
import { LANE_LIMIT } from '@tabhold/protocol/keeper/contract';
import { GUARD_MARK, type KeptGuards } from '@tabhold/protocol/keeper/guards';
import type { Protocol } from 'devtools-protocol';
import { type Binding, decode } from './binding.ts';

/** Far enough into a message for its method and, in the daemon's own commands and in events, the request's id. */
const HEAD = 200;
const WATCHED =
  /"method":"(Fetch\.\w+|Target\.setAutoAttach|Target\.detachFromTarget|Runtime\.runIfWaitingForDebugger)"/;
/** Past this many characters of waiting requests, more are refused. */
const WAITING_LIMIT = 2 * LANE_LIMIT;

interface Held {
  readonly parentId: string | undefined;
  readonly event: Protocol.Target.AttachedToTargetEvent;
  /** An attacher pauses new tabs, so that none starts before it has a guard. */
  role?: 'guard' | 'attacher';
}

interface Paused {
  readonly sessionId: string;
  /** Null once the daemon may have sent the request itself. */
  event: string | null;
}

/**
 * Follows the CDP sessions on which the daemon judges requests, so that they can outlast it. Chromium lets every
 * paused request go when its CDP session ends. Here they wait for the next daemon, and one that the last has sent fails.
 */
export class GuardSessions implements KeptGuards {
  /** A parent comes before its children. */
  readonly #heldById = new Map<string | undefined, Held>();
  readonly #pausedById = new Map<string, Paused>();
  #waitingLength = 0;
  #heir: { events: string[]; wake?(): void } | null = null;

  constructor(private readonly binding: Pick<Binding, 'call' | 'post'>) {}

  /** Sees each command before it goes to the browser. */
  sending(command: string): void {
    const head = command.slice(0, HEAD);
    const method = WATCHED.exec(head)?.[1];
    if (method === undefined) return;
    const requestId = requestIdIn(head);
    // The daemon asks for the body, which cannot be had yet, to say that it is sending the request.
    if (requestId !== undefined) return this.#settle(requestId, method === 'Fetch.getResponseBody');
    if (/^Fetch\.(?!enable|disable)/.test(method)) return;
    const { params, sessionId } = JSON.parse(command) as { params?: { sessionId?: string }; sessionId?: string };
    if (method === 'Target.detachFromTarget') return this.failSent(params?.sessionId ?? '');
    const held = this.#heldById.get(sessionId);
    if (!held) return;
    if (method === 'Runtime.runIfWaitingForDebugger') held.event.waitingForDebugger = false;
    else if (method.startsWith('Fetch.')) held.role = command.includes(GUARD_MARK) ? 'guard' : undefined;
    else if (held.event.targetInfo.type === 'browser') held.role = 'attacher';
  }

  heard(message: string, { method, sessionId }: MessageHeader): void {
    if (method === 'Fetch.requestPaused') {
      if (sessionId === undefined || this.#heldById.get(sessionId)?.role !== 'guard') return;
      if (!this.#paused(message, sessionId)) return;
    } else if (method === 'Target.attachedToTarget') {
      const event: Held['event'] = JSON.parse(decode(message)).params;
      const role = this.#heldById.get(sessionId)?.role === 'guard' ? 'guard' : undefined;
      this.#heldById.set(event.sessionId, { parentId: sessionId, event, role });
    } else if (method === 'Target.detachedFromTarget') {
      this.#forget(JSON.parse(message).params.sessionId);
    } else if (method !== 'Inspector.targetReloadedAfterCrash') {
      return;
    }
    this.#heir?.events.push(decode(message));
    this.#heir?.wake?.();
  }

  /** Before a CDP session ends, or all of them: what the daemon has sent must not go out again. */
  failSent(within?: string): void {
    for (const [requestId, { sessionId, event }] of this.#pausedById) {
      if (event === null && this.#isWithin(sessionId, within)) this.#fail(requestId, sessionId);
    }
  }

  retire(): boolean {
    if (this.#heir) return true;
    this.failSent();
    // Each holds an engine.
    for (const frame of document.querySelectorAll('iframe')) frame.remove();
    const all = [...this.#heldById];
    const needed = new Set<string | undefined>();
    for (const [id, { role, event, parentId }] of all.toReversed()) {
      if (role || event.waitingForDebugger || needed.has(id)) needed.add(id).add(parentId);
    }
    for (const [sessionId, { parentId }] of all) {
      if (needed.has(sessionId) || !this.#heldById.has(sessionId)) continue;
      this.binding.post('Target.detachFromTarget', { sessionId }, parentId);
      this.#forget(sessionId);
    }
    return [...this.#heldById.values()].some(({ role }) => role === 'guard');
  }

  inherit(): boolean {
    this.#heir = null;
    const guards = this.retire();
    const attached = [...this.#heldById.values()].map(({ event, parentId }) =>
      JSON.stringify({ method: 'Target.attachedToTarget', params: event, sessionId: parentId }),
    );
    const waiting = [...this.#pausedById.values()].flatMap(({ event }) => (event === null ? [] : decode(event)));
    this.#heir = { events: [...attached, ...waiting] };
    return guards;
  }

  async events(): Promise<string[]> {
    const heir = this.#heir;
    if (!heir) throw new Error('nobody has inherited them');
    if (heir.events.length === 0) await new Promise<void>((wake) => Object.assign(heir, { wake }));
    return heir.events.splice(0);
  }

  call(method: string, params?: object, sessionId?: string): Promise<unknown> {
    return this.binding.call(method, params, sessionId);
  }

  /** Says whether it is kept. */
  #paused(message: string, sessionId: string): boolean {
    const requestId = requestIdIn(message) ?? '';
    // At the stage of its response, the daemon sends it with no further word.
    const event = /"response(ErrorReason|StatusCode)":/.test(message) ? null : message;
    if (this.#waitingLength > WAITING_LIMIT) {
      this.#fail(requestId, sessionId);
      return false;
    }
    this.#waitingLength += event?.length ?? 0;
    this.#pausedById.set(requestId, { sessionId, event });
    return true;
  }

  /** It no longer waits for a verdict: it is answered, or else being sent. */
  #settle(requestId: string, isSent: boolean): void {
    const paused = this.#pausedById.get(requestId);
    if (!paused) return;
    this.#waitingLength -= paused.event?.length ?? 0;
    paused.event = null;
    if (!isSent) this.#pausedById.delete(requestId);
  }

  #fail(requestId: string, sessionId: string): void {
    this.binding.post('Fetch.failRequest', { requestId, errorReason: 'ConnectionReset' }, sessionId);
  }

  #forget(ended: string | undefined): void {
    for (const [id, { sessionId }] of this.#pausedById) if (sessionId === ended) this.#settle(id, false);
    if (!this.#heldById.delete(ended)) return;
    for (const [id, { parentId }] of this.#heldById) if (parentId === ended) this.#forget(id);
  }

  #isWithin(sessionId: string | undefined, outer: string | undefined): boolean {
    if (sessionId === outer) return true;
    return sessionId !== undefined && this.#isWithin(this.#heldById.get(sessionId)?.parentId, outer);
  }
}

export function requestIdIn(message: string): string | undefined {
  return /"params":\{"requestId":"([^"]+)"/.exec(message.slice(0, HEAD))?.[1];
}
