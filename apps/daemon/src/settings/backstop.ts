import type { Protocol } from 'devtools-protocol';
import type { AttachedTarget } from '../attached/attached-target.ts';
import { type CdpSender, TargetTree } from '../attached/target-tree.ts';
import type { CdpEvent } from '../sessions/local-client.ts';
import { decide, type Guard } from './guard.ts';
import { guardsOf } from './overrides.ts';

/** Takes over a request that waits, and says so. */
export type Carry = (paused: Protocol.Fetch.RequestPausedEvent, target: AttachedTarget, guard: Guard) => boolean;

/**
 * Guards the sessions of one browser on CDP sessions that are not their enforcers', but a keeper's. No broker stands
 * between, so it meets every target of the browser, and sets nothing on those that no guard covers.
 */
export class Backstop {
  readonly tree: TargetTree;

  constructor(
    private readonly cdp: CdpSender,
    private readonly guards: () => Guard[],
    private readonly carry?: Carry,
  ) {
    this.tree = new TargetTree(cdp, { attached: (target, paused) => this.#apply(target, paused) });
  }

  hear(event: CdpEvent): void {
    const target = this.tree.hear(event);
    if (!target) return;
    if (event.method === 'Fetch.requestPaused') this.#judge(event.params, target);
    // A service worker that starts again waits for those that are still attached to it.
    else if (event.method === 'Inspector.targetReloadedAfterCrash') this.#apply(target, true);
  }

  /** After a change of settings, or of who owns what. */
  applyAll(): void {
    for (const target of this.tree.all()) this.#apply(target, false);
  }

  #apply(target: AttachedTarget, paused: boolean): void {
    const [guard] = this.#guardsOver(target);
    target.apply(guard?.stepsOn(target, guardsOf(guard.settings)) ?? [], [], paused);
  }

  #judge(paused: Protocol.Fetch.RequestPausedEvent, target: AttachedTarget): void {
    const guards = this.#guardsOver(target);
    if (guards.some((guard) => this.carry?.(paused, target, guard))) return;
    const isForbidden = guards.some((guard) => guard.forbids(paused.request.url, target));
    decide(this.cdp, paused, target.sessionId, isForbidden);
  }

  #guardsOver(target: AttachedTarget): Guard[] {
    return this.guards().filter((guard) => guard.covers(target));
  }
}
