import { eventParams } from '@tabhold/broker/exchange';
import type { Address } from '@tabhold/broker/state';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import { isTab } from '@tabhold/protocol/cdp/targets';
import type { Session } from '../sessions/session.ts';
import { isPartitioned } from './frames.ts';
import { originOf } from './sites.ts';
import { NO_BODIES, ownTabs, type StorageAccess, WORLD } from './storage-access.ts';

const BINDING = 'loginsChanged';
const COOKIE_POLL_MS = 1000;
const CHILDREN = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true };

export interface Changes {
  cookies(): void;
  /** It has a new document, or its sessionStorage has changed. */
  tab(targetId: string): void;
  origin(origin: string, what: { databases: boolean }): void;
}

interface Watched {
  tabId: string;
  /** Frames, and workers, are watched only for the cookies that their requests bring. */
  isTop: boolean;
  /** The origins whose databases Chromium tells this CDP session about. */
  tracked: Set<string>;
}

/**
 * Hears of changes to a session's logins, and asks the browser nothing while there are none. CDP has no event for a
 * cookie, so each way to set one is watched: a response's header and a script here, a client's command in `Logins`.
 */
export class ChangeWatch {
  readonly #tabIds = new Set<string>();
  readonly #watchedBySessionId = new Map<string | undefined, Watched>();

  constructor(
    private readonly session: Session,
    private readonly access: StorageAccess,
    private readonly changes: Changes,
  ) {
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
  async arm(targetId: string, origins: Iterable<string>): Promise<void> {
    const { access, changes } = this;
    const document = await access.documentOf(targetId);
    const watched = document && this.#watchedBySessionId.get(document.page.sessionId);
    if (!document || !watched) return;
    const { page, frames } = document;
    for (const origin of origins) {
      if (!frames.includes(origin) || watched.tracked.has(origin)) continue;
      watched.tracked.add(origin);
      access.broker.call('Storage.trackIndexedDBForStorageKey', { storageKey: `${origin}/` }, page).catch(() => {});
      changes.origin(origin, { databases: true });
    }
    await Promise.all([
      access.within(access.broker.call('Runtime.addBinding', { name: BINDING, executionContextName: WORLD }, page)),
      access.run(document, 'watchChanges', { binding: BINDING, everyMs: COOKIE_POLL_MS }),
    ]).finally(() => changes.cookies());
  }

  /** A tab that was hung, or behind a dialog, counts as changed when it answers again. */
  awaitAnswer(targetId: string): void {
    this.access
      .attach(targetId)
      .then((page) => this.access.broker.call('Page.getFrameTree', undefined, page))
      .then(() => this.changes.tab(targetId))
      .catch(() => {});
  }

  readonly #followTabs = (): void => {
    const current = new Set(ownTabs(this.session).map(({ info }) => info.targetId));
    for (const tabId of this.#tabIds) {
      if (current.has(tabId)) continue;
      this.#tabIds.delete(tabId);
      // This may be called in the middle of the broker's own step, where no command may be sent.
      queueMicrotask(() => void this.access.detach(tabId));
      for (const [id, watched] of this.#watchedBySessionId)
        if (watched.tabId === tabId) this.#watchedBySessionId.delete(id);
    }
    for (const tabId of current) {
      if (this.#tabIds.has(tabId)) continue;
      this.#tabIds.add(tabId);
      Promise.resolve()
        .then(async () => this.#watch(await this.access.attach(tabId), { tabId, isTop: true, tracked: new Set() }))
        .catch(() => {});
    }
    this.changes.cookies();
  };

  async #watch(page: Address, watched: Watched): Promise<void> {
    const { broker } = this.access;
    const { separateBuffers } = this.session.browser.link.abilities;
    this.#watchedBySessionId.set(page.sessionId, watched);
    await Promise.allSettled([
      broker.call('Network.enable', separateBuffers ? NO_BODIES : {}, page),
      broker.call('Target.setAutoAttach', CHILDREN, page),
      watched.isTop && broker.call('Page.enable', undefined, page),
      watched.isTop && broker.call('DOMStorage.enable', undefined, page),
    ]);
    this.changes.cookies();
    if (watched.isTop) this.changes.tab(watched.tabId);
  }

  readonly #event = (event: BrowserMessage): void => {
    const watched = this.#watchedBySessionId.get(event.sessionId);
    if (!watched) return;
    const { method = '' } = event;
    const { changes } = this;
    if (method === 'Network.responseReceivedExtraInfo') {
      if (Object.keys(eventParams<typeof method>(event).headers).some(changesCookies)) changes.cookies();
    } else if (method === 'Network.webSocketHandshakeResponseReceived') {
      changes.cookies();
    } else if (method === 'Runtime.bindingCalled') {
      const { payload } = eventParams<typeof method>(event);
      if (watched.tracked.has(payload)) changes.origin(payload, { databases: true });
      else changes.cookies();
    } else if (method === 'Page.frameNavigated') {
      const { parentId, url } = eventParams<typeof method>(event).frame;
      if (!parentId || !watched.tracked.has(originOf(url) ?? '')) changes.tab(watched.tabId);
      changes.cookies();
    } else if (method.startsWith('DOMStorage.')) {
      const { isLocalStorage, storageKey } = eventParams<'DOMStorage.domStorageItemsCleared'>(event).storageId;
      if (isLocalStorage) this.#stored(storageKey, false);
      else changes.tab(watched.tabId);
    } else if (method.startsWith('Storage.indexedDB')) {
      this.#stored(eventParams<'Storage.indexedDBListUpdated'>(event).storageKey, true);
    } else if (method === 'Target.attachedToTarget') {
      const { sessionId, targetInfo } = eventParams<typeof method>(event);
      const child = { lane: this.access.browser.lane, sessionId };
      if (!isTab(targetInfo)) queueMicrotask(() => void this.#watch(child, { ...watched, isTop: false }));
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
