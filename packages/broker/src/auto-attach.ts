import { type EventParams, type Outcome, passesFilter } from '@tabhold/protocol/cdp/types';
import type { Protocol } from 'devtools-protocol';
import type { Attachers } from './attachers.ts';
import { type CdpSessions, outerOf } from './cdp-sessions.ts';
import type { Probes, Watch } from './probes.ts';
import { type Address, type Attacher, type CdpSession, type Next, ROOT, type Target, type View } from './state.ts';
import { afterAll, Part } from './steps.ts';
import { tabOf } from './tab-targets.ts';
import type { Targets } from './targets.ts';

/** How long a connect waits for a tab to answer, beyond the link's own delay; less if it has failed to before. */
const PATIENCE_MS = 2500;
const STALLED_PATIENCE_MS = 250;

interface Uses {
  targets: Pick<Targets, 'all' | 'sees' | 'note'>;
  cdpSessions: CdpSessions;
  attachers: Attachers;
  probes: Probes;
  /** The CDP session of a tab's monitor. */
  monitorOf(targetId: string): Address | undefined;
}

type Shape = 'tab' | 'itself' | undefined;

/** Browser-level `Target.setAutoAttach` for a client: existing targets are attached to, and new ones handed over. */
export class AutoAttach extends Part<Uses> {
  /** Goes on when every tab that answers has been announced. The others are announced when they do. */
  set(view: View, params: Protocol.Target.SetAutoAttachRequest, next: Next<Outcome>): void {
    const { targets, cdpSessions, attachers, probes } = this.uses;
    const { cdp } = view;
    const met = view.autoAttach?.met ?? new Set<Target>();
    this.stop(view);
    if (!params.autoAttach) {
      for (const child of cdp.children) if (child.automatic) cdpSessions.detach(child);
      return next({ result: {} });
    }
    const attacher = attachers.subscribe(view);
    view.autoAttach = { filter: params.filter, waits: params.waitForDebuggerOnStart, met, attacher };
    const joins = targets
      .all()
      .map((target) => ({ target, shape: this.#meet(view, target) }))
      .filter(({ shape }) => shape);
    const done = afterAll(joins.length + 1, next);
    for (const { target, shape } of joins) {
      const watch = probes.watch(target.stalled ? STALLED_PATIENCE_MS : PATIENCE_MS, cdp, (answered) => {
        target.stalled = !answered;
        done({ result: {} });
      });
      this.#join(view, target, shape, watch);
    }
    attachers.whenArmed(attacher, done);
  }

  stop(view: View): void {
    if (view.autoAttach) this.uses.attachers.unsubscribe(view.autoAttach.attacher, view);
    view.autoAttach = null;
  }

  /** An attacher has attached to a target. Once it is known whose that is, its client gets the paused CDP session. */
  found(attacher: Attacher, event: EventParams<'Target.attachedToTarget'>): void {
    const { targetInfo, sessionId, waitingForDebugger } = event;
    this.uses.targets.note(targetInfo, (target) => this.#offer(attacher, sessionId, waitingForDebugger, target));
  }

  #offer(attacher: Attacher, sessionId: string, paused: boolean, target: Target): void {
    const holder = { ...ROOT, sessionId: attacher.sessionId };
    const views = [...attacher.viewsBySession.values()];
    if (!paused || !views.some((view) => this.#take(view, target, sessionId, holder)))
      this.uses.cdpSessions.letGo({ sessionId, holder, info: target.info }, paused);
    for (const view of views)
      this.steps.guard(view.cdp.client, () => this.#join(view, target, this.#meet(view, target)));
  }

  /** Attaches only to a target that has come into sight: a new one is about to be offered, paused, by the attacher. */
  changed(view: View, target: Target): void {
    if (!this.uses.targets.sees(view.cdp.client, target) && view.autoAttach?.met.delete(target))
      view.passedOver.add(target);
    else if (view.passedOver.has(target)) this.#join(view, target, this.#meet(view, target));
  }

  destroyed(view: View, target: Target): void {
    view.autoAttach?.met.delete(target);
    view.passedOver.delete(target);
  }

  #take(view: View, target: Target, sessionId: string, holder: Address): boolean {
    const { cdpSessions } = this.uses;
    const shape = this.#meet(view, target);
    if (!shape) return false;
    const how = { asTab: shape === 'tab', automatic: true, paused: true };
    const cdp = cdpSessions.adopt(view.cdp, target.info, sessionId, holder, how);
    if (!view.autoAttach?.waits) cdpSessions.release(cdp);
    this.steps.guard(cdp.client, () => cdpSessions.announce(outerOf(cdp)));
    return true;
  }

  #join(view: View, target: Target, shape: Shape, watch?: Watch): void {
    const { cdpSessions, probes } = this.uses;
    if (!shape) return;
    const finish = (answering: CdpSession | undefined): void => {
      if (answering) {
        target.stalled = false;
        cdpSessions.announce(outerOf(answering), shape === 'tab' ? tabOf(target.info) : target.info);
      }
      if (watch) probes.finish(watch, true);
    };
    let attached: CdpSession | undefined;
    let answers = false;
    // Asking the monitor saves a round trip. It also skips the wait for focus emulation, which an engine sets itself.
    const monitor = view.cdp.client.inKeeper && this.uses.monitorOf(target.info.targetId);
    if (monitor)
      probes.untilDocument(monitor, (frame) => {
        answers = frame !== undefined;
        if (answers && attached) finish(attached);
      });
    cdpSessions.attach(view.cdp, target, { asTab: shape === 'tab', automatic: true }, ({ result: cdp }) => {
      attached = cdp;
      // Clients wait for every tab that they are told of, so a hung one would hang their connect.
      if (cdp?.info.type === 'page' && !answers) return probes.untilDocument(cdp, (frame) => finish(frame && cdp));
      if (!cdp && view.autoAttach?.met.delete(target)) view.passedOver.add(target);
      finish(cdp);
    });
  }

  /** Notes a target that auto-attach should now attach to, and says in which shape. */
  #meet({ cdp, autoAttach, passedOver }: View, target: Target): Shape {
    const { type, parentId, parentFrameId } = target.info;
    if (!autoAttach || autoAttach.met.has(target)) return undefined;
    if (!this.uses.targets.sees(cdp.client, target)) {
      passedOver.add(target);
      return undefined;
    }
    // Frames and dedicated workers are attached by their page's CDP session.
    if (parentId || parentFrameId || type === 'iframe' || type === 'worker') return undefined;
    const asTab = type === 'page' && passesFilter('tab', autoAttach.filter);
    if (!asTab && !passesFilter(type, autoAttach.filter)) return undefined;
    autoAttach.met.add(target);
    return asTab ? 'tab' : 'itself';
  }
}
