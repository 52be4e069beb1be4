import type { Step } from '@tabhold/protocol/cdp/state-commands';
import { isSharedWorker, isTab, mayServe } from '@tabhold/protocol/cdp/targets';
import type { TargetInfo } from '@tabhold/protocol/cdp/types';
import { isExposed } from '@tabhold/protocol/exposure';
import type { Protocol } from 'devtools-protocol';
import type { AttachedTarget } from '../attached/attached-target.ts';
import { type CdpSender, PAUSE_NEW_TARGETS } from '../attached/target-tree.ts';
import type { BrokerHost } from '../browsers/broker-host.ts';
import type { Session } from '../sessions/session.ts';
import { forbiddenHost } from './domains.ts';
import { type Overrides, stepIf } from './overrides.ts';
import type { PageSettings } from './values.ts';

/** Each is reported once, so that a page cannot fill the event history. */
const MAX_REPORTS = 100;
const NO_BODIES = { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 };

/** Says what a session's settings mean for each target and each request, whichever CDP session these are seen on. */
export class Guard {
  readonly #reported = new Set<string>();

  constructor(
    readonly session: Session,
    /** The present settings of any session, by its id. */
    private readonly settingsOf: (sessionId: string | undefined) => PageSettings,
  ) {}

  get settings(): PageSettings {
    return this.settingsOf(this.session.id);
  }

  /** Whether it is one of the session's tabs, a part of one, or a worker that has served one. */
  covers({ info, top }: AttachedTarget): boolean {
    if (!isSharedWorker(info)) return this.session.tabs.has(top.info.targetId);
    return this.#isPrivate(info) || this.#targets?.get(info.targetId)?.users.has(this.session.id) === true;
  }

  /** The commands that put these overrides in force on a target. `inWorker` stands in for a worker's new-document scripts. */
  stepsOn({ info, top }: AttachedTarget, overrides: Overrides, inWorker: Step[] = []): Step[] {
    const { intercept, headers, blockRequests, blockSockets, viewport, binding } = overrides;
    const { separateBuffers, attachesServiceWorkers } = this.session.browser.link.abilities;
    // Chromium applies headers and block lists only while the domain is on, which also sends us its events.
    const network = (...steps: Step[]): Step[] => [
      ...stepIf(steps.length > 0, 'Network.enable', separateBuffers ? NO_BODIES : {}),
      ...steps,
    ];
    const everything = [...intercept, ...network(...headers, ...blockRequests, ...blockSockets), ...binding];
    if (isSharedWorker(info)) {
      if (this.#isPrivate(info)) return [...everything, ...inWorker];
      // Somebody else's tab may join it at any time, so its requests are judged one by one where that is possible.
      const isOurs = info.type === 'shared_worker' && this.#governs(info);
      return [...intercept, ...(isOurs ? network(...blockRequests, ...blockSockets) : []), ...binding, ...inWorker];
    }
    if (!this.session.tabs.has(top.info.targetId)) return [];
    // With exposed ports, the enforcer holds a new service worker through its page.
    const filter = [{ type: 'service_worker', exclude: attachesServiceWorkers && binding.length === 0 }, {}];
    const children = { method: 'Target.setAutoAttach', params: { ...PAUSE_NEW_TARGETS, filter } };
    // A dedicated worker's requests are intercepted with its page's. Asked to do that itself, it never answers.
    if (info.type === 'worker') return [children, ...network(...headers, ...blockSockets), ...binding, ...inWorker];
    if (info.type !== 'page' && info.type !== 'iframe') return [];
    return [children, ...everything, ...(info.type === 'page' ? viewport : [])];
  }

  /** A forbidden host is also recorded, so that whoever wonders why a page is broken can see which hosts it wanted. */
  forbids(url: string, target?: AttachedTarget): boolean {
    const host = forbiddenHost(this.settings, url);
    if (host === undefined || (target && isSharedWorker(target.info) && !this.#governs(target.info))) return false;
    this.reportOnce('request.blocked', { host });
    return true;
  }

  /** Whether the daemon answers for this URL. */
  exposes(url: string, target: AttachedTarget | undefined): boolean {
    if (!target || !isExposed(this.settings.expose, url) || this.forbids(url)) return false;
    if (!isSharedWorker(target.info)) return this.covers(target);
    // A worker of an origin would pass the port on to each tab that it serves, so all of those must have it already.
    return this.#governs(target.info, (ownerId) => {
      const settings = this.settingsOf(ownerId);
      return isExposed(settings.expose, url) && forbiddenHost(settings, url) === undefined;
    });
  }

  reportOnce(type: string, fields: Record<string, string>): void {
    const key = JSON.stringify(fields);
    if (this.#reported.has(key) || this.#reported.size >= MAX_REPORTS) return;
    this.#reported.add(key);
    this.session.report(type, fields);
  }

  get #targets(): BrokerHost['targets'] | undefined {
    return this.session.browser.broker?.targets;
  }

  /** Whether a setting covers a worker's own requests: not while it also serves a tab whose owner does not share it. */
  #governs(worker: TargetInfo, shares = (ownerId?: string): boolean => ownerId === this.session.id): boolean {
    if (this.#isPrivate(worker)) return true;
    const targets = this.#targets;
    if (targets?.get(worker.targetId)?.users.has(this.session.id) === false) return false;
    return !targets?.all().some(({ info, owner }) => isTab(info) && mayServe(worker, info) && !shares(owner?.id));
  }

  #isPrivate({ browserContextId }: TargetInfo): boolean {
    return this.#targets?.contextOwner(browserContextId)?.id === this.session.id;
  }
}

/** Fails a paused request, or lets it go on. The page may have given it up. */
export function decide(
  cdp: CdpSender,
  { requestId }: Protocol.Fetch.RequestPausedEvent,
  sessionId: string | undefined,
  isForbidden: boolean,
): void {
  const answer = isForbidden
    ? cdp.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' }, sessionId)
    : cdp.send('Fetch.continueRequest', { requestId }, sessionId);
  answer.catch(() => {});
}
