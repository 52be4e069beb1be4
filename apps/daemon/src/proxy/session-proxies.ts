import { forward, LATER, type Rules, reply } from '@tabhold/broker/rule';
import type { Command } from '@tabhold/broker/state';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Protocol } from 'devtools-protocol';
import type { BrokerHost } from '../browsers/broker-host.ts';
import { credentialsOf } from '../dial/launch/proxy-url.ts';
import { contextParams } from '../sessions/launch-options.ts';
import type { Session } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { signIn } from './sign-in.ts';

const WATCH_EVERY_MS = 1000;
/** After a refusal, so that a lapsed account is not hammered. */
const PAUSE_MS = 60_000;

interface Entry {
  broker: BrokerHost;
  /** Of the session's own context. Resolves with why it failed, if it did. */
  signedIn: Promise<TabholdError | null>;
  /** The contexts that clients made, and that got the session's proxy. */
  clientContexts: Set<string | undefined>;
  /** When a tab that is challenged may next have it sign in again. */
  retryAt: number;
}

/** Keeps each session's contexts on its proxy, and signed in to it. */
export class SessionProxies {
  readonly #entriesBySession = new Map<Session, Entry>();
  readonly #joinedBrokers = new WeakSet<BrokerHost>();
  #watch: NodeJS.Timeout | undefined;

  constructor(sessions: Sessions) {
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

  stop(): void {
    clearInterval(this.#watch);
  }

  async #prepare(session: Session): Promise<TabholdError | null> {
    if (session.options.proxy === undefined) return null;
    const broker = await session.ready();
    const known = this.#entriesBySession.get(session);
    if (known?.broker === broker) return known.signedIn;
    if (!this.#joinedBrokers.has(broker)) this.#join(broker);
    this.#watch ??= setInterval(() => this.#answerChallenges(), WATCH_EVERY_MS).unref();
    const signedIn = trySignIn(session, broker, session.contextId ?? undefined);
    this.#entriesBySession.set(session, { broker, signedIn, clientContexts: new Set(), retryAt: 0 });
    return signedIn;
  }

  #join(broker: BrokerHost): void {
    this.#joinedBrokers.add(broker);
    broker.core.rules.add({ rules: this.#rules(broker) });
    broker.on('contextDisposed', (contextId) => {
      for (const { clientContexts } of this.#entriesBySession.values()) clientContexts.delete(contextId);
    });
  }

  /** A context that a client makes gets the session's proxy, unless it names its own. */
  #rules(broker: BrokerHost): Rules {
    return {
      'Target.createBrowserContext': (asked, command) => {
        const params = { ...asked, disposeOnDetach: true };
        const session = [...this.#entriesBySession.keys()].find(({ id }) => id === command.client.session.id);
        if (!session || asked.proxyServer) return forward(params, command.client.home);
        createContext(session, broker, params, command).then(
          (result) => {
            this.#entriesBySession.get(session)?.clientContexts.add(result.browserContextId);
            broker.core.commands.decide(command, reply(result));
          },
          (error) => broker.core.commands.fail(command, error),
        );
        return LATER;
      },
    };
  }

  /** Chromium forgets credentials that were refused once, as a busy proxy may do. This reads only the broker's table. */
  #answerChallenges(): void {
    for (const [session, entry] of this.#entriesBySession) {
      const { broker, clientContexts } = entry;
      if (Date.now() < entry.retryAt || session.browser.broker !== broker) continue;
      const tab = session
        .targets()
        .find(
          ({ challenge, maker, info }) => challenge === 407 && (!maker || clientContexts.has(info.browserContextId)),
        );
      if (!tab || !credentialsOf(session.options.proxy as string)) continue;
      entry.retryAt = Date.now() + PAUSE_MS;
      const contextId = tab.maker ? tab.info.browserContextId : (session.contextId ?? undefined);
      void trySignIn(session, broker, contextId).then((failure) => {
        if (failure) return;
        tab.challenge = null;
        entry.retryAt = 0;
        session.report('proxy.renewed', { cause: 'the proxy asked a tab for the credentials again' });
      });
    }
  }
}

async function createContext(
  session: Session,
  broker: BrokerHost,
  asked: Protocol.Target.CreateBrowserContextRequest,
  { client }: Command,
): Promise<Protocol.Target.CreateBrowserContextResponse> {
  const params = { ...asked, ...contextParams(session.options, session.browser.record.source) };
  const result = await broker.call('Target.createBrowserContext', params, client.home);
  if (client.left) return result;
  broker.targets.addContext(result.browserContextId, client);
  await trySignIn(session, broker, result.browserContextId);
  return result;
}

async function trySignIn(
  session: Session,
  broker: BrokerHost,
  contextId: string | undefined,
): Promise<TabholdError | null> {
  const proxy = session.options.proxy as string;
  const credentials = credentialsOf(proxy);
  try {
    if (credentials) await session.browser.patiently(() => signIn(broker, contextId, { proxy, ...credentials }));
    return null;
  } catch (thrown) {
    const error = TabholdError.from(thrown);
    session.report('proxy.failed', { cause: error.message });
    return error;
  }
}
