import { TabholdError } from './errors.ts';

/** Where a running browser is. */
export type Endpoint =
  /** `http(s)` names the base of discovery, without `/json/version` or a trailing slash. `ws(s)` is kept whole. */
  | { kind: 'url'; url: URL }
  /** A profile folder, which may be relative. */
  | { kind: 'folder'; path: string }
  /** The user's own running browser. */
  | { kind: 'chrome' };

const FORMS = 'Give a port (9222), host:port, an http(s):// or ws(s):// URL, the path of a profile folder, or chrome.';
const SCHEMES: ReadonlySet<string> = new Set(['http', 'https', 'ws', 'wss']);

/** Reads any endpoint form, or throws `bad_endpoint`. The error never repeats the text, which may hold a secret. */
export function parseEndpoint(input: string): Endpoint {
  const text = input.trim().replace(/^DevTools listening on\s+/i, '');
  if (text === '') throw badEndpoint('The endpoint is empty.');
  if (/\p{Cc}/u.test(text)) throw badEndpoint('The endpoint holds a line break or another control character.');
  if (text.toLowerCase() === 'chrome') return { kind: 'chrome' };
  if (/^:?\d+$/.test(text)) return parseUrl(`http://localhost:${text.replace(':', '')}`);
  if (/^([/\\]|~([/\\]|$)|\.\.?([/\\]|$)|[a-z]:[/\\](?!\/))/i.test(text)) return { kind: 'folder', path: text };

  const scheme = /^([a-z][a-z\d+.-]*):\/\//i.exec(text)?.[1]?.toLowerCase();
  if (scheme !== undefined) {
    if (!SCHEMES.has(scheme)) throw badEndpoint('The endpoint is a URL, but not an http, https, ws or wss one.');
    return parseUrl(text);
  }
  if (/^([^/?#]*@)?(\[[^\]]*\]|[^:/?#@]+):\d+([/?#]|$)/.test(text)) return parseUrl(`http://${text}`);
  if (/^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(text)) {
    throw badEndpoint('An IPv6 address needs brackets and a port.', 'Write it like [::1]:9222.');
  }
  if (/[:@?#=]/.test(text)) throw badEndpoint('The endpoint is neither a URL nor a host with a numeric port.');
  return { kind: 'folder', path: text };
}

/** Safe to show. A path is left out too, as providers put tokens there and a browser's GUID is a key to it. */
export function describeEndpoint(endpoint: Endpoint): string {
  switch (endpoint.kind) {
    case 'url':
      return endpoint.url.origin + (endpoint.url.pathname === '/' ? '' : '/…');
    case 'folder':
      return endpoint.path;
    case 'chrome':
      return 'chrome';
  }
}

/** The GUID in the path of a browser's websocket. It changes when the browser restarts. */
export function browserGuid(path: string): string | null {
  return /\/devtools\/browser\/([\w-]{8,})\/?$/.exec(path)?.[1] ?? null;
}

/** Whether the hostname of a parsed URL names this machine. */
export function isLoopback(hostname: string): boolean {
  return /^((.+\.)?localhost\.?|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

function parseUrl(text: string): Endpoint {
  const [, authority = '', rest = ''] = /^[^/]*\/\/([^/\\?#]*)(.*)$/s.exec(text) ?? [];
  const port = /:(\d+)$/.exec(authority)?.[1];
  const valid = URL.canParse(text) && authority !== '';
  // In `user:12/34@host` a URL parser sees the host `user`. Dialling it would send the password there, and show it.
  if (!authority.includes('@') && authority.includes(':') && (valid ? /^[^=]*@/ : /@/).test(rest)) {
    throw badEndpoint(
      'The endpoint seems to hold a password with a /, ? or # in it.',
      'Percent-encode those characters, and any @ in the path: %2F, %3F, %23, %40.',
    );
  }
  if (port !== undefined && (Number(port) < 1 || Number(port) > 65_535)) {
    throw badEndpoint('The port of the endpoint is not between 1 and 65535.');
  }
  if (!valid) throw badEndpoint('The host or port of the endpoint is not valid.');

  const url = new URL(text);
  url.hash = '';
  if (/\/devtools\/page\/[^/]+$/.test(url.pathname)) {
    throw badEndpoint(
      'The endpoint is the websocket of one tab, not of its browser.',
      `Attach to ${url.origin} and pass the id at the end of that URL as --tab.`,
    );
  }
  if (url.protocol.startsWith('http') && browserGuid(url.pathname) !== null) {
    url.protocol = url.protocol.replace('http', 'ws');
  }
  if (url.protocol.startsWith('http')) url.pathname = discoveryBase(url.pathname);
  return { kind: 'url', url };
}

function discoveryBase(path: string): string {
  return path.replace(/\/+$/, '').replace(/\/+json(\/version|\/list)?$/, '');
}

function badEndpoint(message: string, fix: string = FORMS): TabholdError {
  return new TabholdError('bad_endpoint', message, { fix });
}
