import type { Protocol } from 'devtools-protocol';
import type { Exchange } from './exchange.ts';
import type { Monitors } from './monitors.ts';
import type { Probes } from './probes.ts';
import { forward, type Rule } from './rule.ts';
import type { RuleSet } from './rules/book.ts';
import {
  type Address,
  type BrokerState,
  type CdpSession,
  type Command,
  type Frame,
  type Next,
  ROOT,
  type Target,
  topOf,
} from './state.ts';
import { Part } from './steps.ts';
import type { Targets } from './targets.ts';
import { together } from './together.ts';

/** Why a tab is stuck. `blocked` is what is left: its renderer waits for something of which we have heard nothing. */
export type Trouble =
  | { kind: 'dialog'; type: Protocol.Page.DialogType }
  | { kind: 'authentication'; status: number }
  | { kind: 'navigation'; url: string | undefined }
  | { kind: 'crashed' | 'breakpoint' | 'intercepted' | 'busy' | 'blocked' };

/** Which CDP sessions got an answer that needs no idle renderer: a new one, and the tab's monitor. */
type Heard = Set<'new' | 'monitor'>;

interface Uses {
  state: Pick<BrokerState, 'control' | 'cdpSessionsById'>;
  exchange: Exchange;
  targets: Pick<Targets, 'get'>;
  probes: Probes;
  monitors: Pick<Monitors, 'of' | 'readDocument'>;
}

/** Finds out why a tab is stuck, and sends the commands that free it to the CDP session on which they work. */
export class Troubles extends Part<Uses> implements RuleSet {
  readonly rules = {};

  /** Null for a tab that answers within `patienceMs`, or is gone. */
  find(targetId: string, patienceMs: number, next: Next<Trouble | null>): void {
    const target = this.uses.targets.get(targetId);
    const announced = target ? this.#announced(target) : null;
    if (!target || announced) next(announced);
    else this.#inquire(target, patienceMs, next);
  }

  /**
   * `Performance.getMetrics` passes a pending navigation, for which Chromium keeps other commands back. It also
   * interrupts a script, but only on a CDP session that the renderer took in before the script began.
   */
  #inquire(target: Target, patienceMs: number, next: Next<Trouble | null>): void {
    const { state, exchange, probes, monitors } = this.uses;
    const { targetId } = target.info;
    const heard: Heard = new Set();
    let page: Address | undefined;
    const watch = probes.watch(patienceMs, state.control, (answered) => {
      if (!page) return next(null);
      exchange.request(state.control, 'Target.detachFromTarget', { sessionId: page.sessionId });
      const shown: Trouble | null = target.challenge ? { kind: 'authentication', status: target.challenge } : null;
      next(this.#announced(target) ?? (answered ? shown : this.#inferred(target, heard)));
    });
    const answered = (): void => probes.finish(watch, true);
    const read: Next<Frame | undefined> = (frame) =>
      page && frame ? monitors.readDocument(target, page, frame, answered) : answered();
    together(exchange, state.control, (chain) => {
      const attached = chain.call('Target.attachToTarget', { targetId, flatten: true }, undefined, {
        next({ result }): void {
          page = result && { ...ROOT, ...result };
        },
      });
      const sessionIds = { new: attached.get('sessionId'), monitor: monitors.of(targetId)?.sessionId };
      for (const via of ['new', 'monitor'] as const) {
        const on = { sessionId: sessionIds[via] };
        if (!on.sessionId) continue;
        chain.call('Performance.getMetrics', undefined, on, {
          optional: true,
          next: ({ result }) => result && heard.add(via),
        });
      }
      chain.call(
        'Page.getFrameTree',
        undefined,
        { sessionId: sessionIds.new },
        {
          next: (tree) => (page ? probes.readTree(page, tree, read) : answered()),
        },
      );
    });
  }

  #announced(target: Target): Trouble | null {
    const type = this.uses.monitors.of(target.info.targetId)?.dialog?.type;
    if (target.crashed) return { kind: 'crashed' };
    if (type) return { kind: 'dialog', type };
    return this.#documentsOf(target.info.targetId).some(({ atBreakpoint }) => atBreakpoint)
      ? { kind: 'breakpoint' }
      : null;
  }

  #inferred(target: Target, heard: Heard): Trouble {
    const { mainFrameId, info } = target;
    const navigations = this.uses.monitors.of(info.targetId)?.navigations;
    const url = mainFrameId ? navigations?.get(mainFrameId) : navigations?.values().next().value;
    // The extension has one real CDP session for a tab, so there a new one is as old as the monitor.
    const navigates = heard.has('new') && (url !== undefined || !mainFrameId || !navigations);
    if (!navigates && heard.has('monitor')) return { kind: 'busy' };
    if (this.#documentsOf(target.info.targetId).some(({ pausedRequests }) => pausedRequests > 0))
      return { kind: 'intercepted' };
    return navigates ? { kind: 'navigation', url } : { kind: 'blocked' };
  }

  /** For the daemon's own clients, such as `tabhold cdp`, which may attach only once the tab is stuck. */
  ruleFor({ method, cdp, client }: Command): Rule | undefined {
    if (!client.allContexts || cdp.info.type !== 'page') return undefined;
    const { targetId } = cdp.info;
    const monitor = this.uses.monitors.of(targetId);
    let sessionId: string | undefined;
    if (method === 'Runtime.terminateExecution' || (method === 'Page.handleJavaScriptDialog' && monitor?.dialog))
      sessionId = monitor?.sessionId;
    else if (method === 'Debugger.resume' && !cdp.atBreakpoint)
      sessionId = this.#documentsOf(targetId).find(({ atBreakpoint }) => atBreakpoint)?.sessionId;
    return sessionId ? () => forward(undefined, { ...ROOT, sessionId }) : undefined;
  }

  /** The clients' CDP sessions on a tab and its frames. */
  #documentsOf(targetId: string): CdpSession[] {
    return [...this.uses.state.cdpSessionsById.values()].filter(
      (cdp) => /^(page|iframe)$/.test(cdp.info.type) && topOf(cdp).info.targetId === targetId,
    );
  }
}
