import { randomUUID } from 'node:crypto';
import { ANY_PORT, BINDING, type PageConfig } from '@tabhold/protocol/exposure';
import type { Protocol } from 'devtools-protocol';
import type { CdpSender } from '../attached/target-tree.ts';
import type { CdpEvent, LocalClient } from '../sessions/local-client.ts';
import { Connections, type Realm } from './connections.ts';
import { CarriedRequests, isUnsent } from './requests.ts';

/** The bundle of `apps/exposure`. */
declare const EXPOSURE_SOURCE: string;

export interface ExposureRules {
  settings(): { expose: number[]; pageHeaders: Record<string, string> };
  /** Whether its CDP sessions are a keeper's. */
  inKeeper: boolean;
  /** Whether the URL is of an exposed port, and the page or worker on this CDP session may reach it. */
  serves(url: string, sessionId: string | undefined): boolean;
  /** Whether a client would intercept this CDP session's requests after us. */
  hasRoutesAfter(sessionId: string | undefined): boolean;
  /** Our CDP session with a tab that has the same cookies as this page or worker. */
  tabBeside(sessionId: string | undefined): string | undefined;
  failed(cause: string): void;
}

/** The requests to intercept. Each also matches subdomains of localhost, and a few URLs that are then let go. */
export function requestsToCarry(ports: number[]): Protocol.Fetch.RequestPattern[] {
  const endings = ports.includes(ANY_PORT)
    ? [':*', '']
    : ports.flatMap((port) => [`:${port}`, ...(port === 80 || port === 443 ? [''] : [])]);
  return endings.flatMap((end) =>
    ['localhost', '127.0.0.1', '[::1]'].map((host) => ({ urlPattern: `http*://*${host}${end}/*` })),
  );
}

/** Serves a session's exposed ports over one client's CDP sessions, and ends with that client. */
export class Exposure {
  readonly #epoch = randomUUID();
  readonly #requests: CarriedRequests;
  readonly #allRequests: CarriedRequests[] = [];
  readonly #connections: Connections;
  readonly #realmsBySessionId = new Map<string | undefined, Map<number, Realm>>();
  readonly #scriptsBySessionId = new Map<string | undefined, string>();

  constructor(
    private readonly local: LocalClient,
    private readonly rules: ExposureRules,
  ) {
    const { failed, tabBeside, serves } = rules;
    this.#connections = new Connections({
      local,
      failed,
      tabBeside,
      mayReach: serves,
      pageHeaders: () => rules.settings().pageHeaders,
    });
    this.#requests = this.requestsOn(local, rules.inKeeper, serves);
    local.on('event', (event) => this.#event(event));
    local.once('close', () => {
      for (const requests of this.#allRequests) requests.close();
      this.#connections.close();
    });
  }

  /** Carries the requests that are paused on these CDP sessions. */
  requestsOn(cdp: CdpSender, inKeeper: boolean, serves: ExposureRules['serves']): CarriedRequests {
    const offer: Connections['offer'] = (...args) => this.#connections.offer(...args);
    const requests = new CarriedRequests({ cdp, inKeeper, serves, offer, failed: this.rules.failed });
    this.#allRequests.push(requests);
    return requests;
  }

  /** Answers a paused request if it is for an exposed port. If routes come after us, that is once they have let it be refused. */
  takes(paused: Protocol.Fetch.RequestPausedEvent, sessionId: string | undefined): boolean {
    const { requestId, request, responseErrorReason } = paused;
    if (this.#requests.isParking(paused)) return true;
    if (!this.rules.serves(request.url, sessionId)) return false;
    const isNew = isUnsent(paused);
    const isOurs = isNew ? !this.rules.hasRoutesAfter(sessionId) : responseErrorReason === 'ConnectionRefused';
    const passOn = { requestId, ...(isNew && { interceptResponse: true }) };
    if (isOurs) void this.#requests.carry(paused, sessionId);
    else this.local.call('Fetch.continueRequest', passOn, sessionId).catch(() => {});
    return true;
  }

  /** What has to run first in each document and worker. */
  get script(): string {
    const config: PageConfig = { ports: this.rules.settings().expose, epoch: this.#epoch };
    return `(() => {${EXPOSURE_SOURCE};tabhold.install(${JSON.stringify(config)})})()`;
  }

  /** Brings a target's present documents up to date with the settings. A new target has none that is not. */
  async renew(sessionId: string | undefined, isNew: boolean): Promise<void> {
    const expression = this.script;
    const before = this.#scriptsBySessionId.get(sessionId);
    const realms = this.#realmsBySessionId.get(sessionId);
    if (!realms) return;
    this.#scriptsBySessionId.set(sessionId, expression);
    if (isNew || before === expression) return;
    const renewing = [...realms.values()].map(({ uniqueContextId }) =>
      this.local.call('Runtime.evaluate', { expression, uniqueContextId, silent: true }, sessionId),
    );
    await Promise.allSettled(renewing);
  }

  /** Cuts the requests and connections that the settings no longer allow. */
  review(): void {
    for (const requests of this.#allRequests) requests.review();
    this.#connections.review();
  }

  detached(sessionId: string | undefined): void {
    this.#forget(sessionId);
    this.#realmsBySessionId.delete(sessionId);
    this.#scriptsBySessionId.delete(sessionId);
  }

  #event({ method, params, sessionId }: CdpEvent): void {
    if (method === 'Runtime.executionContextCreated') {
      const { id: contextId, uniqueId: uniqueContextId, origin, auxData } = params.context;
      if (auxData?.isDefault === false) return;
      const realms = this.#realmsBySessionId.get(sessionId) ?? new Map<number, Realm>();
      this.#forget(sessionId, contextId);
      // For a worker, Chromium gives the URL of its script.
      realms.set(contextId, {
        sessionId,
        uniqueContextId,
        origin: URL.canParse(origin) ? new URL(origin).origin : 'null',
      });
      this.#realmsBySessionId.set(sessionId, realms);
    } else if (method === 'Runtime.executionContextDestroyed') {
      this.#forget(sessionId, params.executionContextId);
    } else if (method === 'Runtime.executionContextsCleared' || method === 'Inspector.targetCrashed') {
      this.#forget(sessionId);
    } else if (method === 'Runtime.bindingCalled' && params.name === BINDING) {
      const realm = this.#realmsBySessionId.get(sessionId)?.get(params.executionContextId);
      if (realm) this.#connections.receive(realm, params.payload);
    }
  }

  /** One of a target's realms, or all of them. */
  #forget(sessionId: string | undefined, only?: number): void {
    const realms = this.#realmsBySessionId.get(sessionId);
    for (const [contextId, realm] of realms ?? []) {
      if (only !== undefined && contextId !== only) continue;
      realms?.delete(contextId);
      this.#connections.realmGone(realm);
    }
  }
}
