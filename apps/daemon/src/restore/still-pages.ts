import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventParams } from '@tabhold/broker/exchange';
import type { Target } from '@tabhold/broker/state';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import type { Step } from '@tabhold/protocol/cdp/state-commands';
import { isSharedWorker } from '@tabhold/protocol/cdp/targets';
import type { Method, Params } from '@tabhold/protocol/cdp/types';
import type { AttachedTarget } from '../attached/attached-target.ts';
import { TargetTree } from '../attached/target-tree.ts';
import type { BrokerHost } from '../browsers/broker-host.ts';
import { OwnLane } from '../browsers/own-lane.ts';
import { originOf, Sites, siteOf } from '../logins/sites.ts';
import { ownTabs } from '../logins/storage-access.ts';
import type { CdpEvent } from '../sessions/local-client.ts';
import type { Session } from '../sessions/session.ts';

/** A tab that takes longer is hung, or shows a dialog. */
const TAB_PATIENCE_MS = 2500;
/** For the answers to requests that were under way. One that takes longer is probably a long poll. */
const ANSWERS_MS = 5000;
const POLL_MS = 25;
const CHILDREN = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true };
const HEARD = /^(Target\.(attachedTo|detachedFrom)Target|Debugger\.paused|Fetch\.requestPaused)$/;

/**
 * Keeps a session's pages from changing its logins while they are copied. Their new requests wait and their scripts
 * are paused, all of which ends unnoticed with `release`, or with the link.
 */
export class StillPages {
  readonly #lane: OwnLane;
  readonly #tree: TargetTree;
  /** By their ids in `Fetch`, with the target that each waits in. */
  readonly #held = new Map<string, AttachedTarget>();
  readonly #heldNetworkIds = new Set<string | undefined>();
  readonly #pauses = new EventEmitter();
  /** Says of each tab whether it ends when the session leaves. An adopted one does not. */
  readonly #isOwnByTabId = new Map<string, boolean>();
  readonly #contextId: string | undefined;
  #isRetired = false;

