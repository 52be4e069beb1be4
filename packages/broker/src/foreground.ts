import { IDLE_SCREENCAST } from '@tabhold/protocol/cdp/targets';
import type { Exchange } from './exchange.ts';
import { type Address, type BrokerState, type CdpSession, type Next, ROOT, type Screencast } from './state.ts';
import { Part } from './steps.ts';
import type { Targets } from './targets.ts';

interface Uses {
  state: Pick<BrokerState, 'facts' | 'control' | 'screencastsByTargetId'>;
  exchange: Exchange;
  targets: Pick<Targets, 'get' | 'contextOwner'>;
}

/**
 * Sessions share windows, and a tab behind another draws no frames, which stalls every wait for one. Focus emulation
 * gives it about six a second, and a screencast the full rate. Both last while a client is attached to the tab.
 */
export class Foreground extends Part<Uses> {
  add(cdp: CdpSession): void {
    const { facts, control, screencastsByTargetId: casts } = this.uses.state;
    const { exchange } = this.uses;
    const { type, targetId, browserContextId } = cdp.info;
    if (type !== 'page' || !this.uses.targets.get(targetId)?.owner) return;
    // If this command is still unanswered when a navigation commits, the renderer crashes. An engine sends it itself,
    // and in the keeper it would be navigating by the time that ours came.
    if (!cdp.client.inKeeper)
      this.#onceAnswering(cdp, () => exchange.request(cdp, 'Emulation.setFocusEmulationEnabled', { enabled: true }));
    // A context has windows of its own, where only its session can push a tab behind, unless it opened there.
    const mayBeBehind = facts.personal || this.uses.targets.contextOwner(browserContextId) === null;
    if (!mayBeBehind || facts.drawsBehind || cdp.client.allContexts || casts.get(targetId)?.users.add(cdp)) return;
    const cast: Screencast = { users: new Set([cdp]), sessionId: undefined };
    casts.set(targetId, cast);
    // On a CDP session of its own, so that the client's stays free for a screencast.
    exchange.attach(control, targetId, ({ result }) => {
      cast.sessionId = result?.sessionId;
      if (!result || cast.users.size === 0) return this.#stop(cast);
      const page = { ...ROOT, ...result };
      // A new tab has nothing to cast until it answers.
      this.#onceAnswering(page, () => exchange.request(page, 'Page.startScreencast', IDLE_SCREENCAST));
    });
  }

  #onceAnswering(page: Address, next: Next): void {
    this.uses.exchange.request(page, 'Page.getFrameTree', undefined, ({ error }) => error || next());
  }

  remove(cdp: CdpSession): void {
    const cast = this.uses.state.screencastsByTargetId.get(cdp.info.targetId);
    if (!cast?.users.delete(cdp) || cast.users.size > 0) return;
    this.uses.state.screencastsByTargetId.delete(cdp.info.targetId);
    this.#stop(cast);
  }

  #stop({ sessionId }: Screencast): void {
    if (sessionId) this.uses.exchange.request(this.uses.state.control, 'Target.detachFromTarget', { sessionId });
  }
}
