// What each way of failing means, in words. Nothing that a server sent is repeated: it may echo a secret.

import { STATUS_CODES } from 'node:http';
import { thisSystem } from '@tabhold/client/system';
import { formatDuration } from '@tabhold/protocol/duration';
import { isLoopback } from '@tabhold/protocol/endpoint';
import { DialError, type DialStep } from './dial-error.ts';

export type HttpStep = Extract<DialStep, 'discovery' | 'upgrade'>;

export interface Answer {
  status: number;
  location: string | undefined;
  retryAfterMs: number | null;
  body: string;
}

const REQUEST = { discovery: 'discovery', upgrade: 'the websocket upgrade' } as const;
const CHECK_ADDRESS =
  "Check that the endpoint is the browser's debugging port, or the CDP URL that its provider gives.";

/** 410. Of a browser that was there before, this is the verdict. */
export class Ended extends DialError {}

/** The other end must be left alone for a while: as long as it said, if it did. */
export class Throttled extends DialError {
  constructor(
    step: DialStep,
    message: string,
    readonly retryAfterMs: number | null,
  ) {
    const fix = retryAfterMs ? `Try again in ${formatDuration(retryAfterMs)}.` : 'Try again in a moment.';
    super(step, 'endpoint_not_ready', message, { fix });
  }
}

/** Whether the answer forbids trying another path there at once, which at a provider may start a browser. */
export function endsAttempt(error: unknown): boolean {
  return error instanceof Ended || error instanceof Throttled;
}

export function refusal(step: HttpStep, url: URL, { status, location, retryAfterMs }: Answer): DialError {
  const said = `${url.host} answered ${REQUEST[step]} with ${status} ${STATUS_CODES[status] ?? ''}`.trimEnd();
  if (status === 401 || status === 403) {
    return new DialError(step, 'endpoint_forbidden', `${said}.`, {
      fix: "Check the credentials: user:password@ or a token in the URL, or --header 'Authorization: …'.",
    });
  }
  if (status === 410) {
    return new Ended(step, 'not_cdp', `${said}: the browser there has ended.`, {
      fix: 'Have its provider make a new one, and attach to that.',
    });
  }
  if (status === 429 || (status >= 500 && retryAfterMs !== null)) {
    const asked = retryAfterMs === null ? '' : `, and asks for a pause of ${formatDuration(retryAfterMs)}`;
    return new Throttled(step, `${said}: it is busy or at a limit${asked}.`, retryAfterMs);
  }
  if (status === 503) {
    return new DialError(step, 'endpoint_not_ready', `${said}: the browser is still starting, or busy.`, {
      fix: 'Try again in a moment.',
    });
  }
  if (status === 502 || status === 504) {
    return new DialError(step, 'endpoint_unreachable', `${said}: a proxy there cannot reach the browser.`, {
      fix: 'Check that the browser behind it is running, on the port that the proxy forwards to.',
    });
  }
  if (status >= 300 && status < 400 && location !== undefined && URL.canParse(location, url.href)) {
    const { origin } = new URL(location, url);
    return new DialError(step, 'not_cdp', `${said}, a redirect to ${origin}.`, {
      fix: 'If the browser is there, attach to that address. If it is a login page, pass credentials with --header.',
    });
  }
  return notCdp(step, `${said}, so it is not a browser's debugging endpoint.`);
}

export function notCdp(step: DialStep, message: string): DialError {
  return new DialError(step, 'not_cdp', message, { fix: CHECK_ADDRESS });
}

export function proxyRefusal(url: URL, proxy: URL, status: number): DialError {
  const code = status === 403 || status === 407 ? 'endpoint_forbidden' : 'endpoint_unreachable';
  return new DialError('tcp', code, `The proxy ${proxy.host} answered ${status} when asked for ${url.host}.`, {
    fix:
      status === 407
        ? 'Put user:password@ into the proxy variable.'
        : `If ${url.hostname} needs no proxy, add it to NO_PROXY.`,
  });
}

