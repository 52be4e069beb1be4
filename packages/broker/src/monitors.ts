import { type BrowserMessage, CdpErrorCode } from '@tabhold/protocol/cdp/envelope';
import { isTab } from '@tabhold/protocol/cdp/targets';
import type { Outcome } from '@tabhold/protocol/cdp/types';
import { type Exchange, eventParams } from './exchange.ts';
import type { Lookouts } from './lookouts.ts';
import type { PlainLoads } from './plain-loads.ts';
import { type Address, type BrokerState, type Frame, type Monitor, type Next, ROOT, type Target } from './state.ts';
import { Part } from './steps.ts';
import type { Targets } from './targets.ts';

const RESPONSE_STATUS = `performance.getEntriesByType('navigation')[0].responseStatus`;

interface Uses {
  state: Pick<BrokerState, 'facts' | 'control' | 'monitors' | 'cdpSessionsById'>;
  exchange: Exchange;
  targets: Pick<Targets, 'get'>;
  plainLoads: PlainLoads;
  lookouts: Lookouts;
}

/**
 * Keeps a CDP session of the broker's own on each tab of a session. Only one that was there beforehand hears of a
 * dialog, can answer it, or can interrupt a script. Their events have a lane to themselves, as a page can make many.
 */
export class Monitors extends Part<Uses> {
  of(targetId: string): Monitor | undefined {
    return this.uses.state.monitors.byTargetId.get(targetId);
  }

  /** Starts or ends a tab's monitor, after a change of its owner or a client's arrival. */
  update(targetId: string): void {
    const { state, exchange, targets } = this.uses;
    const target = targets.get(targetId);
    const running = this.of(targetId);
    const wanted = target !== undefined && this.#wants(target);
    if (running && !wanted) this.#stop(running);
    if (running || !wanted) return;
    const monitor: Monitor = { target, sessionId: undefined, dialog: null, navigations: new Map(), prerenders: false };
    state.monitors.byTargetId.set(targetId, monitor);
    exchange.attach(state.control, targetId, ({ result }) => {
      monitor.sessionId = result?.sessionId;
      if (result && this.of(targetId) === monitor) this.#start(monitor, result);
      else this.#stop(monitor);
      monitor.onAttached?.();
    });
  }

  /** Starts none: the browser may have ended every CDP session on the tab, at its user's wish. */
  clientLeft(targetId: string): void {
    if (this.of(targetId)) this.update(targetId);
  }

  /** The tab's session has changed its mind about lookouts. */
  review(targetId: string): void {
    const monitor = this.of(targetId);
    const page = this.pageOf(targetId);
    if (!monitor || !page) return;
    const hadLookout = monitor.post !== undefined;
    this.uses.lookouts.update(monitor, page);
    if (!hadLookout) this.uses.lookouts.found(monitor, monitor.target.info.url);
  }

  /** Goes on with a blank new tab's CDP session once its lookout is there. */
  whenReady(targetId: string, next: Next<Outcome<Address>>): void {
    const monitor = this.of(targetId);
    const page = this.pageOf(targetId);
    if (!monitor) next({ error: { code: CdpErrorCode.failed, message: 'The tab was closed' } });
    else if (!page) monitor.onAttached = () => this.whenReady(targetId, next);
    // What the blank page has not taken in by the time of a navigation reaches the next one only after its start.
    else this.uses.exchange.request(page, 'Page.getFrameTree', undefined, () => next({ result: page }));
  }

  pageOf(targetId: string): Address | undefined {
    const { lane } = this.uses.state.monitors;
    const sessionId = this.of(targetId)?.sessionId;
    return lane === undefined || sessionId === undefined ? undefined : { lane, sessionId };
  }

