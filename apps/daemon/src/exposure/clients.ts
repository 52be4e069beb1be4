import { randomUUID } from 'node:crypto';
import { finished, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { forward, type Rule, type Rules, reply } from '@tabhold/broker/rule';
import type { CdpSession, Command } from '@tabhold/broker/state';
import { GET_STREAMED_BODY, OWN_CHALLENGE } from '@tabhold/protocol/carried-requests';
import { CdpError, type EventParams, type Params } from '@tabhold/protocol/cdp/types';
import { Recent } from '@tabhold/protocol/recent';
import type { BrokerHost } from '../browsers/broker-host.ts';
import type { Identity } from './passwords.ts';

const STREAMED_BYTES = { each: 16 * 2 ** 20, all: 64 * 2 ** 20, least: 1024 };
const LEFT_CHECK_MS = 1000;

/** A `Fetch` pattern that no request matches. Its CDP session only delays requests, and need not see those that we answer. */
export const ONLY_DELAYS = 'tabhold:only-delays';

type AskPassword = (event: Omit<EventParams<'Fetch.authRequired'>, 'requestId'>) => Promise<Identity | undefined>;

const clientsByBroker = new WeakMap<BrokerHost, Clients>();

/** Call before the broker has clients. */
export function followClients(broker: BrokerHost): void {
  clientsByBroker.set(broker, new Clients(broker));
}

export function clientsOf(broker: BrokerHost): Clients {
  return clientsByBroker.get(broker) as Clients;
}

/** What a browser's clients have asked of its network, and cannot get from it for a request that the daemon answers. */
class Clients {
  readonly #interceptions = new WeakMap<CdpSession, Params<'Fetch.enable'>>();
  readonly #offline = new WeakSet<CdpSession>();
  readonly #answersByChallengeId = new Map<string, (identity: Identity | undefined) => void>();
  /** Null for one that was too large. */
  readonly #streamedBodies = new Recent<Buffer | null>(STREAMED_BYTES.all);

  /** They take note as a command is sent. Its answer may come after the first request that it applies to. */
  readonly #rules: Rules = {
    'Fetch.enable': (params, { cdp }) => {
      if (params.patterns?.[0]?.urlPattern !== ONLY_DELAYS) this.#interceptions.set(cdp, params);
      return forward();
    },
    'Fetch.disable': (_, { cdp }) => {
      this.#interceptions.delete(cdp);
      return forward();
    },
    'Network.emulateNetworkConditions': ({ offline }, { cdp }) => {
      this.#offline[offline ? 'add' : 'delete'](cdp);
      return forward();
    },
    'Fetch.continueWithAuth': ({ requestId, authChallengeResponse: { response, username = '', password = '' } }) => {
      if (!requestId.startsWith(OWN_CHALLENGE)) return forward();
      const identity = { username: String(username), password: String(password) };
      this.#answersByChallengeId.get(requestId)?.(response === 'ProvideCredentials' ? identity : undefined);
      return reply();
    },
    'Network.getResponseBody': ({ requestId }, { client, method }) => {
      const body = this.#streamedBodies.get(`${client.session.id} ${requestId}`);
      if (body) return reply({ body: body.toString('base64'), base64Encoded: true });
      if (body === undefined && method === 'Network.getResponseBody') return forward();
      throw CdpError.saying('tabhold has no copy of this streamed body: it is unfinished, old, or over 16 MiB.');
    },
  };

  constructor(private readonly broker: BrokerHost) {
    broker.core.rules.add({
      rules: { [GET_STREAMED_BODY]: this.#rules['Network.getResponseBody'] } as Rules,
      ruleFor: ({ cdp, method }: Command) =>
        cdp.kind === 'target' && Object.hasOwn(this.#rules, method) ? (this.#rules[method] as Rule) : undefined,
    });
  }

  /**
   * A request visits the CDP sessions that intercept it from the newest to the oldest. So a client that was on a tab
   * before the ports were exposed comes after the daemon, and would never see a request that the daemon answers.
   */
  hasRoutesAfter(sessionId: string | undefined): boolean {
    return this.broker.core.cdpSessions.olderThan(sessionId ?? '').some((cdp) => this.#interceptions.has(cdp));
  }

  isOffline(targetId: string): boolean {
    return this.broker.core.cdpSessions.on(targetId).some((cdp) => this.#offline.has(cdp));
  }

  /** Gives a function that asks for one request's password as Chromium would. A client knows a second asking by its id. */
  passwordAsker(targetId: string, signal: AbortSignal): AskPassword {
    const { cdpSessions } = this.broker.core;
    const requestId = OWN_CHALLENGE + randomUUID();
    return async (event) => {
      const isAsked = (cdp: CdpSession): unknown =>
        cdp.state === 'announced' && this.#interceptions.get(cdp)?.handleAuthRequests;
      const cdp = cdpSessions.on(targetId).findLast(isAsked);
      if (!cdp) return undefined;
      const answer = new Promise<Identity | undefined>((resolve) => this.#answersByChallengeId.set(requestId, resolve));
      const left = async (): Promise<undefined> => {
        while (this.#answersByChallengeId.has(requestId) && isAsked(cdp) && !signal.aborted) await sleep(LEFT_CHECK_MS);
      };
      cdpSessions.emit(cdp, 'Fetch.authRequired', { ...event, requestId });
      return Promise.race([answer, left()]).finally(() => this.#answersByChallengeId.delete(requestId));
    };
  }

  /** Copies a paused stream as its page reads it, for the session's clients to ask for. */
  keepStreamed(sessionId: string, networkId: string | undefined, body: Readable): void {
    let chunks: Buffer[] | null = [];
    let bytes = 0;
    body.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > STREAMED_BYTES.each) chunks = null;
      chunks?.push(chunk);
    });
    finished(body, (error) => {
      const whole = chunks && !error ? Buffer.concat(chunks) : null;
      this.#streamedBodies.set(`${sessionId} ${networkId}`, whole, STREAMED_BYTES.least + (whole?.length ?? 0));
    });
  }
}
