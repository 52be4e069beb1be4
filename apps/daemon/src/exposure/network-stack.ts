import type { Protocol } from 'devtools-protocol';
import type { AttachedTarget } from '../attached/attached-target.ts';
import type { BrokerHost } from '../browsers/broker-host.ts';
import type { LocalClient } from '../sessions/local-client.ts';
import { clientsOf } from './clients.ts';
import { type Challenge, Passwords } from './passwords.ts';
import { acceptLanguage, addedHeaders, hasCredentials, type PageRequest } from './request-head.ts';
import { type Answer, type Outgoing, Upstream } from './upstream.ts';
import { WorkerScripts } from './worker-scripts.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;

const STORAGE = 'file_systems,indexeddb,local_storage,service_workers,cache_storage,storage_buckets';
/** Chromium has split the first into the other two. */
const LOCAL_NETWORK = ['local-network-access', 'local-network', 'loopback-network'];
/** What the browser says goes into a header. */
const LANGUAGES = /^[a-z\d-]{1,35}(,[a-z\d-]{1,35}){0,30}$/i;

export const OFFLINE = 'OFFLINE';

interface Uses {
  broker: BrokerHost;
  local: Pick<LocalClient, 'call'>;
  /** Our CDP session with a tab that has the same cookies and storage. */
  tabBeside(target: AttachedTarget): string | undefined;
  originOf(frameId: string): string | undefined;
}

/** Interception lies above Chromium's network stack. This does that stack's part for a request that the daemon answers. */
export class NetworkStack {
  readonly #upstream = new Upstream();
  readonly #passwords = new Passwords();
  readonly #workerScripts = new WorkerScripts();
  /** Each tab's own language, and the headers of its latest document, which show what a client has put in its place. */
  readonly #tabs = new WeakMap<AttachedTarget, { language?: string; headers?: Record<string, string> }>();
  /** For a worker, and for a tab that has not yet answered. */
  #language: string | undefined;

  constructor(private readonly uses: Uses) {}

  /** Asks a tab for its languages. No request waits for that, since a tab that navigates does not answer. */
  meet(tab: AttachedTarget): void {
    if (this.#tabs.has(tab)) return;
    const known: { language?: string } = {};
    this.#tabs.set(tab, known);
    this.uses.local.call('Runtime.evaluate', { expression: 'navigator.languages.join()' }, tab.sessionId).then(
      ({ result: { value } }) => {
        if (typeof value !== 'string' || !LANGUAGES.test(value)) return;
        known.language = acceptLanguage(value.split(','));
        this.#language = known.language;
      },
      () => {},
    );
  }

  async send(request: PageRequest, paused: Paused, target: AttachedTarget, signal: AbortSignal): Promise<Answer> {
    const { targetId } = target.info;
    const { frameId, resourceType } = paused;
    const clients = clientsOf(this.uses.broker);
    if (clients.isOffline(targetId)) throw Object.assign(new Error('a client has set it offline'), { code: OFFLINE });
    const tab = this.#tabs.get(target.top);
    if (tab && resourceType === 'Document') tab.headers = request.headers;
    const source = { isMainFrame: frameId === target.top.info.targetId, origin: this.uses.originOf(frameId) };
    const headers = { ...this.#headersOf(target), ...addedHeaders(request, source), ...request.headers };
    const isScript = target.info.type === 'service_worker' && !request.options && /^(Script|Other)$/.test(resourceType);
    const send = async (outgoing: Outgoing): Promise<Answer> => {
      const answer = await this.#upstream.send(outgoing, signal);
      const worker = `${contextOf(target)} ${target.info.url}`;
      return isScript && answer.status === 200 ? this.#workerScripts.note(worker, outgoing, answer) : answer;
    };
    if (resourceType === 'Document') this.#allowLocalNetwork(request.url, target);
    if (!hasCredentials(request, source)) return send({ ...request, headers });

    const askClient = clients.passwordAsker(targetId, signal);
    const ask = ({ scheme, params: { realm = '' } }: Challenge): ReturnType<typeof askClient> => {
      const authChallenge = { source: 'Server', origin: request.url.origin, scheme, realm } as const;
      return askClient({ request: paused.request, frameId, resourceType, authChallenge });
    };
    const answer = await this.#passwords.send(contextOf(target), { ...request, headers }, send, ask);
    return this.#clearSiteData(answer, request.url, target);
  }

  async isWorkerCurrent(
    url: string,
    asker: AttachedTarget | undefined,
    mayReach: (url: string) => boolean,
    signal: AbortSignal,
  ): Promise<boolean> {
    if (!asker || clientsOf(this.uses.broker).isOffline(asker.info.targetId)) return false;
    return this.#workerScripts.isCurrent(`${contextOf(asker)} ${url}`, async (request) => {
      if (!mayReach(request.url.href)) throw new Error('its port is no longer exposed');
      return this.#upstream.send(request, signal);
    });
  }

