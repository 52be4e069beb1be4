import type { Clock } from '@tabhold/channel/clock';
import type { Attachment, Attachments } from './attachments.ts';
import type { Binding } from './binding.ts';
import type { Ownership } from './ownership.ts';

/** Longer than the broker waits for a client, so this is reached only in an outage. */
export const PUBLIC_WORKER_WAIT_MS = 4000;

export interface ReleaseParts {
  browser: Pick<Binding, 'post'>;
  clock: Clock;
  ownership: Pick<Ownership, 'owns' | 'isPublic'>;
  sessions: Pick<Attachments, 'isUnderWay' | 'beside'>;
  /** Whether any client intercepts requests, which a worker that ran too early would escape. */
  isGuarded(): boolean;
}

/** Auto-attach pauses strangers' targets in an outage too. The keeper cannot tell one, so it always releases them. */
export class Releases {
  /** Paused pages that may yet turn out to be the result of a `Target.createTarget`, whose reply comes second. */
  #undecided: Attachment[] = [];

  constructor(private readonly parts: ReleaseParts) {}

  /** Takes a CDP session whose target has just started. */
  review(session: Attachment): void {
    const { clock, ownership, isGuarded } = this.parts;
    const { starting, top, parent } = session;
    if (!starting || !top) return;
    if (this.#holdsUpStranger(session)) {
      if (!parent?.top && this.#isCreating()) this.#undecided.push(session);
      else this.#release(session);
    } else if (ownership.isPublic(top)) {
      clock.after(PUBLIC_WORKER_WAIT_MS, () => session.starting && !isGuarded() && this.#release(session));
    }
  }

  /** A `Target.createTarget` may have ended. */
  decide(): void {
    if (this.#undecided.length === 0 || this.#isCreating()) return;
    for (const session of this.#undecided) if (this.#holdsUpStranger(session)) this.#release(session);
    this.#undecided = [];
  }

  /** A target that somebody else is going to start has been paused by an attacher with no use for it. */
  passOver(session: Attachment): void {
    if (startsAtFirstRelease(session)) session.starting = false;
    else this.#release(session);
  }

  /**
   * Takes a client's release, and says whether it is to go to the browser. Of a popup that the first would start, only
   * the last does, so that every client has set it up before its first request.
   */
  admits(session: Attachment): boolean {
    const wasStarting = session.starting;
    session.starting = false;
    return !(wasStarting && startsAtFirstRelease(session) && this.#isPausedElsewhere(session));
  }

  /** A CDP session is ending, and the release that a popup waits for may have been lost with its client. */
  ending(session: Attachment): void {
    if (session.starting && startsAtFirstRelease(session) && !this.#isPausedElsewhere(session))
      for (const other of this.parts.sessions.beside(session)) this.#release(other);
    session.starting = false;
  }

  #isPausedElsewhere(session: Attachment): boolean {
    return this.parts.sessions.beside(session).some(({ starting }) => starting);
  }

  #isCreating(): boolean {
    return this.parts.sessions.isUnderWay('Target.createTarget');
  }

  #holdsUpStranger({ starting, top }: Attachment): boolean {
    return starting && top !== null && !this.parts.ownership.owns(top);
  }

  #release(session: Attachment): void {
    session.starting = false;
    this.parts.browser.post('Runtime.runIfWaitingForDebugger', {}, session.id);
  }
}

/** A popup that can reach its opener does. Any other target waits for each CDP session that has paused it. */
function startsAtFirstRelease({ top, targetId }: Attachment): boolean {
  return top?.targetId === targetId && top.type === 'page' && top.canAccessOpener;
}
