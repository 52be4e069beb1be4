import { forward, LATER, type Rules, reply } from '@tabhold/broker/rule';
import type { Command } from '@tabhold/broker/state';
import type { TabholdError } from '@tabhold/protocol/errors';
import type { Protocol } from 'devtools-protocol';
import type { BrokerHost, TabGate } from '../browsers/broker-host.ts';
import { credentialsOf } from '../dial/launch/proxy-url.ts';
import { contextParams } from '../sessions/launch-options.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { type DomainPolicy, forbiddenHost } from '../settings/domains.ts';
import { ContextLogins } from './context-logins.ts';

const WATCH_EVERY_MS = 1000;
/** After a refusal, so that a lapsed account is not hammered. */
const PAUSE_MS = 60_000;

interface Entry {
  logins: ContextLogins;
  /** Of the session's own context. Resolves with why it failed, if it did. */
  signedIn: Promise<TabholdError | null>;
  /** When a tab that is challenged may next have it sign in again. */
  retryAt: number;
}

/** Keeps each session's contexts on its proxy, and signed in to it. */
export class SessionProxies {
  readonly #entriesBySession = new Map<Session, Entry>();
  readonly #joinedBrokers = new WeakSet<BrokerHost>();
  #watch: NodeJS.Timeout | undefined;

  constructor(
    sessions: Sessions,
    private readonly policyOf: (session: Session) => DomainPolicy,
  ) {
    sessions.on('ended', (session) => this.#entriesBySession.delete(session));
  }

  async creating(session: Session): Promise<void> {
    const failure = await this.#prepare(session);
    if (failure) throw failure;
  }

  /** A proxy that fails later must not keep clients from the tabs, so only a new session is refused for it. */
  async prepare(session: Session): Promise<void> {
    await this.#prepare(session);
  }

  tabGate(session: Session): TabGate | undefined {
    const logins = this.#entriesBySession.get(session)?.logins;
    if (!logins?.holdsRequests || logins.broker !== session.browser.broker) return undefined;
    return (targetId) =>
      logins.covering(targetId).then(
        () => true,
        () => true,
      );
  }

  stop(): void {
    clearInterval(this.#watch);
  }

  async #prepare(session: Session): Promise<TabholdError | null> {
    if (session.options.proxy === undefined) return null;
    const broker = await session.ready();
    const known = this.#entriesBySession.get(session);
    if (known?.logins.broker === broker) return known.signedIn;
    if (!this.#joinedBrokers.has(broker)) this.#join(broker);
    this.#watch ??= setInterval(() => this.#answerChallenges(), WATCH_EVERY_MS).unref();
    const logins = new ContextLogins(session, broker, (origin) => !forbiddenHost(this.policyOf(session), origin));
    const signedIn = logins
      .signIn(session.contextId ?? undefined)
      .then((outcome) => (typeof outcome === 'string' ? null : outcome));
    this.#entriesBySession.set(session, { logins, signedIn, retryAt: 0 });
    return signedIn;
  }

  #join(broker: BrokerHost): void {
    this.#joinedBrokers.add(broker);
    broker.core.rules.add({ rules: this.#rules(broker) });
    broker.on('contextDisposed', (contextId) => {
      for (const { logins } of this.#entriesBySession.values()) logins.disposed(contextId);
    });
  }

  /** A context that a client makes gets the session's proxy, unless it names its own. */
  #rules(broker: BrokerHost): Rules {
    return {
      'Target.createBrowserContext': (asked, command) => {
        const params = { ...asked, disposeOnDetach: true };
        const session = [...this.#entriesBySession.keys()].find(({ id }) => id === command.client.session.id);
        if (!session || asked.proxyServer) return forward(params, command.client.home);
        const { logins } = this.#entriesBySession.get(session) as Entry;
        createContext(session, logins, params, command).then(
          (result) => broker.core.commands.decide(command, reply(result)),
          (error) => broker.core.commands.fail(command, error),
        );
        return LATER;
      },
    };
  }

  /** Chromium forgets credentials that were refused once, as a busy proxy may do. This reads only the broker's table. */
  #answerChallenges(): void {
    for (const [session, entry] of this.#entriesBySession) {
      const { logins } = entry;
      if (Date.now() < entry.retryAt || session.browser.broker !== logins.broker) continue;
      const tab = session.targets().find((one) => one.challenge === 407 && logins.contextOf(one) !== null);
      if (!tab || !credentialsOf(session.options.proxy as string)) continue;
      entry.retryAt = Date.now() + PAUSE_MS;
      void logins.signIn(logins.contextOf(tab) ?? undefined).then((outcome) => {
        if (typeof outcome !== 'string') return;
        tab.challenge = null;
        // The tab's next request signs in, and the pause holds in case that is refused too.
        if (outcome === 'unasked') return;
        entry.retryAt = 0;
        session.report('proxy.renewed', { cause: 'the proxy asked a tab for the credentials again' });
      });
    }
  }
}

async function createContext(
  session: Session,
  logins: ContextLogins,
  asked: Protocol.Target.CreateBrowserContextRequest,
  { client }: Command,
): Promise<Protocol.Target.CreateBrowserContextResponse> {
  const { broker } = logins;
  const params = { ...asked, ...contextParams(session.options, session.browser.record.source) };
  const result = await broker.call('Target.createBrowserContext', params, client.home);
  if (client.left) return result;
  broker.targets.addContext(result.browserContextId, client);
  logins.clientContexts.add(result.browserContextId);
  await logins.signIn(result.browserContextId);
  return result;
}
