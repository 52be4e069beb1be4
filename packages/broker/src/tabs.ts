import type { Outcome, Params, Result } from '@tabhold/protocol/cdp/types';
import type { Effects } from './effects.ts';
import type { Exchange } from './exchange.ts';
import { tabParams } from './own-contexts.ts';
import type { Spares } from './spares.ts';
import { type Address, type BrokerState, type Next, ROOT, type Session } from './state.ts';
import { Part } from './steps.ts';
import type { Targets } from './targets.ts';
import { together } from './together.ts';

type Created = Outcome<Result<'Target.createTarget'>>;

interface Uses {
  state: Pick<BrokerState, 'facts' | 'control'>;
  exchange: Exchange;
  spares: Pick<Spares, 'restock'>;
  targets: Targets;
  effects: Pick<Effects, 'loadsTabs' | 'loadTab'>;
}

/** Asks the browser for its tabs, for new ones, and for their titles. */
export class Tabs extends Part<Uses> {
  /** Opens the broker's own CDP session, lists the browser's targets, and matches them with the sessions' tabs. */
  list(next: Next<Outcome>): void {
    const { state, exchange, targets } = this.uses;
    together(exchange, ROOT, (chain) => {
      const attached = chain.call('Target.attachToBrowserTarget', undefined, ROOT, {
        next({ result }): void {
          if (result) state.control = { ...ROOT, ...result };
        },
      });
      const control = { sessionId: attached.get('sessionId') };
      chain.call('Target.setDiscoverTargets', { discover: true }, control, {
        next(listed): void {
          if (!listed.error) targets.listed();
          next(listed);
        },
      });
    });
    this.uses.spares.restock();
  }

  /** Opens a target that belongs to the session from the moment that anyone hears of it. */
  open(session: Session, via: Address, asked: Params<'Target.createTarget'>, next: Next<Created>): void {
    const { state, exchange, targets, effects } = this.uses;
    const params = tabParams(asked, state.facts.personal);
    // Auto-attach pauses the first navigation of a popup, but not that of a tab made this way.
    const loadLater = !/^(about:blank)?$/.test(params.url) && !params.hidden && effects.loadsTabs(session);
    if (loadLater) params.url = 'about:blank';
    const creation = targets.expect(session);
    exchange.request(via, 'Target.createTarget', params, (outcome) => {
      const targetId = outcome.result?.targetId;
      targets.created(creation, targetId);
      if (loadLater && targetId)
        effects.loadTab(
          session,
          targetId,
          asked.url,
          this.steps.keep(() => next(outcome)),
        );
      else next(outcome);
    });
  }

  /** Fetches a target's details again. Chromium sends no event when only the title changes. */
  refresh(targetId: string, next?: Next): void {
    const { state, exchange, targets } = this.uses;
    exchange.request(state.control, 'Target.getTargetInfo', { targetId }, ({ result }) => {
      const known = result && targets.get(result.targetInfo.targetId);
      if (known && known.info.title !== result.targetInfo.title) targets.note(result.targetInfo);
      next?.();
    });
  }
}
