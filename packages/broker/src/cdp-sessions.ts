import { type BrowserMessage, readdress } from '@tabhold/protocol/cdp/envelope';
import { isSharedWorker } from '@tabhold/protocol/cdp/targets';
import type { Outcome, TargetInfo } from '@tabhold/protocol/cdp/types';
import type { Effects } from './effects.ts';
import { type Exchange, eventParams } from './exchange.ts';
import type { Spares } from './spares.ts';
import { type Address, type CdpSession, type Client, type Next, ROOT, type Target } from './state.ts';
import { Part } from './steps.ts';
import { BROWSER_TARGET, tabIdOf, tabOf } from './tab-targets.ts';

/** How long a new tab, popup or worker stays paused for a client that does not release it. */
const RELEASE_AFTER_MS = 3000;

interface Uses {
  byId: Map<string, CdpSession>;
  exchange: Exchange;
  spares: Pick<Spares, 'take'>;
  effects: Pick<Effects, 'deliver'>;
  opened(cdp: CdpSession): void;
  closed(cdp: CdpSession): void;
}

export interface Attachment {
  /** The client reaches the page through a `tab` target. */
  asTab: boolean;
  automatic?: boolean;
  paused?: boolean;
}

type Init = Pick<CdpSession, 'kind' | 'id' | 'sessionId' | 'info' | 'parent' | 'holder'> & Omit<Attachment, 'asTab'>;
type Opened = Next<Outcome<CdpSession>>;

/** Opens and ends the clients' CDP sessions, and passes on their events. */
export class CdpSessions extends Part<Uses> {
  /** The CDP sessions of workers that are being let go. */
  readonly #hasStoppedById = new Map<string, boolean>();

  attachToBrowser(client: Client, parent: CdpSession | null, asRoot: boolean, next: Opened): void {
    const attached: Next<Outcome<{ sessionId: string }>> = (reply) => {
      if (reply.error) return next(reply);
      const { sessionId } = reply.result;
      const id = asRoot ? undefined : sessionId;
      // The holder is on the control lane, which stays open when this client's does not.
      const cdp = this.open(client, { kind: 'browser', id, sessionId, info: BROWSER_TARGET, parent, holder: ROOT });
      if (client.left || parent?.state === 'closed') this.detach(cdp);
      next({ result: cdp });
    };
    // Others wait for an answer, so that none is let in on a link that has died unnoticed and will take it along.
    if (client.inKeeper) this.uses.spares.take(attached);
    else
      this.uses.exchange.request({ ...ROOT, lane: client.lane }, 'Target.attachToBrowserTarget', undefined, attached);
  }

  /** Attaches to a target through a browser-level CDP session. The client is not told yet. */
  attach(parent: CdpSession, target: Target, how: Attachment, next: Opened): void {
    this.uses.exchange.attach(parent, target.info.targetId, (reply) =>
      next(reply.error ? reply : { result: this.adopt(parent, target.info, reply.result.sessionId, parent, how) }),
    );
  }

  /** Makes a CDP session that the browser has opened one of a client's. The client is not told yet. */
  adopt(parent: CdpSession, info: TargetInfo, sessionId: string, holder: Address, how: Attachment): CdpSession {
    const { client } = parent;
    const shared = { sessionId, holder, automatic: how.automatic };
    const tab =
      how.asTab && this.open(client, { ...shared, kind: 'tab', id: tabIdOf(sessionId), info: tabOf(info), parent });
    return this.open(client, {
      ...shared,
      kind: 'target',
      id: sessionId,
      info,
      parent: tab || parent,
      paused: how.paused,
    });
  }

  open(client: Client, { automatic = false, paused, ...init }: Init): CdpSession {
    const cdp: CdpSession = {
      ...init,
      client,
      lane: client.lane,
      children: new Set(),
      automatic,
      state: init.parent ? 'silent' : 'announced',
      settingUp: automatic,
      releaseTimer: undefined,
      held: [],
      atBreakpoint: false,
      pausedRequests: 0,
    };
    if (paused) this.#awaitRelease(cdp);
    cdp.parent?.children.add(cdp);
    if (cdp.kind !== 'tab') this.uses.byId.set(cdp.sessionId, cdp);
    client.cdpSessions.set(cdp.id, cdp);
    this.uses.opened(cdp);
    return cdp;
  }

  /** The clients' CDP sessions on a target, oldest first. */
  on(targetId: string | undefined): CdpSession[] {
    return [...this.uses.byId.values()].filter(({ info }) => info.targetId === targetId);
  }

  /** Those that were opened on the same target before this one. */
  olderThan(sessionId: string): CdpSession[] {
    const own = this.uses.byId.get(sessionId);
    const onTarget = this.on(own?.info.targetId);
    return own ? onTarget.slice(0, onTarget.indexOf(own)) : [];
  }

  emit(cdp: CdpSession | null, method: string, params: object): void {
    if (cdp?.state === 'announced')
      this.uses.effects.deliver(cdp.client, JSON.stringify({ method, params, sessionId: cdp.id }));
  }

  announce(cdp: CdpSession, info: TargetInfo = cdp.info): void {
    if (cdp.state !== 'silent') return;
    cdp.state = 'announced';
    this.emit(cdp.parent, 'Target.attachedToTarget', {
      sessionId: cdp.id,
      targetInfo: { ...info, attached: true },
      waitingForDebugger: cdp.releaseTimer !== undefined,
    });
  }

