import { CONTROL_LANE } from '@tabhold/channel/outbox';
import type { Protocol } from 'devtools-protocol';
import type { ShortCut } from './short-cut.ts';

/** The keeper's end of a lane. */
export interface LaneEnd {
  readonly id: number;
  open: boolean;
  /** Its client has intercepted requests, which would go out unchecked if its CDP sessions ended. */
  intercepts?: boolean;
  /** If the lane's client is an engine in this browser. */
  shortCut?: ShortCut;
}

/** A CDP session, as far as the keeper needs to know it. */
export interface Attachment {
  readonly id: string;
  readonly targetId: string;
  readonly parent: Attachment | null;
  readonly children: Set<Attachment>;
  /** The page or worker, attached at browser level, that this session is or is part of. Null at browser level. */
  readonly top: Protocol.Target.TargetInfo | null;
  readonly pendingIds: Set<number>;
  /** Where its events go: its parent's lane, until a client's lane has sent a command on it. */
  lane: LaneEnd;
  taken: boolean;
  /** It waits for `Runtime.runIfWaitingForDebugger`. */
  starting: boolean;
}

export interface Pending {
  lane: LaneEnd;
  method: string;
  session: Attachment | undefined;
}

/** The CDP sessions opened through the keeper and the commands under way on them: which lane each message is for. */
export class Attachments {
  readonly #sessionById = new Map<string, Attachment>();
  readonly #pendingById = new Map<number, Pending>();
  readonly #control: LaneEnd;

  constructor(control: LaneEnd) {
    this.#control = control;
  }

  get(sessionId: string | undefined): Attachment | undefined {
    return sessionId === undefined ? undefined : this.#sessionById.get(sessionId);
  }

  attached(event: Protocol.Target.AttachedToTargetEvent, parent: Attachment | undefined): Attachment {
    const { sessionId, targetInfo, waitingForDebugger } = event;
    const session: Attachment = {
      id: sessionId,
      targetId: targetInfo.targetId,
      parent: parent ?? null,
      children: new Set(),
      top: parent?.top ?? (targetInfo.type === 'browser' ? null : targetInfo),
      pendingIds: new Set(),
      lane: parent?.lane ?? this.#control,
      taken: false,
      starting: waitingForDebugger,
    };
    parent?.children.add(session);
    this.#sessionById.set(sessionId, session);
    return session;
  }

  /** Chromium reports neither the end of a session's children nor answers what was under way. Returns all that ended. */
  detached(session: Attachment): Attachment[] {
    session.parent?.children.delete(session);
    this.#sessionById.delete(session.id);
    for (const id of session.pendingIds) this.#pendingById.delete(id);
    return [session, ...[...session.children].flatMap((child) => this.detached(child))];
  }

  /** A lane has a command for this session. */
  use(sessionId: string | undefined, lane: LaneEnd): Attachment | undefined {
    const session = this.get(sessionId);
    if (!session || lane.id === CONTROL_LANE || (session.taken && session.lane.open)) return session;
    session.lane = lane;
    session.taken = true;
    return session;
  }

  /** Its events stay on the control lane, whoever has a command for it. */
  reserve(sessionId: string | undefined): void {
    const session = this.get(sessionId);
    if (session?.lane === this.#control) session.taken = true;
  }

  sent(id: number, pending: Pending): void {
    this.#pendingById.set(id, pending);
    pending.session?.pendingIds.add(id);
  }

  answered(id: number): Pending | undefined {
    const pending = this.#pendingById.get(id);
    this.#pendingById.delete(id);
    pending?.session?.pendingIds.delete(id);
    return pending;
  }

  /** The other CDP sessions on its target. */
  beside(session: Attachment): Attachment[] {
    return [...this.#sessionById.values()].filter((other) => other !== session && other.targetId === session.targetId);
  }

  /** On this CDP session, or on any. */
  isUnderWay(method: string, session?: Attachment): boolean {
    for (const id of session?.pendingIds ?? this.#pendingById.keys())
      if (this.#pendingById.get(id)?.method === method) return true;
    return false;
  }
}
