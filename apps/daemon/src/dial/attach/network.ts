import type { LookupAddress } from 'node:dns';
import { readFileSync } from 'node:fs';
import type { Agent, RequestOptions } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import type { Duplex } from 'node:stream';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { GROUPS, type Variables, variablesIn } from '@tabhold/protocol/caller';
import { isLoopback } from '@tabhold/protocol/endpoint';
import { DialError } from './dial-error.ts';

/** Node gives each of a name's addresses 250 ms, which a slow link needs for its round trip alone. */
const ADDRESS_ATTEMPT_MS = 2500;
const SYSTEM_CA_FILES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];
const LOOPBACK: LookupAddress[] = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

/** How this machine gets to a URL. */
export interface Way {
  proxy: URL | null;
  /** Whether this machine's resolver is asked for the name. */
  looksUp: boolean;
  options: Pick<RequestOptions, 'agent' | 'lookup' | 'createConnection'>;
}

export interface Network {
  tunnel?: Tunnel;
  /** Names the proxies and authorities. By default it is the daemon's. */
  environment?(): Variables;
}

/** Carries connections in place of this machine's network. */
export interface Tunnel {
  /** How long it may take to open one, on top of the time that the answer gets. */
  readonly setUpMs: number;
  /** Opens connections that share nothing with the open ones. Absent if that may need a person. */
  readonly spare?: Tunnel;
  /** A connection can be written to at once. If it cannot be opened, it is destroyed with a `DialError`. */
  connector(url: URL, signal: AbortSignal): Promise<() => Duplex>;
}

export function isSecure(url: URL): boolean {
  return url.protocol === 'https:' || url.protocol === 'wss:';
}

/** The same address under the other family of schemes. */
export function withScheme(url: URL, family: 'http' | 'ws'): URL {
  const copy = new URL(url);
  copy.protocol = isSecure(url) ? `${family}s:` : `${family}:`;
  return copy;
}

export async function wayTo(url: URL, { tunnel, environment }: Network, signal: AbortSignal): Promise<Way> {
  if (tunnel)
    return { proxy: null, looksUp: false, options: { createConnection: await tunnel.connector(url, signal) } };
  const hostname = url.hostname.replace(/^\[|\]$/g, '');
  const env = environment?.() ?? process.env;
  const proxy = await proxyFor(url, env);
  const options = {
    agent: proxy ? await tunnelThrough(proxy, env) : (false as const),
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS,
    ...(isLoopback(url.hostname) && { lookup: lookUpLoopback }),
    // Node would take the server name from `Host`, which may be a stand-in.
    ...(isSecure(url) && { secureContext: trustedAuthorities(env), servername: isIP(hostname) ? '' : hostname }),
  };
  return { proxy, looksUp: !proxy && !isIP(hostname) && !isLoopback(url.hostname), options };
}

/** A hosts file often lists only one family for `localhost`, and Chromium may be on the other. */
const lookUpLoopback: LookupFunction = (_hostname, _options, callback) => {
  process.nextTick(callback, null, LOOPBACK);
};

/** As in browsers and Go, loopback is never proxied: the proxy's loopback is another machine. */
export async function proxyFor(url: URL, env: Variables): Promise<URL | null> {
  if (Object.keys(variablesIn(GROUPS.proxy, env)).length === 0 || isLoopback(url.hostname)) return null;

  const { ProxyAgent } = await import('proxy-agent');
  const chooser = new ProxyAgent().getProxyForUrl as (url: string) => string;
  const proxy = under(env, () => chooser(withScheme(url, 'http').origin));
  if (proxy === '') return null;
  if (!URL.canParse(proxy)) throw badProxy();
  return new URL(proxy);
}

/** The library reads only `process.env`. */
function under<T>(env: Variables, read: () => T): T {
  const own = process.env;
  process.env = env;
  try {
    return read();
  } finally {
    process.env = own;
  }
}

/** Discovery is tunnelled like the websocket, since a proxy that forwards requests would replace their `Host`. */
async function tunnelThrough(proxy: URL, env: Variables): Promise<Agent> {
  const { proxies } = await import('proxy-agent');
  const scheme = proxy.protocol.slice(0, -1);
  if (!Object.hasOwn(proxies, scheme)) throw badProxy();
  const Tunnel = await proxies[scheme as keyof typeof proxies][1]();
  const options = proxy.protocol === 'https:' ? { secureContext: trustedAuthorities(env) } : {};
  return new Tunnel(proxy.href as never, options);
}

function badProxy(): DialError {
  return new DialError('tcp', 'bad_config', "A proxy variable is not a proxy's URL.", {
    fix: 'Set HTTP_PROXY, HTTPS_PROXY or ALL_PROXY to an http://, https:// or socks:// URL.',
  });
}

let latest: { files: string; authorities: SecureContext } | undefined;

export function trustedAuthorities(env: Variables = process.env): SecureContext {
  const files = JSON.stringify(variablesIn(GROUPS.authorities, env));
  if (latest?.files !== files) latest = { files, authorities: createSecureContext({ ca: trustedCertificates(env) }) };
  return latest.authorities;
}

/** Node alone ignores the system's store, which is where a company's CA usually is. */
export function trustedCertificates({ NODE_EXTRA_CA_CERTS, SSL_CERT_FILE }: Variables = process.env): string[] {
  const files = [NODE_EXTRA_CA_CERTS, ...(SSL_CERT_FILE ? [SSL_CERT_FILE] : SYSTEM_CA_FILES)];
  return [...rootCertificates, ...files.flatMap(readIfThere)];
}

function readIfThere(file: string | undefined): string[] {
  try {
    return file ? [readFileSync(file, 'utf8')] : [];
  } catch {
    return [];
  }
}