  #awaitRelease(cdp: CdpSession): void {
    cdp.releaseTimer ??= this.steps.after(RELEASE_AFTER_MS, () => this.release(cdp));
  }

  /** The client has let the target run. */
  released(cdp: CdpSession): void {
    this.steps.cancel(cdp.releaseTimer);
    cdp.releaseTimer = undefined;
    cdp.settingUp = false;
  }

  /** Lets the target run in the client's place. */
  release(cdp: CdpSession): void {
    if (!cdp.releaseTimer) return;
    this.released(cdp);
    this.uses.exchange.request(cdp, 'Runtime.runIfWaitingForDebugger');
  }

  event(cdp: CdpSession, message: BrowserMessage): void {
    // At browser level, what the client should know of targets is told by its view.
    if (cdp.kind === 'browser' && message.method?.startsWith('Target.')) return;
    // Chromium pauses a worker that starts again under a CDP session, and not every client knows that.
    if (message.method === 'Inspector.targetReloadedAfterCrash' && isSharedWorker(cdp.info)) this.#awaitRelease(cdp);
    if (message.method === 'Network.responseReceived' && cdp.parent?.kind === 'tab') {
      // Without its prerender a page may come from a prefetch, whose promised extra info Puppeteer awaits for ever.
      const params = eventParams<typeof message.method>(message);
      if (params.response.fromPrefetchCache) return this.emit(cdp, message.method, { ...params, hasExtraInfo: false });
    }
    if (message.method !== 'Target.attachedToTarget')
      return this.uses.effects.deliver(cdp.client, readdress(message, undefined, cdp.id));
    const { sessionId, targetInfo, waitingForDebugger: paused } = eventParams<'Target.attachedToTarget'>(message);
    const automatic = paused || targetInfo.type === 'iframe';
    this.announce(this.adopt(cdp, targetInfo, sessionId, cdp, { asTab: false, automatic, paused }));
  }

  /**
   * Ends a CDP session that is no client's. A service or shared worker stays paused for good unless its release is
   * answered first. A `noopener` popup is the opposite: it answers nothing until every attacher has let it go.
   */
  letGo({ sessionId, holder, info }: Pick<CdpSession, 'sessionId' | 'holder' | 'info'>, paused: boolean): void {
    const { exchange } = this.uses;
    const release = (next?: Next<unknown>): void =>
      exchange.request({ ...ROOT, sessionId }, 'Runtime.runIfWaitingForDebugger', undefined, next);
    const detach = (next?: Next<unknown>): void =>
      exchange.request(holder, 'Target.detachFromTarget', { sessionId }, next);
    if (!paused) return detach();
    if (!isSharedWorker(info)) {
      release();
      return detach();
    }
    this.#hasStoppedById.set(sessionId, false);
    release(() =>
      detach(() => {
        const hasStopped = this.#hasStoppedById.get(sessionId);
        this.#hasStoppedById.delete(sessionId);
        // It may have started again just before the detach, paused for a CDP session that is now gone.
        if (hasStopped)
          exchange.attach(
            ROOT,
            info.targetId,
            ({ result }) => result && this.letGo({ ...result, holder: ROOT, info }, true),
          );
      }),
    );
  }

  /** Takes an event of a CDP session that is no client's. */
  overhear({ method, sessionId = '' }: BrowserMessage): void {
    if (method === 'Inspector.targetCrashed' && this.#hasStoppedById.has(sessionId))
      this.#hasStoppedById.set(sessionId, true);
  }

  /** Asks the browser to end it. */
  detach(cdp: CdpSession, next?: Next<Outcome>): void {
    const [page] = cdp.kind === 'tab' ? cdp.children : [];
    if (page) return this.detach(page, next);
    // A worker that an attacher handed over may be paused, and slow to answer. Its client need not wait for that.
    if (isSharedWorker(cdp.info) && cdp.holder.lane === ROOT.lane) {
      const wasOpen = cdp.state !== 'closed';
      this.detached(cdp);
      if (wasOpen) this.letGo(cdp, true);
      return next?.({ result: {} });
    }
    this.release(cdp);
    // What an attacher handed over is not this CDP session's own, and would outlive it.
    if (cdp.kind === 'browser') for (const child of cdp.children) if (child.holder !== cdp) this.detach(child);
    this.uses.exchange.request(cdp.holder, 'Target.detachFromTarget', { sessionId: cdp.sessionId }, () => {
      this.detached(cdp);
      next?.({ result: {} });
    });
  }

  detached(cdp: CdpSession): void {
    const { parent, id, info, state } = cdp;
    if (state === 'announced')
      this.emit(parent, 'Target.detachedFromTarget', { sessionId: id, targetId: info.targetId });
    this.dispose(cdp);
    if (parent?.kind === 'tab') this.detached(parent);
  }

  /** Forgets it and all below it, without a word to the browser or the client. */
  dispose(cdp: CdpSession): void {
    if (cdp.state === 'closed') return;
    cdp.state = 'closed';
    this.released(cdp);
    cdp.parent?.children.delete(cdp);
    for (const child of cdp.children) this.dispose(child);
    if (cdp.kind !== 'tab' && this.uses.byId.delete(cdp.sessionId)) this.uses.exchange.detached(cdp.sessionId);
    cdp.client.cdpSessions.delete(cdp.id);
    this.uses.closed(cdp);
  }
}

/** What the client is told of for a target's CDP session: the tab around it, or itself. */
export function outerOf(cdp: CdpSession): CdpSession {
  return cdp.parent?.kind === 'tab' ? cdp.parent : cdp;
}
