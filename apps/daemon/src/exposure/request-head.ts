/** Chromium adds some headers only after a request has passed interception. Here they are derived from what CDP tells. */

import type { FetchOptions } from '@tabhold/protocol/carried-requests';
import type { Protocol } from 'devtools-protocol';
import { ENCODINGS, type Outgoing } from './upstream.ts';

const DESTINATIONS: Partial<Record<Protocol.Network.ResourceType, string>> = {
  Stylesheet: 'style',
  Image: 'image',
  Font: 'font',
  Script: 'script',
  TextTrack: 'track',
  Manifest: 'manifest',
  XHR: 'empty',
  Fetch: 'empty',
  EventSource: 'empty',
  Ping: 'empty',
  Preflight: 'empty',
};

/** A request of a page, with what is known of how it was made. */
export interface PageRequest extends Outgoing {
  resourceType: Protocol.Network.ResourceType;
  /** If it is a `fetch`. */
  options: FetchOptions | undefined;
}

export interface Source {
  isMainFrame: boolean;
  /** Of the document or worker that is in the request's frame now. */
  origin: string | undefined;
}

/** The page's own headers go over these. */
export function addedHeaders(request: PageRequest, source: Source): Record<string, string> {
  const { headers, options } = request;
  const cache = options?.cache;
  return {
    'accept-encoding': headers.range ? 'identity' : ENCODINGS,
    ...(cache === 'no-cache' && { 'cache-control': 'max-age=0' }),
    ...((cache === 'no-store' || cache === 'reload') && { 'cache-control': 'no-cache', pragma: 'no-cache' }),
    ...fetchMetadata(request, source),
  };
}

/** Whether cookies and passwords go with it. For other kinds than `fetch`, only a cookie shows that they cross origins. */
export function hasCredentials(request: PageRequest, source: Source): boolean {
  const { options, headers } = request;
  const mayCross = options ? options.credentials === 'include' : modeOf(request) !== 'cors' || 'cookie' in headers;
  return options?.credentials !== 'omit' && (mayCross || siteOf(request, source) === 'same-origin');
}

/** As Chromium writes it: each language is followed by its base, and each weighs a tenth less than the last. */
export function acceptLanguage(languages: string[]): string {
  const baseOf = (language = ''): string => language.replace(/-.*/, '');
  const all = languages.flatMap((one, at) => (baseOf(languages[at + 1]) === baseOf(one) ? one : [one, baseOf(one)]));
  return [...new Set(all)].map((one, at) => (at === 0 ? one : `${one};q=0.${Math.max(1, 10 - at)}`)).join(',');
}

/** What cannot be told is left out. */
function fetchMetadata(request: PageRequest, source: Source): Record<string, string> {
  const site = siteOf(request, source);
  const all = { site, mode: modeOf(request), dest: destinationOf(request, source), user: site === 'none' && '?1' };
  return Object.fromEntries(
    Object.entries(all).flatMap(([name, value]) => (value ? [[`sec-fetch-${name}`, value]] : [])),
  );
}

function siteOf({ url, headers, resourceType }: PageRequest, source: Source): string | undefined {
  const isNavigation = resourceType === 'Document';
  // Any frame may navigate this one. A referrer may also be a style sheet of another origin.
  const from = headers.origin ?? (isNavigation ? headers.referer : (source.origin ?? headers.referer));
  if (from === undefined) return isNavigation && source.isMainFrame ? 'none' : undefined;
  // An origin is also `null` if the referrer policy hides it.
  if (!URL.canParse(from)) return undefined;
  const { origin, protocol, hostname } = new URL(from);
  if (origin === url.origin) return 'same-origin';
  const domainOf = (name: string): string => (name.endsWith('.localhost') ? name.split('.').slice(-2).join('.') : name);
  return protocol === url.protocol && domainOf(hostname) === domainOf(url.hostname) ? 'same-site' : 'cross-site';
}

function modeOf({ options, headers, resourceType }: PageRequest): string | undefined {
  if (options) return options.mode;
  if (resourceType === 'Document') return 'navigate';
  if (headers['service-worker']) return 'same-origin';
  if (resourceType === 'Ping') return 'no-cors';
  if (headers.origin || DESTINATIONS[resourceType] === 'empty') return 'cors';
  return resourceType === 'Other' ? undefined : 'no-cors';
}

function destinationOf({ options, headers, resourceType }: PageRequest, { isMainFrame }: Source): string | undefined {
  if (options || headers['access-control-request-method']) return 'empty';
  if (resourceType === 'Document') return isMainFrame ? 'document' : 'iframe';
  return headers['service-worker'] ? 'serviceworker' : DESTINATIONS[resourceType];
}
