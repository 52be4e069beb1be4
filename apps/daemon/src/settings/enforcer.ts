import { TabholdError } from '@tabhold/protocol/errors';
import type { Protocol } from 'devtools-protocol';
import type { AttachedTarget } from '../attached/attached-target.ts';
import { PAUSE_NEW_TARGETS, TargetTree } from '../attached/target-tree.ts';
import type { BrokerHost } from '../browsers/broker-host.ts';
import { Exposure } from '../exposure/exposure.ts';
import type { CdpEvent, LocalClient } from '../sessions/local-client.ts';
import { decide, type Guard } from './guard.ts';
import { overridesOf, stepIf } from './overrides.ts';

/**
 * Keeps a session's settings in force, as one more client of it: every tab, frame and worker is paused at its start
 * until it has them. It lasts as long as a bridge would.
 */
export class Enforcer {
  readonly exposure: Exposure;
  readonly #tree: TargetTree;

  /** Resolves once every tab that answers has the settings. `lost` is called when its client ends. */
  static async start(guard: Guard, lost: () => void): Promise<Enforcer> {
    const { session } = guard;
    const broker = await session.ready();
    const local = await session.openLocal();
    try {
      const enforcer = new Enforcer(guard, broker, local.once('close', lost));
      await local.call('Target.setAutoAttach', PAUSE_NEW_TARGETS);
      await enforcer.#tree.answered(broker);
      if (!local.closed && broker === session.browser.broker) return enforcer;
    } catch (error) {
      if (!local.closed) {
        local.off('close', lost).close();
        throw error;
      }
    }
    local.close();
    const message = "The link was lost while the session's settings were being applied.";
    throw new TabholdError('browser_unavailable', message, { fix: 'Try again.' });
  }

  private constructor(
    readonly guard: Guard,
    private readonly broker: BrokerHost,
    private readonly local: LocalClient,
  ) {
    const { session } = guard;
    this.#tree = new TargetTree(local, {
      attached: (target, paused) => this.#attached(target, paused),
      detached: ({ sessionId }) => this.exposure.detached(sessionId),
      refused: ({ info }, method, { message }) => {
        // Only settings count: the empty script that wakes a popup may fail harmlessly.
        if (local.closed || method === 'Runtime.evaluate') return;
        guard.reportOnce('settings.failed', { cause: `a ${info.type} refused ${method}: ${message}` });
      },
    });
    this.exposure = new Exposure(local, {
      sessionId: session.id,
      broker,
      tree: this.#tree,
      settings: () => guard.settings,
      inKeeper: session.browser.link.guards?.inKeeper ?? false,
      exposes: (url, target) => guard.exposes(url, target),
      failed: (cause) => guard.reportOnce('expose.failed', { cause }),
    });
    const applyAll = (): void => this.#applyAll();
    // With --all-tabs we are attached to a tab before it is the session's, and it gets the settings only then.
    if (session.options.allTabs) session.on('tabs', applyAll);
    local.on('event', (event) => this.#event(event)).once('close', () => session.off('tabs', applyAll));
  }

  /** Applies the settings after a change. Resolves with the ids of the tabs that do not have them yet. */
  async apply(): Promise<string[]> {
    const { tabs } = this.guard.session;
    const waiting = [...tabs.keys()];
    this.#applyAll();
    const answered = await this.#tree.answered(this.broker);
    return waiting.filter((targetId) => tabs.has(targetId) && !answered.has(targetId));
  }

  /** Resolves once a new tab has the settings. */
  async covering(targetId: string): Promise<void> {
    await this.#tree.newTab(this.broker, targetId);
  }

  close(): void {
    this.local.close();
  }

  #event(event: CdpEvent): void {
    const target = this.#tree.hear(event);
    if (event.method === 'Fetch.requestPaused') this.#judge(event.params, event.sessionId);
    else if (event.method === 'Network.requestWillBeSent') this.guard.forbids(event.params.request.url, target);
    else if (event.method === 'Network.webSocketCreated') this.guard.forbids(event.params.url, target);
  }

  #applyAll(): void {
    this.exposure.review();
    for (const target of this.#tree.all()) this.#apply(target, false);
  }

  /**
   * Chromium holds the fetch of a new service worker's script only for a CDP session that the worker's page has made.
   * That one ends when the page navigates, so it serves only to hold the worker until our own has the settings.
   */
  #attached(target: AttachedTarget, paused: boolean): void {
    this.#apply(target, paused);
    if (this.#isHold(target) && !paused) return this.#endHold(target, Promise.resolve());
    const same = this.#tree.all().filter(({ info }) => info.targetId === target.info.targetId);
    const holds = same.filter((one) => this.#isHold(one));
    if (holds.length === same.length) return;
    for (const hold of holds)
      this.#endHold(hold, this.local.call('Runtime.runIfWaitingForDebugger', undefined, hold.sessionId));
  }

  /** A worker stays paused for good unless its release is answered before the detach. */
  #endHold({ sessionId, parent }: AttachedTarget, released: Promise<unknown>): void {
    this.#tree.remove(sessionId);
    released.then(() => this.local.call('Target.detachFromTarget', { sessionId }, parent?.sessionId)).catch(() => {});
  }

  #isHold({ info, parent }: AttachedTarget): boolean {
    const { attachesServiceWorkers } = this.guard.session.browser.link.abilities;
    return attachesServiceWorkers && info.type === 'service_worker' && parent !== undefined;
  }

  #apply(target: AttachedTarget, paused: boolean): void {
    if (this.#isHold(target)) return;
    const { settings } = this.guard;
    const exposing = settings.expose.length > 0 ? [this.exposure.script] : [];
    const inWorker = exposing.flatMap((expression) => stepIf(true, 'Runtime.evaluate', { expression }));
    const hasDocuments = /^(page|iframe)$/.test(target.info.type) && this.guard.covers(target);
    const scripts = hasDocuments ? [...exposing, ...settings.initScripts] : [];
    if (hasDocuments && exposing.length > 0) this.exposure.meet(target);
    target.apply(this.guard.stepsOn(target, overridesOf(settings), inWorker), scripts, paused);
    target.afterwards(() => this.exposure.renew(target.sessionId, paused));
  }

  #judge(paused: Protocol.Fetch.RequestPausedEvent, sessionId: string | undefined): void {
    if (this.exposure.takes(paused, sessionId)) return;
    decide(this.local, paused, sessionId, this.guard.forbids(paused.request.url, this.#tree.get(sessionId)));
  }
}
