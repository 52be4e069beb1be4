import { heirOf } from '@tabhold/broker/ownership';
import { isSharedWorker, mayServe } from '@tabhold/protocol/cdp/targets';
import type { TargetInfo } from '@tabhold/protocol/cdp/types';

/**
 * Which targets belong to a session. The daemon's claims come late or, in an outage, not at all, so the keeper also
 * infers from what it relays. An inference stands until a claim takes over, and then ends with that claim.
 */
export class Ownership {
  /** By the ids of tabs and of contexts, which never coincide. */
  readonly #claimed = new Map<string, { opened: boolean }>();
  /** Likewise. A context comes with the lane of the client that made it, and ends with that lane. */
  readonly #inferred = new Map<string, number | null>();
  readonly #pageById = new Map<string, TargetInfo>();

  claim(added: [id: string, opened: boolean][], removed: string[]): void {
    for (const id of removed) this.#claimed.delete(id);
    for (const [id, opened] of added) {
      this.#claimed.set(id, { opened });
      this.#inferred.delete(id);
    }
  }

  /** Whether a session opened this tab itself, if it is known to own it. What it gets without a claim, it has opened. */
  isOpened(targetId = ''): boolean | undefined {
    return this.#claimed.get(targetId)?.opened ?? (this.#inferred.has(targetId) || undefined);
  }

  infer(id: string, lane: number | null = null): void {
    if (!this.#claimed.has(id)) this.#inferred.set(id, lane);
  }

  closedLane(lane: number): void {
    for (const [id, maker] of this.#inferred) if (maker === lane) this.#inferred.delete(id);
  }

  observe(target: TargetInfo): void {
    if (target.type !== 'page') return;
    const owner = (id: string): true | null => this.#has(id) || null;
    const isNew = !this.#pageById.has(target.targetId);
    if (isNew && heirOf(target, { ofContext: owner, ofTab: owner })) this.infer(target.targetId);
    this.#pageById.set(target.targetId, target);
  }

  destroyed(targetId: string): void {
    this.#pageById.delete(targetId);
    this.#inferred.delete(targetId);
  }

  owns(target: TargetInfo): boolean {
    if (this.#has(target.browserContextId) || this.#has(target.targetId)) return true;
    const served = (page: TargetInfo): boolean => this.#has(page.targetId) && mayServe(target, page);
    return isSharedWorker(target) && [...this.#pageById.values()].some(served);
  }

  /** Whether tabs that are no session's can depend on it too. */
  isPublic(target: TargetInfo): boolean {
    return isSharedWorker(target) && !this.#has(target.browserContextId);
  }

  #has(id = ''): boolean {
    return this.#claimed.has(id) || this.#inferred.has(id);
  }
}