export function silence(step: DialStep, url: URL, ms: number): DialError {
  const waited = formatDuration(ms);
  if (step === 'lookup') return lookupFailure(url, `got no answer in ${waited}`);
  if (step === 'tcp') {
    return new DialError(step, 'endpoint_unreachable', `${url.host} did not accept a connection within ${waited}.`, {
      fix: 'Check that the machine is up, and that no firewall or missing VPN drops the traffic.',
    });
  }
  return new DialError(
    step,
    'endpoint_unreachable',
    `${url.host} took the connection but said nothing for ${waited}.`,
    {
      fix: 'Check the browser, and any tunnel to it. If it is only slow to start, raise the deadAfter setting.',
    },
  );
}

/** `reached` is the step that was under way when the socket failed. */
export function socketFailure(reached: DialStep, url: URL, error: NodeJS.ErrnoException): DialError {
  const code = error.code ?? '';
  if (error.syscall === 'getaddrinfo') return lookupFailure(url, `failed (${code})`);
  if (/CERT|SIGNATURE|ISSUER|INVALID_CA/.test(code) && !code.startsWith('ERR_SSL_'))
    return certificateFailure(url, code);
  if (reached === 'tls' || code === 'EPROTO' || code.startsWith('ERR_SSL_')) {
    return new DialError('tls', 'endpoint_unreachable', `The TLS handshake with ${url.host} failed (${code}).`, {
      fix: "Use http:// or ws:// if the port is plain, as Chromium's own is.",
      retryable: code === 'ECONNRESET',
    });
  }
  if (code.startsWith('HPE_')) {
    return notCdp(reached, `${url.host} answered with something other than HTTP.`);
  }
  if (code === '') return notCdp(reached, `${url.host} did not complete a websocket handshake.`);
  if (reached === 'lookup' || reached === 'tcp') return connectFailure(url, code);
  return new DialError(reached, 'endpoint_unreachable', `${url.host} closed the connection without an answer.`, {
    fix: 'If a tunnel or container is in between, check that the browser listens at its far end. A TLS port needs https://.',
  });
}

export function proxyFailure(proxy: URL, error: NodeJS.ErrnoException): DialError {
  const why = error.code ? ` (${error.code})` : '';
  return new DialError('tcp', 'endpoint_unreachable', `The connection through the proxy ${proxy.host} failed${why}.`, {
    fix: localNetworkFix(error.code) ?? 'Check HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY.',
  });
}

function lookupFailure(url: URL, how: string): DialError {
  return new DialError('lookup', 'endpoint_unreachable', `The lookup of the name ${url.hostname} ${how}.`, {
    fix: 'Check its spelling, and that this machine is on the network or VPN that knows it.',
  });
}

function connectFailure(url: URL, code: string): DialError {
  if (code !== 'ECONNREFUSED') {
    return new DialError('tcp', 'endpoint_unreachable', `${url.host} cannot be reached (${code}).`, {
      fix: localNetworkFix(code) ?? "Check the address, and this machine's network or VPN.",
    });
  }
  return new DialError('tcp', 'endpoint_unreachable', `Nothing listens at ${url.host}: the connection was refused.`, {
    fix: isLoopback(url.hostname)
      ? `Start the browser with --remote-debugging-port=${url.port || 9222} and a --user-data-dir, or start the tunnel to it.`
      : `Chromium listens only on its own loopback: attach to ssh://${url.hostname}/${url.port || 9222}.`,
  });
}

/** Nothing tells a connection that the system forbade from one to a host that is down. */
function localNetworkFix(code: string | undefined): string | undefined {
  const allow = code === 'EHOSTUNREACH' && thisSystem().permissions.EHOSTUNREACH;
  return allow ? `If that host is up and on your local network, the daemon lacks a permission. ${allow}` : undefined;
}

function certificateFailure(url: URL, code: string): DialError {
  const fixes: Record<string, string> = {
    ERR_TLS_CERT_ALTNAME_INVALID: 'Attach by the host name that the certificate was issued for.',
    CERT_HAS_EXPIRED: "Renew the certificate, or correct this machine's clock.",
    CERT_NOT_YET_VALID: "Correct this machine's clock.",
  };
  return new DialError('tls', 'endpoint_unreachable', `The certificate of ${url.host} is not trusted (${code}).`, {
    fix: fixes[code] ?? 'For a private CA, set NODE_EXTRA_CA_CERTS to its PEM file.',
    retryable: false,
  });
}
