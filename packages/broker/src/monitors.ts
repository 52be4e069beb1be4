import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import { isTab } from '@tabhold/protocol/cdp/targets';
import { type Exchange, eventParams } from './exchange.ts';
import type { Lookouts } from './lookouts.ts';
import type { PlainLoads } from './plain-loads.ts';
import { type Address, type BrokerState, type Frame, type Monitor, type Next, ROOT, type Target } from './state.ts';
import { Part } from './steps.ts';
import type { Targets } from './targets.ts';
import { together } from './together.ts';

const RESPONSE_STATUS = `performance.getEntriesByType('navigation')[0].responseStatus`;

interface Uses {
  state: Pick<BrokerState, 'facts' | 'monitors' | 'cdpSessionsById'>;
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
    const { state, targets } = this.uses;
    const target = targets.get(targetId);
    const running = this.of(targetId);
    const wanted = target !== undefined && this.#wants(target);
    if (running && !wanted) this.#stop(running);
    if (running || !wanted) return;
    const monitor: Monitor = { target, sessionId: undefined, dialog: null, navigations: new Map(), prerenders: false };
    state.monitors.byTargetId.set(targetId, monitor);
    this.#start(monitor);
  }

  /** Starts none: the browser may have ended every CDP session on the tab, at its user's wish. */
  clientLeft(targetId: string): void {
    if (this.of(targetId)) this.update(targetId);
  }

  /** The tab's session has changed its mind about lookouts. */
  review(targetId: string): void {
    const monitor = this.of(targetId);
    const page = this.pageOf(targetId);
    if (!monitor) return;
    if (!page) {
      // Its start is under way as it was ordered before, and what is sent next must not come ahead of the lookout.
      this.#stop(monitor);
      return this.update(targetId);
    }
    const hadLookout = monitor.post !== undefined;
    this.uses.lookouts.update(monitor, page);
    if (!hadLookout) this.uses.lookouts.found(monitor, monitor.target.info.url);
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

  /** It attaches at the root, as a command on this lane would draw the events of the broker's own CDP session here. */
  #start(monitor: Monitor): void {
    const { state, exchange, plainLoads, lookouts } = this.uses;
    const { targetId } = monitor.target.info;
    state.monitors.lane ??= exchange.openLane();
    const { lane } = state.monitors;
    together(exchange, { ...ROOT, lane }, (chain) => {
      const attached = chain.call('Target.attachToTarget', { targetId, flatten: true }, ROOT, {
        next: ({ result }) => {
          monitor.sessionId = result?.sessionId;
          if (!result || this.of(targetId) !== monitor) return this.#stop(monitor);
          state.monitors.bySessionId.set(result.sessionId, monitor);
          post?.({ lane, ...result });
        },
      });
      const page = { sessionId: attached.get('sessionId') };
      const post = lookouts.order(monitor, chain, page);
      // This tells of a file chooser, and leaves it to open.
      chain.call('Page.enable', { enableFileChooserOpenedEvent: true }, page);
      plainLoads.start(chain, page);
      chain.call('Page.getFrameTree', undefined, page, {
        next: ({ result }) => result && this.#found(monitor, result.frameTree.frame),
      });
    });
  }

  #found(monitor: Monitor, frame: Frame): void {
    const { targetId } = monitor.target.info;
    const page = this.pageOf(targetId);
    if (!page || this.of(targetId) !== monitor) return;
    this.readDocument(monitor.target, page, frame);
    this.uses.lookouts.found(monitor, frame.url);
    if (/^https?:/.test(frame.url)) this.uses.plainLoads.findPrerenders(page);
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
    const { exchange, targets } = this.uses;
    const { sessionId, target } = monitor;
    this.#forget(monitor);
    if (!sessionId || !targets.get(target.info.targetId)) return;
    exchange.request(ROOT, 'Target.detachFromTarget', { sessionId });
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
