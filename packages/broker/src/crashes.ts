import type { EventParams } from '@tabhold/protocol/cdp/types';
import type { CdpSessions } from './cdp-sessions.ts';
import type { Effects } from './effects.ts';
import type { Exchange } from './exchange.ts';
import type { Probes } from './probes.ts';
import { type BrokerState, type Client, ROOT, type Target } from './state.ts';
import { Part } from './steps.ts';

interface Uses {
  state: Pick<BrokerState, 'control'>;
  exchange: Exchange;
  cdpSessions: Pick<CdpSessions, 'emit'>;
  probes: Pick<Probes, 'untilDocument'>;
  effects: Pick<Effects, 'report'>;
}

/** The news of a crash comes on the control lane, ahead of replies from before it. Each client hears it after those. */
export class Crashes extends Part<Uses> {
  crashed(target: Target, crash: EventParams<'Target.targetCrashed'>, clients: Iterable<Client>): void {
    const { state, exchange, probes, effects } = this.uses;
    const { targetId, status } = crash;
    if (target.owner) effects.report(target.owner, 'tab.crashed', `the renderer of ${targetId} ended: ${status}`);
    for (const { views, cdpSessions, home } of clients) {
      for (const view of views.values()) {
        const tell = (): void => this.uses.cdpSessions.emit(view.cdp, 'Target.targetCrashed', crash);
        if (view.discovery?.told.has(target)) exchange.catchUp(home, () => this.steps.guard(view.cdp.client, tell));
      }
      // The browser fails the commands that had reached it, but keeps those still on their way for the next renderer.
      for (const { info, kind, sessionId } of cdpSessions.values()) {
        if (kind === 'target' && info.targetId === targetId) exchange.failUnanswered(sessionId, 'Target crashed', home);
      }
    }
    if (target.info.type !== 'page' || !target.owner) return;
    target.crashed = true;
    exchange.attach(state.control, targetId, ({ result: probe }) => {
      if (!probe) target.crashed = false;
      else
        probes.untilDocument({ ...ROOT, ...probe }, () => {
          target.crashed = false;
          exchange.request(state.control, 'Target.detachFromTarget', probe);
        });
    });
  }
}
