import { setTimeout as sleep } from 'node:timers/promises';
import { eventParams } from '@tabhold/broker/exchange';
import type { Address } from '@tabhold/broker/state';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import { isSharedWorker } from '@tabhold/protocol/cdp/targets';
import type { Method, Params } from '@tabhold/protocol/cdp/types';
import type { BrokerHost } from '../browsers/broker-host.ts';
import { attachTo, onOwnLane } from '../browsers/own-lane.ts';
import { originOf, Sites, siteOf } from '../logins/sites.ts';
import { ownTabs } from '../logins/storage-access.ts';
import type { Session } from '../sessions/session.ts';

/** A tab that takes longer is hung, or shows a dialog. */
const TAB_PATIENCE_MS = 2500;
/** For the answers to requests that were under way. One that takes longer is probably a long poll. */
const ANSWERS_MS = 5000;
const POLL_MS = 25;
const CHILDREN = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true };

/** A tab, or a frame or worker of one. */
interface Part {
  address: Address;
  kind: 'tab' | 'child' | 'shared worker';
  /** It ends when the session leaves. An adopted tab does not, nor a worker that other tabs may use. */
  isOwn: boolean;
  onPaused?(): void;
  heldIds: string[];
}

/**
 * Keeps a session's pages from changing its logins while they are copied. Their new requests wait and their scripts
 * are paused, all of which ends unnoticed with `release`, or with the link.
 */
export class StillPages {
  readonly #partsBySessionId = new Map<string | undefined, Part>();
  readonly #heldRequests = new Set<string | undefined>();
  readonly #joinings = new Set<Promise<unknown>>();
  readonly #tabIds = new Set<string>();
  readonly #contextId: string | undefined;
  #isRetired = false;

  static async of(session: Session): Promise<StillPages> {
    const broker = await session.ready();
    return new Promise((resolve, reject) => {
      const lend = (browser: Address): Promise<void> =>
        new Promise((end) => resolve(new StillPages(session, broker, browser, end)));
      onOwnLane(broker, lend).catch(reject);
    });
  }

