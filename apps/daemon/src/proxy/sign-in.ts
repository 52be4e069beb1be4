/**
 * Chromium takes a proxy's credentials only as the answer to a challenge. It then keeps them for the whole context, and
 * sends them unasked with every request, websockets and workers included. So one hidden page draws a challenge and
 * answers it. To answer in each tab instead would pause every request, and would fail under a client that intercepts:
 * of several CDP sessions with `Fetch` on, only one hears a challenge.
 */
import { eventParams } from '@tabhold/broker/exchange';
import type { Address } from '@tabhold/broker/state';
import type { BrowserMessage } from '@tabhold/protocol/cdp/envelope';
import { formatDuration } from '@tabhold/protocol/duration';
import { TabholdError } from '@tabhold/protocol/errors';
import type { Protocol } from 'devtools-protocol';
import type { BrokerHost } from '../browsers/broker-host.ts';
import { OwnLane } from '../browsers/own-lane.ts';
import { type Credentials, serverOf } from '../dial/launch/proxy-url.ts';

/** The name exists nowhere, so the request ends at the proxy. Some proxies take only tunnels, and some none. */
const PROBES = ['https://tabhold.invalid/', 'http://tabhold.invalid/'];
const PATIENCE_MS = 10_000;
const UNREACHABLE = /ERR_(PROXY_CONNECTION_FAILED|PROXY_CERTIFICATE_INVALID|NO_SUPPORTED_PROXIES)/;

export interface Login extends Credentials {
  proxy: string;
}

/** It is done when the proxy has the credentials, or lets a request through without asking for them. */
export type Outcome = 'done' | 'unasked';

interface Findings {
  challenges: number;
  /** Of the last answer, from the proxy or from beyond it. */
  status?: number;
  /** Chromium's word for how the last probe failed. */
  failure: string;
}

/**
 * Rejects if the proxy cannot be reached, or refuses the credentials. Some proxies refuse a name that they do not know
 * before they ask. They need an `origin` that a tab is about to load, which then gets one HEAD for its icon.
 */
export function signIn(
  broker: BrokerHost,
  contextId: string | undefined,
  login: Login,
  origin?: string,
): Promise<Outcome> {
  return OwnLane.during(broker, async (lane) => {
    const page = await lane.hiddenPage(contextId);
    const findings: Findings = { challenges: 0, failure: '' };
    const listen = (event: BrowserMessage): void => {
      if (event.sessionId === page.sessionId) answer(broker, page, event, login, findings);
    };
    broker.on('event', listen);
    const probing = probe(broker, page, origin ? [`${origin}/favicon.ico`] : PROBES, findings);
    const ended = await lane.answeredWithin(probing, PATIENCE_MS);
    broker.off('event', listen);
    if (ended) await probing;
    judge(serverOf(login.proxy), findings, ended);
    const { challenges, status = 502 } = findings;
    return challenges > 0 || (origin && status !== 403 && status < 500) ? 'done' : 'unasked';
  });
}

async function probe(broker: BrokerHost, page: Address, urls: string[], findings: Findings): Promise<void> {
  await Promise.all([
    broker.call('Network.enable', {}, page),
    broker.call('Fetch.enable', { handleAuthRequests: true }, page),
  ]);
  for (const url of urls) {
    const expression = `fetch(${JSON.stringify(url)}, { method: 'HEAD', mode: 'no-cors', credentials: 'include' }).then(() => {}, () => {})`;
    await broker.call('Runtime.evaluate', { expression, awaitPromise: true }, page);
    if (findings.challenges > 0) return;
  }
}

function answer(broker: BrokerHost, page: Address, event: BrowserMessage, login: Login, findings: Findings): void {
  const { method } = event;
  const { exchange } = broker.core;
  if (method === 'Network.loadingFailed') findings.failure = eventParams<typeof method>(event).errorText;
  else if (method === 'Fetch.requestPaused') {
    const { requestId, responseStatusCode: status, responseErrorReason } = eventParams<typeof method>(event);
    findings.status = status;
    // An answer ends the probe, so that it follows no redirect.
    if (status) exchange.request(page, 'Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    else
      exchange.request(page, 'Fetch.continueRequest', {
        requestId,
        ...(!responseErrorReason && { interceptResponse: true }),
      });
  } else if (method === 'Fetch.authRequired') {
    const { requestId, authChallenge } = eventParams<typeof method>(event);
    const { username, password, proxy } = login;
    // A client's context may have a proxy of its own, which must not learn these.
    const isOurs = authChallenge.source === 'Proxy' && serverOf(authChallenge.origin) === serverOf(proxy);
    const authChallengeResponse: Protocol.Fetch.AuthChallengeResponse =
      isOurs && ++findings.challenges === 1
        ? { response: 'ProvideCredentials', username, password }
        : { response: 'CancelAuth' };
    exchange.request(page, 'Fetch.continueWithAuth', { requestId, authChallengeResponse });
  }
}

/** A proxy that has taken the credentials may be slow to find that the name does not exist. */
function judge(server: string, { challenges, failure }: Findings, ended: boolean): void {
  if (challenges > 1) {
    throw new TabholdError('endpoint_forbidden', `The proxy ${server} refused the name and password.`, {
      fix: 'Check them in --proxy. A % in either must be written as %25.',
    });
  }
  if (challenges > 0 || (ended && !UNREACHABLE.test(failure))) return;
  const cause = ended ? failure : `no answer in ${formatDuration(PATIENCE_MS)}`;
  throw new TabholdError('endpoint_unreachable', `The browser cannot reach the proxy ${server} (${cause}).`, {
    fix: "Check its scheme, host and port. It is dialled from the browser's machine.",
  });
}
