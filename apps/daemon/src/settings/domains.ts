/** Which hosts a session's tabs may reach. A domain matches itself and its subdomains, and block wins over allow. */
import { isIP } from 'node:net';
import { TabholdError } from '@tabhold/protocol/errors';
import { safeUrl } from '@tabhold/protocol/redact';
import type { Protocol } from 'devtools-protocol';

export interface DomainPolicy {
  /** If there are any, every other host is blocked. */
  allowDomains: string[];
  blockDomains: string[];
}

/** Writes a domain as Chromium writes a host: lower case, in punycode, and an IPv6 address in brackets. */
export function readDomain(text: string): string {
  const written = text.trim().replace(/^\*?\./, '');
  const name = isIP(written) === 6 ? `[${written}]` : written;
  const isBare = /^(\[[\da-f:.]+\]|[^\s/\\:@?#*,%]+)$/i.test(name);
  const host = isBare ? hostOf(`http://${name}`) : undefined;
  if (host && /^(\[.+\]|[\w-]+(\.[\w-]+)*)$/.test(host)) return host;
  const meant = hostOf(written.includes('://') ? written : `http://${written}`);
  const example = meant && /^[\w.-]+$/.test(meant) ? meant : 'example.com';
  throw new TabholdError('usage', `"${safeUrl(text).slice(0, 200)}" is not a domain. Nothing was changed.`, {
    fix: `Give one name for each flag, with no scheme, port or path, such as ${example}. It covers its subdomains.`,
  });
}

/** The host of a URL, if the policy forbids it. What does not go to a host, such as `data:` or `blob:`, passes. */
export function forbiddenHost({ allowDomains, blockDomains }: DomainPolicy, url: string): string | undefined {
  if (!/^(http|ws)s?:/.test(url)) return undefined;
  // Chromium takes a few hosts that Node does not.
  const host = hostOf(url) ?? /^\w+:\/\/(?:[^/]*@)?([^/:]*)/.exec(url)?.[1] ?? '';
  const covers = (domain: string): boolean => host === domain || host.endsWith(`.${domain}`);
  return blockDomains.some(covers) || (allowDomains.length > 0 && !allowDomains.some(covers)) ? host : undefined;
}

/** The requests that must be looked at. Each costs a round trip, so with only a block list the rest go unseen. */
export function requestsToCheck({ allowDomains, blockDomains }: DomainPolicy): Protocol.Fetch.RequestPattern[] {
  if (allowDomains.length > 0) return [{ urlPattern: '*' }];
  return blockDomains.map((domain) => ({ urlPattern: `*://*${domain}*` }));
}

/** The policy as URL patterns for these schemes, which Chromium applies by itself. The first match decides. */
export function asPatterns(policy: DomainPolicy, scheme: 'http' | 'ws'): Protocol.Network.BlockPattern[] {
  const entry = (host: string, block: boolean): Protocol.Network.BlockPattern => ({
    urlPattern: `${scheme}{s}?://${host}:*/*`,
    block,
  });
  const hostsOf = (domain: string): string =>
    domain.startsWith('[') || isIP(domain) ? domain.replaceAll(':', '\\:') : `{*.}?${domain}{.}?`;
  return [
    ...policy.blockDomains.map((domain) => entry(hostsOf(domain), true)),
    ...policy.allowDomains.map((domain) => entry(hostsOf(domain), false)),
    ...(policy.allowDomains.length > 0 ? [entry('*', true)] : []),
  ];
}

function hostOf(url: string): string | undefined {
  return URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, '') : undefined;
}
