import type { Clock } from '@tabhold/channel/clock';
import type { Attachment } from './attachments.ts';
import type { Binding } from './binding.ts';
import type { Ownership } from './ownership.ts';

/** Longer than the broker waits for a client, so this is reached only in an outage. */
export const PUBLIC_WORKER_WAIT_MS = 4000;

export interface ReleaseParts {
  browser: Pick<Binding, 'post'>;
  clock: Clock;
  ownership: Pick<Ownership, 'owns' | 'isPublic'>;
  /** Whether a `Target.createTarget` is under way. */
  isCreating(): boolean;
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
    const { clock, ownership, isCreating, isGuarded } = this.parts;
    const { starting, top, parent } = session;
    if (!starting || !top) return;
    if (this.#holdsUpStranger(session)) {
      if (!parent?.top && isCreating()) this.#undecided.push(session);
      else this.#release(session);
    } else if (ownership.isPublic(top)) {
      clock.after(PUBLIC_WORKER_WAIT_MS, () => session.starting && !isGuarded() && this.#release(session));
    }
  }

  /** A `Target.createTarget` may have ended. */
  decide(): void {
    if (this.#undecided.length === 0 || this.parts.isCreating()) return;
    for (const session of this.#undecided) if (this.#holdsUpStranger(session)) this.#release(session);
    this.#undecided = [];
  }

  #holdsUpStranger({ starting, top }: Attachment): boolean {
    return starting && top !== null && !this.parts.ownership.owns(top);
  }

  #release(session: Attachment): void {
    session.starting = false;
    this.parts.browser.post('Runtime.runIfWaitingForDebugger', {}, session.id);
  }
}