  #wants({ owner, info }: Target): boolean {
    const { facts, cdpSessionsById } = this.uses.state;
    if (!owner || !isTab(info)) return false;
    return facts.attachesQuietly || [...cdpSessionsById.values()].some((cdp) => cdp.info.targetId === info.targetId);
  }

  #start(monitor: Monitor, result: { sessionId: string }): void {
    const { state, exchange, plainLoads, lookouts } = this.uses;
    state.monitors.bySessionId.set(result.sessionId, monitor);
    state.monitors.lane ??= exchange.openLane();
    const page = { lane: state.monitors.lane, ...result };
    lookouts.update(monitor, page);
    exchange.request(page, 'Page.enable');
    plainLoads.start(page);
    exchange.request(page, 'Page.getFrameTree', undefined, (tree) => {
      if (!tree.result) return;
      const { frame } = tree.result.frameTree;
      this.readDocument(monitor.target, page, frame);
      lookouts.found(monitor, frame.url);
      if (/^https?:/.test(frame.url)) plainLoads.findPrerenders(page);
    });
  }

  /** Says whether the event was a monitor's. */
  event(message: BrowserMessage): boolean {
    const { lane = ROOT.lane, bySessionId } = this.uses.state.monitors;
    const { method, sessionId = '' } = message;
    const monitor = bySessionId.get(sessionId);
    if (!monitor) return false;
    if (this.uses.lookouts.event(monitor, message)) return true;
    const page = { lane, sessionId };
    if (method === 'Page.javascriptDialogOpening') monitor.dialog = eventParams<typeof method>(message);
    else if (method === 'Page.javascriptDialogClosed' || method === 'Inspector.targetCrashed') monitor.dialog = null;
    else if (method === 'Page.frameStartedNavigating') {
      const { frameId, url } = eventParams<typeof method>(message);
      monitor.navigations.set(frameId, url);
    } else if (method === 'Page.frameStoppedLoading' || method === 'Page.frameDetached') {
      monitor.navigations.delete(eventParams<typeof method>(message).frameId);
    } else if (method === 'Page.frameNavigated') {
      const { frame, type } = eventParams<typeof method>(message);
      monitor.navigations.delete(frame.id);
      if (frame.parentId) return true;
      monitor.navigations.clear();
      this.readDocument(monitor.target, page, frame);
      this.uses.plainLoads.navigated(monitor, page, type);
    } else this.uses.plainLoads.event(monitor, page, message);
    return true;
  }

  /** Notes what a tab's main frame shows. Behind a prompt for a password, that is an empty error page. */
  readDocument(target: Target, page: Address, { id, unreachableUrl }: Frame, next?: Next): void {
    target.mainFrameId = id;
    if (!unreachableUrl) {
      target.challenge = null;
      return next?.();
    }
    this.uses.exchange.request(page, 'Runtime.evaluate', { expression: RESPONSE_STATUS }, ({ result }) => {
      const status = result?.result.value;
      if (result) target.challenge = status === 401 || status === 407 ? status : null;
      next?.();
    });
  }

  detached(sessionId: string): void {
    const monitor = this.uses.state.monitors.bySessionId.get(sessionId);
    if (monitor?.sessionId === sessionId) this.#forget(monitor);
  }

  /** The link has lost messages of this lane, and closed it. */
  overflowed(lane: number): void {
    const { monitors } = this.uses.state;
    if (lane !== monitors.lane) return;
    monitors.lane = undefined;
    for (const monitor of new Set(monitors.bySessionId.values())) {
      this.#stop(monitor);
      this.update(monitor.target.info.targetId);
    }
  }

  #stop(monitor: Monitor): void {
    const { state, exchange, targets } = this.uses;
    const { sessionId, target } = monitor;
    this.#forget(monitor);
    if (!sessionId || !targets.get(target.info.targetId)) return;
    exchange.request(state.control, 'Target.detachFromTarget', { sessionId });
  }

  #forget(monitor: Monitor): void {
    const { byTargetId, bySessionId } = this.uses.state.monitors;
    const { targetId } = monitor.target.info;
    bySessionId.delete(monitor.sessionId ?? '');
    this.uses.lookouts.forget(monitor);
    if (this.of(targetId) !== monitor) return;
    byTargetId.delete(targetId);
    monitor.target.challenge = null;
  }
}
