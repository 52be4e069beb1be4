import type { Target } from '@tabhold/broker/state';
import { TabholdError } from '@tabhold/protocol/errors';
import type { BrokerHost } from '../browsers/broker-host.ts';
import { credentialsOf } from '../dial/launch/proxy-url.ts';
import type { Session } from '../sessions/session.ts';
import { FirstRequests } from './first-requests.ts';
import { type Outcome, signIn } from './sign-in.ts';

/** Undefined is the browser's default context. */
export type ContextId = string | undefined;

/** Signs the contexts of one session in to its proxy, on one broker. */
export class ContextLogins {
  /** The contexts that clients made, and that got the session's proxy. */
  readonly clientContexts = new Set<ContextId>();
  /** The contexts in which the proxy has not asked yet, each with its attempts under way by origin. */
  readonly #unasked = new Map<ContextId, Map<string, Promise<void>>>();
  #firstRequests: Promise<FirstRequests | undefined> | undefined;

  constructor(
    private readonly session: Session,
    readonly broker: BrokerHost,
    private readonly mayReach: (origin: string) => boolean,
  ) {}

  get holdsRequests(): boolean {
    return this.#firstRequests !== undefined;
  }

  /** Null for a tab in a context that has a proxy of its own. */
  contextOf({ maker, info }: Target): ContextId | null {
    if (!maker) return this.session.contextId ?? undefined;
    return this.clientContexts.has(info.browserContextId) ? info.browserContextId : null;
  }

  /** Resolves with how it went, or why it failed. If the proxy does not ask now, it is tried again before the next request. */
  async signIn(contextId: ContextId): Promise<Outcome | TabholdError> {
    const outcome = await this.#try(contextId);
    if (outcome !== 'unasked') return outcome;
    if (!this.#unasked.has(contextId)) this.#unasked.set(contextId, new Map());
    this.#firstRequests ??= this.#holdRequests();
    await this.#firstRequests;
    return outcome;
  }

  async covering(targetId: string): Promise<void> {
    await (await this.#firstRequests)?.covering(targetId);
  }

  disposed(contextId: ContextId): void {
    this.clientContexts.delete(contextId);
    this.#settle(contextId);
  }

  async #holdRequests(): Promise<FirstRequests | undefined> {
    try {
      const local = await this.session.openLocal();
      return await FirstRequests.start(local, this.broker, (tabId, origin) => this.#signInAt(tabId, origin));
    } catch {
      // The link is lost, and the next broker begins anew.
      return undefined;
    }
  }

  /** One attempt at a time, as each takes a hidden page, and the first usually settles it. */
  async #signInAt(tabId: string, origin: string): Promise<void> {
    const tab = this.broker.targets.get(tabId);
    const contextId = tab ? this.contextOf(tab) : null;
    if (contextId === null) return;
    const attempts = this.#unasked.get(contextId);
    if (!attempts || !this.mayReach(origin)) return;
    const attempt = async (earlier: Promise<void>[]): Promise<void> => {
      await Promise.all(earlier);
      if (!this.#unasked.has(contextId)) return;
      const outcome = await this.#try(contextId, origin);
      attempts.delete(origin);
      if (outcome === 'done' || (outcome !== 'unasked' && outcome.code === 'endpoint_forbidden'))
        this.#settle(contextId);
    };
    if (!attempts.has(origin)) attempts.set(origin, attempt([...attempts.values()]));
    await attempts.get(origin);
  }

  #settle(contextId: ContextId): void {
    this.#unasked.delete(contextId);
    if (this.#unasked.size > 0) return;
    void this.#firstRequests?.then((requests) => requests?.close());
    this.#firstRequests = undefined;
  }

  async #try(contextId: ContextId, origin?: string): Promise<Outcome | TabholdError> {
    const { session, broker } = this;
    const proxy = session.options.proxy as string;
    const credentials = credentialsOf(proxy);
    if (!credentials) return 'done';
    try {
      return await session.browser.patiently(() => signIn(broker, contextId, { proxy, ...credentials }, origin));
    } catch (thrown) {
      const error = TabholdError.from(thrown);
      session.report('proxy.failed', { cause: error.message });
      return error;
    }
  }
}
