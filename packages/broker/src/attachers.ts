import type { Outcome } from '@tabhold/protocol/cdp/types';
import type { Exchange } from './exchange.ts';
import type { Spares } from './spares.ts';
import { type Attacher, type Next, ROOT, type View } from './state.ts';
import { Part } from './steps.ts';

/** Arming attaches to every existing tab once, so an attacher waits this long for another client before it goes. */
const LINGER_MS = 60_000;

interface Uses {
  attachers: Set<Attacher>;
  exchange: Exchange;
  spares: Pick<Spares, 'take'>;
  /** Which attacher serves which client may have changed. */
  changed(): void;
}

/**
 * Only a CDP session that auto-attached can run an init script first in every kind of popup, but with auto-attach
 * on each client, each would pause every tab of the browser. So clients of different sessions share an attacher,
 * which hands each paused target to its owner's client. There are as many as the busiest session has clients.
 */
export class Attachers extends Part<Uses> {
  find(sessionId: string): Attacher | undefined {
    return [...this.uses.attachers].find((attacher) => attacher.sessionId === sessionId);
  }

  /** Arms one ahead of the client that is about to need it. */
  warm(next: Next<Outcome>): void {
    const [attacher = this.#arm()] = this.uses.attachers;
    this.#linger(attacher);
    this.whenArmed(attacher, next);
  }

  subscribe(view: View): Attacher {
    const { session } = view.cdp.client;
    const attacher = [...this.uses.attachers].find((one) => !one.viewsBySession.has(session)) ?? this.#arm();
    attacher.viewsBySession.set(session, view);
    this.steps.cancel(attacher.idleTimer);
    this.uses.changed();
    return attacher;
  }

  unsubscribe(attacher: Attacher, view: View): void {
    attacher.viewsBySession.delete(view.cdp.client.session);
    this.uses.changed();
    this.#linger(attacher);
  }

  whenArmed(attacher: Attacher, next: Next<Outcome>): void {
    if (attacher.waiting) attacher.waiting.push(this.steps.keep(next));
    else next({ result: {} });
  }

  #arm(): Attacher {
    const attacher: Attacher = { sessionId: undefined, viewsBySession: new Map(), waiting: [], idleTimer: undefined };
    this.uses.attachers.add(attacher);
    const { exchange, spares } = this.uses;
    spares.take((reply) => {
      if (reply.error) return this.#armed(attacher, reply);
      attacher.sessionId = reply.result.sessionId;
      // First, or the keeper would let go of a target that this attacher has paused for a guard.
      this.uses.changed();
      const params = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
      exchange.request({ ...ROOT, ...reply.result }, 'Target.setAutoAttach', params, (set) =>
        this.#armed(attacher, set),
      );
    });
    return attacher;
  }

  #armed(attacher: Attacher, reply: Outcome): void {
    const { waiting } = attacher;
    attacher.waiting = null;
    if (reply.error) this.uses.attachers.delete(attacher);
    this.uses.changed();
    for (const next of waiting ?? []) next(reply);
    this.#linger(attacher);
  }

  #linger(attacher: Attacher): void {
    if (attacher.waiting || attacher.viewsBySession.size > 0 || !this.uses.attachers.has(attacher)) return;
    this.steps.cancel(attacher.idleTimer);
    attacher.idleTimer = this.steps.after(LINGER_MS, () => {
      this.uses.attachers.delete(attacher);
      this.uses.exchange.request(ROOT, 'Target.detachFromTarget', { sessionId: attacher.sessionId });
    });
  }
}