  constructor(
    private readonly session: Session,
    private readonly broker: BrokerHost,
  ) {
    this.#lane = new OwnLane(broker);
    this.#contextId = session.contextId ?? undefined;
    const send = (method: string, params?: object, sessionId?: string): Promise<unknown> =>
      broker.call(method as Method, params as never, { lane: this.#lane.id, sessionId });
    this.#tree = new TargetTree({ send }, { attached: (target) => target.apply(stepsFor(target), [], false) });
    broker.on('event', this.#event);
  }

  /** A site may answer a request with a new token, and forget the old one. So those under way are waited for. */
  async holdRequests(): Promise<void> {
    const join = async ({ info }: Target): Promise<void> => {
      if (this.#isOwnByTabId.has(info.targetId)) return;
      this.#isOwnByTabId.set(info.targetId, this.session.tabs.get(info.targetId)?.opened === true);
      const { sessionId } = await this.#lane.attach(info.targetId).address;
      this.#tree.add(sessionId as string, info);
    };
    await Promise.all([this.#lane.browser.address, Promise.allSettled(ownTabs(this.session).map(join))]);
    await this.#tree.answered(this.broker);
    await this.#awaitAnswers();
  }

  async pauseScripts(): Promise<void> {
    const pause = async (part: AttachedTarget): Promise<void> => {
      const paused = once(this.#pauses, part.sessionId);
      void this.#send(part, 'Debugger.enable');
      // `Debugger.pause` would wait for the next script, which may be the one that reads the storage.
      const over = this.#send(part, 'Runtime.evaluate', { expression: 'debugger' });
      await this.#lane.answeredWithin(Promise.race([paused, over]), TAB_PATIENCE_MS);
    };
    await Promise.all(this.#scripted().map(pause));
  }

  resumeScripts(): void {
    for (const part of this.#scripted()) void this.#send(part, 'Debugger.disable');
  }

  /** The cookies of its sites, as text. Only they can change while scripts are paused. It throws if the link was lost. */
  async cookies(): Promise<string> {
    const { cookies } = await this.#lane.call('Storage.getCookies', { browserContextId: this.#contextId }).result;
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
    return [...this.#isOwnByTabId].filter(([, isOwn]) => isOwn).map(([tabId]) => tabId);
  }

  /**
   * For the moment when the copy comes to life, after the clients have gone. A frozen page stays so without us, so that
   * no crash lets the original and its copy both talk to the site.
   */
  async retire(): Promise<void> {
    this.#isRetired = true;
    this.#failHeld();
    // Chromium does not freeze a page while a client emulates its focus. This comes after their detaching.
    await this.broker.call('Browser.getVersion');
    const freeze = (part: AttachedTarget): Promise<unknown> =>
      Promise.all([
        // A page that is closed would still send its last beacons.
        this.#send(part, 'Emulation.setScriptExecutionDisabled', { value: true }),
        this.#send(part, 'Debugger.disable'),
        !part.parent && this.#send(part, 'Page.setWebLifecycleState', { state: 'frozen' }),
      ]);
    const own = this.#scripted().filter((part) => this.#isOwn(part));
    await this.#lane.answeredWithin(Promise.all(own.map(freeze)), TAB_PATIENCE_MS);
  }

  release(): void {
    this.broker.off('event', this.#event);
    this.resumeScripts();
    for (const { sessionId } of this.#tree.all()) this.#tree.remove(sessionId);
    this.#lane.end();
  }

  /** A service or shared worker only acts for pages, and may serve other tabs too. */
  #scripted(): AttachedTarget[] {
    return this.#tree.all().filter(({ info }) => !isSharedWorker(info));
  }

  #isOwn({ info, top }: AttachedTarget): boolean {
    return isSharedWorker(info) ? this.#contextId !== undefined : this.#isOwnByTabId.get(top.info.targetId) === true;
  }

  async #awaitAnswers(): Promise<void> {
    const deadline = performance.now() + ANSWERS_MS;
    const isAwaiting = async (tabId: string): Promise<boolean> =>
      (await this.broker.unansweredRequests(tabId)).some((id) => !this.#heldNetworkIds.has(id));
    for (let waited = false; performance.now() < deadline; waited = true) {
      const isQuiet = !(await Promise.all([...this.#isOwnByTabId.keys()].map(isAwaiting))).includes(true);
      if (isQuiet && !waited) return;
      // Also after the last answer, which its page has yet to take in.
      await sleep(POLL_MS);
      if (isQuiet) return;
    }
  }

  /** Chromium would send them when our CDP session ends. */
  #failHeld(): void {
    for (const [requestId, part] of this.#held) {
      if (this.#isOwn(part)) void this.#send(part, 'Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    }
    this.#held.clear();
  }

  /** A part may go at any time, and not every kind has every domain. */
  #send<M extends Method>({ sessionId }: AttachedTarget, method: M, params?: Params<M>): Promise<unknown> {
    return this.broker.call(method, params, { lane: this.#lane.id, sessionId }).catch(() => {});
  }

  readonly #event = (message: BrowserMessage): void => {
    const { method = '', sessionId } = message;
    if (!this.#tree.get(sessionId) || !HEARD.test(method)) return;
    const event = { method, sessionId, params: eventParams(message) } as CdpEvent;
    // No command may be sent in the middle of the broker's own step.
    queueMicrotask(() => this.#hear(event));
  };

  #hear(event: CdpEvent): void {
    const part = this.#tree.hear(event);
    if (part && event.method === 'Debugger.paused') this.#pauses.emit(part.sessionId);
    if (!part || event.method !== 'Fetch.requestPaused') return;
    this.#held.set(event.params.requestId, part);
    this.#heldNetworkIds.add(event.params.networkId);
    if (this.#isRetired) this.#failHeld();
  }
}

function stepsFor({ info }: AttachedTarget): Step[] {
  const holding: Step = { method: 'Fetch.enable', params: {} };
  return isSharedWorker(info) ? [holding] : [holding, { method: 'Target.setAutoAttach', params: CHILDREN }];
}