  socketHeaders(address: string, target: AttachedTarget | undefined): Record<string, string> {
    if (!target) return {};
    const url = new URL(address.replace(/^ws/, 'http'));
    return { ...this.#headersOf(target), ...this.#passwords.headersFor(contextOf(target), url) };
  }

  close(): void {
    this.#upstream.close();
  }

  /** Chromium would add these to a request that lacks them. */
  #headersOf({ top }: AttachedTarget): Record<string, string> {
    const { headers = {}, language: own = this.#language } = this.#tabs.get(top) ?? {};
    const { 'accept-language': language = own, 'user-agent': agent = this.uses.broker.facts.userAgent } = headers;
    return { 'user-agent': agent, ...(language && { 'accept-language': language }) };
  }

  /**
   * A document that the daemon gives has no address, so it does not count as loopback, and needs leave to call local
   * addresses. A client may reset permissions at any time, so each document gets them anew.
   */
  #allowLocalNetwork({ origin }: URL, target: AttachedTarget): void {
    const { broker } = this.uses;
    const contextId = contextOf(target);
    const browserContextId = contextId === broker.facts.defaultContext ? undefined : contextId;
    for (const name of LOCAL_NETWORK) {
      const params = { permission: { name }, setting: 'granted', origin, browserContextId } as const;
      broker.call('Browser.setPermission', params).catch(() => {});
    }
  }

  /** The page gets the response only when its data is gone. The cookies that the response itself sets go too. */
  async #clearSiteData(answer: Answer, url: URL, target: AttachedTarget): Promise<Answer> {
    const kinds = `${answer.headers['clear-site-data']}`.split(',').map((kind) => kind.trim());
    const [cookies, storage] = ['"cookies"', '"storage"'].map((kind) => kinds.includes(kind) || kinds.includes('"*"'));
    if (!cookies && !storage) return answer;
    const { local, tabBeside } = this.uses;
    const { origin } = url;
    const tab = tabBeside(target);
    answer.body.on('error', () => {});
    if (tab === undefined) throw new Error('its Clear-Site-Data cannot be carried out without a tab');
    if (cookies) this.#passwords.forget(contextOf(target), url);
    // Only the page can clear its `sessionStorage`, and it may itself be waiting for this response.
    const storageId = { securityOrigin: origin, isLocalStorage: false };
    if (storage) local.call('DOMStorage.clear', { storageId }, tab).catch(() => {});
    const storageTypes = [cookies && 'cookies', storage && STORAGE].filter(Boolean).join();
    await local.call('Storage.clearDataForOrigin', { origin, storageTypes }, tab);
    return { ...answer, lines: answer.lines.filter(([name]) => !cookies || name.toLowerCase() !== 'set-cookie') };
  }
}

function contextOf({ top }: AttachedTarget): string | undefined {
  return top.info.browserContextId;
}
