import { eventParams } from '@tabhold/broker/exchange';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import { isTab } from '@tabhold/protocol/cdp/targets';
import type { Method } from '@tabhold/protocol/cdp/types';
import type { AttachedTarget } from '../attached/attached-target.ts';
import { TargetTree } from '../attached/target-tree.ts';
import type { CdpEvent } from '../sessions/local-client.ts';
import type { Session } from '../sessions/session.ts';
import { isPartitioned } from './frames.ts';
import { originOf } from './sites.ts';
import { NO_BODIES, ownTabs, type StorageAccess, type TabDocument, WORLD } from './storage-access.ts';

const BINDING = 'loginsChanged';
const COOKIE_POLL_MS = 1000;
const CHILDREN = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true };

export interface Changes {
  cookies(): void;
  /** It has a new document, or its sessionStorage has changed. */
  tab(targetId: string): void;
  origin(origin: string, what: { databases: boolean }): void;
}

/**
 * Hears of changes to a session's logins, and asks the browser nothing while there are none. CDP has no event for a
 * cookie, so each way to set one is watched: a response's header and a script here, a client's command in `Logins`.
 */
export class ChangeWatch {
  readonly #tabIds = new Set<string>();
  readonly #tree: TargetTree;
  /** The origins whose databases Chromium tells a tab's CDP session about. */
  readonly #trackedByTab = new WeakMap<AttachedTarget, Set<string>>();

  constructor(
    private readonly session: Session,
    private readonly access: StorageAccess,
    private readonly changes: Changes,
  ) {
    const send = (method: string, params?: object, sessionId?: string): Promise<unknown> =>
      access.broker.call(method as Method, params, { lane: access.lane.id, sessionId });
    this.#tree = new TargetTree({ send }, { attached: (target) => this.#watch(target) });
    access.broker.on('event', this.#event);
    session.on('tabs', this.#followTabs);
    this.#followTabs();
  }

  close(): void {
    this.access.broker.off('event', this.#event);
    this.session.off('tabs', this.#followTabs);
  }

  /**
   * Starts what has to be started anew in each document. That is left until the tab is read, so that pages which follow
   * each other quickly cost nothing. What changed before it was in place is reported as changed.
   */
  async arm(document: TabDocument, origins: Iterable<string>): Promise<void> {
    const { access, changes } = this;
    const page = await document.page.address;
    const tab = this.#tree.get(page.sessionId);
    const tracked = tab && this.#trackedByTab.get(tab);
    if (!tracked) return;
    for (const origin of origins) {
      if (!document.frames.includes(origin) || tracked.has(origin)) continue;
      tracked.add(origin);
      access.broker.call('Storage.trackIndexedDBForStorageKey', { storageKey: `${origin}/` }, page).catch(() => {});
      changes.origin(origin, { databases: true });
    }
    await Promise.all([
      access.within(access.broker.call('Runtime.addBinding', { name: BINDING, executionContextName: WORLD }, page)),
      access.run(document, 'watchChanges', { binding: BINDING, everyMs: COOKIE_POLL_MS }).value,
    ]).finally(() => changes.cookies());
  }

  /** A tab that was hung, or behind a dialog, counts as changed when it answers again. */
  awaitAnswer(targetId: string): void {
    this.access
      .attach(targetId)
      .address.then((page) => this.access.broker.call('Page.getFrameTree', undefined, page))
      .then(() => this.changes.tab(targetId))
      .catch(() => {});
  }

  readonly #followTabs = (): void => {
    const current = new Map(ownTabs(this.session).map(({ info }) => [info.targetId, info]));
    for (const tabId of this.#tabIds) {
      if (current.has(tabId)) continue;
      this.#tabIds.delete(tabId);
      // This may be called in the middle of the broker's own step, where no command may be sent.
      queueMicrotask(() => void this.access.detach(tabId));
      this.#tree.remove(this.#tree.all().find(({ info }) => info.targetId === tabId)?.sessionId);
    }
    for (const [tabId, info] of current) {
      if (this.#tabIds.has(tabId)) continue;
      this.#tabIds.add(tabId);
      Promise.resolve()
        .then(async () => this.#tree.add((await this.access.attach(tabId).address).sessionId as string, info))
        .catch(() => {});
    }
    this.changes.cookies();
  };

  /** Frames, and workers, are watched only for the cookies that their requests bring. */
  #watch(target: AttachedTarget): void {
    const { parent, info } = target;
    if (parent && isTab(info)) return;
    const { separateBuffers } = this.session.browser.link.abilities;
    const steps = [
      { method: 'Network.enable', params: separateBuffers ? NO_BODIES : {} },
      { method: 'Target.setAutoAttach', params: CHILDREN },
      ...(parent ? [] : ['Page.enable', 'DOMStorage.enable']).map((method) => ({ method, params: {} })),
    ];
    if (!parent) this.#trackedByTab.set(target, new Set());
    target.apply(steps, [], false);
    void target.settled.then(() => {
      this.changes.cookies();
      if (!parent) this.changes.tab(info.targetId);
    });
  }

  readonly #event = (event: BrowserMessage): void => {
    const tab = this.#tree.get(event.sessionId)?.top;
    if (!tab) return;
    const tracked = this.#trackedByTab.get(tab);
    const { method = '' } = event;
    const { changes } = this;
    if (method === 'Network.responseReceivedExtraInfo') {
      if (Object.keys(eventParams<typeof method>(event).headers).some(changesCookies)) changes.cookies();
    } else if (method === 'Network.webSocketHandshakeResponseReceived') {
      changes.cookies();
    } else if (method === 'Runtime.bindingCalled') {
      const { payload } = eventParams<typeof method>(event);
      if (tracked?.has(payload)) changes.origin(payload, { databases: true });
      else changes.cookies();
    } else if (method === 'Page.frameNavigated') {
      const { parentId, url } = eventParams<typeof method>(event).frame;
      if (!parentId || !tracked?.has(originOf(url) ?? '')) changes.tab(tab.info.targetId);
      changes.cookies();
    } else if (method.startsWith('DOMStorage.')) {
      const { isLocalStorage, storageKey } = eventParams<'DOMStorage.domStorageItemsCleared'>(event).storageId;
      if (isLocalStorage) this.#stored(storageKey, false);
      else changes.tab(tab.info.targetId);
    } else if (method.startsWith('Storage.indexedDB')) {
      this.#stored(eventParams<'Storage.indexedDBListUpdated'>(event).storageKey, true);
    } else if (method === 'Target.attachedToTarget' || method === 'Target.detachedFromTarget') {
      const heard = { method, params: eventParams<typeof method>(event), sessionId: event.sessionId } as CdpEvent;
      queueMicrotask(() => this.#tree.hear(heard));
    }
  };

  #stored(storageKey = '', databases: boolean): void {
    const origin = isPartitioned(storageKey) ? undefined : originOf(storageKey);
    if (origin) this.changes.origin(origin, { databases });
  }
}

function changesCookies(header: string): boolean {
  return /^(set-cookie|clear-site-data)$/i.test(header);
}