  private constructor(
    private readonly session: Session,
    private readonly broker: BrokerHost,
    private readonly browser: Address,
    private readonly end: () => void,
  ) {
    this.#contextId = session.contextId ?? undefined;
    broker.on('event', this.#event);
  }

  /** A site may answer a request with a new token, and forget the old one. So those under way are waited for. */
  async holdRequests(): Promise<void> {
    for (const { info } of ownTabs(this.session)) this.#joinTab(info.targetId);
    for (const joining of this.#joinings) await this.broker.answeredWithin(joining, TAB_PATIENCE_MS, this.browser);
    this.#joinings.clear();
    await this.#awaitAnswers();
  }

  async pauseScripts(): Promise<void> {
    const pause = async (part: Part): Promise<void> => {
      const paused = new Promise<void>((resolve) => Object.assign(part, { onPaused: resolve }));
      void this.#send(part, 'Debugger.enable');
      // `Debugger.pause` would wait for the next script, which may be the one that reads the storage.
      const over = this.#send(part, 'Runtime.evaluate', { expression: 'debugger' });
      await this.broker.answeredWithin(Promise.race([paused, over]), TAB_PATIENCE_MS, this.browser);
    };
    await Promise.all(this.#scripted().map(pause));
  }

  resumeScripts(): void {
    for (const part of this.#scripted()) void this.#send(part, 'Debugger.disable');
  }

  /** The cookies of its sites, as text. Only they can change while scripts are paused. It throws if the link was lost. */
  async cookies(): Promise<string> {
    const { cookies } = await this.broker.call(
      'Storage.getCookies',
      { browserContextId: this.#contextId },
      this.browser,
    );
    const origins = ownTabs(this.session).flatMap(({ info }) => originOf(info.url) ?? []);
    const sites = new Sites(this.#contextId ? undefined : origins.map(siteOf));
    return cookies
      .filter(({ domain, partitionKey }) => sites.hasCookie({ domain, partitionKey: partitionKey?.topLevelSite }))
      .map(({ domain, path, name, value }) => JSON.stringify([domain, path, name, value]))
      .sort()
      .join();
  }

  /** The tabs that `retire` will freeze. */
  ownTabIds(): string[] {
    return [...this.#tabIds].filter((tabId) => this.session.tabs.get(tabId)?.opened);
  }

  /**
   * For the moment when the copy comes to life, after the clients have gone. A frozen page stays so without us, so that
   * no crash lets the original and its copy both talk to the site.
   */
  async retire(): Promise<void> {
    this.#isRetired = true;
    const own = [...this.#partsBySessionId.values()].filter(({ isOwn }) => isOwn);
    for (const part of own) for (const requestId of part.heldIds.splice(0)) this.#fail(part, requestId);
    // Chromium does not freeze a page while a client emulates its focus. This comes after their detaching.
    await this.broker.call('Browser.getVersion');
    const freeze = (part: Part): Promise<unknown> =>
      Promise.all([
        // A page that is closed would still send its last beacons.
        part.kind !== 'shared worker' && this.#send(part, 'Emulation.setScriptExecutionDisabled', { value: true }),
        this.#send(part, 'Debugger.disable'),
        part.kind === 'tab' && this.#send(part, 'Page.setWebLifecycleState', { state: 'frozen' }),
      ]);
    await this.broker.answeredWithin(Promise.all(own.map(freeze)), TAB_PATIENCE_MS, this.browser);
  }

  release(): void {
    this.broker.off('event', this.#event);
    this.resumeScripts();
    this.#partsBySessionId.clear();
    this.end();
  }

  #scripted(): Part[] {
    return [...this.#partsBySessionId.values()].filter(({ kind }) => kind !== 'shared worker');
  }

  async #awaitAnswers(): Promise<void> {
    const deadline = performance.now() + ANSWERS_MS;
    const isAwaiting = async (tabId: string): Promise<boolean> =>
      (await this.broker.unansweredRequests(tabId)).some((id) => !this.#heldRequests.has(id));
    for (let waited = false; performance.now() < deadline; waited = true) {
      const isQuiet = !(await Promise.all([...this.#tabIds].map(isAwaiting))).includes(true);
      if (isQuiet && !waited) return;
      // Also after the last answer, which its page has yet to take in.
      await sleep(POLL_MS);
      if (isQuiet) return;
    }
  }

  #joinTab(tabId: string): void {
    if (this.#tabIds.has(tabId)) return;
    this.#tabIds.add(tabId);
    const isOwn = this.session.tabs.get(tabId)?.opened === true;
    const attached = attachTo(this.broker, this.browser, tabId);
    this.#joinings.add(attached.then((address) => this.#join({ address, kind: 'tab', isOwn, heldIds: [] })));
  }

  #join(part: Part): Promise<unknown> {
    this.#partsBySessionId.set(part.address.sessionId, part);
    return Promise.all([
      this.#send(part, 'Fetch.enable'),
      part.kind !== 'shared worker' && this.#send(part, 'Target.setAutoAttach', CHILDREN),
    ]);
  }

  #fail(part: Part, requestId: string): void {
    void this.#send(part, 'Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  }

  /** A part may go at any time, and not every kind has every domain. */
  #send<M extends Method>({ address }: Part, method: M, params?: Params<M>): Promise<unknown> {
    return this.broker.call(method, params, address).catch(() => {});
  }

  readonly #event = (event: BrowserMessage): void => {
    const part = this.#partsBySessionId.get(event.sessionId);
    const { method } = event;
    if (!part) return;
    if (method === 'Debugger.paused') part.onPaused?.();
    else if (method === 'Fetch.requestPaused') {
      const { requestId, networkId } = eventParams<typeof method>(event);
      this.#heldRequests.add(networkId);
      if (this.#isRetired && part.isOwn) queueMicrotask(() => this.#fail(part, requestId));
      else part.heldIds.push(requestId);
    } else if (method === 'Target.attachedToTarget') {
      const { sessionId, targetInfo } = eventParams<typeof method>(event);
      const isShared = isSharedWorker(targetInfo);
      const child: Part = {
        address: { lane: this.browser.lane, sessionId },
        kind: isShared ? 'shared worker' : 'child',
        isOwn: isShared ? this.#contextId !== undefined : part.isOwn,
        heldIds: [],
      };
      // No command may be sent in the middle of the broker's own step.
      this.#joinings.add(Promise.resolve().then(() => this.#join(child)));
    }
  };
}
