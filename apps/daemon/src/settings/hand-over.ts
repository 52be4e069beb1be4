import type { Protocol } from 'devtools-protocol';
import type { AttachedTarget } from '../attached/attached-target.ts';
import type { CarriedRequests } from '../exposure/requests.ts';
import type { InheritedGuards } from '../link/link.ts';
import { Backstop } from './backstop.ts';
import type { Enforcer } from './enforcer.ts';
import { decide, type Guard } from './guard.ts';

/**
 * Judges the requests that have waited in the keeper of an earlier daemon, and those that still reach it. A request
 * stays with the CDP sessions that were there at its start, so this daemon's enforcers never see them.
 */
export class HandOver {
  /** Resolves when the keeper, or the socket to it, has ended. */
  readonly ended: Promise<void>;
  readonly #backstop: Backstop;
  readonly #requestsByEnforcer = new Map<Enforcer, CarriedRequests>();
  readonly #carrying = new Set<Promise<unknown>>();

  constructor(
    readonly keeper: InheritedGuards,
    guards: () => Guard[],
    private readonly enforcerOf: (guard: Guard) => Promise<Enforcer>,
  ) {
    this.#backstop = new Backstop(keeper, guards, (...request) => this.#carry(...request));
    this.ended = keeper
      .listen((event) => this.#backstop.hear(JSON.parse(event)))
      .then(() => {
        for (const requests of this.#requestsByEnforcer.values()) requests.close();
      });
  }

  /** A tab that now has this daemon's scripts for new documents must not run the last one's too. */
  dropScripts(isCovered: (tabId: string) => boolean): void {
    for (const { sessionId, top } of this.#backstop.tree.all()) {
      if (isCovered(top.info.targetId)) this.keeper.send('Page.disable', {}, sessionId).catch(() => {});
    }
  }

  /** Removes the keeper, once the requests that go through it are answered. */
  async finish(): Promise<void> {
    while (this.#carrying.size > 0) await Promise.all(this.#carrying);
    await this.keeper.remove();
  }

  #carry(paused: Protocol.Fetch.RequestPausedEvent, target: AttachedTarget, guard: Guard): boolean {
    if ([...this.#requestsByEnforcer.values()].some((requests) => requests.isParking(paused))) return true;
    if (!guard.exposes(paused.request.url, target)) return false;
    const carrying: Promise<unknown> = this.enforcerOf(guard)
      .then((enforcer) => this.#requestsOf(enforcer).carry(paused, target.sessionId))
      .catch(() => decide(this.keeper, paused, target.sessionId, true))
      .finally(() => this.#carrying.delete(carrying));
    this.#carrying.add(carrying);
    return true;
  }

  /** A streamed response reaches its page by the enforcer's CDP sessions. Each request is parked, as a drop here loses commands. */
  #requestsOf(enforcer: Enforcer): CarriedRequests {
    const requests =
      this.#requestsByEnforcer.get(enforcer) ?? enforcer.exposure.requestsOn(this.keeper, this.#backstop.tree);
    this.#requestsByEnforcer.set(enforcer, requests);
    return requests;
  }
}
