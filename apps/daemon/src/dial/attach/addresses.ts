// Which URLs and headers go to which host. No I/O.

import { unescape as percentDecode } from 'node:querystring';
import { isLoopback } from '@tabhold/protocol/endpoint';
import { TabholdError } from '@tabhold/protocol/errors';
import { isSecure, withScheme } from './network.ts';

/** Where one request goes. The URL holds no credentials: they are among the headers. */
export interface Address {
  url: string;
  headers: Record<string, string>;
  /** The host that named it, if the user did not. */
  namedBy?: string;
}

/** Each handshake sets its own. Some SDKs hand them out with the headers that they sign. */
const HANDSHAKE_HEADER = /^(connection|upgrade|sec-websocket-.*)$/;
const BODY_HEADER = /^(content-length|transfer-encoding)$/;

/** The endpoint as an address. Its `user:password@` becomes a header, unless the user gave that header too. */
export function addressOf(endpoint: URL, headers: Record<string, string>): Address {
  const url = new URL(endpoint);
  const credentials = `${percentDecode(url.username)}:${percentDecode(url.password)}`;
  url.username = '';
  url.password = '';
  const basic = credentials !== ':' && { authorization: `Basic ${Buffer.from(credentials).toString('base64')}` };
  return { url: url.href, headers: { ...basic, ...checkHeaders(headers) } };
}

/** Headers under lower-case names, in order, or `bad_endpoint`. A bad name may be a misplaced secret, so it is not shown. */
export function checkHeaders(headers: Record<string, string>): Record<string, string> {
  const refuse = (message: string): TabholdError =>
    new TabholdError('bad_endpoint', message, { fix: "Write each one as --header 'Name: value'." });
  const entries = Object.entries(headers).map(([name, value]): [string, string] => [name.toLowerCase(), value.trim()]);
  for (const [name, value] of entries) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw refuse("A header's name holds a character that HTTP forbids.");
    if (/[^\t -~\x80-\xff]/.test(value)) throw refuse(`The header ${name} holds a character that HTTP forbids.`);
    if (BODY_HEADER.test(name)) throw refuse(`The header ${name} describes a body, which a handshake does not have.`);
  }
  const sent = entries.filter(([name]) => !HANDSHAKE_HEADER.test(name));
  return Object.fromEntries(sent.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
}

/** `path` under the endpoint's prefix, with its query and headers. */
export function below(base: Address, path: string): Address {
  const url = new URL(base.url);
  url.pathname = prefixOf(url) + path;
  return { ...base, url: url.href };
}

/** Chromium answers only to an IP address or `localhost`, whatever name led to it. */
export function asLocalhost(address: Address): Address {
  const { port } = new URL(address.url);
  return { ...address, headers: { ...address.headers, host: port ? `localhost:${port}` : 'localhost' } };
}

/**
 * Where to try the websocket that discovery advertised, best first. A browser behind a tunnel or proxy advertises
 * what it sees of itself, so the scheme, host and port that just worked come first.
 */
export function websocketsFor(base: Address, advertised: URL): Address[] {
  const dialled = withScheme(new URL(base.url), 'ws');
  const prefix = prefixOf(dialled);
  const here = (path: string): Address => {
    const url = new URL(dialled);
    url.pathname = path;
    url.search = mergeQueries(advertised.search, dialled.search);
    return { url: url.href, headers: base.headers };
  };

  const path = advertised.pathname;
  const addresses = `${path}/`.startsWith(`${prefix}/`) ? [here(path)] : [here(prefix + path), here(path)];
  if (isAnotherPlace(advertised, dialled, base.headers.host)) {
    addresses.push({ ...addressOf(advertised, {}), namedBy: dialled.hostname });
  }
  return addresses;
}

/** A provider that closes a websocket may say which token it disliked. */
export function withoutSecretsOf({ url, headers }: Address, text: string): string {
  const { pathname, search } = new URL(url);
  const basic = Buffer.from(/^Basic (.*)/.exec(headers.authorization ?? '')?.[1] ?? '', 'base64').toString();
  const sent = [pathname, search, ...Object.values(headers)].join(' ');
  const words = `${sent} ${percentDecode(sent)} ${basic}`.split(/[\s/?&=:;]/).filter((word) => word.length >= 6);
  return words.reduce((safe, word) => safe.replaceAll(word, '…'), text);
}

function isAnotherPlace(advertised: URL, dialled: URL, hostSent: string | undefined): boolean {
  if (advertised.host === dialled.host || advertised.host === hostSent) return false;
  if (advertised.hostname === '0.0.0.0' || advertised.hostname === '[::]') return false;
  // A port that a proxy stripped, or TLS that it hid.
  if (advertised.hostname === dialled.hostname && advertised.port === '' && !isSecure(advertised)) return false;
  // A remote browser's loopback is not ours, where another browser may well listen.
  return !isLoopback(advertised.hostname) || (isLoopback(dialled.hostname) && advertised.port !== '');
}

function prefixOf(url: URL): string {
  return url.pathname.replace(/\/devtools\/browser(\/[^/]*)?\/?$/, '').replace(/\/+$/, '');
}

/** Each parameter once, and spelled as it was: a signature may depend on its encoding. */
function mergeQueries(advertised: string, own: string): string {
  const pairs = (query: string): string[] => query.slice(1).split('&').filter(Boolean);
  const name = (pair: string): string => percentDecode(pair.replace(/=.*/, ''));
  const taken = new Set(pairs(advertised).map(name));
  return [...pairs(advertised), ...pairs(own).filter((pair) => !taken.has(name(pair)))].join('&');
}
