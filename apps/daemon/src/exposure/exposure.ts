import { randomUUID } from 'node:crypto';
import { isSharedWorker, isTab } from '@tabhold/protocol/cdp/targets';
import { ANY_PORT, BINDING, type PageConfig } from '@tabhold/protocol/exposure';
import type { Protocol } from 'devtools-protocol';
import type { AttachedTarget } from '../attached/attached-target.ts';
import type { CdpSender, TargetTree } from '../attached/target-tree.ts';
import type { BrokerHost } from '../browsers/broker-host.ts';
import type { CdpEvent, LocalClient } from '../sessions/local-client.ts';
import { clientsOf } from './clients.ts';
import { Connections, type Realm } from './connections.ts';
import { KeptBodies } from './kept-bodies.ts';
import { NetworkStack } from './network-stack.ts';
import { CarriedRequests, isUnsent } from './requests.ts';

/** The bundle of `apps/exposure`. */
declare const EXPOSURE_SOURCE: string;

/** A broker lasts as long as its keeper, and serves every session of the browser. */
const keptBodiesByBroker = new WeakMap<BrokerHost, KeptBodies>();

export interface ExposureRules {
  sessionId: string;
  broker: BrokerHost;
  /** The client's targets. */
  tree: TargetTree;
  settings(): { expose: number[]; pageHeaders: Record<string, string> };
  /** Whether its CDP sessions are a keeper's. */
  inKeeper: boolean;
  /** Whether the URL is of an exposed port, and this page or worker may reach it. */
  exposes(url: string, target: AttachedTarget | undefined): boolean;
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
  readonly #network: NetworkStack;
  readonly #realmsBySessionId = new Map<string | undefined, Map<number, Realm>>();
  readonly #scriptsBySessionId = new Map<string | undefined, string>();

  constructor(
    private readonly local: LocalClient,
    private readonly rules: ExposureRules,
  ) {
    const { broker, tree, failed } = rules;
    this.#network = new NetworkStack({
      broker,
      local,
      tabBeside: (target) => this.#tabBeside(target),
      originOf: (frameId) => this.#originOf(frameId),
    });
    this.#connections = new Connections({
      local,
      failed,
      tabBeside: (sessionId) => this.#tabBeside(tree.get(sessionId)),
      mayReach: (url, sessionId) => rules.exposes(url, tree.get(sessionId)),
      isWorkerCurrent: (url, sessionId, signal) => {
        const target = tree.get(sessionId);
        return this.#network.isWorkerCurrent(url, target, (script) => rules.exposes(script, target), signal);
      },
      headersFor: (url, sessionId, userAgent) => ({
        ...this.#network.socketHeaders(url, tree.get(sessionId)),
        'user-agent': userAgent,
        ...rules.settings().pageHeaders,
      }),
    });
    if (rules.inKeeper && !keptBodiesByBroker.has(broker)) keptBodiesByBroker.set(broker, new KeptBodies());
    this.#requests = this.requestsOn(local, tree, keptBodiesByBroker.get(broker));
    local.on('event', (event) => this.#event(event));
    local.once('close', () => {
      for (const requests of this.#allRequests) requests.close();
      this.#connections.close();
      this.#network.close();
    });
  }

  /** Carries the requests that are paused on these CDP sessions. */
  requestsOn(cdp: CdpSender, tree: TargetTree, keeper?: KeptBodies): CarriedRequests {
    const { broker, exposes, failed } = this.rules;
    const requests = new CarriedRequests({
      cdp,
      keeper,
      failed,
      serves: (url, sessionId) => exposes(url, tree.get(sessionId)),
      send: async (request, paused, sessionId, signal) => {
        const target = tree.get(sessionId);
        if (!target) throw new Error('its page has gone');
        return this.#network.send(request, paused, target, signal);
      },
      offer: (body, { request, networkId }, announce) => {
        clientsOf(broker).keepStreamed(this.rules.sessionId, networkId, body);
        return this.#connections.offer(body, request.url, announce);
      },
    });
    this.#allRequests.push(requests);
    return requests;
  }

  /** Answers a paused request if it is for an exposed port. If routes come after us, that is once they have let it be refused. */
  takes(paused: Protocol.Fetch.RequestPausedEvent, sessionId: string | undefined): boolean {
    const { requestId, request, responseErrorReason } = paused;
    if (this.#requests.isParking(paused)) return true;
    const { broker, tree, exposes } = this.rules;
    if (!exposes(request.url, tree.get(sessionId))) return false;
    const isNew = isUnsent(paused);
    const isOurs = isNew ? !clientsOf(broker).hasRoutesAfter(sessionId) : responseErrorReason === 'ConnectionRefused';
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

  /** Call before a target is let run. */
  meet(target: AttachedTarget): void {
    if (isTab(target.info)) this.#network.meet(target);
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
        frameId: auxData?.frameId,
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

  #originOf(frameId: string): string | undefined {
    const realms = [...this.#realmsBySessionId.values()].flatMap((byId) => [...byId.values()]);
    return realms.findLast((realm) => realm.frameId === frameId)?.origin;
  }

  /** Our CDP session with a tab that has the same cookies as this page or worker. */
  #tabBeside(target: AttachedTarget | undefined): string | undefined {
    const own = target?.top.info;
    const isBeside = ({ info }: AttachedTarget): boolean =>
      own && isSharedWorker(own)
        ? isTab(info) && info.browserContextId === own.browserContextId
        : info.targetId === own?.targetId;
    return this.rules.tree.all().find(isBeside)?.sessionId;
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
